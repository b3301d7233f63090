"""A run of records as the rows of a table, with a column for each path to a value."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from tinyjuice.compressors.tables.rows import KEY, MISSING, VALUE, Columns, sample
from tinyjuice.compressors.tree.nodes import ITEM, TEXT, Node, identity
from tinyjuice.compressors.tree.runs import Run, is_bookkeeping, numbers_in, runs_in, value_of

_SAMPLE_RECORDS = 24
_COMPARED_RECORDS = 400
_COMMON_SHARE = 0.5
_FLAT_FIELDS = 20
_MAX_SPREAD_RECORDS = 8  # more records inside a record are only counted
_CELL_CHARS = 2000
_TIME = re.compile(r"\d\d:\d\d:\d\d")
_TAG = re.compile(r"(?:id|Id|ID|Name|_name)$")
_PLACE = re.compile(r"\[\d\]$")
_HASH = re.compile(r"[0-9a-f-]{32}")

Path = tuple[str, ...]
Values = dict[Path, str]


class RunRows:
    delimiter = ","

    def __init__(self, text: str, run: Run) -> None:
        self.text, self.records = text, run.records
        self.starts: Sequence[int] = [*(record.start for record in run.records), run.records[-1].end]
        self._values = list(map(_values_of, run.records))
        sampled = [self._values[index] for index in sample(len(self.records), _SAMPLE_RECORDS)]
        seen = Counter(chain.from_iterable(sampled))
        common = [path for path, count in seen.items() if count >= _COMMON_SHARE * len(sampled)]
        self._key = self._identifying(common)
        common = [*reversed(self._key), *(path for path in common if path not in self._key)]
        self.is_deep = len(common) > _FLAT_FIELDS
        """A row could hold only a little of such a record."""
        paths = dict.fromkeys(chain.from_iterable(self._values))
        self._names = _short_names(list(paths)) if self.is_deep else {path: ".".join(path) for path in paths}
        for path in {*self._dull(common)} - {*self._key} if self.is_deep else ():
            del self._names[path]
        self.names = [self._names[path] for path in common if path in self._names]
        self.labels = [self._names[path] for path in self._key]
        """The columns that say which record is which."""

    def values(self, index: int) -> dict[str, str]:
        return {self._names[path]: value for path, value in self._values[index].items() if path in self._names}

    def columns(self, first: int, stop: int) -> Columns:
        rows = list(map(self.values, range(first, stop)))
        return {name: [row.get(name, MISSING) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}

    def numbers(self, values: Sequence[Any], types: set[type]) -> list[float] | None:
        return numbers_in(values)

    def cells(self, index: int) -> dict[str, str]:
        return {name: self.spell(value) for name, value in self.values(index).items()}

    def spell(self, value: Any) -> str:
        text = " ".join(value.split())
        return f'"{text}"' if "," in text else text

    def name(self, index: int) -> str:
        """What tells the record from the others, as "shop/web" does."""
        return "/".join(self._values[index].get(path, "") for path in self._key)

    def _identifying(self, common: list[Path]) -> list[Path]:
        """The record's name, after the field that tells namesakes apart. Or else one in which all records differ."""
        if self.records[0].is_keyed:
            return [(KEY,)]
        sampled = [self._values[index] for index in sample(len(self.records), _COMPARED_RECORDS)]

        def variety(*paths: Path) -> int:
            return len({tuple(map(values.get, paths)) for values in sampled})

        def is_readable(path: Path) -> bool:
            value = sampled[0].get(path, "")
            return not (value.isdecimal() or _TIME.search(value) or _HASH.search(value))

        first = next((index for index, each in enumerate(self.records[:_SAMPLE_RECORDS]) if identity(each)), 0)
        key, value = identity(self.records[first]) or ("", "")
        named = sorted((path for path in common if path[-1] == key and self._values[first].get(path) == value), key=len)
        name = named[:1] if named and variety(named[0]) > 1 else []
        if name and variety(*name) == len(sampled):
            return name
        telling = [path for path in common if variety(path, *name) == len(sampled)]
        if name:
            return [*sorted(filter(is_readable, telling), key=variety)[:1], *name]
        return sorted(telling, key=lambda path: not is_readable(path))[:1]

    def _dull(self, common: list[Path]) -> list[Path]:
        """Columns that would crowd out the rest: copies, hashes, nulls, and all times but the first."""
        dull = []
        columns: set[tuple[str | None, ...]] = set()
        has_time = False
        for path in common:
            column = tuple(values.get(path) for values in self._values)
            value = next(filter(None, column), "")
            is_time, is_copy = bool(_TIME.search(value)), column in columns and len(set(column)) > 2
            is_in_path = len(path) > 1 and path[-2].endswith(f"[{value}]")
            if is_copy or is_in_path or (is_time and has_time) or _HASH.search(value) or set(column) == {"null"}:
                dull.append(path)
            columns.add(column)
            has_time |= is_time
        return [path for path in dull if path != common[0]]


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """As few of the last steps of each path as tell it from the others, from the last record that it goes through."""
    endings = Counter(path[start:] for path in paths for start in range(len(path)))
    names = {}
    for path in paths:
        latest = max((step for step, key in enumerate(path) if key.endswith("]")), default=len(path) - 1)
        start = next((start for start in range(latest, 0, -1) if endings[path[start:]] == 1), 0)
        names[path] = ".".join(path[start:])
    return names


def _values_of(record: Node) -> Values:
    values: Values = {(KEY,): record.key} if record.is_keyed else {}
    _flatten(record, (), values)
    return values or {(VALUE,): ""}


def _flatten(node: Node, path: Path, values: Values) -> None:
    for name, value in node.attributes.items():
        values[*path, name] = value
    if value := value_of(node):
        values[path or (VALUE,)] = value[:_CELL_CHARS]
    elif path and not node.children and not node.attributes:
        values[path] = "(empty)"
    for run in runs_in(node) if node.children else ():
        first = run.records[0]
        if first.key == TEXT:
            continue
        inner = path if first.sort == ITEM and path else (*path, first.sort)
        if len(run.records) > 1 and not any(each.children or each.attributes for each in run.records):
            values[inner] = f"[{'; '.join(each.value for each in run.records)[:_CELL_CHARS]}]"
        elif len(run.records) > _MAX_SPREAD_RECORDS:
            values[inner] = f"[×{len(run.records)}]"
        else:
            for record, subscript in zip(run.records, _subscripts(run.records), strict=True):
                if not is_bookkeeping(record):
                    _flatten(record, (*inner[:-1], inner[-1] + subscript), values)


def _subscripts(records: list[Node]) -> list[str]:
    """What tells each from its siblings in a path: its name or type if no other has that, and else its place."""
    if len(records) == 1:
        return [""]
    names = [record.key if record.is_keyed else (identity(record) or ("", _tag_of(record)))[1] for record in records]
    are_distinct = all(names) and len(set(names)) == len(names)
    return [f"[{name if are_distinct else place}]" for place, name in enumerate(names)]


def _tag_of(record: Node) -> str:
    """Its type, or else a field such as portid, with the name that keeps a number from being read as a place."""
    fields = {**record.attributes, **{member.key: member.value for member in record.children}}
    return fields.get("type") or next((f"{key}={value}" for key, value in fields.items() if _TAG.search(key)), "")


def holds_lists(run: Run) -> bool:
    """Whether the records are mostly lists of unnamed things, as a linter's files are. The second is no column."""
    sampled = (run.records[index] for index in sample(len(run.records), _SAMPLE_RECORDS))
    paths = [path for record in sampled for path in _values_of(record)]
    return 2 * sum(any(map(_PLACE.search, path)) for path in paths) > len(paths)
