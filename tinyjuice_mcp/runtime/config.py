"""Settings, from flags, then TINYJUICE_* variables, then the user's TOML file. No project file is read here."""

import logging
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tinyjuice import InputError, limits
from tinyjuice.engine import Profile
from tinyjuice.shell import ShellPolicy
from tinyjuice.text import describe_problems
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.decoding import decode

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
    skim_reads: bool = False
    tool_profiles: dict[str, Profile] = {}
    budgets: Budgets = Budgets()
    web: Web = Web()
    retention: Retention = Retention()


def config_path(caller: Caller) -> Path:
    path = caller.variables.get("TINYJUICE_CONFIG") or caller.folder("config") / "config.toml"
    return caller.locate(caller.expanded(path))


def store_path(settings: Settings, caller: Caller) -> Path | None:
    """None when the store is in memory."""
    if settings.store == "memory":
        return None
    path = caller.locate(caller.expanded(settings.store or caller.folder("data") / "store.db"))
    return path / "store.db" if path.is_dir() else path


class LiveSettings:
    """Settings that follow edits to the file. A bad edit keeps the last good ones, and `problem` says why."""

    def __init__(self, overrides: Mapping[str, Any], caller: Caller) -> None:
        self.overrides = dict(overrides)
        self.problem = ""
        self._caller = caller
        self._path = config_path(caller)
        self._stamp = self._file_stamp()
        self._settings = load_settings(self.overrides, caller)

    def current(self) -> Settings:
        if (stamp := self._file_stamp()) != self._stamp:
            try:
                self._settings, self.problem = load_settings(self.overrides, self._caller), ""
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


def load_settings(overrides: Mapping[str, Any], caller: Caller) -> Settings:
    """`overrides` holds what flags and variables set. Raises InputError, naming the file and the key."""
    path = config_path(caller)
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
        if not all(caller.expanded(each).is_absolute() for each in paths):
            raise InputError(f"{path}: {key}: a path must be absolute, or start with ~")
    return settings
