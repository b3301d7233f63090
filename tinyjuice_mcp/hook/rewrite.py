"""PreToolUse: send a listed command through `tinyjuice run`, the one way to compact its output when it fails.

The reply holds no permission decision, so Claude Code judges the new command as it would any other.
"""

import re
from pathlib import Path
from typing import Any

from tinyjuice.shell import decide, parse, stays_open
from tinyjuice_mcp.hook.permissions import BashCall, is_restricted
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.clients import CLAUDE_CODE
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import run_prefix

_MAX_CHARS = 2000  # each rule is tried from each word
_WORD_PART = r"""
    [^\s'"\\;&|<>()\#]      # tests/a.py: nothing that ends a word or a command
  | \\.                     # my\ folder
  | '[^'\n]*'               # 'a and b'
  | "(?>[^"\\\n]|\\.)*+"    # "say \"hi\" twice"
"""
_WORD = f"(?>{_WORD_PART})++"
# One command, whose output goes only to the model. A `cd` stays outside, where it lasts to the next call.
_PLAIN_LINE = re.compile(
    rf"""[ ]*+ (?: cd[ ]++ (?P<folder>{_WORD}) [ ]*+&&[ ]*+ )?           # cd web &&
    (?P<command> (?P<variables> (?> [A-Za-z_]\w*+={_WORD} [ ]++ )*+ )    # CI=1
                 (?> (?!2>&1) {_WORD} [ ]*+ )++ ) (?:2>&1)? \s*+         # npm test 2>&1""",
    re.VERBOSE,
)


def rewritten_input(event: dict[str, Any], prefixes: list[list[str]], caller: Caller) -> dict[str, Any] | None:
    tool_input = event["tool_input"]
    # dontAsk denies whatever no rule allows, and the rule that allows the original does not match its rewrite.
    if tool_input.get("run_in_background") or event.get("permission_mode") == "dontAsk":
        return None
    original = tool_input["command"]
    shape = _PLAIN_LINE.fullmatch(original) if len(original) <= _MAX_CHARS else None
    line = parse(original)
    if not shape or not line.understood or line.substitutes or line.expands or line.branches:
        return None
    argv = line.commands[-1].argv
    if not any(list(argv[: len(prefix)]) == prefix for prefix in prefixes) or stays_open(argv):
        return None
    folder = caller.locate(event["cwd"])
    if shape["folder"]:
        folder /= caller.expanded(Path(line.commands[0].argv[1]), strict=True)
    if not caller.has_program(str(folder / argv[0]) if "/" in argv[0] else argv[0]):
        return None  # an alias or a function, which only the host's shell has
    runtime = Runtime.of_variables(caller)
    if runtime.settings.store == "memory" or runtime.context(client=CLAUDE_CODE).is_off("run"):
        return None
    if not decide(original, runtime.settings.shell_policy).compact:
        return None

    start = shape.start("command")
    # Through env, a variable such as PYTHONPATH reaches the command and not us.
    wrapped = f"{run_prefix()}{' env' if shape['variables'] else ''} {original[start:]}"
    rewritten = original[:start] + wrapped
    spellings = (original, shape["command"], original[start:], wrapped, rewritten)
    call = BashCall(tool_input, spellings, tuple(command.argv for command in line.commands), folder, caller)
    return None if is_restricted(call, Path(event["cwd"])) else tool_input | {"command": rewritten}
