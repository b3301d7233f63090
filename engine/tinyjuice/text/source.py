"""Text addressed by character offset and by line. Lines end at "\\n" only."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_LINES

_LINE_END = re.compile("\n")
_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which cannot be encoded, counted or sent."""
    try:
        count_bytes(text)  # encoding finds one several times faster than a search does
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def count_lines(text: str) -> int:
    line_ends = text.count("\n")
    return line_ends + 1 if text and not text.endswith("\n") else line_ends


def count_bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def check_line_count(text: str) -> None:
    if len(text) > MAX_LINES and text.count("\n") > MAX_LINES:
        raise DeclinedError(f"the text has over {MAX_LINES:,} lines: take a range of it, or search it by pattern")


def split_lines(text: str) -> list[str]:
    """Lines without their "\\n"; a "\\r" before it stays."""
    check_line_count(text)
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def indexes_in(indexes: Sequence[int], lines: range) -> Sequence[int]:
    """Those of the sorted `indexes` that are among `lines`."""
    return indexes[bisect_left(indexes, lines.start) : bisect_left(indexes, lines.stop)]


def line_starts(text: str) -> "array[int]":
    """0, and the offset after each line end."""
    check_line_count(text)
    return array("I", chain([0], map(re.Match.end, _LINE_END.finditer(text))))


class Source:
    """The text that ranges address. Line indexes here are 0-based; markers show them 1-based."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def starts(self) -> "array[int]":
        """The offset of each line, then the end of the text."""
        starts = line_starts(self.text)
        if starts[-1] < len(self.text):
            starts.append(len(self.text))
        return starts

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset), len(self.starts) - 1) - 1

    def line_ends_in(self, start: int, stop: int) -> int:
        if len(self.text) > MAX_LINES or (stop == len(self.text) and not self.text.endswith("\n")):
            return self.text.count("\n", start, stop)  # `starts` would be too many, or ends with no line's start
        return bisect_right(self.starts, stop) - bisect_right(self.starts, start)

    def trimmed(self, window: Iterable[int], centre: int) -> list[int]:
        """The lines around `centre`, so that they neither open on the end of an earlier block nor end on a blank."""
        kept = list(window)
        while kept[0] < centre and not any(map(str.isalnum, self.lines[kept[0]])):
            del kept[0]
        while kept[-1] > centre and not self.lines[kept[-1]].strip():
            kept.pop()
        return kept
