"""The numbers that cells of text stand for. They only rank rows: a cell is always shown as it was written."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import isnan, nan
from typing import Any

from tinyjuice.compressors.tables.rows import MISSING, sample

NUMBER = re.compile(r"\s*[-+]?[$€£]?\s?\d[\d.,' \u00a0\u202f]{0,40}(?:[eE][-+]?\d+)?\s?[%€]?\s*")  # -$1,200.5, 3,5 %
NOTHING = ("", "-", "NULL", "<none>")  # how tables spell an absent value

_NUMERIC_SHARE = 0.7
_SAMPLE_CELLS = 12
_NOT_DIGITS = re.compile(r"[^\d.,eE+-]")
_SECONDS = {"ns": 1e-9, "µs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86_400, "y": 31_536_000}
_PERIOD = re.compile(rf"(\d{{1,20}}(?:\.\d+)?) ?({'|'.join(_SECONDS)})")
_DURATION = re.compile(rf"(?:{_PERIOD.pattern}){{1,4}}")  # 250ms, 3d4h
_PREFIXES = "KMGTP"
_SIZE = re.compile(rf"(\d+(?:[.,]\d+)?) ?(?:B|bytes|([k{_PREFIXES}])i?B?)")  # 512B, 12Gi, 1.5 GB, 1,5G
_REMARK = re.compile(r" \([^()]*\)$")  # 14 (2m ago)


def quantities(values: Sequence[Any], *, decimal_comma: bool = False) -> list[float] | None:
    """A number for each cell, with NaN where it has none. None if the column is not one of numbers."""
    with suppress(ValueError, TypeError):
        return list(map(float, values))
    sampled = (values[index] for index in sample(len(values), _SAMPLE_CELLS))
    filled = [value for value in sampled if value is not MISSING and value not in NOTHING]
    if sum(not isnan(_quantity(value, decimal_comma)) for value in filled) <= _NUMERIC_SHARE * len(filled):
        return None
    known = {value: nan if value is MISSING else _quantity(value, decimal_comma) for value in set(values)}
    return [known[value] for value in values]


def _quantity(cell: str, decimal_comma: bool) -> float:
    cell = _REMARK.sub("", cell)
    if NUMBER.fullmatch(cell):
        return _number(cell, decimal_comma)
    if _DURATION.fullmatch(cell):
        return sum(float(count) * _SECONDS[unit] for count, unit in _PERIOD.findall(cell))
    if size := _SIZE.fullmatch(cell):
        power = _PREFIXES.index(size[2].upper()) + 1 if size[2] else 0
        return _number(size[1], decimal_comma) * (1 << 10 * power)
    return nan


def _number(cell: str, decimal_comma: bool) -> float:
    """The last mark is decimal unless it groups thousands."""
    digits = _NOT_DIGITS.sub("", cell)
    fraction = digits.rpartition(",")[2]
    is_decimal = "," in digits and "." not in fraction and (len(fraction) != 3 or decimal_comma)
    try:
        return float(digits.replace(".", "").replace(",", ".") if is_decimal else digits.replace(",", ""))
    except ValueError:
        return nan
