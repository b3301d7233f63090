"""Decide from a command line whether its output may be compacted."""

from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Literal

from tinyjuice.shell import programs
from tinyjuice.shell.launchers import Argv, command_proper, inline_script
from tinyjuice.shell.syntax import CommandLine, parse

ShellPolicy = Literal["allow-safe-inventory", "compact-all", "skip-all", "skip-file-content"]

_MAX_NESTED_SHELLS = 4
_ECHOES = {"echo", "printf"}
_OURS = {"tinyjuice", "tinyjuice-mcp", "tinyjuice_mcp"}

_OWN_OUTPUT = "TinyJuice's own output"  # a retrieval must come back as the original under every policy
_FILE_CONTENT = "file content"
_NOT_UNDERSTOOD = "shell syntax not understood"
_NOT_NAMED = "the program is not named"
_MAY_PRINT_FILES = (_FILE_CONTENT, _NOT_UNDERSTOOD, _NOT_NAMED)


@dataclass(frozen=True, slots=True)
class Decision:
    compact: bool
    reason: str = ""
    """Why not. It goes in reports, so it quotes nothing of the command."""
    argv: Argv = ()
    """The one command whose output this is, past its launchers. Empty when there are several."""
    piped: bool = False
    """The exit code is a filter's, and says nothing of `argv`."""


def decide(command: str, policy: ShellPolicy) -> Decision:
    if policy == "skip-all":
        return Decision(False, "policy skip-all")
    strict = _decide_strictly(command, _MAX_NESTED_SHELLS)
    if policy == "allow-safe-inventory" or strict.reason == _OWN_OUTPUT:
        return strict
    if policy == "skip-file-content" and strict.reason in _MAY_PRINT_FILES:
        return strict
    return replace(strict, compact=True, reason="")


def _decide_strictly(command: str, shells_left: int) -> Decision:
    """Of several reasons not to compact, it gives the one that the most policies heed."""
    line = parse(command)
    if not line.understood or not shells_left:
        return Decision(False, _NOT_UNDERSTOOD)
    commands = list(dropwhile(lambda each: programs.is_silent_setup(each.argv), line.commands))
    if not commands:
        return Decision(False, "no command")
    fed = [place > 0 and each.is_fed for place, each in enumerate(commands)]
    stages = [
        _decide_stage(each.argv, line, shells_left, is_fed=is_fed)
        for each, is_fed in zip(commands, fed, strict=True)
        if not (is_fed and programs.is_line_filter(each.argv))
    ]
    single = stages[0] if len(stages) == 1 and not line.branches else Decision(True)
    if any(stage.reason == _OWN_OUTPUT for stage in stages):
        reason = _OWN_OUTPUT
    else:
        about_files = next((stage.reason for stage in stages if stage.reason in _MAY_PRINT_FILES), "")
        reason = about_files or _doubt_about_shape(line, fed.count(False), len(stages)) or single.reason
    return Decision(not reason, reason, single.argv, piped=single.piped or any(fed[:2]))


def _decide_stage(argv: Argv, line: CommandLine, shells_left: int, *, is_fed: bool) -> Decision:
    argv = command_proper(argv)
    if not argv:
        return Decision(True)
    if (script := inline_script(argv)) is not None:
        return _decide_strictly(script, shells_left - 1)
    if argv[0] == "eval" or any(sign in argv[0] for sign in "$`"):
        return Decision(False, _NOT_NAMED)
    if argv[0] in _OURS:
        return Decision(False, _OWN_OUTPUT, argv)
    if programs.prints_file_content(argv, is_fed=is_fed) or (argv[0] in _ECHOES and line.substitutes):
        return Decision(False, _FILE_CONTENT, argv)
    if programs.is_acting_inventory(argv):
        return Decision(False, "an inventory command that acts", argv)
    return Decision(True, argv=argv)


def _doubt_about_shape(line: CommandLine, pipelines: int, stages: int) -> str:
    if line.backgrounds:
        return "a background job"
    if line.redirects:
        return "a redirect to a file"
    if pipelines > 1 or line.branches:
        return "a sequence of commands"
    return "a pipe into another program" if stages > 1 else ""
