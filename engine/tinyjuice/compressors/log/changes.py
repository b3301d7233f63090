"""A plan of changes to infrastructure: all that it destroys or replaces is named before any routine change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.headings import log_headings
from tinyjuice.compressors.log.plan import NAMED, VERDICT, Plan
from tinyjuice.compressors.log.rarity import in_turn
from tinyjuice.compressors.log.reading import Log, read, shape
from tinyjuice.compressors.transforms import Request
from tinyjuice.views.selection import Selection

_INSTANCE = re.compile(r'\["[^"]*"\]')  # bucket["logs"]; a number is no part of a shape anyway
_REASON = re.compile(r"# (?:forces replacement|\(because )")
_CAPTION_LINES = 4  # a name and its reasons, then the block's opening

# Shares of the budget.
_VERDICT_SHARE = 0.15
_ERRORS_SHARE = 0.3
_REASONS_SHARE = 0.25
_EXCEPTIONS_SHARE = 0.2
_NAMES_SHARE = 0.6

_ERROR_LINES = 8  # its place and its explanation
_LAST_LINES = 5
_VARIANTS_SHARE = 0.5  # an attribute with more values than this share of the changes is a name or an id
_BODY = 0.5
_LATER_POWER = 0.5
_BESIDE = 0.3  # warnings, the outputs that change, and what ran next
_CLOSING_LINES = 40


def planned_changes(request: Request) -> list[range]:
    """The lines of each change, its name first. A failed test or CI step that only prints a plan has none."""
    log = request.shared(read)
    heads = {index for index in log.having(sign.PLANNED) if _opens_block(log, index)}
    if not heads or log.having(sign.STEP_FAILED | sign.FAILED):
        return []
    sections = request.shared(log_headings).sections
    return [range(section.title, section.stop) for section in sections if section.title in heads]


def select_changes(request: Request, log: Log, changes: list[range]) -> Selection:
    plan = Plan(request, log)
    plan.promote(([index] for index in reversed(log.having(sign.SUMMARY))), VERDICT, _VERDICT_SHARE)
    errors = _outside(changes, log.having(sign.ERROR))  # a changed value may have any words
    reports = [_telling(log, range(index, len(log.lines))[:_ERROR_LINES]) for index in errors]
    ending = _telling(log, range(changes[-1].stop, len(log.lines))[-_LAST_LINES:]) if request.exit_code else []
    plan.promote(([index] for index in errors), VERDICT, _ERRORS_SHARE)
    plan.promote_some(reports or [[index] for index in reversed(ending)], _ERRORS_SHARE, VERDICT)
    name_destroyed(plan)
    if all(index in plan.tiers for index in log.having(sign.DESTRUCTIVE)):
        _add_changes(plan, changes)
        scoring.raise_to(plan.scores, _beside(log, changes, errors))
    return plan.selection()


def name_destroyed(plan: Plan) -> None:
    """One of each kind first, so that sixty buckets cannot hide one database."""
    kinds = _kinds(plan.log, (range(index, index + 1) for index in plan.log.having(sign.DESTRUCTIVE)))
    plan.promote(([index] for index in in_turn([line.start for line in kind] for kind in kinds)), NAMED)


def _opens_block(log: Log, index: int) -> bool:
    return any(line.rstrip().endswith("{") for line in log.lines[index + 1 : index + _CAPTION_LINES])


def _kinds(log: Log, changes: Iterable[range]) -> list[list[range]]:
    """Changes whose names differ only in an index or a key."""
    kinds: defaultdict[str, list[range]] = defaultdict(list)
    for change in changes:
        kinds[shape(_INSTANCE.sub("", log.body(change.start)))].append(change)
    return list(kinds.values())


def _add_changes(plan: Plan, changes: list[range]) -> None:
    """Why each loss comes about, then each kind of change with its exceptions, then an example of each kind."""
    log, request = plan.log, plan.request
    kinds = _kinds(log, sorted(changes, key=lambda change: not log.signs[change.start] & sign.DESTRUCTIVE))
    reasons = (index for kind in kinds for index in kind[0] if _REASON.search(log.lines[index]))
    plan.promote_some(([index] for index in reasons), _REASONS_SHARE)
    plan.promote_some(([kind[0].start] for kind in kinds), _NAMES_SHARE)
    plan.promote_some(([index] for kind in kinds for index in _exceptions(log, kind)), _EXCEPTIONS_SHARE)
    names, share = [[change.start] for change in changes], _NAMES_SHARE - plan.spent / plan.budget.limit
    if plan.affords(names, share):
        plan.promote_some(names, share)
    if request.budget.fits(request.text):
        scoring.raise_to(plan.scores, dict.fromkeys(_telling(log, range(len(log.lines))), scoring.FLOOR))
    for rank, kind in enumerate(kinds, 1):
        scoring.raise_to(plan.scores, dict.fromkeys(_telling(log, kind[0]), _BODY / rank**_LATER_POWER))


def _exceptions(log: Log, kind: list[range]) -> Iterator[int]:
    """Where later changes of a kind differ from its first, in attributes that do not differ in most of them."""
    values: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for index in (index for change in kind for index in change[1:]):
        name, equals, value = log.body(index).partition("=")
        if equals:
            values[" ".join(name.split())].setdefault(value, index)
    for firsts in values.values():
        if len(firsts) <= max(len(kind) * _VARIANTS_SHARE, 1):
            yield from (index for index in firsts.values() if index not in kind[0])


def _beside(log: Log, changes: list[range], errors: list[int]) -> scoring.Scores:
    """Errors and warnings with the lines round them, and both ends of what follows the changes."""
    warnings = _outside(changes, log.having(sign.WARNING | sign.ALARM))
    scores = scoring.spread(log, dict.fromkeys(warnings, _BESIDE) | dict.fromkeys(errors, 1.0), _BESIDE / 2)
    rest = range(changes[-1].stop, len(log.lines))
    for end in (rest, rest[::-1]):
        scoring.raise_to(scores, scoring.edge(log, end, _BESIDE, _CLOSING_LINES))
    return scoring.discounted(log, scores)


def _outside(changes: list[range], indexes: list[int]) -> list[int]:
    return sorted(set(indexes).difference(scoring.within(indexes, changes)))


def _telling(log: Log, lines: range) -> list[int]:
    return [index for index in log.non_blank(lines) if not log.signs[index] & sign.ROUTINE]
