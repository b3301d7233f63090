"""Paths that the hook and its installer must agree on."""

import shlex
import sys
import sysconfig
from pathlib import Path

from tinyjuice_mcp.system.caller import Caller


def launcher() -> list[str]:
    """The absolute command of this installation, since hosts start programs with a short PATH."""
    name = "tinyjuice.exe" if sys.platform == "win32" else "tinyjuice"
    script = Path(sysconfig.get_path("scripts"), name)
    # -P keeps the project folder, where hosts start us, off the import path.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "tinyjuice_mcp"]


def run_prefix() -> str:
    """What a rewrite puts before a command, as Bash reads it."""
    program, *arguments = launcher()
    return shlex.join([Path(program).as_posix(), *arguments, "run", "--"])


def claude_folder(caller: Caller) -> Path:
    return caller.folder_in("CLAUDE_CONFIG_DIR", "~/.claude")
