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
_REST = re.compile(rb"[^\r\n]{0,%d}" % _LONGEST_LINE_BYTES)


def line_before(data: bytes, position: int, reach: int = _REACH_BYTES) -> bytes:
    """The line up to `position`, or its last `reach` bytes."""
    window = data[max(position - reach, 0) : position]
    return window[max(window.rfind(b"\n"), window.rfind(b"\r")) + 1 :]


def line_end(data: bytes, position: int) -> int:
    rest = _REST.match(data, position)
    assert rest
    return rest.end()


def lines_after(data: bytes, position: int) -> Iterator[Place]:
    """The lines below the one that holds `position`, without their endings, as far as one that is too long."""
    position = line_end(data, position)
    while line := _LINE.match(data, position):
        yield line.span(1)
        position = line.end()
