"""Where a hook finds the servers that will work for it: a Unix socket each, in a folder that only the user can enter.

The server speaks first, with READY. The hook then sends one JSON request and closes its side, and the server sends one
JSON value: the text to print, or null if it leaves the work to the hook. Python has no such sockets on Windows.

The hook loads this on most calls, and pathlib or typing would each cost it half a Python start.
"""

# ruff: noqa: PTH116, PTH118

import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

READY = b"+"
_LONGEST_ADDRESS = 100  # the limit is 104 bytes on macOS, and 108 on Linux


def folder_of_servers(home: str) -> str:
    """Under HOME, since a host may keep XDG_RUNTIME_DIR and TMPDIR from its servers and not from its hooks."""
    return os.path.join(home, ".cache", "tinyjuice", "servers")


def is_private(folder: str) -> bool:
    """A request holds the hook's variables and a tool's output, and the answer goes to the model."""
    if sys.platform == "win32":
        return False
    try:
        status = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and not status.st_mode & 0o077


def installation() -> str:
    """The start of a socket's name. It differs between installations, and changes when one is upgraded."""
    status = os.stat(__file__)
    facts = os.path.realpath(sys.prefix), sys.hexversion, status.st_ino, status.st_mtime_ns
    return f"{zlib.crc32(ascii(facts).encode()):08x}-"


def identity_of(folder: str) -> list[int]:
    """A server in a container may share the user's home, and see another folder under the same path."""
    status = os.stat(folder)
    return [status.st_dev, status.st_ino]


@contextmanager
def address_of(path: str) -> Iterator[str]:
    """For `bind` and `connect`, which take only short paths. Linux has a short one for any open folder."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS or sys.platform != "linux":
        yield path
        return
    folder, name = os.path.split(path)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{name}"
    finally:
        os.close(descriptor)
