"""The lines around a place, and what tools print in front of them. Every look is bounded, as a line can be huge."""

import re
from collections.abc import Iterator

Place = tuple[int, int]
"""Byte offsets."""

PREFIXES = (
    rb"\d{4}-\d\d-\d\dT[\d:.]+Z ",  # a CI runner's timestamp
    rb"\S*?[:-]\d+[:-]",  # grep -n: src/app.env:12: or, for context, src/app.env-13-
    rb" *\d+(?:[:\t-]|\xe2\x86\x92)",  # cat -n, grep -n on one file, and a gutter that ends in an arrow
    rb"[\w.-]+ +\| (?=\S+[,;])",  # docker compose: db-1  | user,password
    rb"[^\s:,;]*[./][^\s:,;]*:",  # grep: src/app.env:
    rb"[<>] |[+ -]",  # a diff
)

_REACH_BYTES = 300
_LONGEST_LINE_BYTES = 8192
_LINE = re.compile(rb"(?:\r*\n|\r)([^\r\n]{0,%d}+)(?![^\r\n])" % _LONGEST_LINE_BYTES)
REST_OF_LINE = re.compile(rb"[^\r\n]{0,%d}" % _LONGEST_LINE_BYTES)


def pattern(source: bytes) -> re.Pattern[bytes]:
    return re.compile(source, re.VERBOSE)


def skip(optional: re.Pattern[bytes], data: bytes, position: int = 0) -> int:
    """The offset after a pattern that cannot fail, since it may match nothing."""
    found = optional.match(data, position)
    assert found
    return found.end()


def line_before(data: bytes, position: int, reach: int = _REACH_BYTES) -> bytes:
    """The line up to `position`, or its last `reach` bytes."""
    window = data[max(position - reach, 0) : position]
    return window[max(window.rfind(b"\n"), window.rfind(b"\r")) + 1 :]


def lines_after(data: bytes, position: int) -> Iterator[Place]:
    """The lines below the one that holds `position`, without their endings, as far as one that is too long."""
    position = skip(REST_OF_LINE, data, position)
    while line := _LINE.match(data, position):
        yield line.span(1)
        position = line.end()
