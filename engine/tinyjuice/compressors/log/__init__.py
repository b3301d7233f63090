"""Logs, test output, and any text that no other kind takes."""

from collections.abc import Iterable
from itertools import islice

from tinyjuice.compressors.log import scoring, templates
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.blocks import find_blocks
from tinyjuice.compressors.log.changes import planned_changes, select_changes
from tinyjuice.compressors.log.filler import find_filler
from tinyjuice.compressors.log.plan import NAMED, VERDICT, Plan
from tinyjuice.compressors.log.reading import Log, asks_for_report, read
from tinyjuice.compressors.log.runs import distinct_warnings, failures_share, select_run
from tinyjuice.compressors.log.service import is_service_log, select_events
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Repeats, Request
from tinyjuice.repeats.marking import LineReader
from tinyjuice.repeats.runs import Line
from tinyjuice.views.budget import MIN_SAVING
from tinyjuice.views.selection import Selection

_CLOSING_LINES = 15  # with no rule, only totals this near the end show that the output is a test run's
_NO_TESTS = " 0 passed; 0 failed"  # Cargo prints totals for each target, even one with no tests
_PASS_SHARE = 0.25
_PINNED = sign.FAILURE | sign.SUMMARY | sign.STEP_FAILED
_SUMMARY_SHARE = 0.5
_WARNINGS_SHARE = 0.5
_WARNING_LINES = 6  # enough for a warning's place and its quoted source
_WARNING_DETAIL = 0.5


def _noise(request: Request) -> float:
    log = request.shared(read)
    if _has_passed(request, log):
        return 1.0

    def share(indexes: Iterable[int]) -> float:
        return sum(len(log.lines[index]) for index in indexes) / max(sum(map(len, log.lines)), 1)

    return 1.0 if share(request.shared(find_filler)) >= MIN_SAVING else share(log.having(sign.ROUTINE))


def _worth(request: Request) -> float:
    """A pass needs little room, and a failed command as much as its distinct failures take."""
    log = request.shared(read)
    if _has_passed(request, log):
        return _PASS_SHARE
    if not request.command or request.query or log.having(sign.STEP_FAILED):
        return 1.0  # in a CI job's log, which lines explain the failure is far less sure
    is_only_runners = request.rule.quiet_on_success if request.rule else False
    is_one_runner = len(request.chain.parts) == 1 and bool(log.having(sign.SUMMARY))
    if request.has_succeeded or asks_for_report(request) or not (is_only_runners or is_one_runner):
        return 1.0  # what a script or another part printed is there to be read
    return failures_share(request, log)


def _line_reader(request: Request) -> LineReader:
    """A rerun always shows its verdict, the name of each failure, and its last line."""
    log = request.shared(read)
    last = log.last_non_blank(len(log.lines))

    def read_line(index: int) -> Line | None:
        if log.is_blank(index):
            return None
        return Line(index, log.lines[index].rstrip(), is_pinned=bool(log.signs[index] & _PINNED) or index == last)

    return read_line


def _select(request: Request) -> Selection:
    log = request.shared(read)
    if _has_passed(request, log):
        return _select_pass(request, log)
    if request.rule and request.rule.head_first and not request.exit_code:
        return _select_head(request, log)
    if changes := planned_changes(request):
        return select_changes(request, log, changes)
    if is_service_log(request, log):
        return select_events(request, log)
    return select_run(request, log)


def _has_passed(request: Request, log: Log) -> bool:
    """The exit code may be a filter's, so the output must have a summary, and no failed test either."""
    if request.exit_code or asks_for_report(request):
        return False
    if request.rule and request.rule.quiet_on_success:
        known = bool(log.having(sign.SUMMARY))
    elif len(request.chain.parts) > 1:
        return False  # one part's verdict does not stand for what another printed
    else:
        closing = islice(log.non_blank(range(len(log.lines))[::-1]), _CLOSING_LINES)
        known = any(log.signs[index] & sign.TOTALS for index in closing)
    failing = sign.FAILED | sign.BAD_COUNT | sign.STEP_FAILED | (0 if request.has_succeeded else sign.ERROR)
    return known and not log.having(failing)


def _select_pass(request: Request, log: Log) -> Selection:
    """The summary, then each distinct warning, or error that did not fail the run."""
    plan = Plan(request, log)
    summaries = log.having(sign.SUMMARY)[::-1]
    telling = [index for index in summaries if _NO_TESTS not in log.lines[index]] or summaries[:1]
    plan.promote(([index] for index in telling), VERDICT, _SUMMARY_SHARE)
    blocks = find_blocks(log, distinct_warnings(plan))
    lines = (index for block in blocks for index in block.lines[:_WARNING_LINES])
    plan.scores = scoring.discounted(log, dict.fromkeys(lines, _WARNING_DETAIL)) | plan.scores
    plan.promote(([block.head] for block in blocks), NAMED, _WARNINGS_SHARE)
    return plan.selection()


def _select_head(request: Request, log: Log) -> Selection:
    """As much of the start as fits, with no holes, for a history that has its newest first."""
    plan = Plan(request, log)
    plan.promote(([index] for index in log.non_blank(range(len(log.lines)))), NAMED, 1 - plan.spent / plan.budget.limit)
    return plan.selection()


COMPRESSOR = Compressor(
    "log",
    lambda _: True,
    Offload("log", _noise, _select),
    Reformat("log-templates", templates.bloat, templates.apply, templates.could_fit),
    worth=_worth,
    repeats=Repeats(_line_reader),
)
