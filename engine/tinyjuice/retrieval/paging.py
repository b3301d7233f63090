"""Exact text by line or byte range, cut into pages that name the call for the rest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tinyjuice.errors import InputError
from tinyjuice.store.original import Original
from tinyjuice.text.tokens import count_tokens, fits, longest_prefix
from tinyjuice.views.markers import Range, Unit

_RANGE = re.compile(r"(\d{1,15})(?:\s*([-:\u2013])\s*(\d{0,15}))?")
_MAX_RANGES = 200
_OPEN_END = 10**15
_MAX_BYTES_PER_TOKEN = 128  # the longest o200k token
_NOTE_TOKENS = 70


@dataclass(frozen=True, slots=True)
class Page:
    """Exact text, with anything that must be said about it kept apart in `note`."""

    text: str
    note: str = ""


def parse_ranges(spec: str, unit: Unit) -> list[Range]:
    """Read "10-40,90-120". "7" is one line or byte, and "90-" runs to the end."""
    ranges = []
    for part in spec.split(","):
        match = _RANGE.fullmatch(part.strip())
        first = int(match[1]) if match else 0
        last = (int(match[3] or _OPEN_END) if match[2] else first) if match else 0
        if not 1 <= first <= last:
            raise InputError(f'{unit} must be 1-based ranges such as "10-40" or "10-40,90-120", each low to high.')
        ranges.append(Range(unit, first, last))
    if len(ranges) > _MAX_RANGES:
        raise InputError(f"{unit} takes at most {_MAX_RANGES} ranges.")
    return ranges


def exact_page(
    original: Original, ranges: Sequence[Range], max_tokens: int | None, next_call: Callable[[list[Range]], str]
) -> Page:
    """The text of `ranges` (all of it if there are none), as far as `max_tokens` reaches.

    `next_call` spells the call for the ranges that remain. After a cut inside a line, the first is in bytes.
    """
    if not ranges and not original.size:
        return Page("")
    ranges = _clamped(original, ranges or [Range("lines", 1, _OPEN_END)])
    room = max_tokens
    texts: list[str] = []
    for index, wanted in enumerate(ranges):
        start, stop = _offsets(original, wanted)
        reach = stop if room is None else _boundary(original, min(stop, start + max(room, 1) * _MAX_BYTES_PER_TOKEN))
        text = original.read(start, reach).decode(errors="replace")
        if room is not None and (reach < stop or not fits(text, room)):
            text = _cut(text, room - _NOTE_TOKENS, may_be_empty=bool(texts))
            rest = [*_remainder(original, wanted, start + len(text.encode())), *ranges[index + 1 :]]
            return Page("".join([*texts, text]), f"[{_progress(original, rest[0])}; next: {next_call(rest)}]")
        texts.append(text)
        if room is not None and index + 1 < len(ranges):
            room -= count_tokens(text)
    return Page("".join(texts))


def _clamped(original: Original, ranges: Sequence[Range]) -> list[Range]:
    unit = ranges[0].unit
    total = original.line_count if unit == "lines" else original.size
    inside = [Range(unit, wanted.first, min(wanted.last, total)) for wanted in ranges if wanted.first <= total]
    if not inside:
        raise InputError(f"The range starts past the end: there are {total} {unit}.")
    return inside


def _offsets(original: Original, wanted: Range) -> tuple[int, int]:
    if wanted.unit == "lines":
        return original.line_end(wanted.first - 1), original.line_end(wanted.last)
    # A character belongs to the range that holds its first byte, so adjacent ranges join up exactly.
    start, stop = _boundary(original, wanted.first - 1), _boundary(original, wanted.last)
    return start, stop


def _boundary(original: Original, offset: int) -> int:
    """The first character boundary at or after `offset`."""
    following = original.read(offset, offset + 3)
    return offset + next((index for index, byte in enumerate(following) if byte & 0xC0 != 0x80), len(following))


def _cut(text: str, max_tokens: int, *, may_be_empty: bool) -> str:
    prefix = longest_prefix(text, max_tokens)
    whole_lines = prefix[: prefix.rfind("\n") + 1]
    return whole_lines if whole_lines or may_be_empty else prefix


def _remainder(original: Original, wanted: Range, offset: int) -> list[Range]:
    if wanted.unit == "bytes":
        return [Range("bytes", offset + 1, wanted.last)]
    line = original.line_at(offset)
    if offset == original.line_end(line - 1):
        return [Range("lines", line, wanted.last)]
    return [Range("bytes", offset + 1, original.line_end(wanted.last))]


def _progress(original: Original, following: Range) -> str:
    if following.unit == "lines":
        return f"page ends before line {following.first} of {original.line_count}"
    return f"page ends before byte {following.first} of {original.size}"
