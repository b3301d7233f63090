"""The reply to an event. A running server may call this for the hook, so all that it knows is in its arguments."""

import json
from typing import Any

from tinyjuice_mcp.hook.events import mentioned_prefixes
from tinyjuice_mcp.system.caller import Caller


def answer(event: dict[str, Any], argv: list[str], caller: Caller) -> str:
    """The text to print for an event that is worth answering, or "" to leave things as they are."""
    if event["hook_event_name"] == "PostToolUse":
        from tinyjuice_mcp.hook.results import replacement

        field, value = "updatedToolOutput", replacement(event, caller)
    else:
        from tinyjuice_mcp.hook.rewrite import rewritten_input

        prefixes = mentioned_prefixes(argv, event["tool_input"]["command"])
        field, value = "updatedInput", rewritten_input(event, prefixes, caller)
    if value is None:
        return ""
    output = {"hookEventName": event["hook_event_name"], field: value}
    return json.dumps({"hookSpecificOutput": output}, allow_nan=False)
