"""Replay a large history in several processes."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from tinyjuice_mcp.audit.replay import Replay, replay
from tinyjuice_mcp.system.caller import Caller

_BYTES_A_WORKER = 8 * 2**20  # less takes about as long to replay as a worker takes to start
_MOST_WORKERS = 4  # each holds a vocabulary and the grammars


def replays(sizes: Mapping[Path, int], caller: Caller, advance: Callable[[int], None]) -> Iterator[Replay]:
    """In the order of `sizes`, so that no figure depends on which worker is quickest. `advance` is told bytes done."""
    workers = min(sum(sizes.values()) // _BYTES_A_WORKER, len(sizes), os.cpu_count() or 1, _MOST_WORKERS)
    try:
        pool = multiprocessing.get_context("spawn").Pool(workers, _leave_interrupts_to_parent) if workers > 1 else None
    except OSError:  # a sandbox may allow no semaphores
        pool = None
    if pool is None:
        yield from (replay(path, caller, advance) for path in sizes)
        return
    with pool:
        for done in pool.imap(partial(replay, caller=caller), sizes):
            advance(sizes[done.path])
            yield done


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
