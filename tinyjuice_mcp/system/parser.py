"""Parse source in a worker process, which is replaced when a grammar hangs or crashes it."""

import atexit
import math
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from tinyjuice.errors import DeclinedError
from tinyjuice.limits import PARSE_SECONDS

if TYPE_CHECKING:
    from tinyjuice.code import Language, Structure

# -P keeps the working folder, which may be anyone's project, off the worker's import path.
_COMMAND = (sys.executable, "-P", "-m", "tinyjuice_mcp.system.parser_worker")
# A worker ends itself when its processor time is up. This is for one that cannot: it is blocked, or on Windows.
_WAIT_SECONDS = 3 * PARSE_SECONDS
_WATCH_SECONDS = 1.0
_MAX_WORKERS = 4  # only parallel calls start more than one, so that a stuck parse holds up no other

_TIMED_OUT = "parse timed out"
_CRASHED = "the parser crashed"


class _Worker:
    def __init__(self, command: tuple[str, ...]) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._deadline = math.inf
        self._ended = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def parse(self, text: str, language: "Language", name: str) -> "Structure | None":
        """None if the process ended without an answer."""
        assert self._process.stdin and self._process.stdout
        self._deadline = time.monotonic() + _WAIT_SECONDS
        try:
            pickle.dump((text, language, name), self._process.stdin)
            self._process.stdin.flush()
            structure: Structure = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        self._deadline = math.inf
        return structure

    def end(self) -> str:
        """Stop the process, and say why it failed if it did."""
        self._ended.set()
        with suppress(OSError), self._process:  # closing a broken pipe tries to flush it
            self._process.kill()
        exit_code = self._process.wait()
        used_its_time = sys.platform != "win32" and exit_code == -signal.SIGPROF
        return _TIMED_OUT if used_its_time or time.monotonic() > self._deadline else _CRASHED

    def _watch(self) -> None:
        """One thread for the worker's life: a timer for each request would cost as much as a small parse."""
        while not self._ended.wait(_WATCH_SECONDS):
            if time.monotonic() > self._deadline:
                self._process.kill()


class Workers:
    """Long-lived parser processes, started when first needed. Safe to share between threads."""

    def __init__(self, command: tuple[str, ...] = _COMMAND) -> None:
        self._command = command
        self._places = threading.Semaphore(_MAX_WORKERS)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._has_started_ahead = False
        self._failures: dict[int, str] = {}
        """By the hash of a text and its language, why it stopped a worker."""

    def parse(self, text: str, language: "Language", name: str = "") -> "Structure":
        """Raises DeclinedError with the reason. Text that stopped a worker is never given to another."""
        if self._failures and (reason := self._failures.get(hash((text, language)))):
            raise DeclinedError(reason)
        with self._places:
            while True:
                used = self._take_idle()
                try:
                    worker = used or _Worker(self._command)
                except OSError as error:
                    raise DeclinedError(f"the parser could not start ({error.strerror})") from error
                if structure := worker.parse(text, language, name):
                    with self._lock:
                        self._idle.append(worker)
                    return structure
                reason = worker.end()
                # A used worker may have been killed while it waited, or damaged by an earlier file.
                if reason == _TIMED_OUT or not used:
                    self._failures[hash((text, language))] = reason
                    raise DeclinedError(reason)

    def start_ahead(self) -> None:
        """Let the first worker load while its caller does other work."""
        with self._lock, suppress(OSError):  # `parse` reports a failure to start
            if not self._has_started_ahead:
                self._has_started_ahead = True
                self._idle.append(_Worker(self._command))

    def close(self) -> None:
        while worker := self._take_idle():
            worker.end()

    def _take_idle(self) -> _Worker | None:
        with self._lock:
            return self._idle.pop() if self._idle else None


_workers = Workers()
atexit.register(_workers.close)


def expect_parsing() -> None:
    _workers.start_ahead()


def parse_in_worker(text: str, language: "Language", name: str = "") -> "Structure":
    """The `parser` to give an Engine. All callers in this process share its workers.

    With a `name`, the result also has the references to it.
    """
    return _workers.parse(text, language, name)
