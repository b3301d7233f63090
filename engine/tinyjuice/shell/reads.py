"""Which file a call prints, when it is a host's own read or a command such as `cat` or `sed -n`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tinyjuice.shell import programs
from tinyjuice.shell.launchers import Argv, command_proper
from tinyjuice.shell.syntax import parse
from tinyjuice.shell.tool_calls import hints_from

_HOST_READS = {"Read", "read_file", "View"}
_RANGE_ARGUMENTS = {"offset", "limit", "start_line", "end_line", "startLine", "endLine", "view_range", "head", "tail"}
_WHOLE_PRINTERS = {"cat", "nl"}
_PART_PRINTERS = {"head", "tail", "sed"}
_LAYOUT_OPTIONS = {"-n", "-ba"}  # others, such as cat -A, are asked for to see every character
_SED_LINES = re.compile(r"sed -n ([1-9]\d{0,8}),(?:\d+|\$)p")
_NOT_ONE_FILE = re.compile(r"^-|[*?{]")


@dataclass(frozen=True, slots=True)
class FileRead:
    path: str
    is_whole: bool
    first_line: int | None = 1
    """The file's number for the first line printed. None if the call does not say, as with `tail`."""
    is_numbered: bool = False

    @property
    def name(self) -> str:
        return file_owner(self.path).rpartition("/")[2]


def file_owner(path: str) -> str:
    """The file's name and its own folder, which is as much as a relative and an absolute path are sure to share."""
    return "/".join(path.replace("\\", "/").removeprefix("./").split("/")[-2:])


def read_by_tool(tool: str, arguments: Mapping[str, Any]) -> FileRead | None:
    path = hints_from(arguments).path
    if tool not in _HOST_READS or not path:
        return None
    ranged = {key for key in _RANGE_ARGUMENTS if arguments.get(key) is not None}
    if ranged <= {"limit", "head"}:
        return FileRead(path, is_whole=not ranged)
    # Only Claude Code's offset is known to count from 1.
    first = arguments.get("offset" if tool == "Read" else "start_line")
    return FileRead(path, is_whole=False, first_line=max(first, 1) if isinstance(first, int) else None)


def read_by_command(command: str) -> FileRead | None:
    """None unless the line prints one file, or one run of its lines, and nothing else."""
    line = parse(command)
    if not line.understood or line.redirects or line.substitutes or line.expands or line.branches or line.backgrounds:
        return None
    printing = [each for each in line.commands if not programs.is_silent_setup(each.argv)]
    if not printing or not all(each.is_fed for each in printing[1:]):
        return None
    (name, *arguments), *filters = (command_proper(each.argv) for each in printing)
    if not arguments or _NOT_ONE_FILE.search(arguments[-1]):
        return None
    *options, path = arguments
    prints_all = name in _WHOLE_PRINTERS and _LAYOUT_OPTIONS.issuperset(options)
    ranges = filters if prints_all else [(name, *options), *filters]
    if not all(argv[0] in _PART_PRINTERS and programs.is_line_filter(argv) for argv in ranges):
        return None
    return FileRead(path, not ranges, _first_line(ranges), is_numbered=prints_all and (name == "nl" or bool(options)))


def _first_line(ranges: list[Argv]) -> int | None:
    first = 1
    for argv in ranges:
        if lines := _SED_LINES.fullmatch(" ".join(argv)):
            first += int(lines[1]) - 1
        elif argv[0] != "head":
            return None
    return first
