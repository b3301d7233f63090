"""Anthropic messages: how to tell them from OpenAI's, and how to turn them into neutral ones and back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from tinyjuice.conversation.messages import Content, Media, Message, Opaque, Part, Text, ToolCall, ToolResult, Wire
from tinyjuice.conversation.wire import Json, as_object, no_equivalent, read_content, read_each, string, with_content
from tinyjuice.errors import InputError
from tinyjuice.text import json_text

_DATA_URL = re.compile(r"data:([^;,]{1,100});base64,")
_NOT_IN_ID = re.compile(r"[^a-zA-Z0-9_-]")

# What Anthropic allows for each type of content block. A test holds these sets to the SDK's request types.
_ORDINARY = {
    *("text", "image", "document", "search_result", "tool_use", "tool_result", "mcp_tool_use", "mcp_tool_result"),
    *("server_tool_use", "advisor_tool_result", "tool_search_tool_result", "web_fetch_tool_result"),
    *("web_search_tool_result", "code_execution_tool_result", "bash_code_execution_tool_result"),
    "text_editor_code_execution_tool_result",
    "compaction",  # but the latest is kept, since it stands for all before it
}
# Both sets say what is allowed, so that an unknown type is neither marked nor replaced.
CACHEABLE = _ORDINARY | {"container_upload", "tool_addition", "tool_removal"}
"""These take `cache_control`."""
REPLACEABLE = _ORDINARY | {"thinking", "redacted_thinking", "fallback"}
"""No later request depends on these, so a summary may take their place."""
BLOCK_TYPES = CACHEABLE | REPLACEABLE | {"mcp_tool_listing"}
ONLY_IN_RESULTS = ("tool_reference", "browser_state")

_ONLY_OPENAI = {"tool", "function", "developer", "tool_calls", "function_call", "image_url", "input_audio", "file"}
_ONLY_ANTHROPIC = {*BLOCK_TYPES, "clear_at"} - {"text"}
# Gateways pass the other blocks, such as thinking, along inside OpenAI messages.
_NEVER_IN_OPENAI = {"tool_use", "tool_result", "image", "document", "server_tool_use"}


def detect_format(messages: Iterable[Any]) -> str:
    """Returns "anthropic" or "openai". Plain text messages are the same in both, and count as OpenAI's."""
    signs = {sign for message in messages if isinstance(message, dict) for sign in _signs(message)}
    openai, anthropic = signs & _ONLY_OPENAI, signs & _ONLY_ANTHROPIC
    if openai:
        anthropic &= _NEVER_IN_OPENAI
    if openai and anthropic:
        raise InputError(f"The messages mix OpenAI's format ({min(openai)}) with Anthropic's ({min(anthropic)}).")
    return "anthropic" if anthropic else "openai"


def _signs(message: dict[str, Any]) -> Iterator[str]:
    yield str(message.get("role"))
    yield from (key for key in ("tool_calls", "function_call", "clear_at") if message.get(key))
    if isinstance(content := message.get("content"), list):
        yield from (str(block.get("type")) for block in content if isinstance(block, dict))


def from_anthropic(messages: Iterable[Any]) -> list[Message]:
    """Takes dicts or the SDK's objects. Raises InputError, naming the message."""
    return read_each(messages, read_message)


def to_anthropic(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """What `from_anthropic` read comes back equal. Another provider's private fields are left out."""
    merged: list[Message] = []
    for message in messages:
        if merged and merged[-1].role == "tool" and message.role in ("tool", "user"):
            message = replace(message, parts=merged.pop().parts + message.parts)
        merged.append(message)
    return [_write_message(message) for message in merged]


def read_message(fields: Json) -> Message:
    role = string(fields, "role")
    if role not in ("user", "assistant", "system"):
        raise InputError('"role" must be user, assistant or system.')
    message = Message(fields["role"], read_content(fields.get("content"), _read_part), wire=Wire("anthropic", fields))
    if (message.calls and role != "assistant") or (message.results and role != "user"):
        raise InputError("tool_use belongs in an assistant message, and tool_result in a user message.")
    return message


def _read_part(block: Json) -> Part:
    kind, wire = string(block, "type"), Wire("anthropic", block)
    if kind == "tool_use":
        arguments = json_text.dumps(as_object(block.get("input"), '"input"'))
        return ToolCall(string(block, "id"), string(block, "name"), arguments, wire=wire)
    if kind == "tool_result":
        content = read_content(block.get("content"), _read_content_block)
        return ToolResult(string(block, "tool_use_id"), content, _says_failed(block), wire=wire)
    return _read_content_block(block)


def _read_content_block(block: Json) -> Content:
    kind, wire = string(block, "type"), Wire("anthropic", block)
    if kind == "text":
        return Text(string(block, "text"), wire=wire)
    if kind in ("image", "document"):
        source = as_object(block.get("source"), '"source"')
        url = source.get("url") or source.get("file_id")
        if source.get("type") == "base64":
            url = f"data:{source.get('media_type')};base64,{string(source, 'data')}"
        if isinstance(url, str):
            return Media(url, "image" if kind == "image" else "document", wire=wire)
    return Opaque(kind, wire=wire)


def is_turn_scoped(message: Message) -> bool:
    """Whether this is a system message that the model sees only until the next user message."""
    return message.fields_in("anthropic").get("clear_at") == "next_user_message"


def _says_failed(block: Json) -> bool:
    return bool(block.get("is_error")) or block.get("status") == "failed"


def _write_message(message: Message) -> Json:
    fields, parts = message.fields_in("anthropic"), message.parts
    if not fields:  # OpenAI allows empty text beside calls; Anthropic rejects it
        parts = tuple(part for part in parts if not isinstance(part, Text) or part.text.strip())
    blank = {"role": "user" if message.role == "tool" else message.role, "content": ""}
    return with_content(fields or blank, parts, _write_block)


def _write_block(part: Part) -> Json:
    fields = part.fields_in("anthropic")
    if isinstance(part, Text):
        return fields | {"type": "text", "text": part.text}
    if isinstance(part, ToolCall):
        arguments = json_text.loads_object(part.arguments.strip() or "{}")
        tool_input = {"input": part.arguments} if arguments is None else arguments
        return fields | {"type": "tool_use", "id": _id(part.id, part), "name": part.name, "input": tool_input}
    if isinstance(part, ToolResult):
        fields |= {"type": "tool_result", "tool_use_id": _id(part.call_id, part)}
        if part.is_error != _says_failed(fields):
            fields["is_error"] = part.is_error
        return with_content(fields, part.parts, _write_block)
    return fields or _write_foreign(part)


def _id(call_id: str, part: Part) -> str:
    return call_id if part.fields_in("anthropic") else _NOT_IN_ID.sub("_", call_id)


def _write_foreign(part: Media | Opaque) -> Json:
    if isinstance(part, Opaque):
        if part.type == "refusal":
            return {"type": "text", "text": part.fields.get("refusal")}
        raise no_equivalent(f"A {part.type} block", "Anthropic")
    if part.kind == "audio" or ":" not in part.url:
        raise no_equivalent("Audio, or a file id,", "Anthropic")
    if inline := _DATA_URL.match(part.url):
        source = {"type": "base64", "media_type": inline[1], "data": part.url[inline.end() :]}
        return {"type": part.kind, "source": source}
    return {"type": part.kind, "source": {"type": "url", "url": part.url}}
