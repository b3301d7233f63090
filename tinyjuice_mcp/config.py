"""Settings, from flags, then TINYJUICE_* variables, then the user's TOML file. No project file is read here."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tinyjuice import limits
from tinyjuice.engine import Profile
from tinyjuice.errors import InputError
from tinyjuice.shell.policy import ShellPolicy
from tinyjuice_mcp.decoding import decode

Tokens = Annotated[int, Field(ge=limits.MIN_TOKENS, le=limits.MAX_TOKENS)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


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
    root: list[str] = []
    store: str = ""
    profile: Profile | Literal["auto"] = "full"
    allow_host: list[str] = []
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
    return Path(os.environ.get("TINYJUICE_CONFIG") or config_folder() / "config.toml")


def load_settings(overrides: Mapping[str, Any]) -> Settings:
    """`overrides` holds what flags and variables set."""
    path = config_path()
    try:
        written = tomllib.loads(decode(path.read_bytes()).text) if path.exists() else {}
        return Settings.model_validate({**written, **overrides})
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {describe_problems(error, 'key')}") from error


def describe_problems(error: ValidationError, noun: str) -> str:
    def describe(name: str, kind: str, message: str) -> str:
        return f"unknown {noun} {name}" if kind == "extra_forbidden" else f"{name}: {message}"

    problems = error.errors(include_input=False)
    return "; ".join(describe(".".join(map(str, each["loc"])), each["type"], each["msg"]) for each in problems)
