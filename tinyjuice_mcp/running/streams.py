"""Where our own output leads, and pipes read without blocking."""

import os
import select
import stat
import sys
import time

STDOUT, STDERR = 1, 2


def streams_are_one() -> bool:
    return os.path.sameopenfile(STDOUT, STDERR)


def viewed_streams() -> list[int]:
    """The streams that a view stands for. One that is sent to a file or a device gets the command's own bytes."""
    if has_lost_reader(STDOUT):
        return []
    if streams_are_one() and stat.S_ISREG(os.fstat(STDOUT).st_mode):
        return [STDOUT]  # agents' hosts that capture through a file send both streams to it, which `> file` does not
    if not _has_reader(STDOUT):
        return []
    return [STDOUT, STDERR] if _has_reader(STDERR) and not streams_are_one() else [STDOUT]


def has_lost_reader(descriptor: int) -> bool:
    """Windows tells only when a write fails."""
    if sys.platform == "win32":
        return False
    poll = select.poll()
    poll.register(descriptor, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0))


def _has_reader(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) or os.isatty(descriptor)) and not has_lost_reader(descriptor)


if sys.platform == "win32":
    import _winapi
    import msvcrt

    def readable(pipes: list[int], seconds: float) -> list[int]:
        """Those with bytes or at their end. Windows has no `select` for pipes."""
        deadline = time.monotonic() + seconds
        while not (ready := list(filter(_is_ready, pipes))) and time.monotonic() < deadline:
            time.sleep(0.002)
        return ready

    def _is_ready(pipe: int) -> bool:
        try:
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
        except OSError:
            return True

else:

    def readable(pipes: list[int], seconds: float) -> list[int]:
        """Those with bytes or at their end."""
        poll = select.poll()
        for pipe in pipes:
            poll.register(pipe, select.POLLIN)
        return [pipe for pipe, _ in poll.poll(seconds * 1000)]
