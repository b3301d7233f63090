"""Read and check a TOML document of rules."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, Literal

from tinyjuice.errors import InputError
from tinyjuice.text.wording import describe_problems

if TYPE_CHECKING:
    from pydantic import BaseModel

PATTERN_KEYS = ("summary", "failure", "warning", "noise", "destructive")
_NAME = re.compile(r"[a-z0-9][a-z0-9+._-]{0,39}")
_MAX_PATTERN_MEMORY = 2**20


@dataclass(frozen=True, slots=True)
class RuleEntry:
    """One `[name]` table, whose keys are the other fields. An entry with the name of an earlier one adds to it."""

    name: str
    commands: Sequence[str] = ()
    includes: Sequence[str] = ()
    """Rules whose patterns also apply, as a compiler's do under make."""
    kind: Literal["log", "json", "diff", "matches", "listing", "table", "csv", "html", "prose"] | None = None
    quiet_on_success: bool | None = None
    head_first: bool | None = None
    summary: Sequence[str] = ()
    failure: Sequence[str] = ()
    warning: Sequence[str] = ()
    noise: Sequence[str] = ()
    destructive: Sequence[str] = ()


@lru_cache(maxsize=64)
def read_entries(document: str) -> tuple[RuleEntry, ...]:
    """The entries of a user's or a project's document. Raises InputError, naming the rule and key at fault."""
    try:
        tables = tomllib.loads(document.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from error
    entries = tuple(_checked_entry(name, table) for name, table in tables.items())
    for entry, key in product(entries, PATTERN_KEYS):
        try:
            linear_search(tuple(getattr(entry, key)))
        except InputError as error:
            raise InputError(f"[{entry.name}] {key}: {error}") from error
    return entries


@lru_cache(maxsize=256)
def linear_search(patterns: tuple[str, ...]) -> Callable[[str], object]:
    """A search for any of `patterns` on RE2, which no pattern can stall. Raises InputError for a bad pattern."""
    if not patterns:
        return lambda _: None
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.max_mem = _MAX_PATTERN_MEMORY
    try:
        searches = [re2.compile(pattern.encode(), options).search for pattern in patterns]
    except re2.error as error:
        detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise InputError(f"{detail} (patterns are RE2, which has no look-around or back-references)") from error

    def search_each(line: str) -> bool:
        encoded = line.encode()
        return any(search(encoded) for search in searches)

    return search_each


def _checked_entry(name: str, table: object) -> RuleEntry:
    from pydantic import ValidationError

    if not isinstance(table, dict):
        raise InputError(f"{name} is outside any rule. Start each rule with its name, as in [my-tests]")
    if not _NAME.fullmatch(name):
        raise InputError(f"[{name}]: a name has up to 40 lower-case letters, digits and hyphens")
    try:
        _table_model().model_validate(table)
    except ValidationError as error:
        message = f"[{name}] {describe_problems(error, 'key')}"
        if table.keys() - (keys := _table_model().model_fields):
            message += f". The keys are {', '.join(keys)}"
        raise InputError(message) from error
    return RuleEntry(name, **table)


@cache
def _table_model() -> type["BaseModel"]:
    """Made from RuleEntry on first use, so that a caller with only the built-in rules never loads pydantic."""
    from pydantic import AfterValidator, ConfigDict, create_model

    strings = list[Annotated[str, AfterValidator(_not_blank)]]
    keys: dict[str, Any] = {
        key.name: (strings if key.type == Sequence[str] else key.type, key.default) for key in fields(RuleEntry)[1:]
    }
    return create_model("RuleTable", __config__=ConfigDict(strict=True, extra="forbid"), **keys)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("a string must not be blank")
    return text
