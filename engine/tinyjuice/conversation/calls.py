"""Say in one line what a tool call did, in the terms that fit its tool. All text passes through masking first."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tinyjuice.conversation.messages import ToolCall, ToolResult
from tinyjuice.secrets import mask
from tinyjuice.shell.tool_calls import hints_from, is_exact_tool
from tinyjuice.text import json_text
from tinyjuice.text.failures import CAUSES, ERROR_LABELS, SEVERE_LEVELS, any_of
from tinyjuice.text.source import count_bytes, count_lines, well_formed
from tinyjuice.text.terminal import clean_lines
from tinyjuice.text.wording import counted

REPEATED = ", same as a later result"

_SUBJECT_CHARS = 120
_QUOTE_CHARS = 160
_LINE_CHARS = 1_000  # patterns look no further into a line
_END_CHARS = 400  # a host puts the exit code at one end of the output
_TOP_HITS = 3
_VERDICT_LINES = 12  # timings and advice may follow a runner's count

_EXIT = re.compile(  # "[exit 1]", "Exit code 1", "Process exited with code 1", "<returncode>1"
    r"^(?:\[(?:partial: [^\n]{0,80}?)?exit "  # a bare "exit 1" is more likely a line of a script
    r"|[\[<]?(?:Error: )?(?:Process |Command )?(?:exit(?:ed with)?[ _](?:code|status)|return_?code)[:=> ] ?)"
    r"(-?\d{1,10})\b",
    re.IGNORECASE | re.MULTILINE,
)
_EXIT_KEYS = ("exit_code", "exitCode", "returncode")
_OUTPUT_KEYS = ("output", "stdout", "stderr")
_MARKER = re.compile(r"\[(?:partial: |more: |\.\.\. |stderr\])")
# The likeliest statement of a cause first.
_ERROR_LINES = (
    re.compile(
        r"^E {2,}\S|^[\w.]{0,80}(?:Error|Exception)\b.{0,20}: |\bpanicked at\b|^--- FAIL"  # "E   assert", "KeyError: "
        rf"|\b{any_of(*ERROR_LABELS)}(?:\[\w+\]| \w+\d)?: \W?\w"  # error[E0308]: ..., error TS2322: ...
    ),
    re.compile(rf"^\W{{0,3}}(?:{any_of(*SEVERE_LEVELS)}|CONFLICT|FAIL(?:ED)?|E:|not ok)\W+\w|\bError\b"),
    re.compile(rf"\b(?:error|fail(?:ed|ure)?|{any_of(*CAUSES)})\b", re.IGNORECASE),
    re.compile(r"\w\.\w{1,10}:\d+"),  # cart.py:3
)
_VERDICT = re.compile(
    r"\b[1-9]\d* (?:tests? )?(?:passed|passing|failed|failing|errors?|warnings?|problems?)\b|^(?:OK|ok|FAILED)\b"
    r"|\bBUILD (?:SUCCESS|FAIL)|^Tests run: \d|^. fail \d"  # Maven, and TAP's "# fail 1"
)
_HIT = re.compile(r"(?:\./)?([^\s:]{0,200}[./][^\s:]{1,100}?)(:\d+)?(?::|\s|$)")  # src/cart.py:3
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_SEARCH_TOOL = re.compile(r"grep|search|find|glob|^rg$", re.IGNORECASE)
_SEARCH_COMMAND = re.compile(r"(?:git )?(?:grep|rg|ag) [^|;&]*(?:\| *head\b[^|;&]*)?$")
_WRITE_TOOL = re.compile(r"write|edit|patch|create|replace|insert|delete", re.IGNORECASE)
_EDITOR_VERBS = ("view", "create", "str_replace", "insert", "undo_edit")
_RANGE_KEYS = ("lines", "view_range", "offset", "limit", "start_line", "end_line", "symbols", "mode")


@dataclass(frozen=True, slots=True)
class Action:
    """What a call asked for."""

    tool: str
    arguments: dict[str, Any]
    command: str
    query: str
    paths: tuple[str, ...]
    writes: bool

    @property
    def searches(self) -> bool:
        return bool(_SEARCH_COMMAND.match(self.command) if self.command else _SEARCH_TOOL.search(self.tool))

    def __str__(self) -> str:
        paths = quote(", ".join(self.paths), _SUBJECT_CHARS)
        if self.command:
            subject = f"`{quote(self.command, _SUBJECT_CHARS)}`"
        elif self.query and self.searches:
            subject = f'"{quote(self.query, _SUBJECT_CHARS)}"' + (f" in {paths}" if paths else "")
        elif paths:
            ranges = [f"{key}={self.arguments[key]}" for key in _RANGE_KEYS if self.arguments.get(key)]
            subject = " ".join([paths, quote(" ".join(ranges), _SUBJECT_CHARS)])
        else:
            subject = quote(", ".join(f"{key}={value}" for key, value in self.arguments.items()), _SUBJECT_CHARS)
        return f"{quote(self.tool, _SUBJECT_CHARS)} {subject}".strip()


@dataclass(frozen=True)
class Outcome:
    """What a call got back."""

    output: str
    exit_code: int | None
    failed: bool

    @cached_property
    def lines(self) -> list[str]:
        """The tool's own lines, without blanks, colour and markers."""
        lines = (line[:_LINE_CHARS].strip("= \t") for line in clean_lines(self.output))
        return [line for line in lines if line and not _MARKER.match(line) and not _EXIT.match(line)]

    @property
    def error(self) -> str:
        lines = self.lines if self.failed else []
        return next((line for pattern in _ERROR_LINES for line in lines if pattern.search(line)), "".join(lines[-1:]))

    @property
    def verdict(self) -> str:
        """The runner's own summary."""
        lines = self.lines if self.failed else self.lines[-_VERDICT_LINES:]  # stack traces may follow it
        return next((line for line in reversed(lines) if _VERDICT.search(line)), "")


def safe(text: str) -> str:
    return mask(well_formed(text)).text


def clip(text: str, max_chars: int) -> str:
    """For text that is already masked: a secret cut short would no longer be recognised."""
    return text if len(text) <= max_chars else text[:max_chars].rstrip() + "…"


def quote(text: str, max_chars: int = _QUOTE_CHARS) -> str:
    return clip(" ".join(safe(text)[: max_chars * 4].split()), max_chars)


def action_of(call: ToolCall) -> Action:
    arguments = json_text.loads_object(call.arguments)
    if arguments is None:
        arguments = {"input": call.arguments} if call.arguments else {}
    hints = hints_from(arguments)
    command = hints.command or _joined(arguments.get("command"))
    verb = command if command in _EDITOR_VERBS else ""  # Anthropic's editor tool calls its verb "command"
    patched = _PATCHED.findall(str(arguments.get("input") or arguments.get("patch") or command))
    edits = verb != "view" if verb else bool(_WRITE_TOOL.search(call.name))
    named = hints.path or str(arguments.get("notebook_path") or "")
    paths = tuple(safe(path.strip()) for path in patched or [named] if path)
    writes = bool(paths) and (edits or bool(patched))
    return Action(call.name, arguments, "" if verb or patched else command, hints.query, paths, writes)


def outcome_of(action: Action, result: ToolResult) -> Outcome:
    text, exit_code = result.text, None
    if action.command or action.writes:
        text, exit_code = without_json_wrapper(text)
    if action.command and exit_code is None:
        found = _EXIT.search(text[:_END_CHARS]) or _EXIT.search(text, max(len(text) - _END_CHARS, 0))
        exit_code = int(found[1]) if found else None
    nothing_found = action.searches and exit_code == 1
    may_be_a_file = is_exact_tool(action.tool) and count_lines(text) > 1
    says_error = exit_code is None and not may_be_a_file and text[:6].lower() == "error:"
    return Outcome(safe(text), exit_code, (result.is_error or bool(exit_code) or says_error) and not nothing_found)


def describe(action: Action, outcome: Outcome, size: str = "") -> str:
    """`size` stands in for the output's own when that is a view of something longer."""
    facts = []
    if outcome.exit_code is not None:
        facts.append(f"exit {outcome.exit_code}")
    elif outcome.failed:
        facts.append("failed")
    if action.searches and not outcome.failed:
        facts.append(_hits(outcome, size))
    else:
        facts.append(size or size_of(outcome.output))
        if error := outcome.error:
            facts.append(f'error "{quote(error)}"')
        if action.command and outcome.verdict not in ("", error):
            facts.append(f'summary "{quote(outcome.verdict)}"')
    return f"{action} -> {', '.join(facts)}"


def error_in(description: str) -> str:
    """The error that `describe` quoted, if any."""
    return description.partition(', error "')[2].partition(', summary "')[0].removesuffix(REPEATED).removesuffix('"')


def size_of(text: str) -> str:
    return extent(count_lines(text), count_bytes(text))


def extent(lines: int, size: int) -> str:
    return counted(lines, "line") + (f", {size / 1000:,.1f} KB" if size >= 1000 else "")


def _hits(outcome: Outcome, size: str) -> str:
    hits = [found for line in outcome.lines if (found := _HIT.match(line))]
    if not hits:
        return size or size_of(outcome.output)
    first_in_file: dict[str, str] = {}
    for hit in hits:
        first_in_file.setdefault(hit[1], hit[1] + (hit[2] or ""))
    top = ", ".join(list(first_in_file.values())[:_TOP_HITS])
    count = counted(len(first_in_file), "file")
    if len(hits) > len(first_in_file) or all(hit[2] for hit in hits):
        count = f"{counted(len(hits), 'hit')} in {count}"
    return f"{size}, top {top}" if size else f"{count}, top {top}"


def _joined(argv: Any) -> str:
    if not isinstance(argv, list) or not all(isinstance(word, str) for word in argv):
        return ""
    return str(argv[2]) if len(argv) == 3 and argv[1] in ("-c", "-lc") else shlex.join(argv)


def without_json_wrapper(text: str) -> tuple[str, int | None]:
    """Many loops return a command's output inside a JSON object, beside its exit code."""
    fields = json_text.loads_object(text) if text.startswith("{") else None
    if not fields:
        return text, None
    status = fields["metadata"] if isinstance(fields.get("metadata"), dict) else fields
    codes = [status[key] for key in _EXIT_KEYS if isinstance(status.get(key), int)]
    streams = [fields[key] for key in _OUTPUT_KEYS if isinstance(fields.get(key), str)]
    return ("\n".join(filter(None, streams)), codes[0]) if codes and streams else (text, None)
