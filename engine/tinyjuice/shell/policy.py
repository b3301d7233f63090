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


@dataclass(frozen=True, slots=True)
class Decision:
    compact: bool
    reason: str = ""
    """Why not. It goes in reports, so it quotes nothing of the command."""
    argv: Argv = ()
    """The one command whose output this is, past its launchers. Empty when there are several."""
    piped: bool = False
    """The exit code is a filter's, and says nothing of `argv`."""


@dataclass(frozen=True, slots=True)
class _Findings:
    """What a command line shows. Each string is a reason not to compact, or is empty."""

    argv: Argv = ()
    piped: bool = False
    is_ours: bool = False
    may_print_files: str = ""
    other_doubt: str = ""


def decide(command: str, policy: ShellPolicy) -> Decision:
    if policy == "skip-all":
        return Decision(False, "policy skip-all")
    findings = _read(command, _MAX_NESTED_SHELLS)
    reason = ""
    if findings.is_ours:  # a retrieval must come back as the original under every policy
        reason = "TinyJuice's own output"
    elif policy == "skip-file-content":
        reason = findings.may_print_files
    elif policy == "allow-safe-inventory":
        reason = findings.may_print_files or findings.other_doubt
    return Decision(not reason, reason, findings.argv, findings.piped)


def _read(command: str, shells_left: int) -> _Findings:
    line = parse(command)
    if not line.understood or not shells_left:
        return _Findings(may_print_files="shell syntax not understood")
    commands = list(dropwhile(lambda each: programs.is_silent_setup(each.argv), line.commands))
    fed = [place > 0 and each.is_fed for place, each in enumerate(commands)]
    stages = [
        _read_stage(each.argv, line, shells_left, is_fed=is_fed)
        for each, is_fed in zip(commands, fed, strict=True)
        if not (is_fed and programs.is_line_filter(each.argv))
    ]
    if not stages:
        return _Findings(other_doubt="no command")
    single = stages[0] if len(stages) == 1 and not line.branches else _Findings()
    return replace(
        single,
        piped=single.piped or fed[:2] == [False, True],
        is_ours=any(stage.is_ours for stage in stages),
        may_print_files=next(filter(None, (stage.may_print_files for stage in stages)), ""),
        other_doubt=_doubt_about_shape(line, fed.count(False), len(stages)) or single.other_doubt,
    )


def _read_stage(argv: Argv, line: CommandLine, shells_left: int, *, is_fed: bool) -> _Findings:
    argv = command_proper(argv)
    if not argv:
        return _Findings()
    if (script := inline_script(argv)) is not None:
        return _read(script, shells_left - 1)
    if argv[0] == "eval" or any(sign in argv[0] for sign in "$`"):
        return _Findings(may_print_files="the program is not named")
    is_content = programs.prints_file_content(argv, is_fed=is_fed) or (argv[0] in _ECHOES and line.substitutes)
    return _Findings(
        argv,
        is_ours=argv[0] in _OURS,
        may_print_files="file content" if is_content else "",
        other_doubt="an inventory command that acts" if programs.is_acting_inventory(argv) else "",
    )


def _doubt_about_shape(line: CommandLine, pipelines: int, stages: int) -> str:
    if line.backgrounds:
        return "a background job"
    if line.redirects:
        return "a redirect to a file"
    if pipelines > 1 or line.branches:
        return "a sequence of commands"
    return "a pipe into another program" if stages > 1 else ""
