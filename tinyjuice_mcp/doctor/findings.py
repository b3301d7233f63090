"""What a check found, and the command that repairs it."""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tinyjuice_mcp.system.caller import Caller


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    detail: str
    repair: str | Path = ""
    """A command to run, or a file to edit. Empty when all is well."""

    def repair_command(self, caller: Caller) -> str:
        if isinstance(self.repair, str):
            return self.repair
        editor = caller.variables.get("EDITOR") or {"win32": "notepad", "darwin": "open -t"}.get(sys.platform, "vi")
        return f"{editor} {command_line(self.repair)}"


def command_line(*words: str | Path) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(map(str, words))
