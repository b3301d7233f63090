"""JSON in and out, with numbers such as 1.10 and 1e400 kept as they were written."""

import json
from collections.abc import Mapping
from typing import Any

from tinyjuice.errors import InputError
from tinyjuice.limits import MAX_NESTING


class _Spelled(float):
    spelling: str


def _number(spelling: str) -> float:
    number = _Spelled(spelling)
    number.spelling = spelling
    return number


def loads(text: str) -> Any:
    """Raises ValueError."""
    try:
        return json.loads(text, parse_float=_number)
    except RecursionError:
        raise _too_deep() from None


def loads_object(text: str) -> dict[str, Any] | None:
    try:
        value = loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def dumps(value: Any, depth: int = 0) -> str:
    if depth > MAX_NESTING:
        raise _too_deep()
    if isinstance(value, Mapping):
        return "{" + ", ".join([f"{dumps(str(key))}: {dumps(item, depth + 1)}" for key, item in value.items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join([dumps(item, depth + 1) for item in value]) + "]"
    return value.spelling if isinstance(value, _Spelled) else json.dumps(value, ensure_ascii=False, default=str)


def _too_deep() -> InputError:
    return InputError(f"The JSON is nested more than {MAX_NESTING} levels deep.")
