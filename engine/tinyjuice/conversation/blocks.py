"""What Anthropic allows for each type of content block. A test holds these sets to the SDK's request types."""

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
