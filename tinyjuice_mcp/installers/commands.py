"""Tell our own entry, which starts TinyJuice and does nothing else, from a user's entry that wraps or names it."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

_WORD = r"""(?:
    [^\s'"\\;&|<>()\#`$]   # /bin/tinyjuice: nothing that a shell would run or expand
  | '[^']*'                # 'npm test'
  | "[^"\\`$]*"            # "npm test"
  | \\.                    # my\ folder
)+"""
_PLAIN_COMMAND = re.compile(
    rf"""
    (?P<variables> \s* (?:[A-Za-z_]\w*=(?:{_WORD})?[ \t]+)* )   # TINYJUICE_PROFILE=light
    (?P<words> {_WORD} (?:[ \t]+{_WORD})* ) \s*                 # /bin/tinyjuice hook --rewrite make
    """,
    re.VERBOSE,
)
_MODULE_OPTIONS = (["-P", "-m", "tinyjuice_mcp"], ["-m", "tinyjuice_mcp"])


@dataclass(frozen=True, slots=True)
class Hook:
    argv: list[str]
    flags: list[str]
    assignments: str = ""
    """What the user put before the command, as written."""

    @property
    def variables(self) -> dict[str, str]:
        return dict(word.split("=", 1) for word in shlex.split(self.assignments))


def entry_argv(entry: Any) -> list[str]:
    """Empty for an entry that starts no command."""
    match entry:
        case {"command": str(command), "args": list(arguments)}:
            return [command, *map(str, arguments)]
        case {"command": str(command)}:
            return [command]
    return []


def is_our_server(entry: Any) -> bool:
    return _flags_of("serve", entry_argv(entry)) is not None


def server_flags(entry: Any) -> list[str] | None:
    """Also behind a wrapper that hands on its arguments, such as env or uvx. None if the entry has no such place."""
    argv = entry_argv(entry)
    found = (_flags_of("serve", argv[start:]) for start in range(len(argv)))
    return next((flags for flags in found if flags is not None), None)


def our_hook(entry: Any) -> Hook | None:
    argv, assignments = entry_argv(entry), ""
    if argv and "args" not in entry:  # then a shell reads the command
        plain = _PLAIN_COMMAND.fullmatch(entry["command"])
        if plain is None:
            return None
        argv, assignments = shlex.split(plain["words"]), plain["variables"]
    flags = _flags_of("hook", argv)
    return None if flags is None else Hook(argv, flags, assignments)


def seems_to_run(subcommand: str, entry: Any) -> bool:
    """A guess that looks inside shell lines too. It decides what is said about an entry, never what is edited."""
    words = re.findall(r"""[^\s'";&|()`]+""", " ".join(entry_argv(entry)))
    return any(_flags_of(subcommand, words[start:]) is not None for start in range(len(words)))


def _flags_of(subcommand: str, argv: list[str]) -> list[str] | None:
    arguments = _our_arguments(argv[0], argv[1:]) if argv else []
    return arguments[1:] if arguments[:1] == [subcommand] else None


def _our_arguments(program: str, arguments: list[str]) -> list[str]:
    """What the tinyjuice command would be given. Empty for another program."""
    path = PureWindowsPath(program)  # which reads both kinds of slash
    name = path.name.lower().removesuffix(".exe")
    if name == "tinyjuice" or (path.parts[-2:] == ("scripts", "run") and _is_our_checkout(Path(program).parent.parent)):
        return arguments
    if name == "tinyjuice-mcp":
        return ["serve", *arguments]
    for options in _MODULE_OPTIONS:
        if name.startswith(("python", "pypy")) and arguments[: len(options)] == options:
            return arguments[len(options) :]
    return []


def _is_our_checkout(folder: Path) -> bool:
    """Other projects have a scripts/run too. A checkout that has moved away is known only by its name."""
    if os.path.isdir(folder / "scripts"):  # noqa: PTH112 (never raises)
        return os.path.isdir(folder / "tinyjuice_mcp")  # noqa: PTH112
    return "tinyjuice" in folder.name.lower()
