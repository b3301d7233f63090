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
    project_file: str
    servers_key: str = "mcpServers"
    names_transport: bool = False
    """Whether an entry says "type": "stdio"."""

    def file(self, project: Path | None, caller: Caller) -> Path:
        if project is None:
            return _USER_FILES[self.name](caller)
        if not self.project_file:
            raise InputError(f"{self.title} has no project settings. Leave out --project, and give --root DIR.")
        return project / self.project_file


CLAUDE_DESKTOP = Host("claude-desktop", "Claude Desktop", project_file="")
CLAUDE_CODE = Host("claude-code", "Claude Code", ".mcp.json", names_transport=True)
CURSOR = Host("cursor", "Cursor", ".cursor/mcp.json", names_transport=True)
VSCODE = Host("vscode", "VS Code", ".vscode/mcp.json", servers_key="servers", names_transport=True)
CODEX = Host("codex", "Codex", ".codex/config.toml", servers_key="mcp_servers")
GEMINI = Host("gemini", "Gemini CLI", ".gemini/settings.json")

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


def claude_settings_file(project: Path | None, caller: Caller) -> Path:
    """Claude Code keeps hooks apart from servers."""
    return (project / ".claude" if project else claude_folder(caller)) / "settings.json"


_USER_FILES: dict[str, Callable[[Caller], Path]] = {
    "claude-desktop": _claude_desktop_file,
    "claude-code": lambda caller: caller.folder_in("CLAUDE_CONFIG_DIR", "~") / ".claude.json",
    "cursor": lambda caller: caller.folder("home") / ".cursor/mcp.json",
    "vscode": lambda caller: _application_data(caller) / "Code/User/mcp.json",
    "codex": lambda caller: caller.folder_in("CODEX_HOME", "~/.codex") / "config.toml",
    "gemini": lambda caller: caller.folder_in("GEMINI_CLI_HOME", "~") / ".gemini/settings.json",
}
