"""One request to compact a text, as a caller of `Engine` or `Session` gave it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from tinyjuice import limits
from tinyjuice.errors import InputError
from tinyjuice.shell.tool_calls import hints_from
from tinyjuice.text.source import count_bytes, well_formed

Profile = Literal["full", "light", "off"]

_STDERR_LINE = "[stderr]\n"


@dataclass(frozen=True, slots=True)
class Call:
    text: str
    """With any stderr after it."""
    stderr_start: int | None
    command: str
    exit_code: int | None
    query: str
    max_tokens: int | None
    tool: str
    arguments: Mapping[str, Any]
    path: str
    profile: Profile

    @property
    def name(self) -> str:
        """The same for each run of one command, or of one tool with the same arguments."""
        return self.command or well_formed(f"{self.tool} {sorted(map(repr, self.arguments.items()))}")


def checked_call(
    text: str,
    command: str,
    exit_code: int | None,
    query: str,
    max_tokens: int | None,
    stderr: str,
    tool: str,
    arguments: Mapping[str, Any] | None,
    profile: Profile,
) -> Call:
    """Fills in from `arguments` what the caller left out. Raises InputError."""
    if max_tokens is not None:
        limits.checked_budget(max_tokens)
    text, stderr_start = _with_stderr(well_formed(text), well_formed(stderr))
    if count_bytes(text) > limits.MAX_TEXT_BYTES:
        raise InputError(f"The text is over {limits.MAX_TEXT_BYTES >> 20} MiB. Compact a part of it.")
    hints = hints_from(arguments or {})
    return Call(
        text,
        stderr_start,
        command=well_formed(command or hints.command),
        exit_code=exit_code,
        query=well_formed(query or hints.query),
        max_tokens=max_tokens,
        tool=tool,
        arguments=arguments or {},
        path=hints.path,
        profile=checked_profile(profile),
    )


def checked_profile(profile: Profile) -> Profile:
    if profile not in get_args(Profile):
        raise InputError('profile must be "full", "light" or "off". A host resolves "auto" before it calls the engine.')
    return profile


def _with_stderr(stdout: str, stderr: str) -> tuple[str, int | None]:
    if not stderr:
        return stdout, None
    if stdout and not stdout.endswith("\n"):
        stdout += "\n"
    return stdout + _STDERR_LINE + stderr, len(stdout)
