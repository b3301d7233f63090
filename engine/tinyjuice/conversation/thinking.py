"""Claude's thinking is signed over all that came before it, and Anthropic rejects it once any of that has changed.

Thinking may be left out from some point to the end of a history, but never from the middle.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tinyjuice.conversation import notes
from tinyjuice.conversation.archive import Archive
from tinyjuice.conversation.messages import Message, Opaque, Part, Text, Wire, signature_of
from tinyjuice.views import markers

Block = Mapping[str, Any]


def shared_start(before: Sequence[Message], after: Sequence[Message]) -> int:
    """How many messages an edit left as they were at the start of a history."""
    changed = (index for index, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    return next(changed, min(len(before), len(after)))


def without_stale_thinking(
    before: Sequence[Message], after: Sequence[Message], archive: Archive, *, repaired: bool = False
) -> list[Message]:
    """`after`, an edit of `before`, with the signed thinking from the first change onward put in the archive."""
    start = shared_start(before, after)
    # A lost result joins two turns of the model into one, so the damage may start before the repair does.
    while repaired and start >= 2 and after[start - 2].calls and after[start - 1].role == "assistant":
        start -= 1
    return [*after[:start], *without_thinking(after[start:], archive)]


def without_thinking(messages: Sequence[Message], archive: Archive) -> list[Message]:
    """One note stands for all the signed thinking. It is repeated only in a message that would be left empty."""
    blocks = [block for message in messages for block in _signed_blocks(message)]
    if not blocks:
        return list(messages)
    note, noted = notes.omitted_thinking(_stored(blocks, archive)), False
    remaining = []
    for message in messages:
        if _signed_blocks(message):
            message = _stripped(message)
            if not noted or not message.parts:
                message, noted = _with_note(message, note), True
        remaining.append(message)
    return remaining


def is_in_use(messages: Sequence[Message]) -> bool:
    """Whether the model is in the middle of a tool-use turn in which it has thought."""
    spoken = [message for message in messages if message.role != "system"]
    if not spoken or not spoken[-1].results:
        return False
    for message in reversed(spoken):
        if _signed_blocks(message):
            return True
        if message.role == "user" and not message.results:
            break
    return False


def _stored(blocks: Sequence[Block], archive: Archive) -> str:
    """Signatures are long and unreadable, so they get a token of their own."""
    lines = []
    for number, block in enumerate(blocks, 1):
        lines += [f"=== thinking {number}", str(block.get("thinking") or block.get("text") or "[encrypted]")]
    signatures = archive.put("".join(f"{signature_of(block)}\n" for block in blocks))
    return archive.put("\n".join([*lines, f"=== their signatures, one a line {markers.footer(signatures)}\n"]))


def _is_signed(part: Part) -> bool:
    return isinstance(part, Opaque) and part.is_thinking and bool(signature_of(part.fields))


def _signed_blocks(message: Message) -> list[Block]:
    in_content = [part.fields for part in message.parts if isinstance(part, Opaque) and _is_signed(part)]
    return in_content + [block for blocks in _beside_content(message).values() for block in blocks]


def _beside_content(message: Message) -> dict[str, list[Block]]:
    """The fields in which LiteLLM and OpenRouter carry Claude's thinking in an OpenAI message.

    Other makers' reasoning comes in `reasoning_details` too, and their models need it back.
    """
    fields, found = message.fields_in("openai"), {}
    for key in ("thinking_blocks", "reasoning_details"):
        listed = fields.get(key)
        blocks = [each for each in listed if isinstance(each, Mapping)] if isinstance(listed, list) else []
        from_claude = any(str(each.get("format")).startswith("anthropic") for each in blocks)
        if (from_claude or key == "thinking_blocks") and any(map(signature_of, blocks)):
            found[key] = blocks
    return found


def _stripped(message: Message) -> Message:
    if beside := _beside_content(message):
        fields = {key: value for key, value in message.fields_in("openai").items() if key not in beside}
        message = replace(message, wire=Wire("openai", fields))
    return replace(message, parts=tuple(part for part in message.parts if not _is_signed(part)))


def _with_note(message: Message, note: Part) -> Message:
    """The note opens the message, unless Anthropic's compaction block does, which nothing may precede."""
    parts = [part for part in message.parts if part != Text("")]  # empty content is allowed, but no empty block
    blocks = (index for index, part in enumerate(parts) if isinstance(part, Opaque) and part.is_compaction)
    parts.insert(max(blocks, default=-1) + 1, note)
    return replace(message, parts=tuple(parts))
