"""A command's output on its way to our own: held for a view, but never for long and never only by this process."""

import codecs
import contextlib
import marshal
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import IO

from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice_mcp.running import keeper
from tinyjuice_mcp.running.streams import STDERR, STDOUT, has_lost_reader, readable

# A trickle, such as a prompt or a server's "listening on", is shown as it is after a short wait.
_TRICKLE_SECONDS = 2.0
_TRICKLE_BYTES = 2000
_TRICKLE_BYTES_PER_SECOND = 30
# More than that gets a view of its own. The wait grows, so that a long build costs few views.
_FIRST_WAIT_SECONDS = 5.0
_WAIT_GROWTH = 3
_LONGEST_WAIT_SECONDS = 60.0
# A test run or a build is best seen whole. This is a little under the two minutes at which Claude Code stops a command.
_PATIENT_SECONDS = 100.0
_FEW_STRAY_BYTES = 20
_STRAY_SHARE = 0.05
_MOST_HELD_BYTES = MAX_TEXT_BYTES - 100  # the engine adds a line between the streams

Viewer = Callable[[str, str, int | None], tuple[str | None, str]]
"""From stdout, stderr and the exit code if there is one yet: a view or None, and a warning."""


class Output:
    """Streams are named by the descriptor of ours that they are bound for."""

    def __init__(self, viewer: Viewer, *, should_end: bool) -> None:
        self.pipes: dict[int, IO[bytes]] = {}
        self.write_error: OSError | None = None
        self._viewer = viewer
        self._held = {STDOUT: bytearray(), STDERR: bytearray()}
        self._decoders = {stream: codecs.getincrementaldecoder("utf-8")("replace") for stream in self._held}
        self._started = self._held_since = time.monotonic()
        self._silent_until = self._started + (_PATIENT_SECONDS if should_end else 0)
        self._wait = _LONGEST_WAIT_SECONDS if should_end else _FIRST_WAIT_SECONDS
        self._trickled = self._bytes_read = self._stray_bytes = 0
        self._is_streaming = False
        self._is_mid_line = False
        self._keeper = _start_keeper("keep", subprocess.PIPE, None, None)

    def read(self, seconds: float) -> None:
        """Take what the command has written, waiting at most `seconds` for it."""
        streams = {pipe.fileno(): stream for stream, pipe in self.pipes.items()}
        for pipe in readable(list(streams), seconds):
            if chunk := os.read(pipe, keeper.CHUNK_BYTES):
                self._add(streams[pipe], chunk)
            else:
                self._close(streams[pipe])
        for stream in list(filter(has_lost_reader, self.pipes)):
            self._close(stream)
            self._stream_the_rest()

    def show_overdue(self) -> None:
        now, size = time.monotonic(), self._held_size()
        if not size or now < self._silent_until or now - self._held_since < _TRICKLE_SECONDS:
            return
        if self._trickled + size <= _TRICKLE_BYTES + _TRICKLE_BYTES_PER_SECOND * (now - self._started):
            self._trickled += size
            self._pass_on(self._sizes())
        elif now - self._held_since >= self._wait:
            # Whole lines, since half a secret would not be masked.
            self._show({stream: held.rfind(b"\n") + 1 or len(held) for stream, held in self._held.items()}, None)
            self._held_since = time.monotonic()
            self._wait = min(self._wait * _WAIT_GROWTH, _LONGEST_WAIT_SECONDS)

    def finish(self, exit_code: int) -> None:
        """Show what is held, and leave a relay on each pipe that a background job still has open."""
        if not self._is_streaming:
            self._show(self._sizes(), exit_code)
        for stream, pipe in list(self.pipes.items()):
            _start_keeper("relay", pipe, stream, subprocess.DEVNULL)
            self._close(stream)

    def close(self) -> None:
        """The keeper prints whatever is still held."""
        self._keeper.communicate()

    def _add(self, stream: int, chunk: bytes) -> None:
        if not self._is_streaming and not self._can_hold(stream, chunk):
            self._stream_the_rest()
        if self._is_streaming:
            self._write(stream, chunk)
            return
        if not self._held_size():
            self._held_since = time.monotonic()
        self._held[stream] += chunk
        self._tell_keeper(stream, chunk)

    def _can_hold(self, stream: int, chunk: bytes) -> bool:
        """Only text that fits the store. A few stray bytes, such as a Latin-1 name in a log, do not make it binary."""
        self._bytes_read += len(chunk)
        self._stray_bytes += self._decoders[stream].decode(chunk).count("\ufffd")
        is_text = b"\0" not in chunk and self._stray_bytes <= _FEW_STRAY_BYTES + self._bytes_read * _STRAY_SHARE
        return is_text and self._held_size() + len(chunk) <= _MOST_HELD_BYTES

    def _show(self, sizes: dict[int, int], exit_code: int | None) -> None:
        stdout, stderr = (
            self._held[stream][: sizes[stream]].decode(errors="backslashreplace") for stream in (STDOUT, STDERR)
        )
        view, warning = self._viewer(stdout, stderr, exit_code)
        if view is None:
            self._pass_on(sizes)
        else:
            for stream, size in sizes.items():
                self._take(stream, size)
            opening = "\n" if self._is_mid_line else ""
            self._write(STDOUT, (opening + view.removesuffix("\n") + "\n").encode())
        if warning:  # the next view would fare no better
            self._stream_the_rest()
            self._write(STDERR, f"{warning}\n".encode())

    def _stream_the_rest(self) -> None:
        self._is_streaming = True
        self._pass_on(self._sizes())

    def _pass_on(self, sizes: dict[int, int]) -> None:
        for stream, size in sizes.items():
            if size:
                self._write(stream, self._take(stream, size))

    def _take(self, stream: int, size: int) -> bytes:
        taken = bytes(self._held[stream][:size])
        del self._held[stream][:size]
        self._tell_keeper(stream, size)
        return taken

    def _write(self, stream: int, data: bytes) -> None:
        if stream == STDOUT:
            self._is_mid_line = not data.endswith(b"\n")
        try:
            keeper.write_all(stream, data)
        except OSError as error:
            self._close(stream)  # so the command's next write fails, as it would have without us
            if not isinstance(error, ConnectionError):
                self.write_error = error

    def _close(self, stream: int) -> None:
        if pipe := self.pipes.pop(stream, None):
            pipe.close()

    def _tell_keeper(self, stream: int, change: bytes | int) -> None:
        assert self._keeper.stdin
        with contextlib.suppress(OSError):  # it is only a spare copy
            keeper.write_all(self._keeper.stdin.fileno(), marshal.dumps((stream, change)))

    def _sizes(self) -> dict[int, int]:
        return {stream: len(held) for stream, held in self._held.items()}

    def _held_size(self) -> int:
        return sum(self._sizes().values())


def _start_keeper(job: str, stdin: IO[bytes] | int, stdout: int | None, stderr: int | None) -> subprocess.Popen[bytes]:
    """In a session of its own, out of reach of a signal to our group."""
    argv = [sys.executable, "-I", "-S", keeper.__file__, job]
    return subprocess.Popen(argv, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)
