"""What a format must provide for its records to be analysed and shown as a table."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from tinyjuice.text.wording import counted

KEY = "(key)"  # the column that holds a row's key, when the rows are the members of an object
VALUE = "(value)"  # the column that holds a row with no fields of its own

_BATCH_CHARS = 2**16  # bounds the parsed values that are alive at once


class Missing:
    """The type of MISSING: the row has no such field."""


MISSING = Missing()

Columns = dict[str, Sequence[Any]]


class Rows(Protocol):
    text: str
    starts: Sequence[int]
    """The offset of each row, then the end of the last."""
    delimiter: str

    def columns(self, first: int, stop: int) -> Columns:
        """By field, one value for each row: text, bytes that spell a number, bool, None, list, dict or MISSING."""

    def numbers(self, values: Sequence[Any], types: set[type]) -> list[float] | None:
        """The values of a column of numbers, with NaN where a row has none; None for any other column."""

    def cells(self, index: int) -> dict[str, str]:
        """The text of each field that a row has."""

    def spell(self, value: Any) -> str:
        """The text of one value of a column."""


def batches(starts: Sequence[int]) -> Iterator[tuple[int, int]]:
    first, count = 0, len(starts) - 1
    while first < count:
        stop = min(bisect_left(starts, starts[first] + _BATCH_CHARS, first + 1), count)
        yield first, stop
        first = stop


def rows_within(starts: Sequence[int], start: int, stop: int) -> int:
    """How many rows begin in a gap."""
    last = len(starts) - 1
    return bisect_left(starts, stop, 0, last) - bisect_left(starts, start, 0, last)


def describe_rows(tables: Sequence[Sequence[int]], start: int, stop: int) -> str:
    """The reason for a gap, given the `starts` of each table. "+3 rows" is the rest of a row, plus three whole ones."""
    count = sum(rows_within(starts, start, stop) for starts in tables)
    is_inside = any(starts[0] < start < starts[-1] and not rows_within(starts, start, start + 1) for starts in tables)
    return ("+" if is_inside else "") + counted(count, "row") if count else ""


def distinct_names(names: Sequence[str]) -> list[str]:
    """An empty or repeated name is given its position."""
    seen = {""}
    distinct = []
    for position, name in enumerate(names, 1):
        distinct.append(f"{name}({position})" if name in seen else name)
        seen.add(name)
    return distinct


def sample(count: int, size: int) -> list[int]:
    """Indexes spread over the rows. The golden ratio keeps them out of step with any pattern that repeats."""
    if count <= size:
        return list(range(count))
    return sorted({int(step * 0.6180339887498949 % 1 * count) for step in range(size)})
