"""Hints for prompt caches. Nothing here changes a payload."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tinyjuice.conversation import notes
from tinyjuice.conversation.anthropic_format import from_anthropic
from tinyjuice.conversation.messages import Message, Opaque, Part, Text, ToolResult
from tinyjuice.conversation.pairing import Place

_MAX_BREAKPOINTS = 4  # Anthropic's limit for a whole request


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
        for mark in _marks(part)
    ]
    last_turn = max((index for index, message in enumerate(history) if message.role == "assistant"), default=0)
    compacted = max((index for index, message in enumerate(history) if notes.shows_compaction(message)), default=-1)
    wanted = (
        _last_cacheable(history, len(history)),  # what the next request will read
        _last_cacheable(history, compacted + 1),  # what the next round of digests will leave unchanged
        _last_cacheable(history, last_turn),  # what the last request wrote, which may be past the 20-block lookback
    )
    # A longer lifetime must come before a shorter one.
    earliest = max((place for place, mark in marks if mark.get("ttl") == "1h"), default=(-1, 0))
    taken = {place for place, _ in marks}
    free = [place for place in dict.fromkeys(wanted) if place and place > earliest and place not in taken]
    return sorted(free[: max(_MAX_BREAKPOINTS - max(used, 0) - len(marks), 0)])


def _marks(part: Part) -> list[Mapping[str, Any]]:
    blocks = [part, *part.parts] if isinstance(part, ToolResult) else [part]
    return [mark for block in blocks if isinstance(mark := block.fields_in("anthropic").get("cache_control"), Mapping)]


def _last_cacheable(history: Sequence[Message], stop: int) -> Place | None:
    for index in reversed(range(stop)):
        for position, part in reversed(list(enumerate(history[index].parts))):
            unfit = part.is_thinking if isinstance(part, Opaque) else isinstance(part, Text) and not part.text.strip()
            if not unfit:
                return index, position
    return None
