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
        event = json.loads(sys.stdin.buffer.read())
        name = event["hook_event_name"]
        if name == "PostToolUse" and len(json.dumps(event["tool_response"], ensure_ascii=False)) >= SHORT_CHARS:
            from tinyjuice_mcp.hook.results import replacement

            field, value = "updatedToolOutput", replacement(event)
        elif name == "PreToolUse" and (prefixes := _mentioned_prefixes(argv, event["tool_input"]["command"])):
            from tinyjuice_mcp.hook.rewrite import rewritten_input

            field, value = "updatedInput", rewritten_input(event, prefixes)
        else:
            return
        if value is not None:
            print(json.dumps({"hookSpecificOutput": {"hookEventName": name, field: value}}, allow_nan=False))
    except Exception as error:
        print(f"tinyjuice: left as it was after {type(error).__name__}. Run tinyjuice doctor.", file=sys.stderr)


def _mentioned_prefixes(argv: list[str], command: str) -> list[list[str]]:
    given = [value for flag, value in pairwise(argv) if flag == "--rewrite"]
    given += [word.removeprefix("--rewrite=") for word in argv if word.startswith("--rewrite=")]
    return [words for prefix in given if (words := prefix.split()) and all(word in command for word in words)]
