"""Field analysis in one pass over batches of rows: types, constants, sparsity, uniqueness, spread and failures."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from math import isnan
from typing import Any

from tinyjuice.compressors.tables.quantities import NOTHING
from tinyjuice.compressors.tables.rows import MISSING, Missing, Rows, batches
from tinyjuice.text.failures import FAILURE, failing

_MAX_FIELDS = 400
MAX_CATEGORIES = 40  # a field with more values than this is free text or an identifier
_MAX_KINDS = 300  # unless its name says that it sorts rows into kinds, as a linter's rule does
_ROWS_PER_CATEGORY = 3  # with fewer on average, every value is rare
_ROWS_PER_VALUE = 8
_EXTREMES = 8
_QUANTILES_PER_BATCH = 64
_FENCE = 3.0  # Tukey's "far out", in interquartile ranges
_ROUNDING = 0.01  # among zeros, a smaller number is one that did not quite round down, as a test's 0.001 seconds
_MAX_FAILURE_KINDS = 300
_ROWS_PER_FAILURE = 60

_WORD_START = r"(?i)(?:^|[._ ])"
_FAILURE_FIELD = re.compile(rf"{_WORD_START}(?:err(?:ors?)?|exceptions?|failures?|failed|exit_?code)(?:$|\.|_?message)")
_SUCCESS_FIELD = re.compile(rf"{_WORD_START}(?:ok|success|succeeded|passed|healthy|ready)$")
_STATUS_FIELD = re.compile(r"(?i)(?:status|status_?code|http_?code)$")
KIND_FIELD = re.compile(
    r"(?i)(?:state|status|phase|level|severity|type|kind|reason|result|conclusion|category"  # also in eventType
    r"|(?:^|[._ ])(?:code|rule(?:_?id)?|file(?:_?name|_?path)?))$"  # only as a word: rule_id, but not barcode
)
_DESCRIBING = r"description|title|subject|name|url|path|file|body|comment|keywords|tags|\bid"
_DESCRIBING_FIELD = re.compile(rf"(?i)(?:{_DESCRIBING})$")
_DESCRIBING_MEMBER = re.compile(rf"""(?i)(?:{_DESCRIBING})': (?:'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+")""")  # in a repr
_FALSE = (False, "false", "FALSE", "False")
_NO_FAILURE: tuple[object, ...] = (*_FALSE, MISSING, None, b"0", [], {}, *NOTHING, "0", "null", "none", "None")
_NO_SUCCESS = (*_FALSE, "no")
_HTTP_FAILURES = frozenset(spelling for code in range(400, 600) for spelling in (str(code), b"%d" % code))
_PARTICULARS = re.compile(r"\d[\da-f-]*")  # numbers and ids, in which failures of one kind differ


@dataclass(slots=True)
class Tally:
    """Counts of a few distinct things, with the first rows of each."""

    counts: Counter[Hashable] = field(default_factory=Counter)
    rows: dict[Hashable, list[int]] = field(default_factory=dict)

    def add(self, things: Sequence[Any], counts: dict[Any, int], first: int) -> None:
        self.counts.update(counts)
        for thing, count in counts.items():
            rows = self.rows.setdefault(thing, [])
            at = -1
            for _ in range(min(count, _ROWS_PER_VALUE - len(rows))):
                at = things.index(thing, at + 1)
                rows.append(first + at)


@dataclass(slots=True)
class Spread:
    quantiles: list[float] = field(default_factory=list)
    lowest: list[tuple[float, int]] = field(default_factory=list)
    highest: list[tuple[float, int]] = field(default_factory=list)
    """Each with its row. The highest are negated, so that both lists start with the most extreme."""

    def add(self, numbers: list[float], first: int) -> None:
        ordered = sorted(filterfalse(isnan, numbers) if isnan(sum(numbers)) else numbers)
        self.quantiles += ordered[:: max(len(ordered) // _QUANTILES_PER_BATCH, 1)]
        for kept, ends, sign in ((self.lowest, ordered[:_EXTREMES], 1), (self.highest, ordered[-_EXTREMES:], -1)):
            at, previous = -1, None
            for number in ends:
                if len(kept) < _EXTREMES or sign * number < kept[_EXTREMES - 1][0]:
                    at, previous = numbers.index(number, at + 1 if number == previous else 0), number
                    kept.append((sign * number, first + at))
            kept.sort()
            del kept[_EXTREMES:]

    @property
    def is_exact(self) -> bool:
        """Whether floats tell the extremes from their neighbours."""
        return bool(self.lowest) and max(abs(self.lowest[0][0]), abs(self.highest[0][0])) < 2**53

    @property
    def middle_half(self) -> tuple[float, float]:
        ordered = sorted(self.quantiles)
        return ordered[len(ordered) // 4], ordered[len(ordered) * 3 // 4]

    @property
    def rounds_to_zero(self) -> bool:
        """Most are zero and some are nearly so, which makes those no category of their own."""
        return any(0 < abs(number) < _ROUNDING for number, _ in self.highest) and self.middle_half == (0, 0)

    def outliers(self) -> list[int]:
        """Rows far outside the middle half, the farthest first."""
        low, high = self.middle_half
        reach = _ROUNDING if self.rounds_to_zero else _FENCE * (high - low)
        beyond = [(number - low, row) for number, row in self.lowest] + [(n + high, row) for n, row in self.highest]
        return [row for distance, row in sorted(beyond) if -distance > reach]


@dataclass(slots=True)
class Field:
    name: str
    types: Tally = field(default_factory=Tally)
    values: Tally | None = field(default_factory=Tally)
    """None once there are too many to be categories."""
    spread: Spread = field(default_factory=Spread)
    failures: dict[str, list[int]] = field(default_factory=dict)
    """Rows by kind of failure."""

    @property
    def holds_failures(self) -> bool:
        """Whether it exists to report them, and does not merely have words that might."""
        return _FAILURE_FIELD.search(self.name) is not None

    @property
    def present(self) -> int:
        return self.types.counts.total() - self.types.counts[Missing]

    @property
    def is_categorical(self) -> bool:
        return self.values is not None and 1 < len(self.values.counts) <= self.present / _ROWS_PER_CATEGORY

    def is_constant(self, row_count: int) -> bool:
        return self.values is not None and len(self.values.counts) == 1 and self.present == row_count


def analyse(rows: Rows, *, notable: bool = True) -> dict[str, Field]:
    """Without `notable`, only what a whole table needs: no spread and no failures."""
    fields: dict[str, Field] = {}
    for first, stop in batches(rows.starts):
        for name, values in rows.columns(first, stop).items():
            if name in fields or len(fields) < _MAX_FIELDS:
                found = fields.get(name) or fields.setdefault(name, Field(name))
                types = set(map(type, values))
                numbers = rows.numbers(values, types) if notable else None
                _add_types(found, values, types, numbers, first)
                _add_values(found, values, types, first)
                if numbers:
                    found.spread.add(numbers, first)
                if notable:
                    _add_failures(found, values, set() if numbers and not isnan(sum(numbers)) else types, first)
    return fields


def _add_types(found: Field, values: Sequence[Any], types: set[type], numbers: list[float] | None, first: int) -> None:
    """A number counts as one type however it is written, so that "N/A" stands out in a column of them."""
    if numbers and isnan(sum(numbers)):
        each = [type(value) if isnan(number) else float for value, number in zip(values, numbers, strict=True)]
    elif numbers or len(types) == 1:
        only = float if numbers else type(values[0])
        found.types.add([only] * _ROWS_PER_VALUE, {only: len(values)}, first)
        return
    else:
        each = list(map(type, values))
    found.types.add(each, Counter(each), first)


def _add_values(found: Field, values: Sequence[Any], types: set[type], first: int) -> None:
    if found.values is not None:
        if list in types or dict in types:
            values = [(repr(value),) if type(value) in (list, dict) else value for value in values]
        counts = Counter(values)
        most = _MAX_KINDS if KIND_FIELD.search(found.name) else MAX_CATEGORIES
        if len(counts.keys() | found.values.counts.keys()) > most:
            found.values = None
        else:
            found.values.add(values, counts, first)


def _add_failures(found: Field, values: Sequence[Any], types: set[type], first: int) -> None:
    failed: list[int] = []
    if found.holds_failures:
        failed = [index for index, value in enumerate(values) if value not in _NO_FAILURE]
    elif _SUCCESS_FIELD.search(found.name):
        failed = [index for index, value in enumerate(values) if value in _NO_SUCCESS]
    elif types & {str, list, dict} and not _DESCRIBING_FIELD.search(found.name):
        failed = failing(values if types == {str} else list(map(str, values)))
        if types & {list, dict}:  # a nested name or path reports no more than a column of them does
            failed = [index for index in failed if FAILURE.search(_DESCRIBING_MEMBER.sub("", str(values[index])))]
    if not failed and _STATUS_FIELD.search(found.name) and not types & {list, dict}:
        failed = [index for index, value in enumerate(values) if value in _HTTP_FAILURES]
    for index in failed:
        text = str(values[index])[:100]
        kind = text if len(text) < 8 else _PARTICULARS.sub("", text)
        if kind in found.failures or len(found.failures) < _MAX_FAILURE_KINDS:
            rows = found.failures.setdefault(kind, [])
            if len(rows) < _ROWS_PER_FAILURE:
                rows.append(first + index)


def reports_failure(name: str, value: Any) -> bool:
    """The same judgement for one named value outside a table."""
    found = Field(name)
    _add_failures(found, [value], {type(value)}, 0)
    return bool(found.failures)
