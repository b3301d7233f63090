"""Compact another server's tool result, given as MCP content blocks. The proxy and the hook both come through here."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tinyjuice import InputError, Result
from tinyjuice.store import ReplyStore
from tinyjuice.views.result import SHORT_BYTES
from tinyjuice_mcp.runtime.state import Context, Runtime

Block = dict[str, Any]

# A few blocks are separate texts, such as data and a note. More are one list, sent an item a block.
_MOST_SEPARATE_TEXTS = 3


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def is_text(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def compact_blocks(
    runtime: Runtime, context: Context, blocks: list[Any], tool: str, arguments: Mapping[str, Any]
) -> list[Any]:
    """Images, resources and text meant only for the user keep their place and their bytes."""
    places = [place for place, block in enumerate(blocks) if is_text(block) and _reaches_model(block)]
    if len(places) > _MOST_SEPARATE_TEXTS:
        groups = [places]
    else:
        long = [[place] for place in places if len(blocks[place]["text"].encode(errors="replace")) >= SHORT_BYTES]
        groups = long or [[place] for place in places[:1]]  # a short result is still one call in the ledger
    context = replace(context, store=ReplyStore(context.store))
    replaced: dict[int, Block | None] = {}
    for group in groups:
        text = _joined([blocks[place]["text"] for place in group])
        if result := compact_and_record(runtime, context, text, tool=tool, arguments=arguments):
            replaced |= dict.fromkeys(group) | {group[0]: blocks[group[0]] | {"text": result.text}}
    return [
        replaced.get(place, block) for place, block in enumerate(blocks) if place not in replaced or replaced[place]
    ]


def compact_and_record(runtime: Runtime, context: Context, text: str, *, tool: str, **hints: Any) -> Result | None:
    """None when the text should pass unchanged."""
    started = time.perf_counter()
    try:
        result = context.engine.compact(text, tool=tool, profile=context.profile, **hints)
    except InputError:  # over the size limit
        return None
    seconds = time.perf_counter() - started
    runtime.record(tool, result.report, seconds=seconds, token=result.token, client=context.client)
    return result if result.report.compressor else None


def _reaches_model(block: Block) -> bool:
    return "assistant" in ((block.get("annotations") or {}).get("audience") or ["assistant"])


def _joined(texts: list[str]) -> str:
    if len(texts) > 1 and all(text.startswith("{") and text.rstrip().endswith("}") for text in texts):
        return "[\n" + ",\n".join(texts) + "\n]"
    return "\n".join(texts)
