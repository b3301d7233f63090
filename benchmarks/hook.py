"""The time of the installed hook command, as a ratio to a bare Python start.

python benchmarks/hook.py
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

from tinyjuice_mcp.hook.events import SHORT_CHARS
from tinyjuice_mcp.system.locations import launcher

RUNS = 15
TARGET = 4


def after(output: str) -> dict[str, object]:
    response = {"stdout": output, "stderr": "", "interrupted": False}
    return before("make") | {"hook_event_name": "PostToolUse", "tool_response": response}


def before(command: str) -> dict[str, object]:
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}, "cwd": "."}


EVENTS = {
    f"short output (target: at most {TARGET})": after("x" * (SHORT_CHARS - 100)),
    "a command that is not listed": before("ls -la"),
    "a listed command": before("git status"),
    "25 KB of output": after("".join(f"[{step}/700] Building unit_{step}.c.o\n" for step in range(700))),
}


def seconds(command: list[str], sent: str, folder: str) -> float:
    variables = os.environ | {"HOME": folder, "USERPROFILE": folder, "CLAUDE_CONFIG_DIR": folder}
    variables |= {"TINYJUICE_STORE": folder, "TINYJUICE_CONFIG": f"{folder}/none.toml", "CLAUDE_PROJECT_DIR": folder}
    started = time.perf_counter()
    run = subprocess.run(command, input=sent.encode(), env=variables, cwd=folder, capture_output=True, check=True)
    assert not run.stderr, run.stderr  # a fault would look fast
    return time.perf_counter() - started


def main() -> None:
    commands = [sys.executable, "-c", "pass"], [*launcher(), "hook", "--rewrite", "git status"]
    with tempfile.TemporaryDirectory() as folder:
        for name, event in EVENTS.items():
            runs = [[seconds(command, json.dumps(event), folder) for command in commands] for _ in range(RUNS)]
            bare, hook = (statistics.median(times) * 1000 for times in zip(*runs, strict=True))
            print(f"{name}: {hook:.0f} ms, {hook / bare:.1f} times a bare start of {bare:.0f} ms")


if __name__ == "__main__":
    main()
