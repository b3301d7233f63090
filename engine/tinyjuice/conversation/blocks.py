"""What Anthropic allows for each type of content block. A test holds the table to the SDK's request types."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class BlockType:
    cacheable: bool = True
    """It takes `cache_control`."""
    lasting: bool = False
    """Later requests depend on it, so no summary may take its place."""


_UNKNOWN = BlockType(cacheable=False, lasting=True)

BLOCK_TYPES = {
    "text": BlockType(),
    "image": BlockType(),
    "document": BlockType(),
    "search_result": BlockType(),
    "thinking": BlockType(cacheable=False),
    "redacted_thinking": BlockType(cacheable=False),
    "fallback": BlockType(cacheable=False),
    "tool_use": BlockType(),
    "tool_result": BlockType(),
    "server_tool_use": BlockType(),
    "advisor_tool_result": BlockType(),
    "bash_code_execution_tool_result": BlockType(),
    "code_execution_tool_result": BlockType(),
    "text_editor_code_execution_tool_result": BlockType(),
    "tool_search_tool_result": BlockType(),
    "web_fetch_tool_result": BlockType(),
    "web_search_tool_result": BlockType(),
    "mcp_tool_use": BlockType(),
    "mcp_tool_result": BlockType(),
    "mcp_tool_listing": BlockType(cacheable=False, lasting=True),
    "container_upload": BlockType(lasting=True),
    "tool_addition": BlockType(lasting=True),
    "tool_removal": BlockType(lasting=True),
    "compaction": BlockType(),  # only the latest lasts, since it stands for the others too
}

ONLY_IN_RESULTS = ("tool_reference", "browser_state")


def block_type(name: str) -> BlockType:
    return BLOCK_TYPES.get(name, _UNKNOWN)
