"""What the proxy changes: which tools it compacts, how they are listed, and their answers in text only."""

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from tinyjuice.shell import is_exact_tool
from tinyjuice_mcp.runtime.blocks import is_text, text_block
from tinyjuice_mcp.tools.specs import ALWAYS_LOADED, RETRIEVE

Json = dict[str, Any]

_BULK_CHARS = 200  # a shorter string may be in the text by chance, so only an equal one counts as repeated


@dataclass(frozen=True, slots=True)
class ToolFilter:
    """Globs on tool names. They choose what is compacted; every tool stays listed and callable."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def may_compact(self, tool: str) -> bool:
        included = not self.include or any(fnmatchcase(tool, glob) for glob in self.include)
        return included and not is_exact_tool(tool) and not any(fnmatchcase(tool, glob) for glob in self.exclude)


def listing(tools: list[Json], tool_filter: ToolFilter, *, first_page: bool) -> list[Json]:
    listed = [
        _without(tool, "outputSchema") if tool_filter.may_compact(tool["name"]) else tool
        for tool in tools
        if tool["name"] != RETRIEVE.name
    ]
    retrieve = {
        "name": RETRIEVE.name,
        "description": RETRIEVE.description,
        "inputSchema": RETRIEVE.schema,
        "annotations": {"readOnlyHint": True, "openWorldHint": False},
        "_meta": ALWAYS_LOADED,
    }
    return [*listed, retrieve] if first_page else listed


def text_only(result: Json) -> Json:
    """The result less its structuredContent. Whatever only that part said becomes one more text block."""
    if "structuredContent" not in result:
        return result
    blocks = result.get("content") or []
    rest = _not_in(blocks, result["structuredContent"])
    if rest not in (None, {}) or not blocks:
        blocks = [*blocks, text_block(json.dumps(rest, ensure_ascii=False, separators=(",", ":"), allow_nan=False))]
    return _without(result, "structuredContent") | {"content": blocks}


def _not_in(blocks: list[Any], structured: Any) -> Any:
    """The part of `structured` that `blocks` do not repeat, as text or as JSON."""
    texts = [block["text"] for block in blocks if is_text(block)]
    values = [_parsed(text) for text in texts]
    whole = "\n".join(texts)

    def is_repeated(value: Any) -> bool:
        if isinstance(value, str) and len(value) >= _BULK_CHARS:
            return value in whole or value in values
        return bool(blocks) and (value in (texts, values, blocks) or value in texts or value in values)

    if is_repeated(structured):
        return None
    if isinstance(structured, dict):
        return {key: value for key, value in structured.items() if not is_repeated(value)}
    return structured


def parse(line: bytes) -> Json:
    """Empty for anything but one JSON object. Such a line is relayed for its receiver to judge."""
    return message if isinstance(message := _parsed(line), dict) else {}


def _parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _without(members: Json, key: str) -> Json:
    return {name: value for name, value in members.items() if name != key}
