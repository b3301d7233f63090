"""What a client's name tells: whether it is a coding agent, and how much of a result it would show."""

import re

CODING_AGENT = re.compile(
    r"claude[- ]?code|codex|cursor|visual studio code|vscode|copilot|gemini[- ]cli|windsurf|cline|roo[- ]code|kilo"
    r"|continue|\bzed\b|opencode|goose|aider|\bamp\b|kiro|junie|jetbrains|qwen[- ]code",
    re.IGNORECASE,
)

CLAUDE_CODE = "claude-code"
FAILED_RUN = "run (failed)"  # in the ledger, since a host may show less of a command that failed

_DEFAULT_CAP_TOKENS = 25_000  # Claude Code's, and assumed of hosts that document none
_CODEX_CAP_TOKENS = 10_000
_CAP_BYTES = {CLAUDE_CODE: 50_000, "gemini-cli": 40_000, "visual-studio-code": 8 * 1024}
_CLAUDE_CODE_COMMAND_CAP_BYTES = {"Bash": 30_000, "run": 30_000, FAILED_RUN: 10_000}


def shown_at_most(client: str, tool: str, tokens: int, size: int) -> int:
    """The tokens of a result that the client would put before the model rather than cut or spill to a file."""
    client = client.lower().replace(" ", "-")
    cap_bytes = next((cap for name, cap in _CAP_BYTES.items() if name in client), size)
    if CLAUDE_CODE in client:
        cap_bytes = _CLAUDE_CODE_COMMAND_CAP_BYTES.get(tool, cap_bytes)
    within_bytes = tokens * cap_bytes // size if size > cap_bytes else tokens
    return min(within_bytes, _CODEX_CAP_TOKENS if "codex" in client else _DEFAULT_CAP_TOKENS)
