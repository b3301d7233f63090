"""The members of a JSON array, stream or object as the rows of a table, with uniform nesting as dotted columns."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise, repeat
from math import nan
from typing import Any

from tinyjuice.compressors.json.document import WINDOW_CHARS, Container, split_member
from tinyjuice.compressors.tables.rows import KEY, MISSING, VALUE, Columns, sample
from tinyjuice.text.json_text import EXACT, QUICK, compact, quoted

_SAMPLE_ROWS = 40
_MAX_KEYS = 400
_SPARSE_KEYS = 8
_MAX_DEPTH = 6
_UNIFORM = 0.4  # the mean share of all the keys that one object has; below it, the keys are data
_MAX_POSITIONS = 24

EMBEDDED = "json"  # opens a cell that holds a string of JSON, shown without its escapes
LITERAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity")
_MISREAD = rf"[ \[{{]|{EMBEDDED}[\[{{]|(?:{LITERAL.pattern})$"  # as padding, a container, json{...}, 12 or true
_BARE_CELL = re.compile(rf'(?!{_MISREAD})[^,"]+(?<! )')
_BARE_KEY = re.compile(r"[\w@$/-]+")


def cell(value: Any) -> str:
    """A string goes without quotes unless it could then be read as anything else."""
    if type(value) is str and value.isprintable():
        if _BARE_CELL.fullmatch(value):
            return value
        if value.startswith(('{"', '["', "[{")) and _is_json(value):
            return EMBEDDED + value
    return compact(value)


def child_name(parent: str, key: str | int) -> str:
    """As in user.name and tags[0]."""
    if isinstance(key, int):
        return f"{parent}[{key}]"
    name = key if _BARE_KEY.fullmatch(key) else quoted(key)
    return f"{parent}.{name}" if parent else name


def _is_json(text: str) -> bool:
    try:
        return QUICK.raw_decode(text)[1] == len(text)
    except (ValueError, RecursionError):
        return False


class JsonRows:
    delimiter = ","
    spell = staticmethod(cell)

    def __init__(self, text: str, container: Container, starts: Sequence[int] = ()) -> None:
        """`starts` are the rows' bounds as spans, which may reach over white space and brackets."""
        self.text, self.container = text, container
        self.starts = starts or [*container.starts, container.close]
        self.opened: dict[str, type] = {}  # the fields that are spread over columns; "" is the row itself
        self._open("", [self._quick(index) for index in sample(len(container.starts), _SAMPLE_ROWS)], 0)

    def columns(self, first: int, stop: int) -> Columns:
        container = self.container
        bounds = [*container.starts[first : stop + 1], container.close][: stop - first + 1]
        values: list[Any] = []
        if bounds[-1] - bounds[0] < 2 * WINDOW_CHARS:  # one call to the parser for them all
            if container.opener:
                members = self.text[bounds[0] : bounds[-1]].rstrip().removesuffix(",")
            else:
                members = ",".join([self.text[start:end] for start, end in pairwise(bounds)])
            keyed = container.opener == "{"
            values = list(QUICK.decode(f"{{{members}}}").values()) if keyed else QUICK.decode(f"[{members}]")
        if len(values) != stop - first:
            values = list(map(self._quick, range(first, stop)))
        columns = Columns()
        self._spread("", values, columns)
        return columns

    def numbers(self, values: Sequence[Any], types: set[type]) -> list[float] | None:
        if types == {str}:  # some APIs quote their numbers
            with suppress(ValueError):
                return list(map(float, values))
        if bytes not in types:
            return None
        return list(map(float, values)) if len(types) == 1 else [float(v) if type(v) is bytes else nan for v in values]

    def cells(self, index: int) -> dict[str, str]:
        key, start, stop = split_member(self.text, self.container, index)
        cells = {KEY: cell(key)} if isinstance(key, str) else {}
        if stop - start > WINDOW_CHARS and self.text[start] != '"':
            cells[VALUE] = " ".join(self.text[start : start + WINDOW_CHARS].split())
        else:
            self._flatten("", EXACT.raw_decode(self.text, start)[0], cells)
        return cells

    def _quick(self, index: int) -> Any:
        _, start, stop = split_member(self.text, self.container, index)
        return QUICK.raw_decode(self.text, start)[0] if stop - start <= WINDOW_CHARS else self.text[start : start + 99]

    def _open(self, name: str, values: list[Any], depth: int) -> None:
        objects = [value for value in values if type(value) is dict and value]
        arrays = [value for value in values if type(value) is list]
        if objects and depth < _MAX_DEPTH:
            keys = Counter(chain.from_iterable(objects))
            uniform = keys.total() >= _UNIFORM * len(keys) * len(objects) and len(objects) > 1
            if len(keys) <= _MAX_KEYS and (uniform or (not depth and keys.total() >= 2 * len(keys))):
                self.opened[name] = dict
                for key in keys:
                    self._open(child_name(name, key), [value[key] for value in objects if key in value], depth + 1)
        elif depth < _MAX_DEPTH and _are_tuples(arrays, depth):
            self.opened[name] = list
            for position, column in enumerate(zip(*arrays, strict=True)):
                self._open(child_name(name, position), list(column), depth + 1)

    def _spread(self, name: str, values: Sequence[Any], columns: Columns) -> None:
        kind = self.opened.get(name)
        if kind is None:
            columns[name or VALUE] = values
            return
        if set(map(type, values)) != {kind} or not all(values):
            columns[name or VALUE] = [MISSING if type(value) is kind and value else value for value in values]
            values = [value if type(value) is kind else {} for value in values]
        if kind is list:
            values = [dict(enumerate(value[:_MAX_KEYS] if value else ())) for value in values]
        # Where every row has keys of its own, a column for each would cost rows times keys.
        affordable = min(_SPARSE_KEYS + _SPARSE_KEYS * sum(map(len, values)) // len(values), _MAX_KEYS)
        for key in islice(dict.fromkeys(chain.from_iterable(values)), affordable):
            self._spread(child_name(name, key), list(map(dict.get, values, repeat(key), repeat(MISSING))), columns)

    def _flatten(self, name: str, value: Any, cells: dict[str, str]) -> None:
        kind = self.opened.get(name)
        if kind is dict and type(value) is tuple and 0 < len(value) == len(dict(value)):
            for key, member in value:
                self._flatten(child_name(name, key), member, cells)
        elif kind is list and type(value) is list and value:
            for position, member in enumerate(value):
                self._flatten(child_name(name, position), member, cells)
        else:
            cells[name or VALUE] = cell(value)


def _are_tuples(arrays: list[list[Any]], depth: int) -> bool:
    """Rows of one length, or the lists of one object that many APIs wrap a value in."""
    if len(arrays) < 2 or len(set(map(len, arrays))) > 1:
        return False
    if depth:
        return [*map(type, arrays[0])] == [dict]
    return 0 < len(arrays[0]) <= _MAX_POSITIONS


def has_records(text: str, container: Container) -> bool:
    """Whether most members are objects that share their keys."""
    members = [split_member(text, container, index) for index in sample(len(container.starts), 16)]
    objects = [
        QUICK.raw_decode(text, start)[0] for _, start, stop in members if text[start] == "{" and stop - start < 2**16
    ]
    keys = Counter(chain.from_iterable(objects))
    share = 0.9 if container.opener == "{" else 0.5
    return len(objects) >= share * len(members) and keys.total() >= 2 * len(keys) > 0
