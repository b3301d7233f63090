"""Hints for prompt caches. Nothing here changes a payload."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tinyjuice.conversation import notes
from tinyjuice.conversation.anthropic_format import CACHEABLE, from_anthropic, is_turn_scoped
from tinyjuice.conversation.messages import Message, Opaque, Part, Text, ToolCall, ToolResult
from tinyjuice.conversation.pairing import Place

_MAX_BREAKPOINTS = 4  # Anthropic's limit for a whole request
_NESTING_KEYS = ("content", "source", "tool", "definition", "tool_changes", "tool_references")


def prefix_key(instructions: str, tools: Iterable[Mapping[str, Any]] = ()) -> str:
    """SHA-256, in hex, of the instructions, a NUL, and a compact JSON list of the tool schemas with all sorted."""
    schemas = sorted(json.dumps(tool, sort_keys=True, separators=(",", ":"), ensure_ascii=False) for tool in tools)
    return hashlib.sha256(f"{instructions}\0[{','.join(schemas)}]".encode(errors="surrogatepass")).hexdigest()


def cache_breakpoints(messages: Sequence[Any], *, used: int = 1) -> list[tuple[int, int]]:
    """Where `cache_control` pays best in Anthropic messages, as (message, block) indexes in order.

    `used` counts the request's breakpoints outside `messages`, such as on `system`. Those already in the messages
    count too. Content that is a string is block 0.
    """
    history = from_anthropic(messages)
    marks = [
        ((index, position), mark)
        for index, message in enumerate(history)
        for position, part in enumerate(message.parts)
        for mark in _marks(part.fields_in("anthropic"))
    ]
    last_turn = max((index for index, message in enumerate(history) if message.role == "assistant"), default=0)
    compacted = max((index for index, message in enumerate(history) if notes.shows_compaction(message)), default=-1)
    stops = (
        len(history),  # what the next request will read
        compacted + 1,  # what the next round of digests will leave unchanged
        last_turn,  # what the last request wrote, which may be past the 20-block lookback
    )
    cacheable = list(_cacheable_places(history))
    wanted = [max((place for place in cacheable if place[0] < stop), default=None) for stop in stops]
    # A longer lifetime must come before a shorter one.
    earliest = max((place for place, mark in marks if mark.get("ttl") == "1h"), default=(-1, 0))
    taken = {place for place, _ in marks}
    free = [place for place in dict.fromkeys(wanted) if place and place > earliest and place not in taken]
    return sorted(free[: max(_MAX_BREAKPOINTS - max(used, 0) - len(marks), 0)])


def _marks(value: Any) -> Iterator[Mapping[str, Any]]:
    """The breakpoints on a block and on the blocks within it."""
    if isinstance(value, list | tuple):
        for each in value:
            yield from _marks(each)
    elif isinstance(value, Mapping):
        if isinstance(mark := value.get("cache_control"), Mapping):
            yield mark
        yield from _marks([value[key] for key in _NESTING_KEYS if key in value])


def _cacheable_places(history: Sequence[Message]) -> Iterator[Place]:
    made_by_code = {call.id for message in history for call in message.calls if call.caller_id}
    for index, message in enumerate(history):
        for position, part in enumerate(message.parts):
            if not is_turn_scoped(message) and _is_cacheable(part, made_by_code):
                yield index, position


def _is_cacheable(part: Part, made_by_code: set[str]) -> bool:
    """Calls made by code, and their results, are not shown to the model, and Anthropic rejects a breakpoint there."""
    if isinstance(part, Text):
        return bool(part.text.strip())
    if isinstance(part, ToolCall):
        return part.id not in made_by_code
    if isinstance(part, ToolResult):
        return part.call_id not in made_by_code
    return not isinstance(part, Opaque) or part.type in CACHEABLE
