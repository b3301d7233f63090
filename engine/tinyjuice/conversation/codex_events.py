"""Codex's records of finished commands, patches and MCP calls. For what an `exec` script did, they are the only ones.

A saved session has them as `item_completed` events, or in older files as `*_end` events. `codex exec --json` has them
as `item.completed` events. The three differ in spelling more than in content.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tinyjuice.conversation.messages import Message, Text, ToolCall, ToolResult
from tinyjuice.conversation.wire import Json
from tinyjuice.text import json_text

_COMMANDS = ("CommandExecution", "exec_command_end", "command_execution")
_PATCHES = ("FileChange", "patch_apply_end", "file_change")
_MCP_CALLS = ("McpToolCall", "mcp_tool_call_end", "mcp_tool_call")
_NOT_THE_AGENTS_COMMAND = ("user_shell", "unified_exec_interaction")  # the user's own, or input to a running one
_PATCH_TOOL = "apply_patch"
SCRIPT_TOOL = "exec"
_SCRIPT_FAILED = "Script failed\n"
_STILL_RUNNING = "\nProcess running with session ID "
_HEADER_CHARS = 200
_NOTHING = Message("tool", ())


def finished_call(item: Json) -> tuple[ToolCall, ToolResult] | None:
    kind, call_id = item.get("type"), str(item.get("call_id") or item.get("id"))
    failed = item.get("status") in ("failed", "declined") or item.get("success") is False
    if kind in _COMMANDS and item.get("source") not in _NOT_THE_AGENTS_COMMAND:
        tool, arguments, output = "shell", {"command": item.get("command")}, _printed(item)
        if isinstance(item.get("exit_code"), int):
            output = json_text.dumps({"output": output, "exit_code": item["exit_code"]})
    elif kind in _PATCHES:
        headers = "".join(f"*** Update File: {path}\n" for path in _changed_paths(item.get("changes")))
        tool, arguments, output = _PATCH_TOOL, {"patch": headers}, _printed(item)
    elif kind in _MCP_CALLS:
        asked = _object(item.get("invocation")) or item
        tool, arguments = f"mcp__{asked.get('server')}__{asked.get('tool')}", _object(asked.get("arguments"))
        output, is_error = _mcp_output(item)
        failed = failed or is_error
    else:
        return None
    return ToolCall(call_id, tool, json_text.dumps(arguments)), ToolResult(call_id, (Text(output),), failed)


def event_messages(event: Json) -> list[Message]:
    """A saved event is one "tool" message with both call and result, since the model did not speak at that point."""
    finished = finished_call(_object(event.get("item")) if event.get("type") == "item_completed" else event)
    return [Message("tool", finished)] if finished else []


def without_repeats(messages: Sequence[Message]) -> list[Message]:
    """Leaves one record of each fact. A message that only repeats another is emptied, so that indexes hold."""
    merged = _with_script_failures(messages)
    events = [index for index, message in enumerate(messages) if _is_event(message)]
    if not events:
        return merged
    calls: dict[str, int] = {}
    outputs: dict[str, int] = {}
    for index, message in enumerate(messages):
        if message.role == "assistant" and len(message.parts) == len(message.calls) == 1:
            calls[message.calls[0].id] = index
            merged[index] = _with_script_unread(message)
        elif message.role == "tool" and not message.calls:
            outputs |= {result.call_id: index for result in message.results}
    seen = set()
    for index in events:
        call, result = messages[index].calls[0], messages[index].results[0]
        output = outputs.get(call.id)
        if call.id in seen or (output is not None and not _adds_to(messages[output], call, result)):
            merged[index] = _NOTHING
        elif call.id in calls:
            merged[index] = Message("tool", (result,))
            if output is not None:
                merged[output] = _NOTHING
            if call.name == _PATCH_TOOL:  # events give full paths, so each file has one spelling
                merged[calls[call.id]] = Message("assistant", (call,))
        seen.add(call.id)
    return merged


def _is_event(message: Message) -> bool:
    return message.role == "tool" and bool(message.calls)


def _adds_to(output: Message, call: ToolCall, result: ToolResult) -> bool:
    """Whether an event knows more than the output that the model saw. If not, the output is used: events get cut."""
    return result.is_error or call.name == _PATCH_TOOL or _STILL_RUNNING in output.results[0].text[:_HEADER_CHARS]


def _with_script_unread(message: Message) -> Message:
    """A patch in a script's source may never have been applied, so it is kept from being read as a call's patch."""
    call = message.calls[0]
    if call.name != SCRIPT_TOOL or json_text.loads_object(call.arguments) is not None:
        return message
    return Message("assistant", (replace(call, arguments=json_text.dumps({"script": call.arguments})),))


def _with_script_failures(messages: Sequence[Message]) -> list[Message]:
    """A script's failure counts unless a call that it made has failed, which is then taken for the cause."""
    marked, call_failed = list(messages), False
    for index, message in enumerate(messages):
        if _is_event(message):
            call_failed = call_failed or message.results[0].is_error
        elif message.role == "tool" and message.results:
            result = message.results[0]
            if result.text.startswith(_SCRIPT_FAILED) and not call_failed:
                marked[index] = Message("tool", (replace(result, is_error=True),))
            call_failed = False
    return marked


def _printed(item: Json) -> str:
    streams = "\n".join(str(item[key]) for key in ("stdout", "stderr") if item.get(key))
    return str(item.get("aggregated_output") or streams)


def _changed_paths(changes: Any) -> Iterator[str]:
    if isinstance(changes, list):
        changes = {str(change.get("path")): change for change in changes if isinstance(change, dict)}
    for path, change in _object(changes).items():
        yield path
        if destination := _object(change).get("move_path"):
            yield destination


def _mcp_output(item: Json) -> tuple[str, bool]:
    """The text, and whether it is an error. Older events wrap the result in Rust's `Ok` or `Err`."""
    result = _object(item.get("result"))
    if error := result.get("Err") or _object(item.get("error")).get("message"):
        return str(error), True
    result = _object(result.get("Ok")) or result
    return output_text(result), bool(result.get("isError"))


def output_text(output: Any) -> str:
    """A tool's output, which is a string, a list of blocks, or an object with either as its content."""
    if isinstance(output, dict):
        output = output.get("content")
    if isinstance(output, list):
        return "\n".join(str(block.get("text", "")) for block in output if isinstance(block, dict))
    return str(output or "")


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
