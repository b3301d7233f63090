"""Read an agent's JSON Lines transcript: Claude Code's, Codex's, or one plain message a line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tinyjuice.conversation import anthropic_format, json_text, openai_format
from tinyjuice.conversation.formats import detect_format
from tinyjuice.conversation.messages import Message, Text, ToolCall, ToolResult
from tinyjuice.errors import InputError

Json = Mapping[str, Any]

_CODEX_CALLS = {"function_call": "arguments", "custom_tool_call": "input", "local_shell_call": "action"}
_CODEX_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_CODEX_TEXTS = ("input_text", "output_text")


@dataclass(slots=True)
class Transcript:
    messages: list[Message] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The 1-based line of each message."""
    unreadable: int = 0
    """Lines that are damaged, as the last often is while the agent still writes."""
    stopped: str = ""
    """Why the run ended early, if the transcript says."""


def read_transcript(text: str) -> Transcript:
    main, side = Transcript(), Transcript()
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        if not line.strip():
            continue
        record = json_text.loads_object(line)
        if record is None:
            main.unreadable += 1
            continue
        # A subagent's own file is all side chain; in its parent's, those lines are another conversation.
        transcript = side if record.get("isSidechain") or record.get("parent_tool_use_id") else main
        try:
            messages = _messages(record, transcript)
        except InputError:
            main.unreadable += 1
            continue
        transcript.messages += messages
        transcript.lines += [number] * len(messages)
    side.unreadable = main.unreadable
    return main if main.messages else side


def _messages(record: Json, transcript: Transcript) -> list[Message]:
    kind = str(record.get("type"))
    inner = record.get("payload") or record.get("message") or record.get("item")
    if not isinstance(inner, dict):
        if kind == "result":
            transcript.stopped = str(record.get("subtype", "error")) if record.get("is_error") else ""
            return _closing_words(record.get("result"), transcript)
        return _item(record)
    if kind == "event_msg":  # Codex's display log repeats its response items
        if inner.get("type") == "turn_aborted":
            transcript.stopped = "the turn was aborted"
        return _closing_words(inner.get("last_agent_message"), transcript)
    if kind == "item.completed":
        return _exec_item(inner)
    if record.get("isApiErrorMessage"):
        transcript.stopped = "an API error"
        return []
    if kind not in ("user", "assistant", "message", "response_item") or record.get("isMeta"):
        return []
    transcript.stopped = ""
    return _item(inner)


def _closing_words(words: Any, transcript: Transcript) -> list[Message]:
    """A closing record repeats the final answer, and may be the only copy."""
    if not isinstance(words, str) or not words.strip():
        return []
    last = next((each.text.strip() for each in reversed(transcript.messages) if each.role == "assistant"), "")
    return [] if last and words.strip().endswith(last) else [Message("assistant", (Text(words),))]


def _item(item: Json) -> list[Message]:
    """A chat message of either provider, or an item of OpenAI's Responses API."""
    kind, call_id = str(item.get("type")), str(item.get("call_id"))
    if kind in _CODEX_CALLS:
        arguments = item.get(_CODEX_CALLS[kind], "")
        text = arguments if isinstance(arguments, str) else json_text.dumps(arguments)
        return [Message("assistant", (ToolCall(call_id, str(item.get("name", "shell")), text),))]
    if kind in _CODEX_OUTPUTS:
        return [Message("tool", (ToolResult(call_id, (Text(_output_text(item.get("output"))),)),))]
    if "role" not in item:
        return []
    fields = dict(item)
    if isinstance(blocks := fields.get("content"), list):
        fields["content"] = [_as_chat_block(block) for block in blocks]
    return [(openai_format if detect_format([fields]) == "openai" else anthropic_format).read_message(fields)]


def _as_chat_block(block: Any) -> Any:
    return block | {"type": "text"} if isinstance(block, dict) and block.get("type") in _CODEX_TEXTS else block


def _output_text(output: Any) -> str:
    if isinstance(output, dict):
        output = output.get("content")
    if isinstance(output, list):
        return "\n".join(str(block.get("text", "")) for block in output if isinstance(block, dict))
    return str(output or "")


def _exec_item(item: Json) -> list[Message]:
    """An event of `codex exec --json`, which holds a call and its result together."""
    kind, call_id = item.get("type"), str(item.get("id"))
    if kind == "agent_message":
        return [Message("assistant", (Text(str(item.get("text", ""))),))]
    if kind == "command_execution":
        output = {"output": item.get("aggregated_output", ""), "exit_code": item.get("exit_code")}
        done = [("shell", {"command": item.get("command")}, json_text.dumps(output))]
    elif kind == "file_change" and isinstance(changes := item.get("changes"), list):
        done = [("apply_patch", {"path": change.get("path")}, "") for change in changes if isinstance(change, dict)]
    else:
        return []
    return [
        message
        for name, arguments, text in done
        for message in (
            Message("assistant", (ToolCall(call_id, name, json_text.dumps(arguments)),)),
            Message("tool", (ToolResult(call_id, (Text(text),), item.get("status") == "failed"),)),
        )
    ]
