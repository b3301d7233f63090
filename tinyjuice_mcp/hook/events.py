"""Whether an event needs any work. This runs for every tool call, so it imports only the standard library."""

import json
from itertools import pairwise

CLAUDE_CODE, CODEX, GEMINI = "claude-code", "codex", "gemini-cli"  # as each names itself to a server

# Loading the engine takes about a second, which the few hundred tokens in shorter output are not worth.
SHORT_CHARS = 2000
_SHORT_CHARS_WHEN_CHEAP = 600  # the engine passes shorter text unchanged


def is_worth_answering(event: dict[str, object], argv: list[str], *, cheap: bool) -> bool:
    """`cheap` says that a running server, whose engine is loaded, would do the work.

    An event of any other shape is no fault: VS Code runs these hooks too, and ignores their matchers.
    """
    match event:
        case {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": str(line)}, "cwd": str()}:
            return bool(mentioned_prefixes(argv, line))
        case {"tool_response": response} if host_of_result(event):
            shortest = _SHORT_CHARS_WHEN_CHEAP if cheap else SHORT_CHARS
            is_long = len(json.dumps(response, ensure_ascii=False)) >= shortest
            return is_long or is_withheld_read(event) or is_handed_view(event)
    return ends_context(event)


def ends_context(event: dict[str, object]) -> bool:
    """Whether the agent has lost, or is about to lose, what it was shown."""
    match event:
        case {"hook_event_name": "SessionStart", "source": "compact" | "clear", "session_id": str()}:
            return True
        case {"hook_event_name": "PreCompact" | "PostCompact" | "PreCompress", "session_id": str()}:
            return True
    return False


def host_of_result(event: dict[str, object]) -> str:
    """The host whose shape this tool's result has, or "" for a result that is not for the hook."""
    tool, arguments = event.get("tool_name"), event.get("tool_input") or {}
    if not isinstance(tool, str) or not isinstance(arguments, dict) or is_our_own(tool):
        return ""
    call = tool, arguments, event.get("tool_response")
    match event:
        case {"hook_event_name": "AfterTool"} if _is_geminis(*call):
            return GEMINI
        case {"hook_event_name": "PostToolUse", "turn_id": str(), "tool_use_id": str()} if _is_codexs(*call):
            return CODEX
        case {"hook_event_name": "PostToolUse"} if _is_claude_codes(*call):
            return CLAUDE_CODE
    return ""


def is_withheld_read(event: dict[str, object]) -> bool:
    """Some versions of Claude Code answer a second read with "unchanged", though the first may have been skimmed."""
    match event:
        case {"tool_name": "Read", "tool_response": {"type": "file_unchanged", "file": {"filePath": str()}}}:
            return True
    return False


def is_handed_view(event: dict[str, object]) -> bool:
    """Gemini CLI has read a file in place of a result, because a hook asked it to."""
    return event.get("tool_name") == "read_file" and bool(event.get("original_request_name"))


def mentioned_prefixes(argv: list[str], command: str) -> list[list[str]]:
    given = [value for flag, value in pairwise(argv) if flag == "--rewrite"]
    given += [word.removeprefix("--rewrite=") for word in argv if word.startswith("--rewrite=")]
    return [words for prefix in given if (words := prefix.split()) and all(word in command for word in words)]


def is_our_own(tool: str) -> bool:
    """Our own server's results already have the size that the agent asked for."""
    server = tool.split("__")[1] if tool.startswith("mcp__") else tool
    return "tinyjuice" in server.lower()


def _is_claude_codes(tool: str, arguments: object, response: object) -> bool:
    match tool, arguments, response:
        case "Bash", {"command": str()}, {"stdout": str(), **others}:
            return all(isinstance(others.get(field), str | None) for field in ("stderr", "persistedOutputPath"))
        case ("Grep", _, {"mode": "content", "content": str()}) | ("WebFetch", _, {"result": str()}):
            return True
        case "Read", _, {"type": "text", "file": {"filePath": str(), "content": str()}}:
            return True
    is_of_a_server = tool.startswith("mcp__") and isinstance(response, str | list)
    return is_of_a_server or is_withheld_read({"tool_name": tool, "tool_response": response})


def _is_codexs(tool: str, arguments: object, response: object) -> bool:
    match tool, arguments, response:
        case "Bash", {"command": str()}, str():
            return True
        case _, _, {"content": list()}:
            return tool.startswith("mcp__")
    return False


def _is_geminis(tool: str, arguments: object, response: object) -> bool:
    match tool, arguments, response:
        case "run_shell_command", {"command": str()}, {"llmContent": str()}:
            return True
        case "read_file", {"file_path": str()}, {"llmContent": str()}:
            return True
        case _, _, {"llmContent": list()}:
            return tool.startswith("mcp_")
    return False
