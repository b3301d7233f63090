"""Service logs: show each distinct event once with its count, the severe and the rare first."""

import re
from collections import defaultdict
from dataclasses import dataclass

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.clipping import LONG_LINE_CHARS
from tinyjuice.compressors.log.plan import DETAIL, NAMED, VERDICT, Plan, asked_for
from tinyjuice.compressors.log.reading import Log
from tinyjuice.selection import Selection, Span, line_span
from tinyjuice.tokens import count_each
from tinyjuice.transforms import Request

_HEADER_CHARS = 160
_SAMPLE_LINES = 200
_STAMPED_SHARE = 0.6
_CLOCK = re.compile(r"(?<!\d)\d\d?[:.]\d\d?[:.]\d\d?(?!\.?\d{1,3}\.\d)|^\d{6} \d{6} |^\[ *\d+\.\d{6}\]|\b1\d{9}\b")
_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL)\b")
_SYSLOG = re.compile(r"\b[A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d \S+ ")
_VARIABLE = re.compile(
    r"(?<![\w.-])[A-Za-z_.-]*+\d[\w.-]*+(?::[\da-f]{2}\b)*+"
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b"
)
_WORD = re.compile(r"[^\W\d][\w./@-]*")
_HTTP_STATUS = re.compile(r'(?:HTTP/[\d.]+"? |status(?:_code)?"?[=:] ?)([1-5]\d\d)\b')
_DIGITS = bytes.maketrans(b"123456789", b"000000000")

VARIANTS = 4  # events that differ in one word alone are one event once there are this many
_MOST_MERGED = 5000
_MOST_WORDS = 40
_SEVERE_SHARE = 0.5  # of the budget; the rest goes to rare events of any level
_COMMONEST = 3  # these say what the service does all day
RARITY = 0.7
FAMILIAR = 0.5
THRIFT = 0.8
_WARNING_WEIGHT = 2.0
_WIDE_COLUMNS_TOKENS = 18
_DITTO = "〃"


@dataclass(slots=True)
class _Event:
    first: int
    words: tuple[str, ...]
    count: int = 0


def is_service_log(log: Log) -> bool:
    """Most entries open with a time, and no runner or CI job gives a verdict."""
    if log.failed_steps or len(log.lines) < 20:
        return False
    sample = log.lines[:: len(log.lines) // _SAMPLE_LINES + 1]
    entries = [line for line in sample if line and not line[0].isspace()]
    stamped = sum(_is_entry(line) for line in entries)
    return stamped > len(entries) * _STAMPED_SHARE and not any(signs & sign.SUMMARY for signs in log.signs[-30:])


def select_events(request: Request, log: Log) -> Selection:
    events = _merged(_events(log))
    plan = Plan(request, log)
    severe = sorted((event for event in events if _is_severe(log, event)), key=lambda event: event.count)
    # An error's stack trace or other continuation lines are its detail.
    for event in severe[: request.max_tokens // 20]:
        plan.scores |= _continuation(log, event.first)
    plan.scores = scoring.discounted(log, plan.scores)
    plan.promote([[log.last_said(len(log.lines))]], VERDICT, 1)
    plan.ask(asked_for(request, log))
    whole = set(plan.tiers)
    plan.promote(([event.first] for event in severe), NAMED, _SEVERE_SHARE)
    plan.promote(([event.first] for event in sorted(events, key=lambda e: -e.count)[:_COMMONEST]), NAMED, 0.05)

    scores = _scores(log, events)
    events = sorted(events, key=lambda event: (event.first not in plan.tiers, -scores[event.first]))
    offered = sorted(events[: request.max_tokens // 4], key=lambda event: event.first)
    for event in offered:
        plan.scores.setdefault(event.first, scores[event.first])
    rows = _rows(plan, [event for event in offered if len(log.lines[event.first]) <= LONG_LINE_CHARS * 2], whole)
    note = f"{len(events)} distinct events; ×N counts the lines like the one shown"
    if any(row.parent for row in rows):
        note += f"; {_DITTO} repeats the time and host above"
    return Selection(request.source, rows + plan.selection().spans, thrift=THRIFT, note=f"[{note}]")


def _is_entry(line: str) -> bool:
    return bool(line) and not line[0].isspace() and bool(_CLOCK.search(line, 0, _HEADER_CHARS // 2))


def _message_start(line: str) -> int:
    """Where the columns of time and host end."""
    if syslog := _SYSLOG.search(line, 0, _HEADER_CHARS * 2 // 3):
        return syslog.end()
    level = _LEVEL.search(line, 0, _HEADER_CHARS)
    return level.start() if level else 0


def _events(log: Log) -> list[_Event]:
    events: dict[tuple[str, ...], _Event] = {}
    known: dict[bytes, _Event] = {}  # lines that differ only in digits need not be read again
    for index, line in enumerate(log.lines):
        if not line or line[0].isspace() or log.signs[index] & sign.FRAME:
            continue
        line = line[: sign.READ_CHARS]
        status = _HTTP_STATUS.search(line) if "HTTP/" in line or "status" in line else None
        key = line.encode().translate(_DIGITS) + (status[1].encode() if status else b"")
        if (event := known.get(key)) is None:
            words = _WORD.findall(_VARIABLE.sub("", line[_message_start(line) :]))
            template = (status[1] if status else "", *words)
            event = known[key] = events.setdefault(template, _Event(index, template))
        event.count += 1
    return list(events.values())


def _merged(events: list[_Event]) -> list[_Event]:
    """Join events that differ only in one name, such as a user's or a file's."""
    families: defaultdict[tuple[object, ...], list[_Event]] = defaultdict(list)
    for event in events[:_MOST_MERGED]:
        words = event.words
        if 4 < len(words) <= _MOST_WORDS:
            for at in range(2, len(words)):  # the status and the level or program are never a mere name
                families[at, *words[:at], *words[at + 1 :]].append(event)
    joined: set[int] = set()
    for family in sorted((family for family in families.values() if len(family) >= VARIANTS), key=len, reverse=True):
        members = [event for event in family if event.first not in joined]
        if len(members) >= VARIANTS:
            members[0].count = sum(event.count for event in members)
            joined.update(event.first for event in members[1:])
    return [event for event in events if event.first not in joined]


def _is_severe(log: Log, event: _Event) -> bool:
    return bool(log.signs[event.first] & (sign.ERROR | sign.FAILED)) or event.words[0].startswith("5")


def _scores(log: Log, events: list[_Event]) -> dict[int, float]:
    """Rare events score most, and less if all their words are known from commoner events."""
    scores, seen = {}, set[str]()
    for event in sorted(events, key=lambda event: -event.count):
        score = event.count**-RARITY * (FAMILIAR if seen.issuperset(event.words) else 1)
        alarming = log.signs[event.first] & (sign.FAILURE | sign.WARNING | sign.ALARM)
        scores[event.first] = score * (_WARNING_WEIGHT if alarming else 1)
        seen.update(event.words)
    return scores


def _continuation(log: Log, entry: int) -> dict[int, float]:
    stop = min(entry + 200, len(log.lines))
    stop = next((index for index in range(entry + 1, stop) if _is_entry(log.lines[index])), stop)
    # Some languages print the innermost frame first and some last, so both ends count.
    return {index: 0.9 ** min(index - entry, 2 * (stop - index)) for index in range(entry + 1, stop)}


def _rows(plan: Plan, events: list[_Event], whole: set[int]) -> list[Span]:
    """A span for each event. When there are more than fit, the columns before the message give way."""
    lines, source = plan.log.lines, plan.request.source
    crowded = sum(count_each([lines[event.first] for event in events])) > plan.request.max_tokens
    rows: list[Span] = []
    leader, leader_line, columns = None, 0, ""
    for event in events:
        index, line = event.first, lines[event.first]
        row = line_span(source, index, score=plan.scores.pop(index), tier=plan.tiers.pop(index, DETAIL), text=line)
        plan.taken.add(index)
        cut = _message_start(line) if crowded and index not in whole else 0
        if cut and line[:cut] == columns and all(above.startswith(columns) for above in lines[leader_line:index]):
            row.text, row.parent = f"{_DITTO} {line[cut:]}", leader
        elif cut and all(below.startswith(line[:cut]) for below in lines[index + 1 : index + 3]):
            leader, columns = row, line[:cut]
        elif cut and source.text.startswith(line, row.start) and count_each([line[:cut]])[0] > _WIDE_COLUMNS_TOKENS:
            row.start, row.text, columns = row.start + cut, line[cut:], ""
        else:
            columns = ""
        leader_line = index
        row.text = f"{row.text} [×{event.count}]" if event.count > 1 else row.text
        rows.append(row)
    return rows
