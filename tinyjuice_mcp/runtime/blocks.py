"""The texts in another server's result, given as MCP content blocks, for the proxy and the hook to compact."""

from collections.abc import Iterable, Mapping
from typing import Any

from tinyjuice.views import SHORT_BYTES

Block = dict[str, Any]
Places = tuple[int, ...]

# A few blocks are separate texts, such as data and a note. More are one list, sent an item a block.
_MOST_SEPARATE_TEXTS = 3


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def is_text(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def long_texts(blocks: list[Any]) -> dict[Places, str]:
    """The texts to compact, by the places of the blocks that make up each."""
    places = _for_model(blocks)
    if len(places) > _MOST_SEPARATE_TEXTS:
        groups = [tuple(places)]
    else:
        long = [place for place in places if len(blocks[place]["text"].encode(errors="replace")) >= SHORT_BYTES]
        groups = [(place,) for place in long or places[:1]]  # a short result is still one call in the ledger
    return {group: _joined([blocks[place]["text"] for place in group]) for group in groups}


def other_text(blocks: list[Any], taken: Iterable[Places]) -> str:
    """What the model is shown of the text blocks at other places."""
    others = set(_for_model(blocks)).difference(*taken)
    return "\n".join(blocks[place]["text"] for place in sorted(others))


def with_views(blocks: list[Any], views: Mapping[Places, str]) -> list[Any]:
    compacted = dict(enumerate(blocks))
    for (first, *others), view in views.items():
        compacted[first] = blocks[first] | {"text": view}
        for place in others:
            del compacted[place]
    return list(compacted.values())


def _for_model(blocks: list[Any]) -> list[int]:
    return [place for place, block in enumerate(blocks) if is_text(block) and _reaches_model(block)]


def _reaches_model(block: Block) -> bool:
    audience = (block.get("annotations") or {}).get("audience")
    return not audience or "assistant" in audience


def _joined(texts: list[str]) -> str:
    if len(texts) > 1 and all(text.startswith("{") and text.rstrip().endswith("}") for text in texts):
        return "[\n" + ",\n".join(texts) + "\n]"
    return "\n".join(texts)
