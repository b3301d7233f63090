"""What each host lets the hook do. The audit credits nothing else."""

from tinyjuice import parse_footer
from tinyjuice.conversation import Output
from tinyjuice.views import SHORT_BYTES
from tinyjuice_mcp.hook import codex
from tinyjuice_mcp.hook.events import CODEX, is_our_own
from tinyjuice_mcp.runtime import Context


def hook_tool(output: Output) -> str:
    """The tool's name as the hook would be told it, or "" if the hook would have passed this result over."""
    is_a_view = bool(parse_footer(output.text))  # TinyJuice was at work already
    if len(output.text) < SHORT_BYTES or not output.is_whole or is_a_view:
        return ""
    if output.tool.startswith("mcp__"):
        return "" if is_our_own(output.tool) or output.is_error else output.tool
    if output.host == CODEX:
        # A reply has to repeat the exit code. What a script printed has none, and reaches no hook.
        return "Bash" if output.command and output.exit_code is not None else ""
    is_hooked = {
        "Bash": not output.arguments.get("run_in_background"),
        "Grep": output.arguments.get("output_mode") == "content",
        "Read": True,
        "WebFetch": True,
    }
    return output.tool if is_hooked.get(output.tool) and not output.is_error else ""


def context_in(host: str, context: Context) -> Context:
    """Codex takes only a short reply from a hook."""
    return codex.with_small_views(context) if host == CODEX else context


def fits_a_reply(host: str, view: str) -> bool:
    return host != CODEX or codex.fits_a_reply(view)
