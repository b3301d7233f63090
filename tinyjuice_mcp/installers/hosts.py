"""Where each host keeps its MCP servers and its hooks, on each platform."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tinyjuice import InputError
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import claude_folder


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    title: str
    project_file: str
    servers_key: str = "mcpServers"
    names_transport: bool = False
    """Whether an entry says "type": "stdio"."""
    server_defaults: dict[str, Any] = field(default_factory=dict)
    """More keys for the server's entry, each unless the user has set it."""
    file_defaults: dict[str, Any] = field(default_factory=dict)
    """The same for the top of the file. A key that still has this value goes when the server does."""
    hook_matchers: dict[str, str] = field(default_factory=dict)
    """The events for `--hook`, each with its matcher. The first is the one that follows a tool."""

    def file(self, project: Path | None, caller: Caller) -> Path:
        if project is None:
            return _USER_FILES[self.name](caller)
        if not self.project_file:
            raise InputError(f"{self.title} has no project settings. Leave out --project, and give --root DIR.")
        return project / self.project_file

    def hooks_file(self, project: Path | None, caller: Caller) -> Path:
        if self is CLAUDE_CODE:
            return (project / ".claude" if project else claude_folder(caller)) / "settings.json"
        return self.file(project, caller).with_name("hooks.json" if self is CODEX else "settings.json")


CLAUDE_DESKTOP = Host("claude-desktop", "Claude Desktop", project_file="")
CLAUDE_CODE = Host(
    "claude-code",
    "Claude Code",
    ".mcp.json",
    names_transport=True,
    server_defaults={"alwaysLoad": True},  # or it would take the first step without waiting for the server
    hook_matchers={"PostToolUse": "^(Bash|Grep|Read|WebFetch|mcp__.*)$", "SessionStart": "compact|clear"},
)
CURSOR = Host("cursor", "Cursor", ".cursor/mcp.json", names_transport=True)
VSCODE = Host("vscode", "VS Code", ".vscode/mcp.json", servers_key="servers", names_transport=True)
CODEX = Host(
    "codex",
    "Codex",
    ".codex/config.toml",
    servers_key="mcp_servers",
    server_defaults={
        # Or the model would have to search for the tools, and call them from a script that escapes their text.
        "omit_tools_from": ["deferred", "code_mode"],
        # Codex gives a hook every variable and a server only a few, and the two must find the same store.
        "env_vars": ["TINYJUICE_CONFIG", "TINYJUICE_STORE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"],
    },
    # Codex goes on without a server that takes over a second. By the odd figure, uninstalling knows it for ours.
    file_defaults={"mcp_optional_startup_grace_ms": 5001},
    hook_matchers={"PostToolUse": "^(Bash|mcp__.*)$", "SessionStart": "compact|clear"},
)
GEMINI = Host(
    "gemini",
    "Gemini CLI",
    ".gemini/settings.json",
    # Its PreCompress comes before every step, whether or not anything is compressed. The transcript tells.
    hook_matchers={"AfterTool": "^(run_shell_command|read_file|mcp_.*)$"},
)

HOSTS = {host.name: host for host in (CLAUDE_DESKTOP, CLAUDE_CODE, CURSOR, VSCODE, CODEX, GEMINI)}


def _application_data(caller: Caller) -> Path:
    """Where Electron applications keep their settings."""
    if sys.platform == "darwin":
        return caller.folder("home") / "Library/Application Support"
    if sys.platform == "win32":
        return caller.folder_in("APPDATA", "~/AppData/Roaming")
    return caller.folder_in("XDG_CONFIG_HOME", "~/.config")


def _claude_desktop_file(caller: Caller) -> Path:
    folder = _application_data(caller) / "Claude"
    if sys.platform == "win32":
        # The MSIX package reads its private copy of the folder, and ignores the usual one.
        packages = caller.folder_in("LOCALAPPDATA", "~/AppData/Local") / "Packages"
        folder = min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=folder)
    return folder / "claude_desktop_config.json"


_USER_FILES: dict[str, Callable[[Caller], Path]] = {
    "claude-desktop": _claude_desktop_file,
    "claude-code": lambda caller: caller.folder_in("CLAUDE_CONFIG_DIR", "~") / ".claude.json",
    "cursor": lambda caller: caller.folder("home") / ".cursor/mcp.json",
    "vscode": lambda caller: _application_data(caller) / "Code/User/mcp.json",
    "codex": lambda caller: caller.folder_in("CODEX_HOME", "~/.codex") / "config.toml",
    "gemini": lambda caller: caller.folder_in("GEMINI_CLI_HOME", "~") / ".gemini/settings.json",
}
