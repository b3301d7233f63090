"""How JSON values and keys are spelled in a table."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from tinyjuice.text.json_text import QUICK, compact, quoted

EMBEDDED = "json"  # opens a cell that holds a string of JSON, shown without its escapes
LITERAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity")

_MISREAD = rf"[ \[{{]|{EMBEDDED}[\[{{]|(?:{LITERAL.pattern})$"  # as padding, a container, json{...}, 12 or true
_BARE_CELL = re.compile(rf'(?!{_MISREAD})[^,"]+(?<! )')
_BARE_KEY = re.compile(r"[\w@$/-]+")
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|.)")  # a surrogate pair, \u00e9 or \n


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


def locator(text: str, start: int, stop: int) -> Callable[[int], int]:
    """Maps an offset in the value of the string written from `start` to `stop` to its offset in `text`."""
    offsets, shifts = array("I", [0]), array("I", [start])
    for escape in _ESCAPE.finditer(text, start, stop):
        offsets.append(escape.start() - shifts[-1] + 1)
        shifts.append(escape.end() - offsets[-1])
    return lambda offset: offset + shifts[bisect_right(offsets, offset) - 1]


def _is_json(text: str) -> bool:
    try:
        return QUICK.raw_decode(text)[1] == len(text)
    except (ValueError, RecursionError):
        return False
