"""Read and check a TOML document of rules."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from tinyjuice.errors import InputError

PATTERN_KEYS = ("summary", "failure", "warning", "noise")
KINDS = ("log", "json", "diff", "matches", "listing", "csv", "html", "prose")
_NAME = re.compile(r"[a-z0-9][a-z0-9+._-]{0,39}")
_MAX_PATTERN_MEMORY = 2**20


@dataclass(frozen=True, slots=True)
class Entry:
    """One `[name]` table. An entry with the name of an earlier one adds to it."""

    name: str
    commands: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    """Rules whose patterns also apply, as a compiler's do under make."""
    kind: str = ""
    quiet_on_success: bool | None = None
    head_first: bool | None = None
    summary: tuple[str, ...] = ()
    failure: tuple[str, ...] = ()
    warning: tuple[str, ...] = ()
    noise: tuple[str, ...] = ()


_KEYS = tuple(field.name for field in fields(Entry))[1:]


@lru_cache(maxsize=64)
def read_entries(document: str) -> tuple[Entry, ...]:
    """The entries of a user's or a project's document. Raises InputError, naming the rule and key at fault."""
    entries = parse_entries(document)
    for entry in entries:
        for key in PATTERN_KEYS:
            try:
                linear_search(getattr(entry, key))
            except InputError as error:
                raise InputError(f"[{entry.name}] {key}: {error}") from error
    return entries


def parse_entries(document: str) -> tuple[Entry, ...]:
    """As `read_entries`, leaving the patterns unchecked."""
    try:
        tables = tomllib.loads(document.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from error
    return tuple(_entry(name, table) for name, table in tables.items())


@lru_cache(maxsize=256)
def linear_search(patterns: Sequence[str]) -> Callable[[str], object]:
    """A search for any of `patterns` on RE2, which no pattern can stall."""
    if not patterns:
        return lambda _: None
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, _MAX_PATTERN_MEMORY
    try:
        searches = [re2.compile(pattern.encode(), options).search for pattern in patterns]
    except re2.error as error:
        detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise InputError(f"{detail} (patterns are RE2, which has no look-around or back-references)") from error

    def search_each(line: str) -> bool:
        encoded = line.encode()
        return any(search(encoded) for search in searches)

    return search_each


def _entry(name: str, table: object) -> Entry:
    if not isinstance(table, dict):
        raise InputError(f"{name} is outside any rule. Start each rule with its name, as in [my-tests]")
    if not _NAME.fullmatch(name):
        raise InputError(f"[{name}]: a name has up to 40 lower-case letters, digits and hyphens")
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in _KEYS:
            raise InputError(f"[{name}]: unknown key {key}. The keys are {', '.join(_KEYS)}")
        if expected := _expected(key, value):
            raise InputError(f"[{name}] {key}: must be {expected}")
        values[key] = tuple(value) if isinstance(value, list) else value
    return Entry(name, **values)


def _expected(key: str, value: object) -> str:
    """What `value` should have been, or "" if it is right."""
    if key == "kind":
        return "" if value in KINDS else f"one of {', '.join(KINDS)}"
    if key in ("quiet_on_success", "head_first"):
        return "" if isinstance(value, bool) else "true or false"
    is_right = isinstance(value, list) and all(isinstance(each, str) and each.strip() for each in value)
    return "" if is_right else "a list of strings, none of them blank"
