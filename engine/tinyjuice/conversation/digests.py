"""One pass over a history that turns old results, attachments and long arguments into lines with a token."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from tinyjuice.conversation import notes
from tinyjuice.conversation.archive import Archive
from tinyjuice.conversation.calls import REPEATED, action_of, describe, outcome_of, quote, safe, size_of
from tinyjuice.conversation.messages import Media, Message, Opaque, Part, Text, ToolCall, ToolResult
from tinyjuice.conversation.pairing import exchanges
from tinyjuice.conversation.protection import latest
from tinyjuice.conversation.window import part_tokens, text_tokens
from tinyjuice.text import json_text
from tinyjuice.text.jsonc import STRING

_LARGE_TOKENS = 150  # a digest costs 50 to 100, so below this little is saved and a retrieval is risked
_COMMAND_CHARS = 60
_COSTLIEST_TOKEN = "0a1b2c3d4e5f6a7b"  # measures a digest before anything is stored for it
_JSON_STRING = re.compile(rf"({STRING})(\s*+:)?")  # a key has the colon


def digest(messages: Sequence[Message], verbatim: set[int], archive: Archive) -> tuple[list[Message], int]:
    """The history with the same messages in the same order, and how many parts shrank."""
    calls = {place: exchange.call for exchange in exchanges(messages) for place in exchange.results}
    ask = latest(messages, notes.is_ask)
    digested = list(messages)
    count = 0
    seen_later: set[str] = set()
    for index in reversed(range(len(messages))):
        parts = list(messages[index].parts)
        for position, part in reversed(list(enumerate(parts))):
            if isinstance(part, ToolResult):
                if index not in verbatim:
                    parts[position] = _result(part, calls[index, position], archive, repeated=part.text in seen_later)
                seen_later.add(part.text)
            elif index not in verbatim and index != ask:
                parts[position] = _other(part, archive)
        if changed := sum(new is not old for new, old in zip(parts, messages[index].parts, strict=True)):
            digested[index] = replace(messages[index], parts=tuple(parts))
            count += changed
    return digested, count


def _result(result: ToolResult, call: ToolCall, archive: Archive, *, repeated: bool) -> ToolResult:
    # A tool_reference is what keeps a deferred tool loaded.
    loads_tools = any(isinstance(part, Opaque) and part.type == "tool_reference" for part in result.parts)
    tokens = sum(map(part_tokens, result.parts))
    if loads_tools or notes.read_digest(result.text) or (tokens < _LARGE_TOKENS and not repeated):
        return result
    others = {
        each.kind if isinstance(each, Media) else each.type for each in result.parts if not isinstance(each, Text)
    }
    token, size = (None if others else archive.behind_view(result.text)) or ("", "")
    action = action_of(call)
    facts = describe(action, outcome_of(action, result), size)
    if others:
        facts += f", with {', '.join(sorted(others))}"
    elif repeated:
        facts += REPEATED
    if part_tokens(notes.digest(facts, _COSTLIEST_TOKEN)) >= tokens:
        return result
    return replace(result, parts=(notes.digest(facts, token or archive.put(archive.text_of(result))),))


def _other(part: Part, archive: Archive) -> Part:
    if isinstance(part, Media):
        return notes.digest(f"{part.kind} no longer shown", archive.put(part.url))
    if isinstance(part, ToolCall):
        arguments = _shrunk_arguments(part, archive)
        return part if arguments == part.arguments else replace(part, arguments=arguments)
    if isinstance(part, Text) and part.text.startswith(notes.ORPHAN_START) and part_tokens(part) >= _LARGE_TOKENS:
        output = part.text.removeprefix(notes.ORPHAN_START + "\n").removesuffix("\n" + notes.ORPHAN_END)
        return notes.digest(f"tool output whose call is missing, {size_of(safe(output))}", archive.put(output))
    return part


def _shrunk_arguments(call: ToolCall, archive: Archive) -> str:
    """Only the long string values change, in place, so numbers, keys and spacing stay as the model wrote them."""
    if len(call.arguments) < _LARGE_TOKENS or json_text.loads_object(call.arguments) is None:
        return call.arguments

    def shrink(literal: re.Match[str]) -> str:
        is_key = literal[2] is not None
        if is_key or len(literal[1]) < _LARGE_TOKENS or text_tokens(value := json.loads(literal[1])) < _LARGE_TOKENS:
            return literal[0]
        what = size_of(safe(value))
        if value == action_of(call).command:
            what = f"a command of {what} (`{quote(value, _COMMAND_CHARS)}`)"
        return json.dumps(notes.omitted_argument(what, archive.put(value)), ensure_ascii=False)

    return _JSON_STRING.sub(shrink, call.arguments)
