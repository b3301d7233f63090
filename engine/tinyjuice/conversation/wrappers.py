"""Take off what Claude Code and Codex put around a tool's own output before they show it to the model."""

import re
from dataclasses import dataclass

from tinyjuice.conversation.calls import without_json_wrapper
from tinyjuice.conversation.messages import ToolResult

_GUTTER = re.compile(r"^ *\d+(?:[\t→]|$)", re.MULTILINE)  # "    12\t", or in some versions "    12→"
_REMINDER_START, _REMINDER_END = "<system-reminder>", "</system-reminder>"
_CLAUDE_CODE_EXIT = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})(?:\n|$)")
_CLAUDE_CODE_STAND_INS = ("<persisted-output>", "Command running in background")

_CODEX_HEADER = re.compile(
    r"""(?: (?: (?:Exit\ code:|Process\ exited\ with\ code)\ (?P<exit_code>-?\d{1,10})
              | (?:Chunk\ ID|Wall\ time|Original\ token\ count|Total\ output\ lines)\b.*
              | (?:Process|Script)\ (?:running|completed|failed|terminated)\b.*
            ) \n ){1,8}
        Output: (?:\n|$)""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Unwrapped:
    text: str
    exit_code: int | None = None
    is_whole: bool = True
    """False while a command still runs, and where the host moved the output to a file."""


def from_claude_code(tool: str, result: ToolResult) -> Unwrapped:
    text = _without_reminders(result.text)
    if tool == "Read" and _GUTTER.match(text):
        return Unwrapped(_GUTTER.sub("", text))
    if text.startswith(_CLAUDE_CODE_STAND_INS):
        return Unwrapped(text, is_whole=False)
    if tool != "Bash":
        return Unwrapped(text)
    if not result.is_error:
        return Unwrapped(text, 0)
    status = _CLAUDE_CODE_EXIT.match(text)
    return Unwrapped(text[status.end() :], int(status[1])) if status else Unwrapped(text)


def from_codex(result: ToolResult) -> Unwrapped:
    header = _CODEX_HEADER.match(result.text)
    if not header:
        return Unwrapped(*without_json_wrapper(result.text))
    exit_code = int(header["exit_code"]) if header["exit_code"] else None
    return Unwrapped(result.text[header.end() :], exit_code, is_whole=" running " not in header[0])


def _without_reminders(text: str) -> str:
    while text.rstrip().endswith(_REMINDER_END) and (start := text.rfind(_REMINDER_START)) >= 0:
        text = text[:start].rstrip("\n")
    return text
