"""Where each host keeps its MCP servers, on each platform."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tinyjuice import InputError
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import claude_folder


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    title: str
    user_file: Callable[[Caller], Path]
    project_file: str
    servers_key: str = "mcpServers"
    names_transport: bool = False
    """Whether an entry says "type": "stdio"."""

    def file(self, project: Path | None, caller: Caller) -> Path:
        if project is None:
            return self.user_file(caller)
        if not self.project_file:
            raise InputError(f"{self.title} has no project settings. Leave out --project, and give --root DIR.")
        return project / self.project_file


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


def claude_settings_file(project: Path | None, caller: Caller) -> Path:
    """Claude Code keeps hooks apart from servers."""
    return (project / ".claude" if project else claude_folder(caller)) / "settings.json"


CLAUDE_DESKTOP = Host("claude-desktop", "Claude Desktop", _claude_desktop_file, "")
CLAUDE_CODE = Host(
    "claude-code",
    "Claude Code",
    lambda caller: caller.folder_in("CLAUDE_CONFIG_DIR", "~") / ".claude.json",
    ".mcp.json",
    names_transport=True,
)
CURSOR = Host(
    "cursor",
    "Cursor",
    lambda caller: caller.folder("home") / ".cursor/mcp.json",
    ".cursor/mcp.json",
    names_transport=True,
)
VSCODE = Host(
    "vscode",
    "VS Code",
    lambda caller: _application_data(caller) / "Code/User/mcp.json",
    ".vscode/mcp.json",
    servers_key="servers",
    names_transport=True,
)
CODEX = Host(
    "codex",
    "Codex",
    lambda caller: caller.folder_in("CODEX_HOME", "~/.codex") / "config.toml",
    ".codex/config.toml",
    servers_key="mcp_servers",
)
GEMINI = Host(
    "gemini",
    "Gemini CLI",
    lambda caller: caller.folder_in("GEMINI_CLI_HOME", "~") / ".gemini/settings.json",
    ".gemini/settings.json",
)

HOSTS = {host.name: host for host in (CLAUDE_DESKTOP, CLAUDE_CODE, CURSOR, VSCODE, CODEX, GEMINI)}
