"""Decide from a command line whether its output may be compacted."""

from dataclasses import dataclass, replace
from typing import Literal

from tinyjuice.shell import programs
from tinyjuice.shell.launchers import Argv, command_proper, inline_script
from tinyjuice.shell.syntax import CommandLine, SimpleCommand, parse

ShellPolicy = Literal["allow-safe-inventory", "compact-all", "skip-all", "skip-file-content"]

_MAX_NESTED_SHELLS = 4
_ECHOES = {"echo", "printf"}
_OURS = {"tinyjuice", "tinyjuice-mcp", "tinyjuice_mcp"}

_OWN_OUTPUT = "TinyJuice's own output"  # a retrieval must come back as the original under every policy
FILE_CONTENT = "file content"
_NOT_UNDERSTOOD = "shell syntax not understood"
_NOT_NAMED = "the program is not named"
_MAY_PRINT_FILES = (FILE_CONTENT, _NOT_UNDERSTOOD, _NOT_NAMED)


@dataclass(frozen=True, slots=True)
class Decision:
    compact: bool
    reason: str = ""
    """Why not. It goes in reports, so it quotes nothing of the command."""
    parts: tuple[Argv, ...] = ()
    """The commands whose output this is, past their launchers."""
    piped: bool = False
    """The exit code may be a filter's or a later command's, and says nothing of `parts`."""
    picked: bool = False
    """A filter such as grep chose these lines, so none of them is mere routine."""
    echoes: tuple[Argv, ...] = ()
    """The line's own `echo` and `printf` commands."""
    silent: tuple[str, ...] = ()
    """The programs that print nothing unless they fail, such as `cp`."""
    lossless: bool = False
    """It holds a file's lines, so it may be laid out anew, but nothing may be left out."""

    @property
    def argv(self) -> Argv:
        """The one command whose output this is. Empty when there are several."""
        return self.parts[0] if len(self.parts) == 1 else ()


def decide(command: str, policy: ShellPolicy) -> Decision:
    if policy == "skip-all":
        return Decision(False, "policy skip-all")
    strict = _decide_strictly(command, _MAX_NESTED_SHELLS)
    if policy == "allow-safe-inventory" or strict.reason == _OWN_OUTPUT:
        return strict
    if policy == "skip-file-content" and strict.reason in _MAY_PRINT_FILES:
        return strict
    if policy == "skip-file-content" and strict.lossless:
        return replace(strict, compact=False, reason=FILE_CONTENT)
    return replace(strict, compact=True, reason="", lossless=False)


def _decide_strictly(command: str, shells_left: int) -> Decision:
    """Of several reasons not to compact, it gives the one that the most policies heed."""
    line = parse(command)
    if not line.understood or not shells_left:
        return Decision(False, _NOT_UNDERSTOOD)
    commands = [each for each in line.commands if not _is_silent(each)]
    if not commands:
        return Decision(False, "no command")
    stages = [_decide_stage(each, line, shells_left) for each in commands]
    reasons = [stage.reason for stage in stages if stage.reason]
    parts = () if line.branches else tuple(part for stage in stages for part in stage.parts)
    lossless = any(stage.lossless for stage in stages)
    if lossless and len(parts) != 1:  # its lines could not be told from the other commands'
        lossless, reasons = False, [*reasons, FILE_CONTENT]
    weighty = [reason for reason in (_OWN_OUTPUT, *_MAY_PRINT_FILES) if reason in reasons]
    reason = next(filter(None, [*weighty, _doubt_about_shape(line, commands), *reasons]), "")
    silent = [each.argv[0] for each in line.commands if each.argv and _is_silent(each)]
    after_first = line.commands[line.commands.index(commands[0]) + 1 :]
    return Decision(
        not reason,
        reason,
        parts=parts,
        piped=any(stage.piped for stage in stages) or any(each.joiner != "&&" for each in after_first),
        picked=any(stage.picked for stage in stages),
        echoes=tuple(echo for stage in stages for echo in stage.echoes),
        silent=tuple(silent + [name for stage in stages for name in stage.silent]),
        lossless=lossless,
    )


def _is_silent(command: SimpleCommand) -> bool:
    """Whether it only prepares for another command, as `cd` and `cat > script.py` do."""
    if command.is_redirected:
        return not command.is_fed and command.argv[:1] in (("cat",), ("echo",), ("printf",))
    return programs.is_silent_setup(command.argv)


def _decide_stage(command: SimpleCommand, line: CommandLine, shells_left: int) -> Decision:
    argv = command_proper(command.argv)
    if not argv or (command.is_fed and programs.is_line_filter(argv)):
        return Decision(True)
    if (script := inline_script(argv)) is not None:
        return _decide_strictly(script, shells_left - 1)
    if argv[0] == "eval" or any(sign in argv[0] for sign in "$`"):
        return Decision(False, _NOT_NAMED)
    if argv[0] in _OURS:
        return Decision(False, _OWN_OUTPUT, (argv,))
    if programs.prints_file_content(argv, is_fed=command.is_fed) or (argv[0] in _ECHOES and line.substitutes):
        return Decision(False, FILE_CONTENT, (argv,))
    if programs.annotates_file(argv):
        return Decision(True, parts=(argv,), lossless=True)
    if programs.is_acting_inventory(argv):
        return Decision(False, "an inventory command that acts", (argv,))
    if not command.is_fed:
        return Decision(True, echoes=(argv,)) if argv[0] in _ECHOES else Decision(True, parts=(argv,))
    if programs.picks_from_input(argv):
        return Decision(True, picked=True)
    return Decision(False, "a pipe into another program", (argv,))


def _doubt_about_shape(line: CommandLine, commands: list[SimpleCommand]) -> str:
    if line.backgrounds:
        return "a background job"
    writes_a_script = any(each.is_redirected and _is_silent(each) for each in line.commands)
    if any(each.is_redirected for each in commands) or (line.redirects and not writes_a_script):
        return "a redirect to a file"
    return "a sequence of commands" if line.branches else ""
