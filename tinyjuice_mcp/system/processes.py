"""Start a command, capture a bounded amount of its output, and leave nothing of it running."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

KEPT_BYTES = 8 * 2**20  # of each end of each stream
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # hosts kill us about two seconds after they ask us to stop, and our children must go first

Process = subprocess.Popen[bytes]


class Capture:
    """Drains a pipe in a thread, keeping its head and its tail."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.size = 0
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._lock = threading.Lock()
        self.reader = threading.Thread(target=self._drain, args=[pipe], daemon=True)
        self.reader.start()

    @property
    def lost(self) -> int:
        return max(0, self.size - 2 * KEPT_BYTES)

    def finish(self) -> bytes:
        """What was captured. A background process that still holds the pipe is not waited for."""
        self.reader.join(_GRACE_SECONDS)
        with self._lock:
            gap = f"\n[{self.lost} bytes of output were not captured]\n".encode() if self.lost else b""
            return b"".join([self._head, gap, b"".join(self._tail)[-KEPT_BYTES:]])

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(2**16):
                with self._lock:
                    self._add(chunk)

    def _add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room = KEPT_BYTES - len(self._head)
        self._head += chunk[:room]
        if rest := chunk[room:]:
            self._tail.append(rest)
            self._tail_size += len(rest)
            while self._tail_size - len(self._tail[0]) >= KEPT_BYTES:
                self._tail_size -= len(self._tail.popleft())


@dataclass(frozen=True, slots=True)
class Outcome:
    stdout: bytes
    stderr: bytes
    exit_code: int
    lost_bytes: int = 0
    timed_out: bool = False
    left_jobs: bool = False
    """Background processes outlived the command, and were stopped."""
    has_escaped_job: bool = False
    """A process that left the command's group still has its output open."""


def shell_path() -> str:
    """Bash where there is one, since the policy reads Bash."""
    return shutil.which("bash") or shutil.which("bash", path=os.defpath) or "/bin/sh"


def shell_argv(script: str) -> Sequence[str]:
    bash = shutil.which("bash")
    if sys.platform == "win32" and (not bash or "windows" in bash.lower()):  # that one is a launcher for WSL
        return f'cmd.exe /d /s /c "{script}"'  # one string, because cmd.exe does not read a list's quoting
    return [shell_path(), "-c", script]


def run_unattended(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], timeout: float, on_poll: Callable[[float, int], None]
) -> Outcome:
    """Run with no input. `on_poll` gets the seconds and bytes so far, and may raise to abandon the command."""
    started = time.monotonic()
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        argv, bufsize=0, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
    )
    assert process.stdout and process.stderr
    stdout, stderr = Capture(process.stdout), Capture(process.stderr)
    with group_dies_with_us(process):
        try:
            while not (ended := ends_within(process, _POLL_SECONDS)) and time.monotonic() - started < timeout:
                on_poll(time.monotonic() - started, stdout.size + stderr.size)
        finally:
            had_members = end_group(process)
    output = stdout.finish(), stderr.finish()
    return Outcome(
        *output,
        exit_code(process),
        lost_bytes=stdout.lost + stderr.lost,
        timed_out=not ended,
        left_jobs=ended and had_members,
        has_escaped_job=stdout.reader.is_alive() or stderr.reader.is_alive(),
    )


def exit_code(process: Process) -> int:
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def ends_within(process: Process, seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def signal_group(process: Process, number: int) -> bool:
    """Whether any member was there to receive it."""
    if sys.platform == "win32":
        command = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
        return process.poll() is None and subprocess.run(command, capture_output=True).returncode == 0
    try:
        os.killpg(process.pid, number)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        return False
    return True


def end_group(process: Process) -> bool:
    """Ask the process and all that it started to stop, then kill them. Returns whether any was still running."""
    had_members = signal_group(process, signal.SIGTERM)
    if had_members:
        ends_within(process, _GRACE_SECONDS)
        signal_group(process, getattr(signal, "SIGKILL", signal.SIGTERM))
    process.wait()
    return had_members


@contextlib.contextmanager
def group_dies_with_us(process: Process) -> Iterator[None]:
    """A guard kills the group if its input ends before we write a line, which covers even our own SIGKILL."""
    if sys.platform == "win32":
        yield
        return
    script = ["/bin/sh", "-c", 'read -r _ || kill -s KILL -- "-$0"', str(process.pid)]
    null = subprocess.DEVNULL
    guard = subprocess.Popen(script, stdin=subprocess.PIPE, stdout=null, stderr=null, start_new_session=True)
    try:
        yield
    finally:
        guard.communicate(b"\n")
