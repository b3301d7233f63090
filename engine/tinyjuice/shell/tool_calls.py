"""What a tool call's name and arguments say about its result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# Hosts prefix a server's name, as in mcp__files__read_file, so only the end of the name counts.
_EXACT_TOOL = re.compile(
    r"(?:^|[_./:-])(?:tokenjuice_retrieve|retrieve_tool_output|file_read|search_read|str_replace_based_edit_tool"
    r"|str_replace_editor"
    r"|(?:read|view|open|get|cat)_?(?:text_|media_|multiple_|many_)?files?(?:_contents?)?)$"  # read_many_files
    r"|^(?:read|view|cat|notebookread)$",  # a host's own tool, such as Read
    re.IGNORECASE,
)
_GIT_TOOL = re.compile(r"(?:^|[_./:-])git_([a-z]+)$")  # mcp__git__git_diff

_SEARCH_COMMAND = re.compile(r"(?:^|&& )(?:git )?(?:e?grep|rg) ")  # but not a pipe into one
_REGEX_ESCAPE = re.compile(r"\\[bsSwWdD]")  # would join the word after it, as in \bload
_SUBAGENT_TOOLS = {"task", "agent", "wait_agent", "delegate_to_agent", "codebase_investigator", "runsubagent"}
_FINISHED_SUBAGENT = re.compile(r"<task_type>\w*agent</task_type>")  # Claude Code's TaskOutput also serves commands
_OPENING_CHARS = 400
_WRITTEN_CHARS = 1500


@dataclass(frozen=True, slots=True)
class Hints:
    command: str
    query: str
    path: str


def hints_from(arguments: Mapping[str, Any]) -> Hints:
    def first(*keys: str) -> str:
        return next((value for key in keys if isinstance(value := arguments.get(key), str)), "")

    path = first("path", "file_path", "filePath", "absolute_path", "filename", "file")
    return Hints(first("command", "cmd"), first("query", "pattern", "q", "search", "prompt"), path)


def search_words(command: str, arguments: Mapping[str, Any]) -> str:
    """What a call searches for, or "" if it is no search."""
    words = command if _SEARCH_COMMAND.search(command) else arguments.get("pattern")
    return _REGEX_ESCAPE.sub(" ", words) if isinstance(words, str) else ""


def written_text(arguments: Mapping[str, Any]) -> str:
    """The start of what a call writes to a file, or "" if it is no edit."""
    text = arguments.get("new_string") or arguments.get("content")
    return text[:_WRITTEN_CHARS] if isinstance(text, str) else ""


def implied_argv(tool: str) -> tuple[str, ...]:
    """Git servers name each tool after the command whose output it returns."""
    match = _GIT_TOOL.search(tool)
    return ("git", match[1]) if match else ()


def is_exact_tool(tool: str) -> bool:
    """Whether the tool reads a file or retrieves an original, so that its result must stay as it is."""
    return bool(_EXACT_TOOL.search(tool))


def is_subagent_report(tool: str, text: str) -> bool:
    """A report is already a summary, which the agent asked for in order to read all of it."""
    return tool.lower() in _SUBAGENT_TOOLS or bool(tool and _FINISHED_SUBAGENT.search(text, 0, _OPENING_CHARS))
