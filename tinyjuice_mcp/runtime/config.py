"""Settings, from flags, then TINYJUICE_* variables, then the user's TOML file. No project file is read here."""

import logging
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tinyjuice import limits
from tinyjuice.engine import Profile
from tinyjuice.errors import InputError
from tinyjuice.shell.policy import ShellPolicy
from tinyjuice.text.wording import describe_problems
from tinyjuice_mcp.system.decoding import decode
from tinyjuice_mcp.system.workspace import expanded

Tokens = Annotated[int, Field(ge=limits.MIN_TOKENS, le=limits.MAX_TOKENS)]
OneOrMore = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Budgets(_Section):
    view: Tokens = limits.VIEW_TOKENS
    wide_view: Tokens = limits.WIDE_VIEW_TOKENS
    page: Tokens = limits.PAGE_TOKENS


class Web(_Section):
    char_limit: int = Field(default=15_000, ge=2_000, le=500_000)
    combined_char_limit: int = Field(default=40_000, ge=2_000, le=500_000)
    timeout_seconds: float = Field(default=30, gt=0)
    max_download_mib: int = Field(default=32, gt=0, le=64)
    convert_base64_images: bool = True


class Retention(_Section):
    max_mib: float = Field(default=512, gt=0)
    max_days: float = Field(default=7, gt=0)


class Settings(_Section):
    root: OneOrMore = []
    store: str = ""
    profile: Literal[Profile, "auto"] = "full"
    allow_host: OneOrMore = []
    allow_shell: bool = False
    allow_credential_files: bool = False
    shell_policy: ShellPolicy = "allow-safe-inventory"
    ignore_whitespace: bool = False
    tool_profiles: dict[str, Profile] = {}
    budgets: Budgets = Budgets()
    web: Web = Web()
    retention: Retention = Retention()


def config_folder() -> Path:
    return platformdirs.user_config_path("tinyjuice", appauthor=False)


def data_folder() -> Path:
    return platformdirs.user_data_path("tinyjuice", appauthor=False)


def config_path() -> Path:
    return expanded(os.environ.get("TINYJUICE_CONFIG") or config_folder() / "config.toml")


def store_path(settings: Settings) -> Path | None:
    """None when the store is in memory."""
    if settings.store == "memory":
        return None
    path = expanded(settings.store) if settings.store else data_folder() / "store.db"
    return path / "store.db" if path.is_dir() else path


class LiveSettings:
    """Settings that follow edits to the file. A bad edit keeps the last good ones, and `problem` says why."""

    def __init__(self, overrides: Mapping[str, Any]) -> None:
        self.overrides = dict(overrides)
        self.problem = ""
        self._path = config_path()
        self._stamp = self._file_stamp()
        self._settings = load_settings(self.overrides)

    def current(self) -> Settings:
        if (stamp := self._file_stamp()) != self._stamp:
            try:
                self._settings, self.problem = load_settings(self.overrides), ""
            except InputError as error:
                self.problem = f"The config edit is not in effect. {error}"
                logging.getLogger(__name__).warning("%s", self.problem)
            self._stamp = stamp
        return self._settings

    def _file_stamp(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino


def load_settings(overrides: Mapping[str, Any]) -> Settings:
    """`overrides` holds what flags and variables set."""
    path = config_path()
    try:
        written = tomllib.loads(decode(path.read_bytes()).text) if path.exists() else {}
        in_file = Settings.model_validate(written)
        settings = Settings.model_validate({**written, **overrides})
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {describe_problems(error, 'key')}") from error
    # Hosts start servers in any folder, so a relative path in the file would mean something different in each.
    for key, paths in (("root", in_file.root), ("store", {in_file.store} - {"", "memory"})):
        if not all(expanded(each).is_absolute() for each in paths):
            raise InputError(f"{path}: {key}: a path must be absolute, or start with ~")
    return settings
