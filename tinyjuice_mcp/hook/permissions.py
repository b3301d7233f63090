"""Whether any of the user's deny or ask rules could apply to a command.

Claude Code matches rules against the rewritten command, so a rewrite would slip past them. Every doubt here counts as
a match: a wrong yes costs one compaction, and a wrong no would cost a permission.
"""

import json
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tinyjuice.shell import Argv, command_proper, program_name
from tinyjuice_mcp.hook.scopes import every_settings
from tinyjuice_mcp.system.caller import Caller

_RULE = re.compile(r"\s*([^()]+?)\s*(?:\((.*)\))?\s*", re.DOTALL)  # Bash, or Bash(git push *)
_FILE_TOOLS = ("Read", "Edit", "Write")
_WALKS_FOLDERS = {"grep", "egrep", "fgrep", "rg", "find", "ls", "tree", "du", "diff", "git", "cp", "mv", "rm"}


@dataclass(frozen=True, slots=True)
class BashCall:
    tool_input: dict[str, Any]
    spellings: tuple[str, ...]
    """The line and its parts as written, before and after the rewrite."""
    commands: tuple[Argv, ...]
    folder: Path
    caller: Caller


def is_restricted(call: BashCall, cwd: Path) -> bool:
    """Raises when some settings cannot be read, since they may hold such a rule."""
    for settings in every_settings(cwd, call.caller):
        permissions = settings.get("permissions", {})
        rules = permissions.get("deny", []) + permissions.get("ask", [])
        # These run outside the sandbox by their name, which a rewrite would hide.
        rules += [f"Bash({each}*)" for each in settings.get("sandbox", {}).get("excludedCommands", [])]
        if any(_could_match(rule, call) for rule in rules):
            return True
    return False


def _could_match(rule: str, call: BashCall) -> bool:
    parts = _RULE.fullmatch(rule)
    if parts is None:
        return True
    tool, specifier = parts[1], (parts[2] or "*").strip()
    if _wildcard_match("Bash", tool):
        return _matches_parameter(specifier, call.tool_input) or _matches_command(specifier, call)
    return any(_wildcard_match(each, tool) for each in _FILE_TOOLS) and _matches_file(specifier, call)


def _matches_parameter(specifier: str, tool_input: dict[str, Any]) -> bool:
    name, _, pattern = map(str.strip, specifier.partition(":"))
    value = tool_input.get(name)
    return value is not None and _wildcard_match(value if isinstance(value, str) else json.dumps(value), pattern)


def _matches_command(specifier: str, call: BashCall) -> bool:
    pattern = " ".join(re.sub(r"\\([()*\\])", r"\1", specifier).split())
    # A trailing " *" or ":*" also matches the bare command.
    patterns = [pattern, pattern[:-2], pattern[:-2] + " *"] if pattern.endswith((" *", ":*")) else [pattern]
    # Any word may start the command that a rule means, behind wrappers such as timeout, or assignments.
    word_lists = [*(spelling.split() for spelling in call.spellings), *map(list, call.commands)]
    return any(
        _wildcard_match(" ".join([program, *words[start + 1 :]]), each)
        for words in word_lists
        for start in range(len(words))
        for program in {words[start], program_name(words[start])}
        for each in patterns
    )


def _matches_file(specifier: str, call: BashCall) -> bool:
    """Rules on files reach the commands that name them. Only the last name in a rule is compared."""
    argv = call.commands[-1]
    names = [name for name in specifier.split("/") if name.strip("*.~")]
    if not names or command_proper(argv)[0] in _WALKS_FOLDERS:
        return True
    for word in argv[1:]:
        if any(sign in word for sign in "*?[{"):
            return True  # the shell may expand it to the file
        path = call.folder / call.caller.expanded(word.rpartition("=")[2])
        if any(fnmatchcase(part.lower(), names[-1].lower()) for part in (*path.parts, *path.resolve().parts)):
            return True
    return False


def _wildcard_match(text: str, pattern: str) -> bool:
    """Only * is special in a rule."""
    return fnmatchcase(text.lower(), re.sub(r"[\[?]", r"[\g<0>]", pattern.lower()))
