"""What each host lets the hook do. The audit credits nothing else."""

from tinyjuice import parse_footer
from tinyjuice.conversation import Output
from tinyjuice.views import SHORT_BYTES
from tinyjuice_mcp.hook.events import CODEX
from tinyjuice_mcp.runtime.config import Settings

_CODEX_VIEW_TOKENS = 2_000
_CODEX_REPLY_BYTES = 10_000


def hook_tool(output: Output) -> str:
    """The tool's name as the hook would be told it, or "" if the hook would have passed this result over."""
    is_a_view = bool(parse_footer(output.text))  # TinyJuice was at work already
    if len(output.text) < SHORT_BYTES or not output.is_whole or is_a_view:
        return ""
    if output.tool.startswith("mcp__"):
        is_our_own = "tinyjuice" in output.tool.split("__")[1].lower()
        return "" if is_our_own or output.is_error else output.tool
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


def settings_in(host: str, settings: Settings) -> Settings:
    """Codex takes only a short reply from a hook."""
    if host != CODEX:
        return settings
    smaller = {name: min(getattr(settings.budgets, name), _CODEX_VIEW_TOKENS) for name in ("view", "wide_view")}
    return settings.model_copy(update={"budgets": settings.budgets.model_copy(update=smaller)})


def fits_a_reply(host: str, view: str) -> bool:
    return host != CODEX or len(view.encode()) <= _CODEX_REPLY_BYTES
