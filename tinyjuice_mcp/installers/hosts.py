"""Where each host keeps its MCP servers, on each platform."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tinyjuice import InputError
from tinyjuice_mcp.system.locations import claude_folder


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    title: str
    user_file: Callable[[], Path]
    project_file: str
    servers_key: str = "mcpServers"
    names_transport: bool = False
    """Whether an entry says "type": "stdio"."""

    def file(self, project: Path | None) -> Path:
        if project is None:
            return self.user_file()
        if not self.project_file:
            raise InputError(f"{self.title} has no project settings. Leave out --project, and give --root DIR.")
        return project / self.project_file


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _application_data() -> Path:
    """Where Electron applications keep their settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return _folder("APPDATA", Path.home() / "AppData/Roaming")
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


def _claude_desktop_file() -> Path:
    folder = _application_data() / "Claude"
    if sys.platform == "win32":
        # The MSIX package reads its private copy of the folder, and ignores the usual one.
        packages = _folder("LOCALAPPDATA", Path.home() / "AppData/Local") / "Packages"
        folder = min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=folder)
    return folder / "claude_desktop_config.json"


def claude_settings_file(project: Path | None) -> Path:
    """Claude Code keeps hooks apart from servers."""
    return (project / ".claude" if project else claude_folder()) / "settings.json"


CLAUDE_DESKTOP = Host("claude-desktop", "Claude Desktop", _claude_desktop_file, "")
CLAUDE_CODE = Host(
    "claude-code",
    "Claude Code",
    lambda: _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
    ".mcp.json",
    names_transport=True,
)
CURSOR = Host("cursor", "Cursor", lambda: Path.home() / ".cursor/mcp.json", ".cursor/mcp.json", names_transport=True)
VSCODE = Host(
    "vscode",
    "VS Code",
    lambda: _application_data() / "Code/User/mcp.json",
    ".vscode/mcp.json",
    servers_key="servers",
    names_transport=True,
)
CODEX = Host(
    "codex",
    "Codex",
    lambda: _folder("CODEX_HOME", Path.home() / ".codex") / "config.toml",
    ".codex/config.toml",
    servers_key="mcp_servers",
)
GEMINI = Host(
    "gemini",
    "Gemini CLI",
    lambda: _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini/settings.json",
    ".gemini/settings.json",
)

HOSTS = {host.name: host for host in (CLAUDE_DESKTOP, CLAUDE_CODE, CURSOR, VSCODE, CODEX, GEMINI)}
