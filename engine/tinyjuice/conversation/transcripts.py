"""Read an agent's JSON Lines transcript: Claude Code's, Codex's, or one plain message a line."""

from dataclasses import dataclass, field, replace
from typing import Any

from tinyjuice.conversation import anthropic_format, codex_events, openai_format
from tinyjuice.conversation.messages import Message, Text, ToolCall, ToolResult
from tinyjuice.conversation.wire import Json, as_object
from tinyjuice.text import json_text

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
        try:
            record = as_object(json_text.loads(line), "a record")
            # A subagent's own file is all side chain; in its parent's, those lines are another conversation.
            transcript = side if record.get("isSidechain") or record.get("parent_tool_use_id") else main
            messages = messages_in(record, transcript)
        except ValueError:  # not JSON, or not a message of the type that it claims
            main.unreadable += 1
            continue
        transcript.messages += messages
        transcript.lines += [number] * len(messages)
    side.unreadable = main.unreadable
    main.messages = codex_events.without_repeats(main.messages)
    return main if main.messages else side


def messages_in(record: Json, transcript: Transcript) -> list[Message]:
    """`transcript` is what came before. Raises ValueError for a record that is not of the type that it claims."""
    kind = str(record.get("type"))
    inner = record.get("payload") or record.get("message") or record.get("item")
    if not isinstance(inner, dict):
        if kind == "result":
            return _run_result(record, transcript)
        if record.get("subtype") == "task_notification" and record.get("status") == "failed":
            return _background_failure(record, transcript)
        if kind == "turn.failed":
            transcript.stopped = _turn_failed(record.get("error"))
        elif kind == "turn.started":
            transcript.stopped = ""
        return _item(record)
    if kind == "event_msg":  # Codex's display log, whose messages repeat its response items
        if inner.get("type") == "turn_aborted":
            transcript.stopped = "the turn was aborted"
        elif inner.get("type") in ("task_complete", "turn_complete") and inner.get("error"):
            transcript.stopped = _turn_failed(inner["error"])
        return codex_events.event_messages(inner) or _closing_words(inner.get("last_agent_message"), transcript)
    if kind == "item.completed":
        return _exec_item(inner)
    if record.get("isApiErrorMessage") or (kind == "assistant" and record.get("error")):
        transcript.stopped = "an API error"
        return []
    if kind not in ("user", "assistant", "message", "response_item") or record.get("isMeta"):
        return []
    transcript.stopped = ""
    return _item(inner)


def _run_result(record: Json, transcript: Transcript) -> list[Message]:
    """Claude Code's last record. After an API error its subtype is still "success", and its text is the error's."""
    subtype = str(record.get("subtype", "error"))
    # A call refused without a safety check also sets is_error, though the run went on to its answer.
    refused = subtype == "success" and '"auto_mode_unchecked":' in json_text.dumps(record.get("permission_denials"))
    if refused or not record.get("is_error"):
        transcript.stopped = ""
        return _closing_words(record.get("result"), transcript)
    transcript.stopped = _turn_failed(record.get("result")) if subtype == "success" else subtype
    return []


def _background_failure(record: Json, transcript: Transcript) -> list[Message]:
    """Claude Code answers a background call at once. Its later failure takes the place of that answer."""
    call_id = record.get("tool_use_id")
    for index in reversed(range(len(transcript.messages))):
        message = transcript.messages[index]
        if answer := next((result for result in message.results if result.call_id == call_id), None):
            rest = tuple(part for part in message.parts if part is not answer)
            transcript.messages[index] = replace(message, parts=rest)
            return [Message("tool", (ToolResult(answer.call_id, (Text(str(record.get("summary", ""))),), True),))]
    return []


def _turn_failed(error: Any) -> str:
    reason = error.get("message") if isinstance(error, dict) else error
    return f"the turn failed ({reason})" if reason else "the turn failed"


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
        return [Message("tool", (ToolResult(call_id, (Text(codex_events.output_text(item.get("output"))),)),))]
    if "role" not in item:
        return []
    if isinstance(blocks := item.get("content"), list):
        item = item | {"content": [_as_chat_block(block) for block in blocks]}
    reader = openai_format if anthropic_format.detect_format([item]) == "openai" else anthropic_format
    return [reader.read_message(item)]


def _as_chat_block(block: Any) -> Any:
    return block | {"type": "text"} if isinstance(block, dict) and block.get("type") in _CODEX_TEXTS else block


def _exec_item(item: Json) -> list[Message]:
    """An event of `codex exec --json`, which holds a call and its result together."""
    if item.get("type") == "agent_message":
        return [Message("assistant", (Text(str(item.get("text", ""))),))]
    if finished := codex_events.finished_call(item):
        call, result = finished
        return [Message("assistant", (call,)), Message("tool", (result,))]
    return []
