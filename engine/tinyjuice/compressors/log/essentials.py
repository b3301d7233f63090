"""Promote what each failure needs to be understood, as far as the budget allows: its name, message and place."""

from itertools import zip_longest

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.failures import Failure, file_of, is_located_error
from tinyjuice.compressors.log.filler import listings_of
from tinyjuice.compressors.log.plan import NAMED, Plan
from tinyjuice.compressors.log.reading import Log

# Shares of the budget.
_ALL_NAMES_SHARE = 0.85  # naming every failure is worth nearly everything
_SOME_NAMES_SHARE = 0.12  # when they cannot all be named, the detail of a few is worth more than a longer list
_FINDINGS_SHARE = 0.7  # but a finding is fixed from its message and place, so those fill the view this far
_EXAMPLES_SHARE = 0.25


def name_failures(plan: Plan, failures: list[Failure]) -> None:
    """Give every failure its name, message and place; failing that, one example of each message and a list."""
    whole = [failure.essentials for failure in failures]
    if plan.affords(whole, _ALL_NAMES_SHARE):
        plan.promote(whole, NAMED)
        return
    examples = _examples(plan.log, failures)
    names = _names(plan.log, failures)
    if plan.affords([*examples[:1], *names], _ALL_NAMES_SHARE):
        plan.promote([*examples[:1], *names], NAMED)
        spent = plan.spent
        plan.promote_some(_messages(failures), _EXAMPLES_SHARE)
        plan.promote_some(examples, _EXAMPLES_SHARE - (plan.spent - spent) / plan.budget.limit)
    elif sum(is_located_error(plan.log, failure) for failure in failures) * 2 > len(failures):
        plan.promote([*examples, *names], NAMED, _FINDINGS_SHARE)
    else:
        plan.promote(examples, NAMED, _EXAMPLES_SHARE)
        plan.promote(names, NAMED, _SOME_NAMES_SHARE)


def keep_whole(plan: Plan, failures: list[Failure]) -> set[int]:
    """A title or a statement of several lines is promoted whole. Returns what must go, for those with no room."""
    wholes = [(each.title_and_message, each.block.lines) for each in failures if len(each.block.title) > 1]
    for listing in plan.request.shared(listings_of):
        statement = listing.statement
        if len(statement) > 1 and any(index in plan.scores for index in statement):
            wholes.append((tuple(plan.log.non_blank(statement)), statement))
    share = _ALL_NAMES_SHARE - plan.spent / plan.budget.limit
    plan.promote_some((lines for lines, _ in wholes), share)
    return {index for lines, rest in wholes if not all(line in plan.tiers for line in lines) for index in rest}


def _messages(failures: list[Failure]) -> list[tuple[int, int]]:
    """Each distinct message, under the first test that has it."""
    firsts: dict[str, tuple[int, int]] = {}
    for failure in failures:
        if failure.stated is not None:
            firsts.setdefault(failure.message, (failure.block.head, failure.stated))
    return list(firsts.values())


def _examples(log: Log, failures: list[Failure]) -> list[tuple[int, ...]]:
    """The first failure with each message, in turn with the first finding in each file."""
    by_message: dict[str, Failure] = {}
    by_file: dict[str, Failure] = {}
    for failure in failures:
        by_message.setdefault(failure.message, failure)
    for failure in sorted(failures, key=lambda failure: failure.block.head):
        if is_located_error(log, failure):
            by_file.setdefault(file_of(log, failure), failure)
    pairs = zip_longest(by_message.values(), by_file.values())
    return [(*each.essentials, each.listed) for pair in pairs for each in pair if each]


def _names(log: Log, failures: list[Failure]) -> list[tuple[int, ...]]:
    """The least that tells each failure apart. A finding that repeats the one above it needs only its place."""
    names: list[tuple[int, ...]] = []
    above = ""
    for failure in sorted(failures, key=lambda failure: failure.listed):
        head = failure.block.head
        if failure.block.title:
            names.append(failure.title_and_message)
        elif failure.signs & sign.FAILED:
            names.append((failure.listed,))
        else:
            names.append(failure.facts if failure.facts and log.lines[head] == above else failure.essentials)
        above = log.lines[head]
    return names
