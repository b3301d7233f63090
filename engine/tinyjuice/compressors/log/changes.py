"""A plan of changes to infrastructure: all that it destroys or replaces is named before any routine change."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.headings import log_headings
from tinyjuice.compressors.log.plan import EXPLAINED, NAMED, VERDICT, Plan
from tinyjuice.compressors.log.reading import Log, read, shape
from tinyjuice.compressors.transforms import Request
from tinyjuice.views.selection import Selection

_REASON = re.compile(r"# (?:forces replacement|\(because )")

# Shares of the budget.
_VERDICT_SHARE = 0.15
_ERRORS_SHARE = 0.3
_REASONS_SHARE = 0.25
_EXCEPTIONS_SHARE = 0.2
_NAMES_SHARE = 0.6

_VARIANTS_SHARE = 0.5  # an attribute with more values than this share of the changes is a name or an id
_BODY = 0.5
_LATER_POWER = 0.5
_BESIDE = 0.3  # warnings, and the outputs that change
_CLOSING_LINES = 40


def planned_changes(request: Request) -> list[range]:
    """The lines of each change, its name first. A failed test or CI step that only prints a plan has none."""
    log = request.shared(read)
    heads = set(log.having(sign.PLANNED))
    if not heads or log.having(sign.STEP_FAILED | sign.FAILED):
        return []
    sections = request.shared(log_headings).sections
    return [range(section.title, section.stop) for section in sections if section.title in heads]


def select_changes(request: Request, log: Log, changes: list[range]) -> Selection:
    plan = Plan(request, log)
    plan.promote(([index] for index in reversed(log.having(sign.SUMMARY))), VERDICT, _VERDICT_SHARE)
    errors = _outside(changes, log.having(sign.ERROR))  # a changed value may have any words
    plan.promote(([index] for index in errors), VERDICT, _ERRORS_SHARE)
    name_destroyed(plan)
    plan.scores = scoring.discounted(log, scoring.spread(log, dict.fromkeys(errors, 1.0), _BESIDE / 2)) | plan.scores
    if all(index in plan.tiers for index in log.having(sign.DESTRUCTIVE)):
        _add_changes(plan, changes)
    return plan.selection()


def name_destroyed(plan: Plan) -> None:
    plan.promote(([index] for index in plan.log.having(sign.DESTRUCTIVE)), NAMED)


def _add_changes(plan: Plan, changes: list[range]) -> None:
    """Why each loss comes about, then each kind of change with its exceptions, then an example of each kind."""
    log, request = plan.log, plan.request
    destroyed = [change for change in changes if log.signs[change.start] & sign.DESTRUCTIVE]
    reasons = (index for change in destroyed for index in change if _REASON.search(log.lines[index]))
    plan.promote(([index] for index in reasons), EXPLAINED, _REASONS_SHARE)
    kinds: defaultdict[str, list[range]] = defaultdict(list)  # changes whose names differ only in an index
    for change in [*destroyed, *(change for change in changes if not log.signs[change.start] & sign.DESTRUCTIVE)]:
        kinds[shape(log.lines[change.start])].append(change)
    plan.promote_some(([kind[0].start] for kind in kinds.values()), _NAMES_SHARE)
    plan.promote_some(([index] for kind in kinds.values() for index in _exceptions(log, kind)), _EXCEPTIONS_SHARE)
    if plan.affords(names := [[change.start] for change in changes], _NAMES_SHARE - plan.spent / plan.budget.limit):
        plan.promote(names, EXPLAINED)
    scores = _beside(log, changes)
    for rank, kind in enumerate(kinds.values(), 1):
        scores |= dict.fromkeys(_telling(log, kind[0]), _BODY / rank**_LATER_POWER)
    if request.budget.fits(request.text):
        scores = dict.fromkeys(_telling(log, range(len(log.lines))), scoring.FLOOR) | scores
    scoring.raise_to(plan.scores, scores)


def _exceptions(log: Log, kind: list[range]) -> Iterator[int]:
    """Where later changes of a kind differ from its first, in attributes that do not differ in most of them."""
    values: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for index in (index for change in kind for index in change[1:]):
        name, equals, value = log.lines[index].partition("=")
        if equals:
            values[" ".join(name.split())].setdefault(value, index)
    for firsts in values.values():
        if len(firsts) <= max(len(kind) * _VARIANTS_SHARE, 1):
            yield from (index for index in firsts.values() if index not in kind[0])


def _beside(log: Log, changes: list[range]) -> scoring.Scores:
    warnings = _outside(changes, log.having(sign.WARNING))
    closing = range(changes[-1].stop, len(log.lines))[:_CLOSING_LINES]
    scores = scoring.spread(log, dict.fromkeys(warnings, _BESIDE), _BESIDE / 2)
    return scoring.discounted(log, scores | dict.fromkeys(_telling(log, closing), _BESIDE))


def _outside(changes: list[range], indexes: list[int]) -> list[int]:
    return sorted(set(indexes).difference(scoring.within(indexes, changes)))


def _telling(log: Log, lines: range) -> list[int]:
    return [index for index in log.non_blank(lines) if not log.signs[index] & sign.ROUTINE]
