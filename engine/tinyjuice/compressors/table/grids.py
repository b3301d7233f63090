"""Tables whose rows run across the page: aligned with spaces, or drawn with bars and rules."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, takewhile

from tinyjuice.compressors.table import layouts
from tinyjuice.compressors.table.drawing import BARS, CONTINUED, is_rule, without_mark
from tinyjuice.compressors.table.headers import is_header, may_be_header
from tinyjuice.compressors.table.layouts import Barred, Layout, Spaced, Tabbed
from tinyjuice.compressors.table.printed import Table

_SAMPLE_LINES = 60
_MAX_HEADER_LINES = 3
_MAX_HEADER_CHARS = 50_000
_MAX_STRAY_LINES = 3
_MAX_BROKEN_LINES = 200  # mysql prints a cell's line ends as they are, which breaks its row
_MAX_FOOTER_ROWS = 2
_FIGURE = re.compile(r"\b\d")
_ELLIPSIS = {"·", "...", "…"}  # in every cell, where duckdb or pandas leaves rows out


def grid_at(lines: Sequence[str], first: int) -> Table | None:
    """The table whose top rule or header is this line."""
    found = _header(lines, first)
    return _table(lines, first, *found) if found else None


def headless_grid_at(lines: Sequence[str], first: int) -> Table | None:
    top = first + is_rule(lines[first])
    rows = _sample(lines, top)
    if not rows or max(map(len, rows)) > _MAX_HEADER_CHARS:
        return None
    has_bars = all(any(f" {bar}" in row for bar in BARS) for row in rows[:2])
    layout = Barred.of(rows[0]) if has_bars else layouts.without_header([row for row in rows if "  " in row] or rows)
    cells = layout.split(rows[0]) if layout else None
    return _table(lines, first, layout, [""] * len(cells), top) if layout and cells else None


def _header(lines: Sequence[str], first: int) -> tuple[Layout, list[str], int] | None:
    """The layout, the names, and the line of the first row."""
    top = first + is_rule(lines[first])
    if top + 1 >= len(lines) or len(lines[top]) > _MAX_HEADER_CHARS or not lines[top].strip() or is_rule(lines[top]):
        return None
    header = lines[top]
    if " \t" in header and (tabbed := _tabbed_header(lines, top)):
        return tabbed
    has_bars = any(bar in header for bar in BARS) and not layouts.is_jointed(lines[top + 1])
    layout: Layout | None = Barred.of(header) if has_bars else None
    below = range(top + 1, min(top + 1 + (_MAX_HEADER_LINES if layout else 1), len(lines)))
    rule = next((index for index in below if is_rule(lines[index])), None)
    if rule and 2 * len(lines[rule]) < len(header.strip()) and "|" not in lines[rule]:
        return None  # a separator such as "---". Only Markdown's rules may be so short
    if rule and not layout:
        layout = layouts.under_rule(lines[rule], _sample(lines, rule + 1))
    if rule and layout:
        split = layout.by_place if isinstance(layout, Spaced) else layout.split
        parts = [cells for line in lines[top:rule] if (cells := split(line))]
        names = [" ".join(filter(None, words)) for words in zip(*parts, strict=True)]
        return (layout, names, rule + 1) if len(parts) == rule - top else None
    if layout or not may_be_header(header):
        return None
    body = (rule or top) + 1
    rows = list(takewhile(lambda line: not _is_next_header(line, header), _sample(lines, body)))
    if not (spaced := layouts.under_header(header, rows)) or not (names := spaced.by_place(header) or []):
        return None
    return (spaced, names, body) if is_header(names, list(filter(None, map(spaced.split, rows)))) else None


def _tabbed_header(lines: Sequence[str], top: int) -> tuple[Layout, list[str], int] | None:
    names = [name.strip() for name in lines[top].split("\t")]
    layout = Tabbed(len(names))
    rows = list(filter(None, map(layout.split, _sample(lines, top + 1))))
    return (
        (layout, names, top + 1) if all(names) and may_be_header("  ".join(names)) and is_header(names, rows) else None
    )


def _sample(lines: Sequence[str], first: int) -> list[str]:
    return list(takewhile(lambda line: line.strip() and not is_rule(line), lines[first : first + _SAMPLE_LINES]))


def _is_next_header(line: str, header: str) -> bool:
    """Two commands in a row leave no blank line between their tables."""
    is_like = line.isupper() and header.isupper()
    return (is_like or line.split(None, 1)[:1] == header.split(None, 1)[:1]) and may_be_header(line)


def _table(lines: Sequence[str], first: int, layout: Layout, names: list[str], body: int) -> Table | None:
    sections, stop = _sections(lines, body, layout, lines[first] if any(names) else "")
    if not sections:
        return None
    is_ruled = _has_rules_between_rows(lines, sections, layout)
    if not is_ruled and len(sections) > 1 and len(sections[-1]) <= _MAX_FOOTER_ROWS < len(sections[-2]):
        stop = sections.pop()[0]  # a total
    if is_ruled:
        bounds = [section[0] for section in sections]
    else:
        bounds = _row_starts(lines, [index for section in sections for index in section], layout, stop)
    return Table(first, names, [*bounds, stop], partial(_read, layout))


def _sections(lines: Sequence[str], body: int, layout: Layout, top: str) -> tuple[list[list[int]], int]:
    """The lines that have cells, in the groups that rules make of them, and the end of the table."""
    sections: list[list[int]] = [[]]
    # sqlite3 puts a blank line after every row of its columns when any row has several lines.
    is_double_spaced = (
        isinstance(layout, Spaced) and is_rule(lines[body - 1]) and _is_double_spaced(lines, body, layout)
    )
    index = stop = body
    while index < len(lines) and index - stop <= _MAX_STRAY_LINES:
        line, after = lines[index], index + 1
        if is_rule(line) or (is_double_spaced and not line.strip()):
            if not sections[-1] or index > stop:
                break
            sections.append([])
            stop = after
        elif not line.strip() or (index > body and _opens_next(lines, index, top)):
            break
        elif (cells := layout.split(line)) and not _ELLIPSIS.issuperset(cells):
            sections[-1].append(index)
            if isinstance(layout, Barred) or sum(map(bool, cells)) > 1 or line.startswith(" "):
                stop = after  # anything else is a row only if more rows follow
        elif not cells and (end := _end_of_broken_row(lines, index, layout)):
            sections[-1].append(index)
            stop = after = end
        elif index == body or _header(lines, index):
            break
        index = after
    kept = ([index for index in section if index < stop] for section in sections)
    return list(filter(None, kept)), stop


def _opens_next(lines: Sequence[str], index: int, top: str) -> bool:
    """Whether a line that could pass for a row is the header of another table. `top` is this one's first line."""
    line = lines[index]
    if not top or is_rule(top):
        return False
    is_underlined = index + 2 < len(lines) and is_rule(lines[index + 1]) and not _FIGURE.search(line)
    return (is_underlined or _is_next_header(line, top)) and _header(lines, index) is not None


def _is_double_spaced(lines: Sequence[str], body: int, layout: Layout) -> bool:
    window = list(takewhile(lambda line: not is_rule(line), lines[body : body + _SAMPLE_LINES]))
    after_blank = [line for above, line in pairwise(window) if not above.strip()]
    return len(after_blank) > len(window) / 5 and all(map(layout.split, after_blank))


def _end_of_broken_row(lines: Sequence[str], first: int, layout: Layout) -> int | None:
    if not (isinstance(layout, Barred) and layout.is_framed and lines[first].startswith("| ")):
        return None
    for last in range(first + 1, min(first + _MAX_BROKEN_LINES, len(lines))):
        if lines[last].endswith(" |") and layout.split("\n".join(lines[first : last + 1])):
            return last + 1
        if layout.split(lines[last]):
            break
    return None


def _has_rules_between_rows(lines: Sequence[str], sections: list[list[int]], layout: Layout) -> bool:
    """Then most sections have only one line with a first cell. Otherwise the rules part groups of rows."""
    opening = sections[:_SAMPLE_LINES]
    single = sum(not any(_cells(layout, lines[index])[0] for index in section[1:_SAMPLE_LINES]) for section in opening)
    return len(sections) > 2 and 2 * single >= len(opening)


def _cells(layout: Layout, line: str) -> list[str]:
    return layout.split(line) or [line]


def _row_starts(lines: Sequence[str], indexes: list[int], layout: Layout, stop: int) -> list[int]:
    """Those of the lines that do not go on with the row above."""
    if any(str(len(indexes)) in line.replace("(", " ").split() for line in lines[stop : stop + 1]):
        return indexes  # the footer counts every one
    starts = indexes[:1]
    for above, index in pairwise(indexes):
        if not _continues(layout, lines[above], lines[index]):
            starts.append(index)
    return starts


def _continues(layout: Layout, above: str, line: str) -> bool:
    has_mark = any(mark in above for mark in CONTINUED)
    if not has_mark and line.lstrip(BARS)[:2].strip():
        return False
    upper, lower = _cells(layout, above), _cells(layout, line)
    if len(upper) != len(lower):
        return False
    is_marked = [without_mark(cell) != cell for cell in upper]
    if any(is_marked) and not all(is_marked):
        return all(marked or not cell for marked, cell in zip(is_marked, lower, strict=True))
    # With no marks, a wrapped cell leaves the first column empty, and most others. A number is never wrapped.
    emptied = sum(bool(over) and not cell for over, cell in zip(upper, lower, strict=True))
    is_sparse = emptied > 1 or len(lower) == 2 or not upper[0]
    has_number = any(cell.replace(".", "").isdigit() for cell in lower)
    is_under_text = all(over or not cell for over, cell in zip(upper, lower, strict=True))
    return not lower[0] and is_sparse and is_under_text and not has_number


def _read(layout: Layout, lines: Sequence[str]) -> list[str]:
    if len(lines) == 1:
        return _cells(layout, lines[0])
    end = (not layout.split(lines[0]) and _end_of_broken_row(lines, 0, layout)) or 1
    parts, strays = [_cells(layout, "\n".join(lines[:end]))], []
    for line in lines[end:]:
        if line.strip() and not is_rule(line):
            cells = layout.split(line)
            if cells and not _ELLIPSIS.issuperset(cells):
                parts.append(cells)
            else:
                strays.append(" ".join(line.split()))
    joined = list(map(_joined, zip(*parts, strict=True)))
    return [*joined, "\n".join(strays)] if strays else joined


def _joined(parts: Sequence[str]) -> str:
    """One cell, from its part of each line."""
    *upper, last = "\n".join(parts).strip().split("\n")
    is_marked = all(without_mark(part) != part for part in upper)
    return "\n".join([*(map(without_mark, upper) if is_marked else upper), last])
