"""JSON in and out, with numbers such as 1.10, 1e400 and -0 kept as they were written.

`loads` and `dumps` deal in ordinary Python values, which can be handed on to any library. `EXACT`, `QUICK` and
`compact` are for bulk data: they hold a number as the bytes of its text, which tells it from a string at no cost.
"""

import json
import re
from collections.abc import Mapping
from json.encoder import encode_basestring, encode_basestring_ascii
from typing import Any

from tinyjuice.errors import InputError
from tinyjuice.limits import MAX_NESTING

_AS_BYTES: dict[str, Any] = {"parse_int": str.encode, "parse_float": str.encode, "parse_constant": str.encode}
EXACT = json.JSONDecoder(object_pairs_hook=tuple, strict=False, **_AS_BYTES)  # objects as pairs, so keys may repeat
QUICK = json.JSONDecoder(strict=False, **_AS_BYTES)  # objects as dicts

_WORDS = {True: "true", False: "false", None: "null"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."


class _Spelled:
    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


class _Float(_Spelled, float):
    """Python would write 1.10 as 1.1, and 1e400 as Infinity."""


class _NegativeZero(_Spelled, int):
    """Python would write it as 0."""


class _LongInteger(_Spelled, str):
    """More digits than Python agrees to convert to an int or back, so other libraries are given them as text."""


def _integer(spelling: str) -> int | str:
    try:
        return _NegativeZero(spelling) if spelling == "-0" else int(spelling)
    except ValueError:
        return _LongInteger(spelling)


_ORDINARY = json.JSONDecoder(parse_float=_Float, parse_int=_integer)


def loads(text: str) -> Any:
    """Raises JSONDecodeError, or InputError if it is nested too deeply. Both are ValueErrors."""
    try:
        return _ORDINARY.decode(text)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None


def loads_object(text: str) -> dict[str, Any] | None:
    try:
        value = loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def dumps(value: Any, depth: int = 0) -> str:
    """Raises InputError if it is nested too deeply."""
    if depth > MAX_NESTING:
        raise InputError(_TOO_DEEP)
    if isinstance(value, Mapping):
        return "{" + ", ".join([f"{dumps(str(key))}: {dumps(item, depth + 1)}" for key, item in value.items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join([dumps(item, depth + 1) for item in value]) + "]"
    if isinstance(value, _Spelled):
        return value.spelling
    return json.dumps(value, ensure_ascii=False, default=str)


def compact(value: Any) -> str:
    """A value from `EXACT`, without white space."""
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


def quoted(text: str) -> str:
    if not text.isascii() and _SURROGATE.search(text):  # half of a pair has no UTF-8, so it must stay an escape
        return encode_basestring_ascii(text)
    return encode_basestring(text)
