"""Which results a host's hook could have replaced."""

from tinyjuice import parse_footer
from tinyjuice.conversation import Output


def hook_tool(output: Output) -> str:
    """The tool's name as the hook would be told it, or "" if the hook could not have changed this result."""
    if not output.is_whole or output.is_error or parse_footer(output.text):  # a view shows that the hook was on
        return ""
    if output.tool.startswith("mcp__"):
        return "" if "tinyjuice" in output.tool.split("__")[1].lower() else output.tool
    if output.host == "codex":
        return "Bash" if output.command else ""
    if output.tool == "Grep":
        return output.tool if output.arguments.get("output_mode") == "content" else ""
    return output.tool if output.tool in ("Bash", "Read", "WebFetch") else ""
