"""Read text files from disk: whole, or in place if they are too large to hold."""

import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tinyjuice import InputError, Original
from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.store import BLOCK_BYTES
from tinyjuice_mcp.system.decoding import SNIFFED_BYTES, Decoded, decode, has_wide_mark, is_binary
from tinyjuice_mcp.system.formats import UNKNOWN, format_of


def read_text(path: Path, name: str) -> Decoded:
    """`name` is the path as errors should spell it."""
    with _open_text(path, name) as file:
        return decode_whole(file, name, advice='Read a part of it with lines="A-B", or use search_read.')


def decode_whole(file: BinaryIO, name: str, advice: str = "Give a part of it.") -> Decoded:
    data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{name} is over {MAX_TEXT_BYTES >> 20} MiB. {advice}")
    return decode(data)


@contextmanager
def open_original(path: Path, name: str, check_cancelled: Callable[[], None]) -> Iterator[tuple[Original, str]]:
    """A file of any size, ready to be read by range, and a note on its encoding."""
    with _open_text(path, name) as file:
        if path.stat().st_size <= MAX_TEXT_BYTES:
            decoded = decode_whole(file, name)
            yield Original.of(decoded.text), decoded.note
        else:
            yield _indexed(file, name, check_cancelled), f"[over {MAX_TEXT_BYTES >> 20} MiB: read as UTF-8]"


def read_start(path: Path, name: str, size: int = SNIFFED_BYTES) -> bytes:
    with _open(path, name) as file:
        return file.read(size)


@contextmanager
def _open_text(path: Path, name: str) -> Iterator[BinaryIO]:
    with _open(path, name) as file:
        head = file.read(SNIFFED_BYTES)
        if kind := format_of(head, name) or (UNKNOWN if is_binary(head) else None):
            size = path.stat().st_size
            raise InputError(f"{name} is a binary file ({size:,} bytes), {kind.name}. {kind.next_step(name)}")
        file.seek(0)
        yield file


@contextmanager
def _open(path: Path, name: str) -> Iterator[BinaryIO]:
    try:
        # Opening a FIFO would block, so the kind is checked first.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{name} is not a regular file (it is a folder, pipe, socket or device).")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error


def _indexed(file: BinaryIO, name: str, check_cancelled: Callable[[], None]) -> Original:
    """A file too large to hold, read where it lies."""

    def block(index: int) -> bytes:
        file.seek(index * BLOCK_BYTES)
        return file.read(BLOCK_BYTES)

    if has_wide_mark(block(0)):
        raise InputError(f"{name} is UTF-16 or UTF-32 and over {MAX_TEXT_BYTES >> 20} MiB. Convert it to UTF-8.")
    newlines: list[int] = []
    size = 0
    while data := block(len(newlines)):
        check_cancelled()
        newlines.append(data.count(b"\n"))
        size += len(data)
    return Original(size, newlines, block)
