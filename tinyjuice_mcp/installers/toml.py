"""Edit TOML, with the same four functions as `jsonc`."""

import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit

from tinyjuice_mcp.system.jsonc import Keys

load = tomllib.loads

# A directive such as #:schema has to stay at the top of the file.
_TABLE_WITH_COMMENTS = re.compile(r"^\n*(?:[ \t]*#(?!:).*\n)*[ \t]*\[", re.MULTILINE)


def put(text: str, keys: Keys, value: Any) -> str:
    """A new table goes at the end of the file, where it cannot part a comment from the table that follows it."""
    nested = value
    for key in reversed(keys):
        nested = {key: nested}
    if isinstance(value, dict):
        before = text.removesuffix("\n") + "\n\n" if text else ""
        appended = before + tomlkit.dumps(nested)
        with suppress(tomllib.TOMLDecodeError):  # its parent is an inline table, which a header cannot extend
            load(appended)
            return appended
    end = _end_of_top_keys(text) if len(keys) == 1 else len(text)
    document = tomlkit.parse(text[:end])
    parent = _parent(document, keys)
    if isinstance(value, dict):
        value, members = tomlkit.inline_table(), value
        value.update(members)
    parent[keys[-1]] = value
    return tomlkit.dumps(document) + text[end:]


def drop(text: str, keys: Keys) -> str:
    """tomlkit would take the comments after a table along with it, so tables with headers are cut by line."""
    kept: list[str] = []
    dropping = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        if (path := _header_path(line)) is not None:
            was_dropping, dropping = dropping, path[: len(keys)] == list(keys)
            if dropping and not was_dropping and kept and not kept[-1].strip():
                kept.pop()
        if not dropping or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    text = "".join(kept)
    document = tomlkit.parse(text)
    parent = _parent(document, keys)
    if keys[-1] not in parent:
        return text
    del parent[keys[-1]]
    return tomlkit.dumps(document)


def comments(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.lstrip().startswith("#")]


def _end_of_top_keys(text: str) -> int:
    """Before the comments on the first table. tomlkit would put a new key between them and it."""
    for table in _TABLE_WITH_COMMENTS.finditer(text):
        with suppress(tomllib.TOMLDecodeError):  # the bracket is inside a string or an array
            load(text[: table.start()])
            return table.start()
    return len(text)


def _parent(document: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        document = document.get(key, {})
    return document


def _header_path(line: str) -> list[str] | None:
    if not line.lstrip().startswith("["):
        return None
    try:
        table: Any = load(line)
    except tomllib.TOMLDecodeError:
        return None
    path = []
    while isinstance(table, dict) and table:
        ((key, table),) = table.items()
        path.append(key)
    return path
