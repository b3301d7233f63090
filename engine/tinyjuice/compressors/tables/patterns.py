"""Rows that break a pattern, though none of their values need be rare. No word is known, so any language will do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from math import isnan

from tinyjuice.compressors.tables.choice import MIN_ROWS_FOR_STATISTICS, NOTABLE, REPEAT, URGENT, Mark
from tinyjuice.compressors.tables.fields import MAX_CATEGORIES
from tinyjuice.compressors.tables.rows import MISSING, Rows

_MAX_CHARS = 2**21  # columns are compared whole, so they are all held at once
_MAX_COLUMNS = 40
_MAX_COMPARED = 8
_MAX_FAMILIES = 200
_MIN_GROUP_ROWS = 5
_ODD_SHARE = 0.1
_MINORITY_SHARE = 0.15
_MINORITY_ROWS = 20  # more are a count, and no list to act on
_SURPRISE = 8  # so many times rarer than chance would make it
_FAR = 3  # in ranges of the rest of the group
_NEARLY_FULL = 95
_SHAPE_CHARS = 80

_WHOLE = re.compile(r"^(\d+)/\1$")  # 2/2, which 1/2 is not
_FIGURES = re.compile(
    r"(?<!\S)\d[\d.,]{0,6}+(?=[^\W\d]{1,2}(?!\S))"  # the number of 5m or 12Gi, whose unit stays
    r"|\b[^\W\d]*+\d\w*"  # 137, 7d9f8b
)
_SERIAL = re.compile(r"[\W_]?(?<![^\W_])[^\W\d_]*+\d.*", re.DOTALL)  # of cart-7d9f8b-x2x4k, all but cart

Column = Sequence[str]


def pattern_breakers(rows: Rows, reported: Sequence[int] = ()) -> list[Mark]:
    """For rows whose cells are all text. `reported` are those that something else knows to be wrong."""
    count = len(rows.starts) - 1
    marks = list(_kind_by_kind(_reported_kinds(rows, reported), "", URGENT))
    if count < MIN_ROWS_FOR_STATISTICS:  # too few to tell what is usual, so any may matter
        return marks + [Mark(row, NOTABLE, 0.05, "") for row in range(count)]
    if rows.starts[-1] - rows.starts[0] > _MAX_CHARS:
        return marks
    parsed = list(rows.columns(0, count).items())[:_MAX_COLUMNS]
    columns: dict[str, Column] = {name: ["" if cell is MISSING else cell for cell in column] for name, column in parsed}
    numbers = {name: found for name, column in columns.items() if (found := rows.numbers(column, {str}))}
    for name, column in columns.items():
        marks += _kind_by_kind(_odd_shapes(column), name, NOTABLE)
    categories = {name: column for name, column in columns.items() if _sorts_rows(column, MAX_CATEGORIES)}
    for name, column in categories.items():
        if name not in numbers or len(set(column)) <= _MAX_COMPARED:
            marks += (Mark(row, REPEAT, 1 / len(kind), name) for kind in _minorities(column) for row in kind)
    groupings = dict(list(categories.items())[:_MAX_COMPARED])
    if families := _families([column for name, column in columns.items() if name not in categories]):
        groupings[""] = families
        marks += (Mark(members[0], REPEAT, 0.2, "") for members in _rows_by_value(families).values())
    for grouping, name in permutations(groupings, 2):
        if name:
            marks += _kind_by_kind(_odd_in_group(groupings[grouping], groupings[name]), name, NOTABLE)
    return [*marks, *_odd_numbers(columns, numbers, list(groupings.values()))]


def _odd_numbers(
    columns: dict[str, Column], numbers: dict[str, list[float]], groupings: list[Column]
) -> Iterator[Mark]:
    compared = list(numbers)[:_MAX_COMPARED]
    for groups in map(_rows_by_value, groupings):
        for name in compared:
            yield from _kind_by_kind([[row] for row in _far_in_group(groups, numbers[name])], name, NOTABLE)
    for name, found in numbers.items():
        if columns[name][0].endswith("%"):
            yield from _kind_by_kind([[row] for row in _nearly_full(found)], name, NOTABLE)
    for left, right in combinations(compared, 2):
        yield from _kind_by_kind(_disagreements(columns[left], columns[right]), right, NOTABLE)


def _kind_by_kind(kinds: list[list[int]], name: str, tier: int) -> Iterator[Mark]:
    """One row of each kind, the rarest first, before a second row of any."""
    for rank, members in enumerate(sorted(kinds, key=len)):
        for repeat, row in enumerate(members[:_MINORITY_ROWS], 1):
            is_lead = repeat == 1 and rank < _MAX_COMPARED
            yield Mark(row, tier if is_lead else REPEAT, 0.8 / (repeat + rank), name)


def _reported_kinds(rows: Rows, reported: Sequence[int]) -> list[list[int]]:
    """By their cells of letters alone, such as a status."""
    kinds = defaultdict(list)
    for row in reported:
        kinds[tuple(filter(str.isalpha, rows.cells(row).values()))].append(row)
    return list(kinds.values())


def _rows_by_value(column: Column) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, cell in enumerate(column):
        rows[cell].append(row)
    return rows


def _sorts_rows(column: Column, most: int) -> bool:
    return 1 < len(set(column)) <= min(most, len(column) / 3)


def _families(columns: list[Column]) -> Column | None:
    """What the names of replicas have in common, from the first column that has such names."""
    for column in columns[:_MAX_COMPARED]:
        stems = [_SERIAL.sub("", cell[:_SHAPE_CHARS]) for cell in column]
        if _sorts_rows(stems, _MAX_FAMILIES) and 2 * stems.count("") < len(stems):
            return stems
    return None


def _odd_shapes(column: Column) -> list[list[int]]:
    """Cells unlike the rest once their figures are left out: 5m among days, 2/3 among wholes, Exited among Up."""
    shapes = {cell: _FIGURES.sub("0", _WHOLE.sub("1", cell[:_SHAPE_CHARS])) for cell in set(column)}
    kinds = _rows_by_value([shapes[cell] for cell in column]).values()
    ceiling = max(len(column) * _ODD_SHARE / 2, 1)
    odd = [members for members in kinds if len(members) <= ceiling]
    return odd if sum(map(len, odd)) <= _ODD_SHARE * len(column) else []


def _minorities(column: Column) -> list[list[int]]:
    """The rows of each less usual value, in a column that one value dominates."""
    kinds = _rows_by_value([_WHOLE.sub("1/1", cell) for cell in column]).values()
    if 2 * max(map(len, kinds)) < len(column):
        return []
    return [members for members in kinds if len(members) <= min(_MINORITY_SHARE * len(column), _MINORITY_ROWS)]


def _odd_in_group(groups: Column, column: Column) -> list[list[int]]:
    """Values that are usual elsewhere, but not in their row's group."""
    sizes, totals, pairs = Counter(groups), Counter(column), Counter(zip(groups, column, strict=True))
    usual = {group: seen for (group, _), seen in reversed(pairs.most_common())}
    exceptions = len(column) - sum(usual.values())
    # Where the group all but settles the value, any exception counts. Elsewhere chance explains most.
    is_settled = _SURPRISE / 2 * exceptions <= min(len(column) - max(totals.values()), len(column) / 4)
    odd: dict[tuple[str, str], list[int]] = {}
    for (group, value), seen in pairs.items():
        is_exception = is_settled and (_MIN_GROUP_ROWS - 1) * seen <= usual[group]
        if is_exception or _SURPRISE * seen <= sizes[group] * totals[value] / len(column):
            odd[group, value] = []
    for row, pair in enumerate(zip(groups, column, strict=True) if odd else ()):
        if pair in odd:
            odd[pair].append(row)
    return [members for members in odd.values() if len(members) <= _MINORITY_ROWS]


def _disagreements(left: Column, right: Column) -> list[list[int]]:
    """Where two columns differ that are nearly always equal, as the wanted and the ready replicas are."""
    rows = [row for row, (one, other) in enumerate(zip(left, right, strict=True)) if one != other]
    return [[row] for row in rows] if len(rows) <= min(_MINORITY_SHARE * len(left), _MINORITY_ROWS) else []


def _nearly_full(percentages: list[float]) -> list[int]:
    """The fullest first. A full disk matters however full the others are, so long as most are not."""
    rows = [row for row, percentage in enumerate(percentages) if percentage >= _NEARLY_FULL]
    return sorted(rows, key=lambda row: -percentages[row]) if len(rows) <= _MINORITY_SHARE * len(percentages) else []


def _far_in_group(groups: dict[str, list[int]], numbers: list[float]) -> Iterator[int]:
    """A group's greatest number, when it is several times the next and far beyond the range of the rest."""
    for members in groups.values():
        ordered = sorted((numbers[row], row) for row in members if not isnan(numbers[row]))
        if len(ordered) >= 2 * _MIN_GROUP_ROWS:
            (least, _), (second, _), (greatest, row) = ordered[0], *ordered[-2:]
            if greatest > 2 * second and greatest - second > _FAR * (second - least):
                yield row
