"""Whether an event needs any work. This runs for every tool call, so it imports only the standard library."""

import json
from itertools import pairwise

# Loading the engine takes about a second, which the few hundred tokens in shorter output are not worth.
SHORT_CHARS = 2000
_SHORT_CHARS_WHEN_CHEAP = 600  # the engine passes shorter text unchanged


def is_worth_answering(event: dict[str, object], argv: list[str], *, cheap: bool) -> bool:
    """`cheap` says that a running server, whose engine is loaded, would do the work.

    An event of any other shape is no fault: VS Code runs these hooks too, and ignores their matchers.
    """
    match event:
        case {"hook_event_name": "PostToolUse", "tool_response": response}:
            shortest = _SHORT_CHARS_WHEN_CHEAP if cheap else SHORT_CHARS
            return len(json.dumps(response, ensure_ascii=False)) >= shortest and _has_known_result(event)
        case {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": str(line)}, "cwd": str()}:
            return bool(mentioned_prefixes(argv, line))
    return False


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


def mentioned_prefixes(argv: list[str], command: str) -> list[list[str]]:
    given = [value for flag, value in pairwise(argv) if flag == "--rewrite"]
    given += [word.removeprefix("--rewrite=") for word in argv if word.startswith("--rewrite=")]
    return [words for prefix in given if (words := prefix.split()) and all(word in command for word in words)]
