"""A small process that delivers output when `tinyjuice run` is no longer there to do it.

This file is run as a script with no site packages, so it imports only from the standard library.
"""

import contextlib
import marshal
import os
import select
import sys

CHUNK_BYTES = 2**20


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:  # a caller such as Node may share a pipe that does not block
            select.select([], [descriptor], [])


def _keep() -> None:
    """Read changes to what is held, each a descriptor with bytes to add or a count to drop. Then print what is left."""
    held = {1: bytearray(), 2: bytearray()}
    with contextlib.suppress(EOFError):
        while True:
            descriptor, change = marshal.load(sys.stdin.buffer)
            if isinstance(change, bytes):
                held[descriptor] += change
            else:
                del held[descriptor][:change]
    for descriptor, data in held.items():
        with contextlib.suppress(OSError):
            write_all(descriptor, bytes(data))


def _relay() -> None:
    with contextlib.suppress(OSError):
        while chunk := os.read(0, CHUNK_BYTES):
            write_all(1, chunk)


if __name__ == "__main__":
    {"keep": _keep, "relay": _relay}[sys.argv[1]]()
