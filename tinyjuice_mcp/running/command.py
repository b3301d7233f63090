"""Start a command as a shell would, give it our signals, and end as it ends."""

import contextlib
import errno
import math
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType
from typing import NoReturn, TypeVar

from tinyjuice_mcp.running.output import Output, Viewer
from tinyjuice_mcp.running.streams import STDERR, STDOUT, streams_are_one
from tinyjuice_mcp.system.processes import Process, ends_within, exit_code, group_dies_with_us, shell_path, signal_group

T = TypeVar("T")

_POLL_SECONDS = 0.05
_TRAILING_SECONDS = 0.2  # a filter, as in `exec > >(tee log)`, ends just after its script
_SIGNALLED_SECONDS = 5.0
_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM")
_SENT_BY_THE_TERMINAL = ("SIGINT", "SIGQUIT")  # its keys reach a command in our group without our help


def become(argv: Sequence[str]) -> NoReturn:
    """Replace this process with the command. Windows cannot, so there it is waited for."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)  # the console sends it to the command too
        sys.exit(_started(argv, lambda _, words: subprocess.call(words, close_fds=False)))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    _started(argv, lambda program, words: os.execvpe(program or words[0], list(words), _variables_as_given()))
    raise AssertionError("exec does not return")


def run_with_view(argv: Sequence[str], streams: list[int], viewer: Viewer, *, should_end: bool) -> NoReturn:
    """Run with this process's input and signals, and with `streams` of its output going through `viewer`."""
    output = Output(viewer, should_end=should_end)
    # At a terminal the command stays in our group, where it can prompt and the keys reach it directly.
    own_group = sys.platform != "win32" and not _is_in_foreground()
    with contextlib.closing(output):
        signals = _Signals(own_group)
        process = _spawn(argv, streams, own_group)
        signals.forward_to(process)
        output.pipes = {stream: pipe for stream, pipe in ((STDOUT, process.stdout), (STDERR, process.stderr)) if pipe}
        with group_dies_with_us(process) if own_group else contextlib.nullcontext():
            while not ends_within(process, 0 if output.pipes else _POLL_SECONDS):
                output.show_overdue()
                output.read(_POLL_SECONDS if output.pipes else 0)
        deadline = time.monotonic() + _TRAILING_SECONDS
        while output.pipes and (seconds := deadline - time.monotonic()) > 0:
            output.read(seconds)
        output.finish(exit_code(process))
    if output.write_error:
        _fail(f"write error: {output.write_error.strerror}", exit_code(process) or 1)
    _end_as(process)


def _spawn(argv: Sequence[str], streams: list[int], own_group: bool) -> Process:
    stderr = subprocess.STDOUT if streams_are_one() else None
    if STDERR in streams:
        stderr = subprocess.PIPE

    def start(program: str | None, words: Sequence[str]) -> Process:
        return subprocess.Popen(
            words,
            executable=program,
            env=_variables_as_given(),
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=own_group,
            close_fds=False,
        )

    return _started(argv, start)


def _started(argv: Sequence[str], start: Callable[[str | None, Sequence[str]], T]) -> T:
    """Call `start` with the program's path, if known, and its words. Exits with a shell's code if it cannot start."""
    if not argv[0]:
        _fail("the command's name is empty", 127)
    program = None if sys.platform == "win32" else shutil.which(argv[0])
    try:
        try:
            return start(program, argv)
        except OSError as error:
            if error.errno != errno.ENOEXEC or not program:
                raise
            return start(None, [shell_path(), "--", program, *argv[1:]])  # a script with no "#!" line
    except OSError as error:
        _fail(f"{argv[0]}: {error.strerror}", 127 if isinstance(error, FileNotFoundError) else 126)


def _fail(message: str, code: int) -> NoReturn:
    with contextlib.suppress(OSError):
        os.write(STDERR, os.fsencode(f"tinyjuice: {message}\n"))
    sys.exit(code)


def _variables_as_given() -> dict[str, str]:
    """In the C locale Python sets LC_CTYPE as it starts (PEP 538). Linux has a record of what it was."""
    variables = dict(os.environ)  # noqa: TID251 (the command takes this very process's place)
    with contextlib.suppress(OSError):
        given = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
        variables.pop("LC_CTYPE", None)
        for entry in given:
            if entry.startswith("LC_CTYPE="):
                variables["LC_CTYPE"] = entry.removeprefix("LC_CTYPE=")
    return variables


def _end_as(process: Process) -> NoReturn:
    """Die of the command's signal, if it did: a shell leaves a loop on Ctrl-C only then."""
    if sys.platform != "win32" and process.returncode < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would overwrite the command's core file
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-process.returncode, signal.SIG_DFL)
        signal.raise_signal(-process.returncode)
    sys.exit(exit_code(process))


class _Signals:
    """Passes our signals to the command, including those that come while it starts."""

    def __init__(self, own_group: bool) -> None:
        self._own_group = own_group
        self._process: Process | None = None
        self._early: list[int] = []
        self._received_at = -math.inf
        for number in (getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)):
            # A signal that we were told to ignore, as under nohup, stays ignored for the command too.
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, self._receive)

    def forward_to(self, process: Process) -> None:
        self._process = process
        for number in self._early:
            self._send(process, number)
        threading.Thread(target=self._give_up_when_stuck, args=[process], daemon=True).start()

    def _receive(self, number: int, _: FrameType | None) -> None:
        self._received_at = time.monotonic()
        if self._process is None:
            self._early.append(number)
        elif self._own_group or signal.Signals(number).name not in _SENT_BY_THE_TERMINAL:
            self._send(self._process, number)

    def _send(self, process: Process, number: int) -> None:
        if self._own_group:
            signal_group(process, number)
        else:
            process.send_signal(number)

    def _give_up_when_stuck(self, process: Process) -> None:
        """A reader that has stalled must not keep us alive after a signal has ended the command."""
        while time.monotonic() - self._received_at > _SIGNALLED_SECONDS or process.poll() is None:
            time.sleep(_TRAILING_SECONDS)
        time.sleep(_SIGNALLED_SECONDS)
        os._exit(exit_code(process))


def _is_in_foreground() -> bool:
    if sys.platform != "win32":
        for descriptor in (0, 1, 2):
            with contextlib.suppress(OSError):
                return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
