"""The hosts' hook: one event on stdin, and a replacement, if there is one, on stdout.

It runs for every tool call, so this module imports only what it takes to see that there is nothing to do.
"""

import json
import sys

from tinyjuice_mcp.hook.events import is_worth_answering


def main(argv: list[str]) -> None:
    """Always exits 0. Printing nothing leaves the original in place, and exit code 2 would block the tool."""
    try:
        if output := _answer(_read_event(), argv):
            print(output)
    except Exception as error:
        print(f"tinyjuice: left as it was after {type(error).__name__}. Run tinyjuice doctor.", file=sys.stderr)


def _read_event() -> dict[str, object]:
    try:
        event = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


def _answer(event: dict[str, object], argv: list[str]) -> str:
    if not is_worth_answering(event, argv, cheap=True):
        return ""
    from tinyjuice_mcp.hook.asking import NoAnswerError, ask_a_server

    try:
        if (output := ask_a_server(event, argv)) is not None:
            return output
    except NoAnswerError:
        if "tool_response" in event:  # the server may have noted it as shown, and it would count as its own repeat
            event.pop("session_id", None)
    if not is_worth_answering(event, argv, cheap=False):
        return ""
    from tinyjuice_mcp.hook.answers import answer
    from tinyjuice_mcp.system.caller import Caller

    return answer(event, argv, Caller.of_this_process())
