"""A bare JSON-RPC client for a stdio server, so that no client library's time is counted."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


class Session:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "b", "version": "1"})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        if not (line := self.process.stdout.readline()):
            raise EOFError("the server ended")
        return json.loads(line)

    def ask(self, method: str, **params: Any) -> dict[str, Any]:
        self.send({"id": 1, "method": method, "params": params})
        return self.receive()["result"]

    def call(self, tool: str, **arguments: Any) -> str:
        result = self.ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result["content"][0]["text"]

    def memory(self, field: str) -> int:
        return memory(self.process.pid, field)

    def restart_peak(self) -> None:
        for folder in family(self.process.pid):
            (folder / "clear_refs").write_text("5")


def family(pid: int) -> list[Path]:
    """The folders in Linux's /proc of a process and of its living children, such as parser workers."""
    folders = [Path(f"/proc/{pid}")]
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # the process has ended
            if f"\nPPid:\t{pid}\n" in (folder / "status").read_text():
                folders.append(folder)
    return folders


def memory(pid: int, field: str) -> int:
    """A field of /proc/PID/status in bytes, summed over the family."""
    statuses = "".join((folder / "status").read_text() for folder in family(pid))
    return sum(map(int, re.findall(rf"{field}:\s+(\d+)", statuses))) * 1024


@contextmanager
def session(command: list[str]) -> Iterator[Session]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Session(process)


def ours(folder: Path) -> list[str]:
    store = folder / ".store" / "store.db"
    return [sys.executable, "-m", "tinyjuice_mcp", "serve", "--root", str(folder), "--store", str(store)]
