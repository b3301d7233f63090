"""Decide from a command line whether its output may be compacted."""

from dataclasses import dataclass, replace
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
    pipelines = _pipelines(line)
    stages = [
        _read_stage(argv, line, shells_left, is_fed=place > 0)
        for pipeline in pipelines
        for place, argv in enumerate(pipeline)
        if not (place > 0 and programs.is_line_filter(argv))
    ]
    if not stages:
        return _Findings(other_doubt="no command")
    single = stages[0] if len(stages) == 1 and not line.branches else _Findings()
    return replace(
        single,
        piped=single.piped or len(pipelines[0]) > 1,
        is_ours=any(stage.is_ours for stage in stages),
        may_print_files=next(filter(None, (stage.may_print_files for stage in stages)), ""),
        other_doubt=_doubt_about_shape(line, len(pipelines), len(stages)) or single.other_doubt,
    )


def _pipelines(line: CommandLine) -> list[list[Argv]]:
    """The commands that print, grouped by pipe."""
    pipelines: list[list[Argv]] = []
    for command in line.commands:
        if command.substituted:
            continue
        if command.joiner == "|" and pipelines:
            pipelines[-1].append(command.argv)
        elif pipelines or not programs.is_silent_setup(command.argv):
            pipelines.append([command.argv])
    return pipelines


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
