"""Plan the view of a run that failed, or of any output that may hold a failure."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.blocks import HEADS, Block, find_blocks
from tinyjuice.compressors.log.changes import name_destroyed
from tinyjuice.compressors.log.duplicates import find_duplicates, later_copies, lesser_copies, with_copies_named
from tinyjuice.compressors.log.essentials import keep_whole, name_failures
from tinyjuice.compressors.log.failures import Failure, find_failures, is_located_error, listed_again
from tinyjuice.compressors.log.filler import duplicates_of, find_filler
from tinyjuice.compressors.log.plan import VERDICT, Plan
from tinyjuice.compressors.log.rarity import rare_lines
from tinyjuice.compressors.log.reading import Log, failed_steps, shape
from tinyjuice.compressors.log.scoring import Scores
from tinyjuice.compressors.log.steps import forgiven_steps
from tinyjuice.compressors.transforms import Request
from tinyjuice.views.selection import Selection

T = TypeVar("T")

# Shares of the budget.
_VERDICT_SHARE = 0.1
_WARNINGS_SHARE = 0.4
_RARE_SHARE = 0.4
_RARE_BESIDE_FAILURES = 0.1
_REMAINDER_SHARE = 1.1  # what nearly fits is still worth offering whole

# Shares of the default budget, when the view is sized by its content.
_BASE_SHARE = 0.3  # the verdict, and what led up to the failure
_CAUSE_SHARE = 0.1
_NAME_SHARE = 0.015

# Tokens of budget for each thing that is looked at, which keeps the work in step with the view and not with the log.
_TOKENS_PER_SUSPECT = 12
_TOKENS_PER_EDGE_LINE = 12
_TOKENS_PER_HEAD = 2
_TOKENS_PER_DETAIL_LINE = 2

_MOST_STEPS = 8
_FEW_RARE_LINES = 20
_RARE_LEAD_UP_LINES = 1000  # a long run has many programs, and failed in the last
_MOST_SUMMARIES = 6
_CLOSING_LINES = 30  # a summary further from the end that reports no failure is about an earlier stage

_END = 0.35  # most tools stop at the error that matters
_START = 0.03  # says what ran
_START_WITHOUT_FAILURE = 0.5  # the start of other output is as likely to be wanted as its end
_START_LINES = 10
_LOGGED_ERROR = 0.4  # beside failed tests, an error outside their reports was probably logged by a test that passed
_FORGIVEN = 0.5  # a failure in a step that passed all the same is not why the job failed
_UNLEVELLED_FINDING = 0.7  # file:line with no word of error
_SAME_MESSAGE_POWER = 0.8  # the nth failure with one message is divided by n to this power
_LATER_POWER = 0.5  # one report read whole is worth more than the start of each, and later ones often follow from it
_NEARBY_IN_REPORT = 0.5  # inside a block, its own weight counts for more than its surroundings
_NAMED_WEIGHT = 0.3  # an error that weighs less is not put ahead of the detail of a likelier one


def select_run(request: Request, log: Log) -> Selection:
    steps = _both_ends(failed_steps(log), _MOST_STEPS) if not request.has_succeeded else []
    forgiven = _both_ends(forgiven_steps(log, steps), _MOST_STEPS) if steps else []
    stderr = request.source.line_at(request.stderr_start) if request.stderr_start else 0
    # Where no CI step failed, stdout and stderr each have an end of their own.
    scopes = steps or [stream for stream in (range(stderr), range(stderr, len(log.lines))) if stream]
    blocks = _blocks(request, log, scopes + forgiven)
    failures = _weighed(log, find_failures(log, blocks), scopes, forgiven)
    plan = Plan(request, log, _scores(request, log, scopes, failures))
    plan.block_stops = {failure.block.lines.stop for failure in failures}
    copies = {} if steps else later_copies(log, request.shared(duplicates_of))
    verdicts = _verdicts(request, log, steps, scopes)
    plan.promote((lines for lines in verdicts if copies.keys().isdisjoint(lines)), VERDICT, _VERDICT_SHARE)
    if forgiven:
        plan.promote(_verdicts(request, log, forgiven, forgiven), VERDICT, _VERDICT_SHARE)
    name_failures(plan, named := _worth_naming(log, failures))
    name_destroyed(plan)
    if not failures and not steps:  # the last warning often counts the others
        warnings = _both_ends(distinct_warnings(plan), 2)
        plan.promote_some(([index] for index in reversed(warnings)), _WARNINGS_SHARE)
    pieces, listed = keep_whole(plan, failures), listed_again(log, blocks)
    if pieces and listed:  # while a report has no room, the list of tests gets none
        listed.update(range(min(listed), max(listed)))
    if steps:  # where most of a log is left out, the printing to keep is the one beside what is shown
        copies = lesser_copies(find_duplicates(log, steps + forgiven), plan.scores)
    scoring.raise_to(plan.scores, {like: plan.scores[copy] for copy, like in copies.items() if copy in plan.scores})
    scoring.raise_to(plan.scores, _remainder(plan, shape if failures else str))
    unwanted = request.shared(find_filler).union(copies, pieces, listed).difference(plan.tiers)
    plan.scores = {index: score for index, score in plan.scores.items() if index not in unwanted}
    if not (steps and failures) and not request.budget.fits(request.text):
        _promote_rare(plan, scopes, unwanted, is_explained=bool(named or steps))
    return with_copies_named(plan.selection(), log, copies)


def failures_share(request: Request, log: Log) -> float:
    """The share of the default budget that it takes to name each failure, and to explain each distinct one."""
    failures = _worth_naming(log, find_failures(log, _blocks(request, log, [range(len(log.lines))])))
    if not failures:
        return 1.0  # nothing says which of its lines are wanted
    distinct = len({failure.message for failure in failures})
    return min(_BASE_SHARE + _CAUSE_SHARE * distinct + _NAME_SHARE * len(failures), 1.0)


def distinct_warnings(plan: Plan) -> list[int]:
    """The first of each wording, in a run that passed. There, an error is no more than a warning."""
    log = plan.log
    warnings = [index for index in log.having(sign.WARNING | sign.ERROR) if not log.signs[index] & sign.BANNER]
    return sorted({shape(log.lines[index]): index for index in reversed(warnings[: plan.budget.limit])}.values())


def _promote_rare(plan: Plan, scopes: list[range], unwanted: set[int], *, is_explained: bool) -> None:
    """Where words or the end of a step already point to the failure, only a few stark exceptions add to that."""
    if is_explained:
        rare = rare_lines(plan.log, [scope[-_RARE_LEAD_UP_LINES:] for scope in scopes], _FEW_RARE_LINES)
    else:
        rare = rare_lines(plan.log, scopes, len(plan.log.lines))
    share = _RARE_BESIDE_FAILURES if is_explained else _RARE_SHARE
    if rare:
        unwanted = unwanted.union(section.title for section in plan.headings.sections)
    plan.promote_some(([index] for index in rare if index not in unwanted), share)


def _remainder(plan: Plan, likeness: Callable[[str], str]) -> Scores:
    """Every line but the routine ones, if they all fit. Otherwise the first of each `likeness`, if those all do."""
    log, budget = plan.log, plan.request.budget
    if len(log.lines) - len(log.marked) > budget.limit:
        return {}
    rest = (index for index in log.non_blank(range(len(log.lines))) if not log.signs[index] & sign.ROUTINE)
    if budget.fits(plan.request.text):
        return dict.fromkeys(rest, scoring.FLOOR)
    firsts: dict[str, int] = {}
    room = budget.dense_chars * _REMAINDER_SHARE
    for index in rest:
        if firsts.setdefault(likeness(log.lines[index]), index) == index:
            room -= plan.length(index)
            if room < 0:
                return {}
    return dict.fromkeys(firsts.values(), scoring.FLOOR)


def _both_ends(items: list[T], most: int) -> list[T]:
    return items if len(items) <= most else items[: most // 2] + items[-most // 2 :]


def _blocks(request: Request, log: Log, scopes: list[range]) -> list[Block]:
    heads: set[int] = set()
    inside = sorted(scoring.within(log.having(HEADS), scopes))
    # Each kind has its own allowance, so that a flood of warnings or logged errors cannot hide a failed test.
    for kind in (sign.FAILED, sign.ERROR, HEADS):
        found = [index for index in inside if log.signs[index] & kind]
        heads.update(_both_ends(found, request.max_tokens // _TOKENS_PER_HEAD))
    return find_blocks(log, sorted(heads))


def _weighed(log: Log, failures: list[Failure], scopes: list[range], forgiven: list[range]) -> list[Failure]:
    """The failures with their weights set, likeliest first."""
    for places, weight in ((scopes, 1.0), (forgiven, _FORGIVEN)):
        inside = [failure for failure in failures if any(failure.block.head in place for place in places)]
        tests_failed = any(failure.signs & sign.FAILED and failure.facts for failure in inside)
        for failure in inside:
            failure.weight = weight * _likelihood(log, failure, places, tests_failed)
    failures = sorted(failures, key=lambda failure: -round(failure.weight, 1))
    messages: Counter[str] = Counter()
    for failure in failures:
        messages[failure.message] += 1
        failure.weight /= messages[failure.message] ** _SAME_MESSAGE_POWER
    return sorted(failures, key=lambda failure: -failure.weight)


def _likelihood(log: Log, failure: Failure, scopes: list[range], tests_failed: bool) -> float:
    if failure.signs & sign.FAILED:
        return 1.0 if failure.facts else _UNLEVELLED_FINDING
    if is_located_error(log, failure):
        return 1.0
    weight = scoring.nearness(failure.block.lines[-1], scopes) * (_LOGGED_ERROR if tests_failed else 1)
    return weight if failure.signs & sign.ERROR else weight * _UNLEVELLED_FINDING


def _worth_naming(log: Log, failures: list[Failure]) -> list[Failure]:
    """Failed tests, located errors and other likely errors; and a linter's bare findings, if nothing else failed."""
    wanted = sign.FAILED if any(each.signs & sign.FAILED for each in failures) else sign.DIAGNOSTIC | sign.POSITION
    return [
        each for each in failures if each.signs & wanted or each.weight >= _NAMED_WEIGHT or is_located_error(log, each)
    ]


def _scores(request: Request, log: Log, scopes: list[range], failures: list[Failure]) -> Scores:
    budget = request.max_tokens
    scores = scoring.spread(log, scoring.suspects(log, scopes, budget // _TOKENS_PER_SUSPECT), scoring.FLOOR)
    most = budget // _TOKENS_PER_EDGE_LINE
    opening = (_START, _START_LINES) if request.exit_code or failures else (_START_WITHOUT_FAILURE, most)
    for scope in scopes:
        for edge in (scoring.edge(log, scope[::-1], _END, most), scoring.edge(log, scope, *opening)):
            scores.update({index: scores.get(index, 0) + score for index, score in edge.items()})
    if not failures:
        return scoring.discounted(log, scores)
    scoring.lower_repeated_warnings(log, scores)
    reports: Scores = {}  # the blocks of the likeliest failures
    for rank, failure in enumerate(failures, 1):
        scoring.raise_to(reports, scoring.detail(log, failure, failure.weight / rank**_LATER_POWER))
        if len(reports) > budget // _TOKENS_PER_DETAIL_LINE:
            break
    scores.update({index: score + scores.get(index, 0) * _NEARBY_IN_REPORT for index, score in reports.items()})
    return scoring.discounted(log, scores, reports)


def _verdicts(request: Request, log: Log, steps: list[range], scopes: list[range]) -> list[list[int]]:
    """What ran and how it ended, in the runner's own words."""
    last_lines = (log.last_non_blank(scope.stop) for scope in scopes)
    ends = [[step[0], step[-1]] for step in steps] or [[at] for at in last_lines if not log.signs[at] & sign.FRAME]
    summaries = [
        index
        for index in log.having(sign.SUMMARY)
        for scope in scopes
        if index in scope
        and (log.signs[index] & sign.FAILURE or scope.stop - index < _CLOSING_LINES or not request.exit_code)
    ]
    summaries.sort(key=lambda index: (not log.signs[index] & sign.FAILURE, not log.signs[index] & sign.TOTALS, -index))
    lines = [[index] for index in summaries[:_MOST_SUMMARIES]]
    return [*lines[:1], *ends[:1], *lines[1:], log.having(sign.JOB)[:1], *ends[1:]]
