"""OpenAI chat messages to neutral ones and back."""

from collections.abc import Iterable, Sequence
from typing import Any

from tinyjuice.conversation.messages import Content, Media, Message, Opaque, Part, Text, ToolCall, ToolResult, Wire
from tinyjuice.conversation.wire import Json, as_object, no_equivalent, read_content, read_each, string, with_content
from tinyjuice.errors import InputError

_LEGACY_ID = "function_call:"  # the deprecated function_call has no id, and is answered by name


def from_openai(messages: Iterable[Any]) -> list[Message]:
    """Takes dicts or the SDK's objects. Raises InputError, naming the message."""
    return read_each(messages, read_message)


def to_openai(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """What `from_openai` read comes back equal. Another provider's thinking and private fields are left out."""
    written: list[Json] = []
    displaced: list[Part] = []  # a tool message holds only text, so its images follow the last result
    for message in messages:
        for result in message.results:
            written.append(_write_result(result))
            displaced += [part for part in result.parts if _is_displaced(part)]
        rest = [part for part in message.parts if not isinstance(part, ToolResult) and not _is_foreign_thinking(part)]
        if rest or not message.parts:
            written += _write_displaced(displaced)
            written.append(_write_message(message, rest))
            displaced = []
    return written + _write_displaced(displaced)


def read_message(fields: Json) -> Message:
    if "type" in fields and "role" not in fields:
        raise InputError('"role" is missing. Give chat messages, not items of the Responses API.')
    role, wire = string(fields, "role"), Wire("openai", fields)
    content = read_content(fields.get("content"), _read_block)
    if role in ("tool", "function"):
        call_id = string(fields, "tool_call_id") if role == "tool" else _LEGACY_ID + string(fields, "name")
        return Message("tool", (ToolResult(call_id, content, wire=wire),))
    if role == "assistant":
        return Message("assistant", (*content, *_read_calls(fields)), wire=wire)
    if role not in ("system", "developer", "user"):
        raise InputError('"role" must be system, developer, user, assistant or tool.')
    return Message("user" if role == "user" else "system", content, wire=wire)


def _read_calls(fields: Json) -> list[ToolCall]:
    listed = fields.get("tool_calls") or []
    if not isinstance(listed, list | tuple):
        raise InputError('"tool_calls" must be a list.')
    calls = []
    for call in (as_object(call, "each tool call") for call in listed):
        kind, key = _call_keys(call)
        body = as_object(call.get(kind), f'a tool call\'s "{kind}"')
        calls.append(ToolCall(string(call, "id"), string(body, "name"), string(body, key), wire=Wire("openai", call)))
    if fields.get("function_call"):
        body = as_object(fields["function_call"], '"function_call"')
        name = string(body, "name")
        calls.append(ToolCall(_LEGACY_ID + name, name, string(body, "arguments"), wire=Wire("openai", body)))
    return calls


def _call_keys(call: Json) -> tuple[str, str]:
    return ("custom", "input") if call.get("type") == "custom" else ("function", "arguments")


def _read_block(block: Json) -> Content:
    kind, wire = string(block, "type"), Wire("openai", block)
    if kind == "text":
        return Text(string(block, "text"), wire=wire)
    if kind not in ("image_url", "input_audio", "file"):
        return Opaque(kind, wire=wire)
    body = {"url": block[kind]} if isinstance(block.get(kind), str) else as_object(block.get(kind), f'"{kind}"')
    if kind == "image_url":
        return Media(string(body, "url"), wire=wire)
    if kind == "input_audio":
        return Media(f"data:audio/{body.get('format')};base64,{string(body, 'data')}", "audio", wire=wire)
    return Media(str(body.get("file_data") or body.get("file_id")), "document", wire=wire)


def _write_message(message: Message, parts: Sequence[Part]) -> Json:
    fields = message.fields_in("openai") or {"role": message.role, "content": None}
    fields = with_content(fields, [part for part in parts if not isinstance(part, ToolCall)], _write_block)
    if calls := [_write_call(call) for call in message.calls if not call.id.startswith(_LEGACY_ID)]:
        fields["tool_calls"] = calls
    for call in message.calls:
        if call.id.startswith(_LEGACY_ID):
            fields["function_call"] = call.fields_in("openai") | {"name": call.name, "arguments": call.arguments}
    return fields


def _write_call(call: ToolCall) -> Json:
    fields = call.fields_in("openai") or {"id": call.id, "type": "function", "function": {}}
    kind, key = _call_keys(fields)
    return fields | {"id": call.id, kind: as_object(fields[kind], kind) | {"name": call.name, key: call.arguments}}


def _write_result(result: ToolResult) -> Json:
    if result.call_id.startswith(_LEGACY_ID):
        address = {"role": "function", "name": result.call_id.removeprefix(_LEGACY_ID)}
    else:
        address = {"role": "tool", "tool_call_id": result.call_id}
    fields = (result.fields_in("openai") or address | {"content": ""}) | address
    return with_content(fields, [part for part in result.parts if not _is_displaced(part)], _write_block)


def _write_displaced(parts: list[Part]) -> list[Json]:
    return [{"role": "user", "content": [_write_block(part) for part in parts]}] if parts else []


def _write_block(part: Part) -> Json:
    fields = part.fields_in("openai")
    if isinstance(part, Text):
        return fields | {"type": "text", "text": part.text}
    if fields:
        return fields
    if isinstance(part, Media) and part.kind == "image" and ":" in part.url:
        return {"type": "image_url", "image_url": {"url": part.url}}
    if isinstance(part, Media) and part.kind == "document" and part.url.startswith("data:"):
        return {"type": "file", "file": {"filename": "document.pdf", "file_data": part.url}}
    raise no_equivalent(f"A {part.type} block" if isinstance(part, Opaque) else "An attachment", "OpenAI")


def _is_displaced(part: Part) -> bool:
    return isinstance(part, Media) and not part.fields_in("openai")


def _is_foreign_thinking(part: Part) -> bool:
    return isinstance(part, Opaque) and part.is_thinking and not part.fields_in("openai")
