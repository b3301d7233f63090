"""Cut a hunk into runs of changes, runs of context, and pieces of long lines."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from tinyjuice.compressors.diff.roles import Stretch
from tinyjuice.text.hunks import Style
from tinyjuice.views.selection import Span

_LINE_CHARS = 400
_LINE = rf".{{0,{_LINE_CHARS}}}+\n"
_PIECE_CHARS = 160
_RUN_LINES = 16
_FINE_RUN_LINES = 6  # where the query matches, so that one hit does not take the room of three


@cache
def _part_pattern(style: Style, run: int) -> re.Pattern[str]:
    """A run of changed lines, or a shorter run of context. Neither takes a long line."""
    changed = rf"{style.added}|{style.removed}|\\|---\n"  # with "\ No newline", and the normal format's rule
    return re.compile(rf"(?>(?={changed}){_LINE}){{1,{run}}}+|((?>(?!{changed}){_LINE}){{1,{run // 2}}}+)")


def hunk_parts(
    text: str, style: Style, header: Span, stretch: Stretch, *, fine: bool
) -> Iterator[tuple[Span, str, bool]]:
    """Each part; "+" if it adds, "-" if it only removes, else " "; and whether two long lines first differ in it."""
    pattern = _part_pattern(style, _FINE_RUN_LINES if fine else _RUN_LINES)
    at, stop, column = stretch.start, stretch.stop, -1
    while at < stop:
        if part := pattern.match(text, at, stop):
            sign = "+" if style.count(text, at, part.end())[0] else "-"
            yield Span(at, part.end(), parent=header), " " if part.lastindex else sign, False
            at = part.end()
            continue
        end = text.index("\n", at) + 1
        sign = style.sign(text, at)
        if sign != "+":  # an added line is compared with the removed one before it
            column = _first_difference(text, at, end, stop) if sign == "-" else -1
        opening = Span(at, at + _PIECE_CHARS, parent=header)
        yield opening, sign, 0 <= column < _PIECE_CHARS
        for start in range(opening.stop, end - 1, _PIECE_CHARS):
            piece = Span(start, start + _PIECE_CHARS if start + _PIECE_CHARS < end - 1 else end, parent=opening)
            yield piece, sign, abs(start + _PIECE_CHARS // 2 - at - column) < _PIECE_CHARS * 0.7
        at = end


def _first_difference(text: str, start: int, end: int, stop: int) -> int:
    """The column at which a removed line differs from the added line after it; -1 if none follows."""
    other = text.index("\n", end) + 1 if text.startswith("\\", end) else end
    if text.startswith("---\n", other):
        other += 4
    if not text.startswith(("+", ">"), other, stop):
        return -1
    columns = range(1, end - start)  # past the sign
    same = bisect_left(columns, True, key=lambda at: not text.startswith(text[start + 1 : start + at + 1], other + 1))
    return columns[same] if same < len(columns) else -1
