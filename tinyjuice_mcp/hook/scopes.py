"""Read every place on this machine where Claude Code may keep permission rules."""

import json
import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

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
_DENY_FLAG = re.compile(r"\s--disallowed-?tools[=\s]", re.IGNORECASE)  # --disallowedTools, --disallowed-tools
_SETTINGS_FLAG = re.compile(r"\s--settings[=\s]\s*(?:(?=\{)|(?P<path>.+?\.json\b|\S+))")  # before {...}, or a path
_RULE_OR_FLAG = re.compile(r"[^\s,(]+(?:\([^()]*\))?")  # a rule that this cannot read counts as its whole tool


def every_settings(cwd: Path, caller: Caller) -> Iterator[dict[str, Any]]:
    """More than the host itself would load, which for deny and ask rules is the safe side."""
    project = Path(caller.variables.get("CLAUDE_PROJECT_DIR") or cwd)
    yield from _given_as_flags(caller.locate(project), caller)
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
    user_folder = caller.locate(claude_folder(caller))
    yield user_folder / "remote-settings.json"  # the cache of an organisation's server-managed settings
    folders = [caller.locate(folder) for start in (cwd, project) for folder in (start, *start.parents)]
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


def _given_as_flags(project: Path, caller: Caller) -> Iterator[dict[str, Any]]:
    """Rules on Claude Code's own command line, which are in no settings file."""
    line = _command_line(caller.variables.get("CLAUDE_PID"))
    for flag in _DENY_FLAG.finditer(line):
        words = _RULE_OR_FLAG.findall(line, flag.end())
        yield {"permissions": {"deny": list(takewhile(lambda word: not word.startswith("-"), words))}}
    for flag in _SETTINGS_FLAG.finditer(line):
        if flag["path"]:
            yield jsonc.load((project / flag["path"]).read_text("utf-8-sig"))
        else:
            yield json.JSONDecoder().raw_decode(line, flag.end())[0]


def _command_line(pid: str | None) -> str:
    """With spaces between the arguments, which is all that ps tells. Windows has no quick way to ask."""
    if not pid or sys.platform == "win32":
        return ""
    if sys.platform == "linux":  # where containers often lack ps
        return os.fsdecode(Path("/proc", pid, "cmdline").read_bytes()).replace("\0", " ")
    return os.fsdecode(subprocess.check_output(["/bin/ps", "-ww", "-o", "args=", "-p", pid]))
