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
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

KEPT_BYTES = 8 * 2**20  # of each end of each stream
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0

Process = subprocess.Popen[bytes]


class Capture:
    """Drains a pipe in a thread, keeping its head and its tail."""

    def __init__(self, pipe: IO[bytes] | None) -> None:
        self.size = 0
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._drain, args=[pipe], daemon=True)
        self._thread.start()

    @property
    def lost(self) -> int:
        return max(0, self.size - 2 * KEPT_BYTES)

    def finish(self) -> bytes:
        """What was captured. A background process that still holds the pipe is not waited for."""
        self._thread.join(_GRACE_SECONDS)
        with self._lock:
            gap = f"\n[{self.lost} bytes of output were not captured]\n".encode() if self.lost else b""
            return b"".join([self._head, gap, b"".join(self._tail)[-KEPT_BYTES:]])

    def _drain(self, pipe: IO[bytes] | None) -> None:
        if pipe is None:
            return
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


def shell_argv(script: str) -> Sequence[str]:
    """Bash where there is one, since the policy reads Bash. Windows keeps a launcher for WSL under that name."""
    bash = shutil.which("bash")
    if sys.platform == "win32" and (not bash or "windows" in bash.lower()):
        return f'cmd.exe /d /s /c "{script}"'  # one string, because cmd.exe does not read a list's quoting
    return [bash or shutil.which("bash", path=os.defpath) or "/bin/sh", "-c", script]


def run_unattended(argv: Sequence[str], cwd: Path, timeout: float, on_poll: Callable[[float, int], None]) -> Outcome:
    """Run with no input. `on_poll` gets the seconds and bytes so far, and may raise to abandon the command."""
    started, pipe = time.monotonic(), subprocess.PIPE
    process = subprocess.Popen(
        argv, bufsize=0, cwd=cwd, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
    )
    stdout, stderr = Capture(process.stdout), Capture(process.stderr)
    with _group_dies_with_us(process):
        try:
            while not (ended := _ends_within(process, _POLL_SECONDS)) and time.monotonic() - started < timeout:
                on_poll(time.monotonic() - started, stdout.size + stderr.size)
        finally:
            had_members = _end_group(process)
    output = stdout.finish(), stderr.finish()
    return Outcome(*output, _exit_code(process), stdout.lost + stderr.lost, not ended, ended and had_members)


def run_attended(argv: Sequence[str], *, capture: bool, merge: bool = False) -> Outcome:
    """Run with this process's input and signals. With `merge`, stderr is captured in order within stdout."""
    # At a terminal the command stays in our group, where it can prompt and the keys reach it directly.
    own_group = sys.platform != "win32" and not _is_in_foreground()
    stdout_to = subprocess.PIPE if capture else None
    stderr_to = subprocess.STDOUT if capture and merge else stdout_to
    with _held_signals() as received:
        process = subprocess.Popen(
            argv, bufsize=0, stdout=stdout_to, stderr=stderr_to, start_new_session=own_group, close_fds=False
        )
        stdout, stderr = Capture(process.stdout), Capture(process.stderr)
        with _group_dies_with_us(process) if own_group else contextlib.nullcontext():
            while not _ends_within(process, _POLL_SECONDS):
                while received:
                    _forward(process, received.popleft(), own_group)
        return Outcome(stdout.finish(), stderr.finish(), _exit_code(process), stdout.lost + stderr.lost)


def _exit_code(process: Process) -> int:
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _ends_within(process: Process, seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _signal_group(process: Process, number: int) -> bool:
    """Whether any member was there to receive it."""
    if sys.platform == "win32":
        command = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
        return process.poll() is None and subprocess.run(command, capture_output=True).returncode == 0
    try:
        os.killpg(process.pid, number)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        return False
    return True


def _end_group(process: Process) -> bool:
    had_members = _signal_group(process, signal.SIGTERM)
    if had_members:
        _ends_within(process, _GRACE_SECONDS)
        _signal_group(process, getattr(signal, "SIGKILL", signal.SIGTERM))
    process.wait()
    return had_members


@contextlib.contextmanager
def _group_dies_with_us(process: Process) -> Iterator[None]:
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


@contextlib.contextmanager
def _held_signals() -> Iterator[deque[int]]:
    received: deque[int] = deque()
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    # A signal that we were told to ignore, as under nohup, stays ignored for the command too.
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    previous = {number: signal.signal(number, lambda number, _: received.append(number)) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _forward(process: Process, number: int, own_group: bool) -> None:
    if own_group:
        _signal_group(process, number)
    elif signal.Signals(number).name not in ("SIGINT", "SIGQUIT"):  # the terminal has already sent these
        process.send_signal(number)


def _is_in_foreground() -> bool:
    if sys.platform != "win32":
        for descriptor in (0, 1, 2):
            with contextlib.suppress(OSError):
                return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
