"""The plan of a table, and the text of its header and rows.

Constants are hoisted, rows of different shapes go in lettered buckets, and a field that has no column follows its row
as name=value.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

from tinyjuice.compressors.tables.fields import KIND_FIELD, Field
from tinyjuice.compressors.tables.rows import KEY, VALUE, Rows, sample
from tinyjuice.text.wording import counted

CONSTANTS = "every row: "
BUCKET_TAGS = "ABCDEFGH"

_SAMPLE_ROWS = 120
_SAMPLE_CHARS = 2**17
_SAME_BUCKET = 0.55  # the share of fields that two shapes have in common
_COLUMN_SHARE = 0.25  # a sparser field costs less as name=value than as empty cells
_MIN_BUCKET_ROWS = 3
_MIN_CELL_CHARS = 60
_MAX_NAMED_CHARS = 300

_NAMING = re.compile(
    r"(?i)(?:^|[._ ])(?:id|number|key|name|title|login|path|message|msg|summary|version|line|row)$"
    r"|^(?-i:NAMES|COMMAND|CMD)$"  # the last column of docker ps and of ps
)
_OPAQUE = re.compile(r'"?(?:https?://|[\w+/=-]*\d[\w+/=-]{19,}"?$)')  # a link or a hash


@dataclass(slots=True)
class Plan:
    delimiter: str
    constants: dict[str, str]
    buckets: list[list[str]]
    widths: dict[str, float]
    """The mean length of each column's cells."""
    opaque: set[str]
    """Columns of links and hashes."""
    sparse: set[str]
    """Columns that most rows leave empty."""
    dropped: dict[str, None] = field(default_factory=dict)
    _bucket_of: dict[tuple[str, ...], int] = field(default_factory=dict)

    @property
    def row_chars(self) -> float:
        return max(sum(self.widths[name] + 1 for name in bucket) for bucket in self.buckets)

    def header(self) -> list[str]:
        lines = [self._tagged(index, bucket) for index, bucket in enumerate(self.buckets)]
        if self.constants:
            lines.insert(0, CONSTANTS + self.delimiter.join(map("=".join, self.constants.items())))
        return lines

    def row(self, cells: dict[str, str]) -> str:
        index = self._bucket(cells) if len(self.buckets) > 1 else 0
        rest = dict(cells)
        shown = [rest.pop(name, "") for name in self.buckets[index]]
        shown += [f"{name}={cell}" for name, cell in rest.items() if self.constants.get(name) != cell]
        return self._tagged(index, shown)

    def _tagged(self, index: int, cells: list[str]) -> str:
        return self.delimiter.join([BUCKET_TAGS[index], *cells] if len(self.buckets) > 1 else cells)

    def _bucket(self, cells: dict[str, str]) -> int:
        shape = tuple(cells)
        if shape not in self._bucket_of:
            likeness = [_likeness(cells.keys() - self.constants.keys(), bucket) for bucket in self.buckets]
            self._bucket_of[shape] = likeness.index(max(likeness))
        return self._bucket_of[shape]


def plan_table(rows: Rows, fields: dict[str, Field], names: Sequence[str] = ()) -> Plan:
    """`names` are the columns, for a format that declares them."""
    count = len(rows.starts) - 1
    affordable = _SAMPLE_CHARS * count // max(rows.starts[-1] - rows.starts[0], 1)
    sampled = [rows.cells(index) for index in sample(count, max(min(_SAMPLE_ROWS, affordable), 12))]
    constants = {name: cell for name, cell in sampled[0].items() if name in fields and fields[name].is_constant(count)}
    if any(cells.keys() <= constants.keys() for cells in sampled):
        constants.pop(next(iter(sampled[0])), "")  # so that no row is an empty line
    shapes = [[name for name in cells if name not in constants] for cells in ([names] if names else sampled)]
    buckets = _buckets(shapes)
    widths = {}
    opaque = set()
    for name in dict.fromkeys(name for bucket in buckets for name in bucket):
        column = [cells[name] for cells in sampled if name in cells]
        widths[name] = sum(map(len, column)) / max(len(column), 1)
        if all(_OPAQUE.match(cell[:80]) or cell == "null" for cell in column[:5]):
            opaque.add(name)
    sparse = {name for name in widths if 2 * sum(name in cells for cells in sampled) < len(sampled) / len(buckets)}
    return Plan(rows.delimiter, constants, buckets, widths, opaque, sparse)


def _buckets(shapes: list[list[str]]) -> list[list[str]]:
    """The columns of each group of rows that have much the same fields, the largest group first."""
    groups: dict[tuple[str, ...], list[tuple[str, ...]]] = {}  # by the commonest shape in each
    for shape, seen in Counter(map(tuple, shapes)).most_common():
        leader = next((leader for leader in groups if _likeness(shape, leader) >= _SAME_BUCKET), shape)
        groups.setdefault(leader, []).extend(repeat(shape, seen))
    by_size = sorted(groups.values(), key=len, reverse=True)
    buckets = []
    for group in [group for group in by_size if len(group) >= _MIN_BUCKET_ROWS][: len(BUCKET_TAGS)] or by_size[:1]:
        names = Counter(chain.from_iterable(group))
        buckets.append([name for name, rows in names.items() if rows >= _COLUMN_SHARE * len(group)])
    return [bucket for bucket in buckets if bucket] or [[]]


def _likeness(shape: Collection[str], other: Collection[str]) -> float:
    return len(set(shape).intersection(other)) / max(len({*shape, *other}), 1)


def narrow(plan: Plan, row_chars: int, wanted: Sequence[re.Pattern[str]], labels: Sequence[str]) -> int:
    """Drop the least telling columns until a row is about `row_chars` long. Returns the length to cut cells to.

    `labels` are the columns that say which row is which, if the format has any.
    """

    def priority(name: str) -> tuple[bool, int, float]:
        asked = sum(bool(pattern.search(name)) for pattern in wanted)
        dullness: float = name.count(".") + name.count("[")  # how deep it lies
        if name.startswith("(") or _NAMING.search(name) or KIND_FIELD.search(name):
            dullness -= 2.5
        if name in plan.opaque:
            dullness += 4
        if name in plan.sparse:
            dullness += 2
        return name not in (KEY, VALUE, *labels), -asked, dullness

    # One link or hash identifies a row; more only crowd out its text.
    spare = [name for name in plan.widths if name in plan.opaque and priority(name)[:2] == (True, 0)]
    plan.dropped = dict.fromkeys(sorted(spare, key=lambda name: (priority(name), "html" not in name))[1:])
    plan.buckets = [[name for name in bucket if name not in plan.dropped] for bucket in plan.buckets]
    cell_chars = row_chars
    widest = max(plan.buckets, key=lambda bucket: sum(plan.widths[name] for name in bucket))
    while cell_chars > _MIN_CELL_CHARS and sum(min(plan.widths[name], cell_chars) + 1 for name in widest) > row_chars:
        cell_chars = max(cell_chars * 4 // 5, _MIN_CELL_CHARS)
    for bucket in plan.buckets:
        room: float = row_chars
        for rank, name in enumerate(sorted(bucket, key=priority)):
            width = max(min(plan.widths[name], cell_chars), 4) + 1
            if width > room and rank:  # a narrower column may still fit
                plan.dropped[name] = None
            else:
                room -= width
    plan.buckets = [[name for name in bucket if name not in plan.dropped] for bucket in plan.buckets]
    room = 2 * row_chars
    for name in sorted(plan.constants, key=lambda name: (priority(name), len(plan.constants[name]))):
        room -= len(name) + len(plan.constants[name]) + 2
        if room < 0:
            del plan.constants[name]
            plan.dropped[name] = None
    return cell_chars


def dropped_line(plan: Plan, room: int) -> str:
    groups: dict[str, list[str]] = {}
    for name in plan.dropped:
        groups.setdefault(name.partition(".")[0], []).append(name)
    names = [members[0] if len(members) == 1 else f"{group}.*" for group, members in groups.items()]
    named = ",".join(names)
    most = min(room, _MAX_NAMED_CHARS)
    if len(named) > most:
        named = named[:most].rpartition(",")[0] + ",…"
    return f"{counted(len(plan.dropped), 'more field')}, in the range after each row: {named}"
