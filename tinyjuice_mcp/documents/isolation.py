"""Run a native parser in a child process, where a crash, a hang or a huge allocation cannot take the server along."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from tinyjuice import InputError, TinyJuiceError

T = TypeVar("T")

_MAX_MEMORY_BYTES = 3 * 2**30


async def isolated(work: Callable[[], T]) -> T:
    """`work` must be picklable. Cancelling kills the child. Raises TinyJuiceError if it or the child fails."""
    import anyio  # the child has no use for it

    # -P keeps the working folder, which may be anyone's project, off the child's import path.
    child = await anyio.run_process([sys.executable, "-P", "-m", __name__], input=pickle.dumps(work), check=False)
    if child.returncode:
        raise InputError("The document could not be read: it is damaged, or needs too much memory.")
    outcome: T | TinyJuiceError = pickle.loads(child.stdout)
    if isinstance(outcome, TinyJuiceError):
        raise outcome
    return outcome


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except TinyJuiceError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
