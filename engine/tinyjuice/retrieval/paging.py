"""Exact text by line or byte range, cut into pages that name the call for the rest."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tinyjuice.errors import InputError
from tinyjuice.store.original import Original
from tinyjuice.text.source import count_bytes, split_lines
from tinyjuice.text.tokens import LONGEST_TOKEN_BYTES, count_tokens, fits, longest_prefix
from tinyjuice.text.wording import counted
from tinyjuice.views.markers import Range, Unit, gap_marker

_RANGE = re.compile(r"(?P<first>\d{1,15})(?:\s*(?P<dash>[-:\u2013])\s*(?P<last>\d{0,15}))?")  # "7", "10-40", "90-"
_MAX_RANGES = 200
_OPEN_END = 10**15
_NOTE_TOKENS = 70  # enough for most notes, so that most pages are cut once
_MIN_TEXT_SHARE = 0.25
_MAX_NOTE_SHARE = 0.5
_FEW_RANGES = 3  # to list these costs no more than to refer to them
_ROW_NUMBER = re.compile(r"^\d+(?:: ?|\Z)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Page:
    """Exact text, with anything that must be said about it kept apart in `note`."""

    text: str
    note: str = ""


@dataclass(frozen=True, slots=True)
class RangePage(Page):
    shown: tuple[Range, ...] = ()
    """What the text reaches of the ranges that were asked for."""


def parse_ranges(spec: str, unit: Unit) -> list[Range]:
    """Read "10-40,90-120". "7" is one line or byte, and "90-" runs to the end."""
    ranges = [_parse_range(part.strip(), unit) for part in spec.split(",")] if spec else []
    if len(ranges) > _MAX_RANGES:
        raise InputError(f"{unit} takes at most {_MAX_RANGES} ranges.")
    return ranges


def _parse_range(spec: str, unit: Unit) -> Range:
    if match := _RANGE.fullmatch(spec):
        first = int(match["first"])
        last = int(match["last"] or _OPEN_END) if match["dash"] else first
        if 1 <= first <= last:
            return Range(unit, first, last)
    raise InputError(f'{unit} must be 1-based ranges such as "10-40" or "10-40,90-120", each low to high.')


def spell_ranges(ranges: Iterable[Range]) -> str:
    return ",".join(map(str, ranges))


def clamped(ranges: Sequence[Range], total: int) -> list[Range]:
    """What lies within `total` lines or bytes. Raises InputError if none of it does."""
    inside = [Range(each.unit, each.first, min(each.last, total)) for each in ranges if each.first <= total]
    if ranges and not inside:
        raise InputError(f"The range starts past the end: there are {total} {ranges[0].unit}.")
    return inside


def ranges_in(original: Original, spec: str, unit: Unit) -> list[Range]:
    """The ranges that a caller wrote, or all of the text for ""."""
    total = original.line_count if unit == "lines" else original.size
    if not spec and total:
        return [Range(unit, 1, total)]
    return clamped(parse_ranges(spec, unit), total)


def merged(ranges: Iterable[Range]) -> list[Range]:
    """In order, with those that overlap or touch made one."""
    joined: list[Range] = []
    for each in sorted(ranges, key=lambda each: each.first):
        if joined and each.first <= joined[-1].last + 1:
            joined[-1] = Range(each.unit, joined[-1].first, max(each.last, joined[-1].last))
        else:
            joined.append(each)
    return joined


def numbered_row(number: int, line: str) -> str:
    """As "N: text", or as "N:" if the line is empty."""
    return f"{number}: {line}" if line.rstrip("\r") else f"{number}:{line}"


def with_numbers(text: str, first: int) -> str:
    """`first` is the number of the first line."""
    return "".join(f"{numbered_row(number, line)}\n" for number, line in enumerate(split_lines(text), first))


def exact_page(
    original: Original,
    ranges: Sequence[Range],
    max_tokens: int | None,
    next_call: Callable[[Sequence[Range]], str],
    *,
    marks_gaps: bool = False,
    numbered: bool = False,
) -> RangePage:
    """The text of `ranges`, as far as `max_tokens` reaches.

    `next_call` spells the call for the ranges that remain. After a cut inside a line, the first is in bytes.
    With `marks_gaps`, the ranges are in order, and a marker stands between each two.
    """
    extents = [_offsets(original, each) for each in ranges]
    markers = [""] * len(extents)
    if marks_gaps:
        markers[1:] = [_marker(original, stop, start) for (_, stop), (start, _) in pairwise(extents)]

    def rows(text: str, start: int) -> str:
        return with_numbers(text, original.line_at(start)) if numbered and text else text

    if max_tokens is None or sum(stop - start for start, stop in extents) <= max_tokens * LONGEST_TOKEN_BYTES:
        texts = (rows(_read(original, start, stop), start) for start, stop in extents)
        text = "".join(marker + each for marker, each in zip(markers, texts, strict=True))
        if max_tokens is None or fits(text, max_tokens):
            return RangePage(text, shown=tuple(ranges))

    def page_within(room: int) -> RangePage:
        page = ""
        for index, (marker, (start, stop)) in enumerate(zip(markers, extents, strict=True)):
            room -= count_tokens(marker)
            reach = _boundary(original, min(stop, start + max(room, 1) * LONGEST_TOKEN_BYTES))
            text = _read(original, start, reach)
            whole = rows(text, start)
            if reach < stop or not fits(whole, room):
                kept = _cut(whole, room, may_be_empty=bool(page))
                text = _ROW_NUMBER.sub("", kept) if numbered else kept
                end = min(start + count_bytes(text), stop - 1) if numbered else start + count_bytes(text)
                rest = [_remainder(original, ranges[index], end), *ranges[index + 1 :]]
                note = _note(original, rest, next_call, int(max_tokens * _MAX_NOTE_SHARE))
                if not text:
                    return RangePage(page, note, tuple(ranges[:index]))
                part = Range("lines", original.line_at(start), original.line_at(end - 1))
                return RangePage(page + marker + kept, note, (*ranges[:index], part))
            page += marker + whole
            room -= count_tokens(whole)
        return RangePage(page, shown=tuple(ranges))

    least = int(max_tokens * _MIN_TEXT_SHARE)
    room = max(max_tokens - _NOTE_TOKENS, least)
    page = full_page = page_within(room)
    while not fits(page.text, beside_note := max_tokens - count_tokens(page.note)):
        room = min(beside_note, room - 1)  # ranges may count for more joined than apart, so it must always shrink
        if room < least:  # the path alone fills the note, and shorter pages would only repeat it more often
            return full_page
        page = page_within(room)
    return page


def _note(
    original: Original, rest: Sequence[Range], next_call: Callable[[Sequence[Range]], str], max_tokens: int
) -> str:
    """The call names as many of the remaining ranges as fit. The caller has the others in its own call."""
    listed = len(rest)
    while True:
        others = rest[listed:]
        later = f", then your {counted(len(others), 'range')} from {others[0]} on" if others else ""
        note = f"[{_progress(original, rest[0])}; next: {next_call(rest[:listed])}{later}]"
        if listed <= _FEW_RANGES or fits(note, max_tokens):
            return note
        listed = max(listed * 3 // 4, _FEW_RANGES)


def _read(original: Original, start: int, stop: int) -> str:
    return original.read(start, stop).decode(errors="replace")  # a file that is read in place may hold any bytes


def _marker(original: Original, start: int, stop: int) -> str:
    if original.read(start - 1, start) == original.read(stop - 1, stop) == b"\n":
        return gap_marker(Range("lines", original.line_at(start), original.line_at(stop - 1))) + "\n"
    return f" {gap_marker(Range('bytes', start + 1, stop))}\n"


def _offsets(original: Original, wanted: Range) -> tuple[int, int]:
    if wanted.unit == "lines":
        return original.line_end(wanted.first - 1), original.line_end(wanted.last)
    # A character belongs to the range that holds its first byte, so adjacent ranges join up exactly.
    return _boundary(original, wanted.first - 1), _boundary(original, wanted.last)


def _boundary(original: Original, offset: int) -> int:
    """The first character boundary at or after `offset`."""
    following = original.read(offset, offset + 3)
    return offset + next((index for index, byte in enumerate(following) if byte & 0xC0 != 0x80), len(following))


def _cut(text: str, max_tokens: int, *, may_be_empty: bool) -> str:
    prefix = longest_prefix(text, max_tokens)
    whole_lines = prefix[: prefix.rfind("\n") + 1]
    return whole_lines if whole_lines or may_be_empty else prefix


def _remainder(original: Original, wanted: Range, offset: int) -> Range:
    if wanted.unit == "bytes":
        return Range("bytes", offset + 1, wanted.last)
    line = original.line_at(offset)
    if offset == original.line_end(line - 1):
        return Range("lines", line, wanted.last)
    return Range("bytes", offset + 1, original.line_end(wanted.last))


def _progress(original: Original, following: Range) -> str:
    if following.unit == "lines":
        return f"page ends before line {following.first} of {original.line_count}"
    return f"page ends before byte {following.first} of {original.size}"
