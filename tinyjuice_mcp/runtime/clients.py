"""What a client tells of itself: whether it is a coding agent, how much of a result it shows, and whose call it is."""

import re
from collections.abc import Mapping
from typing import Any

from tinyjuice_mcp.runtime.result_limits import ResultLimit

CODING_AGENT = re.compile(
    r"claude[- ]?code|codex|cursor|visual studio code|vscode|copilot|gemini[- ]cli|windsurf|cline|roo[- ]code|kilo"
    r"|continue|\bzed\b|opencode|goose|aider|\bamp\b|kiro|junie|jetbrains|qwen[- ]code",
    re.IGNORECASE,
)

CLAUDE_CODE = "claude-code"
FAILED_RUN = "run (failed)"  # in the ledger, since a host may show less of a command that failed

# For all the images of a result. Claude Desktop refuses a result over 1 MiB, and base64 adds a third.
MAX_IMAGE_BYTES = 700_000
# Claude's API refuses a longer side, and past this many images in a request one of over 2,000 pixels.
MAX_IMAGE_SIDE = 8000
MAX_IMAGES = 20

_DEFAULT_CAP_TOKENS = 25_000  # Claude Code's, and assumed of hosts that document none
_CODEX_CAP_TOKENS = 10_000
_CAP_BYTES = {CLAUDE_CODE: 50_000, "gemini-cli": 40_000, "visual-studio-code": 8 * 1024}
_CLAUDE_CODE_COMMAND_CAP_BYTES = {"Bash": 30_000, "run": 30_000, FAILED_RUN: 10_000}

_RESULT_LIMITS = {
    CLAUDE_CODE: ResultLimit(_CAP_BYTES[CLAUDE_CODE], tokens=16_000),  # 25,000 of Claude's, which are shorter
    "codex": ResultLimit(4 * _CODEX_CAP_TOKENS, as_json=True),  # as a script prints it; a direct call gets 48,000
    "gemini-cli": ResultLimit(_CAP_BYTES["gemini-cli"]),
    "visual-studio-code": ResultLimit(_CAP_BYTES["visual-studio-code"]),
}
_CLAUDE_CODE_ERROR_LIMIT = ResultLimit(10_000)
_FRAME_BYTES = 200  # hosts count their own wrapping too, such as Gemini CLI's <untrusted_context>


def result_limit(client: str, *, is_error: bool = False) -> ResultLimit | None:
    """The most of an MCP result that the client shows whole, with its default settings. None if that is not known."""
    client = _plain(client)
    limit = next((limit for name, limit in _RESULT_LIMITS.items() if name in client), None)
    if is_error and CLAUDE_CODE in client:
        limit = _CLAUDE_CODE_ERROR_LIMIT
    return limit and limit.share(1 - _FRAME_BYTES / limit.bytes)


def is_gemini_cli(client: str) -> bool:
    return "gemini-cli" in _plain(client)


def is_from_codex_script(call_id: str) -> bool:
    """The model then sees only what its script prints, which may be all of the result or none."""
    return call_id.startswith("exec-")


def context_key(meta: Mapping[str, Any]) -> str | None:
    """The key of the context that a call's result will reach, from the request's `_meta`. None if that is not known.

    One connection serves a host's subagents too, and often several conversations. Only Codex tells them apart: each
    has a thread, and a new window after each compaction. VS Code's conversationId does not show a compaction.
    """
    thread = meta.get("threadId")
    if not thread or not isinstance(thread, str) or is_from_codex_script(str(meta.get("callId"))):
        return None
    # Never a hook's key: the hook sees a proxied result after we do, and would take it for its own repeat.
    return f"mcp {thread} {meta.get('windowId', '')}"


def shown_at_most(client: str, tool: str, tokens: int, size: int) -> int:
    """The tokens of a result that the client would put before the model rather than cut or spill to a file."""
    client = _plain(client)
    cap_bytes = next((cap for name, cap in _CAP_BYTES.items() if name in client), size)
    if CLAUDE_CODE in client:
        cap_bytes = _CLAUDE_CODE_COMMAND_CAP_BYTES.get(tool, cap_bytes)
    within_bytes = tokens * cap_bytes // size if size > cap_bytes else tokens
    return min(within_bytes, _CODEX_CAP_TOKENS if "codex" in client else _DEFAULT_CAP_TOKENS)


def _plain(client: str) -> str:
    return client.lower().replace(" ", "-")
