"""Read every place on this machine where Claude Code may keep permission rules."""

import plistlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tinyjuice_mcp.hook.session import session_settings
from tinyjuice_mcp.system import jsonc
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import claude_folder

_MANAGED_FOLDERS = {
    "darwin": ["/Library/Application Support/ClaudeCode"],
    "win32": ["C:/Program Files/ClaudeCode"],
    "linux": ["/etc/claude-code", "/mnt/c/Program Files/ClaudeCode"],  # WSL may inherit the policy of Windows
}
_MANAGED_PREFERENCES = Path("/Library/Managed Preferences")
_PREFERENCES_FILE = "com.anthropic.claudecode.plist"


def every_settings(cwd: Path, caller: Caller) -> Iterator[dict[str, Any]]:
    """More than the host itself would load, which for deny and ask rules is the safe side."""
    project = Path(caller.variables.get("CLAUDE_PROJECT_DIR") or cwd)
    yield from session_settings(caller.absolute(project), caller)
    for path in dict.fromkeys(_files(cwd, project, caller)):
        with suppress(FileNotFoundError, NotADirectoryError):
            yield jsonc.load(path.read_text("utf-8-sig"))
    for path in (*_MANAGED_PREFERENCES.glob(_PREFERENCES_FILE), *_MANAGED_PREFERENCES.glob(f"*/{_PREFERENCES_FILE}")):
        yield plistlib.loads(path.read_bytes())
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
            with suppress(FileNotFoundError), winreg.OpenKey(hive, r"SOFTWARE\Policies\ClaudeCode") as key:
                yield jsonc.load(winreg.QueryValueEx(key, "Settings")[0])


def _files(cwd: Path, project: Path, caller: Caller) -> Iterator[Path]:
    for managed in map(Path, _MANAGED_FOLDERS.get(sys.platform, [])):
        yield managed / "managed-settings.json"
        yield from managed.glob("managed-settings.d/*.json")
    user_folder = caller.absolute(claude_folder(caller))
    yield user_folder / "remote-settings.json"  # the cache of an organisation's server-managed settings
    folders = [caller.absolute(folder) for start in (cwd, project) for folder in (start, *start.parents)]
    folders += [main for folder in folders for main in _main_checkout(folder)]
    for settings_folder in (user_folder, *(folder / ".claude" for folder in folders)):
        yield settings_folder / "settings.json"
        yield settings_folder / "settings.local.json"


def _main_checkout(folder: Path) -> list[Path]:
    """A git worktree takes its local settings from the checkout that it was made from."""
    link = folder / ".git"
    if not link.is_file():
        return []
    git_folder = (folder / link.read_text("utf-8").removeprefix("gitdir:").strip()).resolve()
    return [parent.parent for parent in git_folder.parents if parent.name == ".git"]
