"""One config file of a host: read it, and edit it with proof that nothing else changed."""

import codecs
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from tinyjuice import InputError
from tinyjuice_mcp.installers import toml
from tinyjuice_mcp.system import jsonc

Keys = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class ConfigFile:
    """`text` has LF line ends and no BOM; `content` puts the file's own back."""

    path: Path
    text: str = ""
    encoding: str = "utf-8"
    line_end: str = "\n"

    @classmethod
    def of(cls, path: Path, content: bytes | None) -> "ConfigFile":
        """Raises InputError for a file that its host could not read either."""
        content = content or b""
        encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8, which is what its host reads. Save it as UTF-8.") from None
        line_end = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        file = cls(path, text.replace(line_end, "\n"), encoding, line_end)
        if not isinstance(file.get(()), dict):
            raise InputError(f"{path} does not hold an object at its top level.")
        return file

    @property
    def content(self) -> bytes:
        return self.text.replace("\n", self.line_end).encode(self.encoding)

    @property
    def _syntax(self) -> ModuleType:
        return toml if self.path.suffix == ".toml" else jsonc

    @property
    def comments(self) -> list[str]:
        return list(self._syntax.comments(self.text))

    def get(self, keys: Keys) -> Any:
        try:
            value = self._syntax.load(self.text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.path} cannot be parsed: {error}.") from error
        for key in keys:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return None
        return value

    def put(self, keys: Keys, value: Any) -> "ConfigFile":
        if self.get(keys) == value:
            return self
        parent = expected = self.get(())
        for key, inner in zip(keys, [*keys[1:], None], strict=True):
            can_hold = isinstance(parent, dict if isinstance(key, str) else list)
            if not can_hold:
                kind = "an object" if isinstance(key, str) else "a list"
                raise InputError(f"In {self.path}, what should hold {'.'.join(map(str, keys))} is not {kind}.")
            fresh: Any = {} if isinstance(inner, str) else []
            if inner is None:
                fresh = value
            if key == len(parent):
                parent.append(fresh)
            elif inner is None or (isinstance(key, str) and key not in parent):
                parent[key] = fresh
            parent = parent[key]
        return self._checked(self._syntax.put(self.text, keys, value), expected, keys)

    def drop(self, keys: Keys) -> "ConfigFile":
        parent = expected = self.get(())
        for key in keys[:-1]:
            parent = parent[key]
        del parent[keys[-1]]
        return self._checked(self._syntax.drop(self.text, keys), expected, keys)

    def _checked(self, text: str, expected: dict[str, Any], keys: Keys) -> "ConfigFile":
        edited = replace(self, text=text)
        with suppress(InputError):
            # A TOML table that only its children named goes with the last of them.
            implied: dict[Any, Any] = {keys[0]: {}} if expected.get(str(keys[0])) == {} else {}
            if implied | edited.get(()) == expected:
                return edited
        raise InputError(f"{self.path} is laid out in a way that cannot be edited safely.")


def read_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
