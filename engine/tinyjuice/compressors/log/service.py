"""Service logs: show each distinct event once with its count, the severe and the rare first.

Events are shown as whole lines while they all fit. Past that, a marker and a timestamp for each would cost more than
its message, so most are listed by line number after the text.
"""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate, takewhile

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.columns import is_entry
from tinyjuice.compressors.log.events import Event, find_events
from tinyjuice.compressors.log.headings import log_headings
from tinyjuice.compressors.log.plan import EXPLAINED, NAMED, VERDICT, Plan, tally
from tinyjuice.compressors.log.reading import Log
from tinyjuice.compressors.transforms import Request
from tinyjuice.views.selection import Selection, Span

_FEWEST_LINES = 20
_CLOSING_LINES = 30

# Shares of the budget.
_WHOLE_SHARE = 0.85  # the rest is for the note and the reasons of gaps
_WHOLE_ERRORS_SHARE = 0.08  # in a crowded log, the errors that keep their time
_TRACES_SHARE = 0.3
_LISTED_ERRORS_SHARE = 0.6  # so that rare events of any level have room too

_COMMONEST = 3  # these say what the service does all day
_RARITY_POWER = 0.7
_FAMILIAR = 0.5  # for an event whose words are all known from commoner ones
_ALARMING = 2.0
_TRACE_LINES = 200
_TRACE_ENDS = 3  # some languages print the innermost frame first and some last
_TRACE_SCORE = 0.5
_MESSAGE_CHARS = 320
_TOKENS_PER_EVENT = 25  # what a listed event usually takes
_TOKENS_PER_ROW = 3  # no row takes fewer
_SPARE_MARKERS = 3  # room for the reasons that gaps give, which a plan does not price
_PIECES = 20  # the list goes to the chooser in pieces, so that a slight excess costs only its end
_NOTE = "[{} distinct events; ×N counts the lines like the one shown]"
_LIST_HEADING = "[events by level and source, as first line number: message]"


def is_service_log(request: Request, log: Log) -> bool:
    """Most entries open with a time, and no runner or CI job gives a verdict."""
    if len(log.lines) < _FEWEST_LINES or any(signs & sign.SUMMARY for signs in log.signs[-_CLOSING_LINES:]):
        return False
    return request.shared(log_headings).has_entries and not request.budget.fits(request.text)


def select_events(request: Request, log: Log) -> Selection:
    events = find_events(log, request.max_tokens // _TOKENS_PER_EVENT)
    severe = sorted((event for event in events if event.is_severe), key=lambda event: event.count)
    plan = Plan(request, log)
    plan.counts = {event.first: event.count for event in events}
    plan.promote([[log.last_non_blank(len(log.lines))]], VERDICT)
    _add_traces(plan, severe[: request.max_tokens // _TOKENS_PER_EVENT])
    listed: list[Event] = []
    whole = [[event.first] for event in events]
    if plan.affords(whole, _WHOLE_SHARE - plan.spent / plan.budget.limit):
        plan.promote(whole, EXPLAINED)
    else:
        plan.promote(([event.first] for event in severe), NAMED, _WHOLE_ERRORS_SHARE)
        listed = _affordable(plan, [event for event in events if event.first not in plan.tiers])
    left_out = sum(event.first not in plan.tiers for event in events) - len(listed)
    selection = plan.selection()
    selection.spans += _list_spans(listed, len(request.text))
    selection.note = _NOTE.format(f"{len(events) - left_out} of {len(events)}" if left_out else len(events))
    return selection


def _add_traces(plan: Plan, severe: list[Event]) -> None:
    """Promote the ends of each error's stack trace, and offer the rest."""
    log = plan.log
    traces = [(event.first, *trace) for event in severe if (trace := _trace(log, event.first))]
    plan.promote((_trace_ends(log, trace) for trace in traces), NAMED, _TRACES_SHARE)
    detail = {index: _TRACE_SCORE for trace in traces if trace[0] in plan.tiers for index in trace[1:]}
    scoring.raise_to(plan.scores, scoring.discounted(log, detail))


def _trace(log: Log, entry: int) -> list[int]:
    """The lines that continue an entry, such as its stack trace."""
    below = range(entry + 1, min(entry + _TRACE_LINES, len(log.lines)))
    return list(takewhile(lambda index: not is_entry(log.lines[index]), log.non_blank(below)))


def _trace_ends(log: Log, trace: tuple[int, ...]) -> list[int]:
    own = [index for index in trace if not scoring.is_library_frame(log, index)]
    causes = [index for index in trace if log.signs[index] & sign.ERROR]
    return sorted({*own[:_TRACE_ENDS], *own[-_TRACE_ENDS:], *causes[-_TRACE_ENDS:]})


def _affordable(plan: Plan, events: list[Event]) -> list[Event]:
    """Those of `events` that the budget has room to list."""
    budget = plan.budget
    notes = budget.measure(_NOTE + _LIST_HEADING) + budget.marker_size * _SPARE_MARKERS
    room = max(budget.limit - plan.spent - notes, 0)
    chosen = []
    headings: set[str] = set()
    for event, cost in _by_worth(plan, events, room).items():
        heading = _heading(event)
        price = cost if heading in headings else cost + budget.measure(heading + "\n")
        if price <= room:
            room -= price
            chosen.append(event)
            headings.add(heading)
    return chosen


def _list_spans(events: list[Event], end: int) -> list[Span]:
    groups: defaultdict[str, list[Event]] = defaultdict(list)
    for event in sorted(events, key=lambda event: (not event.is_severe, event.first)):
        groups[_heading(event)].append(event)
    rows = [row for heading, members in groups.items() for row in (heading, *map(_row, members))]
    size = len(rows) // _PIECES + 2
    spans: list[Span] = []
    for start in range(0, len(rows), size):
        text = "\n".join(rows[start : start + size] if spans else [_LIST_HEADING, *rows[:size]])
        spans.append(Span(end, end, 1 / (1 + start), EXPLAINED, text, parent=spans[-1] if spans else None))
    return spans


def _by_worth(plan: Plan, events: list[Event], room: int) -> dict[Event, int]:
    """Events with the tokens of their rows: the severe, the commonest, then the rest by worth per token."""
    by_count = sorted(events, key=lambda event: -event.count)
    scores, commonest = _scores(plan.log, by_count), by_count[:_COMMONEST]
    best = sorted(events, key=lambda event: (not event.is_severe, -scores[event]))[: room // _TOKENS_PER_ROW]
    offered = list(dict.fromkeys(best + commonest))
    costs = dict(zip(offered, plan.budget.measure_each([_row(event) + "\n" for event in offered]), strict=True))
    offered.sort(key=lambda event: -scores[event] / costs[event])
    severe = [event for event in offered if event.is_severe]
    affordable = bisect_right(list(accumulate(costs[event] for event in severe)), room * _LISTED_ERRORS_SHARE)
    return {event: costs[event] for event in severe[:affordable] + commonest + offered}


def _scores(log: Log, by_count: list[Event]) -> dict[Event, float]:
    scores = {}
    seen: set[str] = set()
    for event in by_count:
        score = event.count**-_RARITY_POWER * (_FAMILIAR if seen.issuperset(event.words) else 1)
        alarming = event.is_severe or log.signs[event.first] & (sign.WARNING | sign.ALARM)
        scores[event] = score * (_ALARMING if alarming else 1)
        seen.update(event.words)
    return scores


def _heading(event: Event) -> str:
    source = event.entry.source
    short = ".".join(source.split(".")[-2:]) if source.count(".") > 2 else source  # without its long package
    return f"[{f'{event.entry.level} {short}'.strip() or 'other'}]"


def _row(event: Event) -> str:
    message = event.entry.message.strip()
    if len(message) > _MESSAGE_CHARS:
        message = message[:_MESSAGE_CHARS] + "…"
    return f"{event.first + 1}: {message}{tally(event.count)}"
