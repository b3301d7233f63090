"""A table that a program printed, as the `Rows` of the field analysis."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Any

from tinyjuice.compressors.tables.quantities import quantities
from tinyjuice.compressors.tables.rows import MISSING, Columns, distinct_names
from tinyjuice.text.source import Source

STRAY = "(next line)"  # the field for a line among the rows that is none of them, such as a warning

_NEEDS_QUOTES = re.compile(
    r"[|\n]"  # left | right
    r'|^"(?![^"\\]*"$)'  # "a" or "b", but not docker's "nginx -g"
)


@dataclass(frozen=True, slots=True)
class Table:
    """Where a table is, by line."""

    first: int
    names: list[str]
    bounds: Sequence[int]
    """The first line of each row, then the end of the last. A rule goes with the row above it."""
    read: Callable[[Sequence[str]], list[str]]
    """From a row's lines, a cell for each name, and then any stray lines as one more."""


class PrintedRows:
    delimiter = "|"

    def __init__(self, source: Source, lines: Sequence[str], table: Table) -> None:
        self.text, self.lines, self.table = source.text, lines, table
        self.start = source.starts[table.first]
        self.starts: Sequence[int] = [source.starts[line] for line in table.bounds]
        self.names = [self.spell(name) for name in distinct_names(table.names)]

    def records(self, first: int, stop: int) -> list[list[str]]:
        return [self.table.read(self.lines[top:end]) for top, end in pairwise(self.table.bounds[first : stop + 1])]

    def columns(self, first: int, stop: int) -> Columns:
        columns = zip_longest(*self.records(first, stop), fillvalue=MISSING)
        return dict(zip([*self.names, STRAY], columns, strict=False))

    def numbers(self, values: Sequence[Any], types: set[type]) -> list[float] | None:
        return quantities(values)

    def cells(self, index: int) -> dict[str, str]:
        (record,) = self.records(index, index + 1)
        return dict(zip([*self.names, STRAY], map(self.spell, record), strict=False))

    def spell(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False) if _NEEDS_QUOTES.search(value) else str(value)
