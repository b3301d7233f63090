"""The tables of a text that is little else. One inside a log or an article is part of that, and is left to it."""

from collections.abc import Sequence

from tinyjuice.compressors.asides import stdout_stop
from tinyjuice.compressors.log import signs
from tinyjuice.compressors.table.expanded import expanded_at
from tinyjuice.compressors.table.grids import grid_at, headless_grid_at
from tinyjuice.compressors.table.printed import PrintedRows, Table
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.terminal import clean_lines

KIND = "table"

_PROBE_CHARS = 2**15
_PROBE_LINES = 80
_MAX_OPENING_LINES = 16
_MAX_ASIDE_LINES = 30  # in a row
_MAX_TABLES = 100
_MIN_ROWS = 4
_MIN_SHARE = 0.85  # of the characters
_RUN = signs.TOTALS | signs.PASSED | signs.FAILED


def find_tables(request: Request) -> list[PrintedRows] | None:
    # Rows with no header look like any log, unless the command is known to print a table.
    may_lack_header = request.rule is not None and request.rule.kind == KIND
    opening = request.text[:_PROBE_CHARS].split("\n", _PROBE_LINES)[:_PROBE_LINES]
    if not may_lack_header and not _next_table(clean_lines("\n".join(opening)), 0, _MAX_OPENING_LINES):
        return None
    source, stop = request.source, stdout_stop(request)
    lines = clean_lines(request.text[:stop])
    tables = _tables(lines, None)
    if may_lack_header and lines and not _are_the_text(tables, lines):
        tables = _tables(lines, headless_grid_at(lines, 0))
    return [PrintedRows(source, lines, table) for table in tables] if _are_the_text(tables, lines) else None


def _tables(lines: Sequence[str], first: Table | None) -> list[Table]:
    tables = [first] if first else []
    while len(tables) < _MAX_TABLES and (table := _next_table(lines, _end(tables), _MAX_ASIDE_LINES)):
        tables.append(table)
    return tables


def _end(tables: list[Table]) -> int:
    return tables[-1].bounds[-1] if tables else 0


def _next_table(lines: Sequence[str], first: int, within: int) -> Table | None:
    for index in range(first, min(first + within, len(lines))):
        if lines[index] and (table := grid_at(lines, index) or expanded_at(lines, index)):
            return table
    return None


def _are_the_text(tables: list[Table], lines: Sequence[str]) -> bool:
    if sum(len(table.bounds) - 1 for table in tables) < _MIN_ROWS or len(lines) - _end(tables) > _MAX_ASIDE_LINES:
        return False
    starts = [0, *(table.bounds[-1] for table in tables)]
    stops = [*(table.first for table in tables), len(lines)]
    asides = [line.strip() for start, stop in zip(starts, stops, strict=True) for line in lines[start:stop]]
    if sum(map(len, asides)) > (1 - _MIN_SHARE) * sum(map(len, lines)):
        return False
    return not any(found & _RUN for found in signs.signs_of(asides))  # a test run with a coverage report
