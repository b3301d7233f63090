"""JSON values as written, and their spelling in a table.

A number is kept as the bytes of its text, which tells it from a string at no cost. In an exact value an object is a
tuple of pairs, so repeated keys survive; in a quick one it is a dict.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable
from json import JSONDecoder
from json.encoder import encode_basestring, encode_basestring_ascii
from typing import Any

_AS_WRITTEN: dict[str, Any] = {"parse_int": str.encode, "parse_float": str.encode, "parse_constant": str.encode}
EXACT = JSONDecoder(object_pairs_hook=tuple, strict=False, **_AS_WRITTEN)
QUICK = JSONDecoder(strict=False, **_AS_WRITTEN)

STRING = r'"[^"\\]*+(?>\\.[^"\\]*+)*+"'
EMBEDDED = "json"  # opens a cell that holds a string of JSON, shown without its escapes
LITERAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity")

_WORDS = {True: "true", False: "false", None: "null"}
_BARE_CELL = re.compile(rf'(?![ \[{{]|{EMBEDDED}[\[{{]|(?:{LITERAL.pattern})$)[^,"]+(?<! )')
_BARE_KEY = re.compile(r"[\w@$/-]+")
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|.)")
_SURROGATE = re.compile("[\ud800-\udfff]")


def quoted(text: str) -> str:
    return encode_basestring_ascii(text) if not text.isascii() and _SURROGATE.search(text) else encode_basestring(text)


def compact(value: Any) -> str:
    kind = type(value)
    if kind is str:
        return quoted(value)
    if kind is bytes:
        return str(value, "ascii")
    if kind is list:
        return f"[{','.join(map(compact, value))}]"
    if kind is tuple:
        return "{" + ",".join([f"{quoted(key)}:{compact(member)}" for key, member in value]) + "}"
    return _WORDS[value]


def cell(value: Any) -> str:
    """A string goes without quotes unless it could then be read as anything else."""
    if type(value) is str and value.isprintable():
        if _BARE_CELL.fullmatch(value):
            return value
        if value.startswith(('{"', '["', "[{")) and _is_json(value):
            return EMBEDDED + value
    return compact(value)


def key_name(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else quoted(key)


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
