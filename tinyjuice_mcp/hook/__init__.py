"""The Claude Code hook: one event on stdin, and a replacement, if there is one, on stdout.

It runs for every tool call, so this module imports only what it takes to see that there is nothing to do.
"""

import json
import sys
from itertools import pairwise

# Loading the engine takes about a second, which the few hundred tokens in shorter output are not worth.
SHORT_CHARS = 2000


def main(argv: list[str]) -> None:
    """Always exits 0. Printing nothing leaves the original in place, and exit code 2 would block the tool."""
    try:
        if output := _answer(_read_event(), argv):
            print(json.dumps({"hookSpecificOutput": output}, allow_nan=False))
    except Exception as error:
        print(f"tinyjuice: left as it was after {type(error).__name__}. Run tinyjuice doctor.", file=sys.stderr)


def _read_event() -> dict[str, object]:
    try:
        event = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


def _answer(event: dict[str, object], argv: list[str]) -> dict[str, object] | None:
    """An event of any other shape is no fault: VS Code runs these hooks too, and ignores their matchers."""
    match event:
        case {"hook_event_name": "PostToolUse", "tool_response": response}:
            if len(json.dumps(response, ensure_ascii=False)) < SHORT_CHARS or not _has_known_result(event):
                return None
            from tinyjuice_mcp.hook.results import replacement
            from tinyjuice_mcp.system.caller import Caller

            field, value = "updatedToolOutput", replacement(event, Caller.of_this_process())
        case {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": str(line)}, "cwd": str()}:
            if not (prefixes := _mentioned_prefixes(argv, line)):
                return None
            from tinyjuice_mcp.hook.rewrite import rewritten_input
            from tinyjuice_mcp.system.caller import Caller

            field, value = "updatedInput", rewritten_input(event, prefixes, Caller.of_this_process())
        case _:
            return None
    return None if value is None else {"hookEventName": event["hook_event_name"], field: value}


def _has_known_result(event: dict[str, object]) -> bool:
    match event.get("tool_name"), event.get("tool_input") or {}, event["tool_response"]:
        case "Bash", {"command": str()}, {"stdout": str(), **others}:
            return all(isinstance(others.get(field), str | None) for field in ("stderr", "persistedOutputPath"))
        case "Grep", dict(), {"mode": "content", "content": str()}:
            return True
        case str(tool), dict(), str() | list() if tool.startswith("mcp__"):
            # Our own server's results already have the size that the agent asked for.
            return "tinyjuice" not in tool.split("__")[1].lower()
    return False


def _mentioned_prefixes(argv: list[str], command: str) -> list[list[str]]:
    given = [value for flag, value in pairwise(argv) if flag == "--rewrite"]
    given += [word.removeprefix("--rewrite=") for word in argv if word.startswith("--rewrite=")]
    return [words for prefix in given if (words := prefix.split()) and all(word in command for word in words)]
