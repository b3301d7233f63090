"""Where a table's columns are, and how one of its lines is cut into cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tinyjuice.compressors.table.drawing import BARS, trimmed, widened

_CROSSING_SHARE = 0.1  # so many rows may be out of line, as when a secret in them is masked
_IN_LINE_SHARE = 0.25  # in `ps`, one wide number pushes the rest of its row aside
_WIDTHS: tuple[Callable[[str], str], ...] = (widened, str)  # some programs pad by screen width, and some by length
_WORD = re.compile(r"\S+")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_GUTTER = re.compile("  +")
_BAR = re.compile(f"[{BARS}]")
_UNESCAPED_BAR = re.compile(rf"(?<!\\)[{BARS}]")


@dataclass(slots=True)
class Barred:
    """Columns with a bar between them."""

    bars: list[int]
    """The screen column of each bar in the header."""
    is_framed: bool

    @classmethod
    def of(cls, line: str) -> "Barred | None":
        bars = [bar.start() for bar in _BAR.finditer(widened(line))]
        is_framed = line.lstrip().startswith(tuple(BARS)) and line.rstrip().endswith(tuple(BARS))
        return cls(bars, is_framed) if len(bars) >= (3 if is_framed else 1) else None

    def split(self, line: str) -> list[str] | None:
        pieces = _BAR.split(line)
        if len(pieces) > len(self.bars) + 1:
            pieces = self._with_bars_in_cells(line)
        if len(pieces) != len(self.bars) + 1:
            return None
        cells = list(map(str.strip, pieces))
        if self.is_framed:
            return None if cells[0] or cells[-1] else cells[1:-1]
        return cells

    def _with_bars_in_cells(self, line: str) -> list[str]:
        for wide in (widened(line), line):
            if all(_BAR.match(wide, bar) for bar in self.bars):
                return [trimmed(wide[bar + 1 : stop]) for bar, stop in pairwise([-1, *self.bars, len(wide)])]
        return _UNESCAPED_BAR.split(line)  # Markdown need not line up


@dataclass(slots=True)
class Spaced:
    """Columns with only spaces between them."""

    gaps: list[tuple[int, int]]
    """Between each two columns, the first offset at which a row may be cut, and the usual one."""
    widen: Callable[[str], str] = widened
    is_by_word: bool = False
    """The rows do not line up, but each cell is one word, except the last."""
    numeric: list[int] = field(default_factory=list)
    """The columns whose cells start with a digit."""

    def split(self, line: str) -> list[str] | None:
        width = len(self.gaps) + 1
        if not self.is_by_word:
            placed = self.by_place(line)
            if not (placed and all(placed)) and len(phrases := _GUTTER.split(line.strip())) == width:
                return phrases
            if placed and ("  " in line or self._has_numbers(placed)):  # a sentence may have its spaces at the cuts
                return placed
        words = line.strip().split(None, width - 1)
        return words if len(words) == width and self.numeric and self._has_numbers(words) else None

    def by_place(self, line: str) -> list[str] | None:
        wide = self.widen(line)
        cuts = [cut if cut >= len(wide) else wide.rfind(" ", first, cut + 1) for first, cut in self.gaps]
        return None if -1 in cuts else [trimmed(wide[start:stop]) for start, stop in pairwise([0, *cuts, None])]

    def learn_numbers(self, rows: Sequence[str]) -> None:
        width = len(self.gaps) + 1
        split = (row.split(None, width - 1) if self.is_by_word else self.by_place(row) for row in rows)
        columns = zip(*(cells for cells in split if cells and len(cells) == width), strict=True)
        self.numeric = [place for place, cells in enumerate(columns) if 2 * sum(map(_is_figure, cells)) > len(cells)]

    def _has_numbers(self, cells: list[str]) -> bool:
        return 2 * sum(_is_figure(cells[place]) for place in self.numeric) > len(self.numeric) or not self.numeric


@dataclass(slots=True)
class Tabbed:
    """Columns that are padded with spaces and then parted by a tab, as helm's are."""

    width: int

    def split(self, line: str) -> list[str] | None:
        cells = [cell.strip() for cell in line.split("\t")]
        return cells + [""] * (self.width - len(cells)) if 1 < len(cells) <= self.width else None


Layout = Barred | Spaced | Tabbed


def _is_figure(cell: str) -> bool:
    return cell[:1].isdigit()


def is_jointed(rule: str) -> bool:
    """Whether a lone dash parts its columns, as dpkg's does."""
    return "==-==" in rule


def under_rule(rule: str, rows: Sequence[str]) -> Spaced | None:
    """The columns that a rule such as "--- ------" or "===-======" marks."""
    runs = _WORD.finditer(rule.replace("-", " ") if is_jointed(rule) else rule)
    gaps = [(left.end(), right.start() - 1) for left, right in pairwise(runs)]
    if not gaps:
        return None
    layouts = [Spaced(gaps, widen) for widen in _WIDTHS]
    layout = max(layouts, key=lambda layout: sum(layout.by_place(row) is not None for row in rows))
    layout.learn_numbers(rows)
    return layout


def under_header(header: str, rows: Sequence[str]) -> Spaced | None:
    """The columns that a header's words and the rows agree on."""
    rows = [row for row in rows if "  " in row]
    if not rows:
        return None
    layout = _flush_left(header, rows)
    if not layout or _has_gutters_in_cells(layout, rows):
        layout = _lined_up(header, rows) or layout
    if layout:
        layout.learn_numbers(rows)
    return layout


def without_header(rows: Sequence[str]) -> Spaced | None:
    """Columns with two spaces or more between them in every row."""
    wide = list(map(widened, rows))
    outline = "".join("x" if _filled(wide, at) else " " for at in range(max(map(len, wide))))
    gaps = [(left.end(), right.start() - 1) for left, right in pairwise(_PHRASE.finditer(outline))]
    layout = Spaced(gaps)
    layout.learn_numbers(rows)
    return layout if len(gaps) > 1 else None


def _flush_left(header: str, rows: Sequence[str]) -> Spaced | None:
    """Every cell starts under its name, after two spaces or more. One space is then always within a name or a cell."""
    for widen in _WIDTHS:
        names = [name.span() for name in _PHRASE.finditer(widen(header))]
        if len(names) > 1 and sum(not _is_flush(widen(row), names) for row in rows) <= _CROSSING_SHARE * len(rows):
            return Spaced([(left[1], right[0] - 1) for left, right in pairwise(names)], widen)
    return None


def _has_gutters_in_cells(layout: Spaced, rows: Sequence[str]) -> bool:
    """Then names with one space between them are columns after all."""
    return 2 * sum(any("  " in cell for cell in layout.by_place(row) or ()) for row in rows) > len(rows)


def _is_flush(row: str, names: list[tuple[int, int]]) -> bool:
    return (
        all(
            not row[start - 2 : start].strip() and (row[start : start + 1] != " " or not row[start:stop].strip())
            for start, stop in names[1:]
        )
        and not row[: names[0][0]].strip()
    )


def _lined_up(header: str, rows: Sequence[str]) -> Spaced | None:
    layout = next(filter(None, (_by_gaps(header, rows, widen) for widen in _WIDTHS)), None)
    words = [word.span() for word in _WORD.finditer(header)]
    if not (layout and len(layout.gaps) + 1 >= len(words)) and _has_a_word_under_each(words, rows):
        return Spaced([(left[1], right[0] - 1) for left, right in pairwise(words)], str, is_by_word=True)
    return layout


def _by_gaps(header: str, rows: Sequence[str], widen: Callable[[str], str]) -> Spaced | None:
    wide = list(map(widen, rows))
    words = [word.span() for word in _WORD.finditer(widen(header))]
    gaps = []
    for (_, first), (start, stop) in pairwise([(0, 0), *words]):
        if first == start:
            continue
        cut = min(range(first, start), key=lambda at: (_filled(wide, at), -at))
        crossing = sum(" " not in row[first : cut + 1].ljust(cut + 1 - first) for row in wide)
        if first == 0:  # an indent, or a column with no name
            is_gap = not crossing and any(row[:cut].strip() for row in wide)
        elif start - first == 1:  # between the columns "Used Avail", or within the name "Mounted on"
            is_gap = not crossing and any(row[start:stop].strip() for row in wide)
        elif crossing > _CROSSING_SHARE * len(wide):
            return None
        else:
            is_gap = True
        if is_gap:
            gaps.append((first, cut))
    return Spaced(gaps, widen) if gaps else None


def _filled(rows: Sequence[str], at: int) -> int:
    return sum(at < len(row) and row[at] != " " for row in rows)


def _has_a_word_under_each(names: list[tuple[int, int]], rows: Sequence[str]) -> bool:
    in_line = 0
    for row in rows:
        pairs = list(zip(names, _WORD.finditer(row), strict=False))
        if len(pairs) < len(names):
            return False
        in_line += all(word.start() < stop and start < word.end() for (start, stop), word in pairs[:-1])
    return in_line >= _IN_LINE_SHARE * len(rows)
