"""The reply to an event. A running server may call this for the hook, so all that it knows is in its arguments."""

import json
from typing import Any

from tinyjuice_mcp.hook import claude_code, codex, events, gemini
from tinyjuice_mcp.hook.agents import is_answered_already
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.sessions import forget
from tinyjuice_mcp.system.caller import Caller

_HOSTS = {events.CLAUDE_CODE: claude_code.reply, events.CODEX: codex.reply, events.GEMINI: gemini.reply}


def answer(event: dict[str, Any], argv: list[str], caller: Caller) -> str:
    """The text to print for an event that is worth answering, or "" to leave things as they are."""
    if events.ends_context(event):
        forget(Runtime.of_variables(caller).context(), event["session_id"])
        return ""
    is_before = event["hook_event_name"] == "PreToolUse"
    reply = _before_command(event, argv, caller) if is_before else _after_tool(event, argv, caller)
    return "" if reply is None else json.dumps(reply, allow_nan=False)


def _before_command(event: dict[str, Any], argv: list[str], caller: Caller) -> dict[str, Any] | None:
    from tinyjuice_mcp.hook.rewrite import rewritten_input

    prefixes = events.mentioned_prefixes(argv, event["tool_input"]["command"])
    rewritten = rewritten_input(event, prefixes, caller)
    return rewritten and {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": rewritten}}


def _after_tool(event: dict[str, Any], argv: list[str], caller: Caller) -> dict[str, Any] | None:
    runtime, host = Runtime.of_variables(caller), events.host_of_result(event)
    if runtime.settings.store == "memory":
        return None  # it would end with this process, and every token would be dead
    context = runtime.context(client=host)
    if "--skim-reads" in argv:
        context = context.with_settings(skim_reads=True)
    if is_answered_already(event, context):
        return None
    return _HOSTS[host](event | {"tool_input": event.get("tool_input") or {}}, runtime, context)
