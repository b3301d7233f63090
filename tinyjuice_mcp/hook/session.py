"""Read the permission rules that Claude Code was given on its command line, which are in no settings file."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from tinyjuice_mcp.system import jsonc
from tinyjuice_mcp.system.caller import Caller

_DENY_FLAG = re.compile(r"\s--disallowed-?tools[=\s]", re.IGNORECASE)
_SETTINGS_FLAG = re.compile(r"\s--settings[=\s]\s*(?:(?=\{)|(?P<path>.+?\.json\b|\S+))")
_RULE_OR_FLAG = re.compile(r"[^\s,(]+(?:\([^()]*\))?")  # a rule that this cannot read counts as its whole tool


def session_settings(project: Path, caller: Caller) -> Iterator[dict[str, Any]]:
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
