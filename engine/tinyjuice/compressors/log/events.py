"""The distinct events of a service log: entries that differ only in their numbers, ids, hosts or one name."""

import re
from collections import defaultdict
from dataclasses import dataclass

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.columns import Columns, split_entry
from tinyjuice.compressors.log.reading import Log
from tinyjuice.text.failures import FAILURE, SEVERE_LEVELS

_VARIABLE = re.compile(
    r"(?<![\w.-])[A-Za-z_.-]*+\d[\w.-]*+(?>:[\da-f]{2}\b)*+"  # any word with a digit: blk_17, 0a:1b:2c
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b"
)
_WORD = re.compile(r"[^\W\d][\w./@-]*")
_HOST_OR_FILE = re.compile(r"[\w-]+(?:\.[a-z][a-z-]*)+")
_HTTP_STATUS = re.compile(r'(?:HTTP/[\d.]+"? |status(?:_code)?"?[=:] ?)([1-5]\d\d)\b')
_DIGITS = bytes.maketrans(b"123456789", b"000000000")

_FAILING = sign.ERROR | sign.FAILED
_VARIANTS = 5  # events that differ in one word alone are one event once there are this many
_FEWEST_WORDS = 3  # in a shorter message, one word is the meaning
_MOST_WORDS = 40
_MOST_MERGED = 3000
_MOST_REMEMBERED = 20_000


@dataclass(slots=True, eq=False)
class Event:
    first: int
    entry: Columns
    status: str
    """Of an HTTP response, which is a number that does tell events apart."""
    words: tuple[str, ...]
    is_severe: bool
    count: int = 0

    @property
    def kind(self) -> tuple[object, ...]:
        """What events must share to be merged."""
        return self.entry.level, self.entry.source, self.status, self.is_severe


def find_events(log: Log, most: int) -> list[Event]:
    """Names tell events apart too, unless that makes more than `most` of them."""
    events = _by_wording(log)
    for merge in (_without_hosts, _without_one_name):
        if len(events) > most:
            events = merge(events)
    return events


def _by_wording(log: Log) -> list[Event]:
    events: dict[tuple[str, ...], Event] = {}
    known: dict[bytes, Event] = {}  # lines that differ only in digits need not be read again
    for index, whole in enumerate(log.lines):
        if not whole[:1].strip() or log.signs[index] & sign.FRAME:
            continue
        line = whole[: sign.READ_CHARS]
        found = _HTTP_STATUS.search(line) if "HTTP/" in line or "status" in line else None
        status = found[1] if found else ""
        key = line.encode().translate(_DIGITS) + status.encode()
        if (event := known.get(key)) is None:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            entry = split_entry(line)
            words = tuple(_WORD.findall(_VARIABLE.sub("", entry.message)))
            is_severe = entry.level in SEVERE_LEVELS or status.startswith("5") or bool(log.signs[index] & _FAILING)
            template = (entry.level, entry.source, status, *words)
            event = known[key] = events.setdefault(template, Event(index, entry, status, words, is_severe))
        event.count += 1
    return list(events.values())


def _without_hosts(events: list[Event]) -> list[Event]:
    merged: dict[tuple[object, ...], Event] = {}
    for event in events:
        event.words = tuple(word for word in event.words if "." not in word or not _HOST_OR_FILE.fullmatch(word))
        if (first := merged.setdefault((event.kind, event.words), event)) is not event:
            first.count += event.count
    return list(merged.values())


def _without_one_name(events: list[Event]) -> list[Event]:
    """Join events that differ in one name, such as a user's. A first word, or a word of failure, is no name."""
    families: defaultdict[tuple[object, ...], list[Event]] = defaultdict(list)
    for event in events[:_MOST_MERGED]:
        words = event.words
        if _FEWEST_WORDS <= len(words) <= _MOST_WORDS:
            for at in range(1, len(words)):
                if not FAILURE.search(words[at]):
                    families[event.kind, at, words[:at], words[at + 1 :]].append(event)
    used: set[int] = set()
    for family in sorted((family for family in families.values() if len(family) >= _VARIANTS), key=len, reverse=True):
        members = [event for event in family if event.first not in used]
        if len(members) >= _VARIANTS:
            members[0].count = sum(event.count for event in members)
            used.update(event.first for event in members[1:])
    return [event for event in events if event.first not in used]
