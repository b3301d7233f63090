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
from collections.abc import Iterator
from contextlib import contextmanager

from tinyjuice_mcp.system.locations import launcher

RUNS = 15
TARGET_WITH_SERVER = 6


def after(output: str) -> dict[str, object]:
    response = {"stdout": output, "stderr": "", "interrupted": False}
    return before("make") | {"hook_event_name": "PostToolUse", "tool_response": response}


def before(command: str) -> dict[str, object]:
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    return event | {"cwd": ".", "session_id": "benchmark"}


def build_log(steps: int, run: int) -> str:
    """New in each run, so that neither the store nor the session has met it."""
    return "".join(f"[{step}/{steps}] Building unit_{run}_{step}.c.o\n" for step in range(steps))


# Each with whether the hook must answer it, since giving up would look fast.
EVENTS = {
    "short output": (lambda run: after(build_log(10, run)), False),
    "a command that is not listed": (lambda _: before("ls -la"), False),
    "a listed command": (lambda _: before("git status"), True),
    "4 KB of output": (lambda run: after(build_log(125, run)), False),
    "25 KB of output": (lambda run: after(build_log(700, run)), True),
}


def variables_for(folder: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "SYSTEMROOT")}
    places = dict.fromkeys(("HOME", "USERPROFILE", "TINYJUICE_STORE"), folder)
    return kept | places | {"TINYJUICE_CONFIG": f"{folder}/none.toml"}


def seconds(command: list[str], sent: str, folder: str, *, must_answer: bool = False) -> float:
    started = time.perf_counter()
    run = subprocess.run(command, input=sent.encode(), env=variables_for(folder), cwd=folder, capture_output=True)
    elapsed = time.perf_counter() - started
    assert not run.returncode and not run.stderr and (run.stdout or not must_answer), run
    return elapsed


@contextmanager
def server(folder: str) -> Iterator[None]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*launcher(), "serve"], env=variables_for(folder), cwd=folder, **pipes) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        process.stdout.readline()
        yield


def measure(folder: str) -> None:
    python, hook = [sys.executable, "-c", "pass"], [*launcher(), "hook", "--rewrite", "git status"]
    for name, (event, must_answer) in EVENTS.items():
        runs = [
            (seconds(python, "", folder), seconds(hook, json.dumps(event(run)), folder, must_answer=must_answer))
            for run in range(RUNS)
        ]
        bare, hooked = (statistics.median(times) * 1000 for times in zip(*runs, strict=True))
        print(f"  {name}: {hooked:.0f} ms, {hooked / bare:.1f} times a bare start of {bare:.0f} ms")


def main() -> None:
    print(f"With a server running (target: at most {TARGET_WITH_SERVER} times)")
    with tempfile.TemporaryDirectory() as folder, server(folder):
        measure(folder)
    print("With no server")
    with tempfile.TemporaryDirectory() as folder:
        measure(folder)


if __name__ == "__main__":
    main()
