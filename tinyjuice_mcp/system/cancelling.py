"""Run asynchronous work from a tool's thread, until its call is cancelled."""

import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

_POLL_SECONDS = 0.05

T = TypeVar("T")


def run_unless(cancelled: threading.Event, work: Callable[[], Awaitable[T]]) -> T | None:
    """None if it was cancelled. `work` should return its errors, since one that it raises comes in a group."""

    async def watch(scope: anyio.CancelScope) -> None:
        while not cancelled.is_set():
            await anyio.sleep(_POLL_SECONDS)
        scope.cancel()

    async def watched() -> T | None:
        outcome = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch, tasks.cancel_scope)
            outcome = await work()
            tasks.cancel_scope.cancel()
        return outcome

    return anyio.run(watched)
