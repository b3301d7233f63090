"""Read text files from disk: whole, or as exact pages of a file of any size."""

import json
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tinyjuice import InputError, Original
from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.retrieval.paging import exact_page, parse_ranges
from tinyjuice.store.original import BLOCK_BYTES
from tinyjuice.text.source import well_formed
from tinyjuice.views.markers import Range
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.decoding import SNIFFED_BYTES, Decoded, decode, has_wide_mark, is_binary


def read_text(path: Path, context: Context) -> Decoded:
    name = context.workspace.display(path)
    with _open_text(path, name) as file:
        return decode_whole(file, name, advice='Read a part of it with lines="A-B", or use search_read.')


def decode_whole(file: BinaryIO, name: str, advice: str = "Give a part of it.") -> Decoded:
    data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{name} is over {MAX_TEXT_BYTES >> 20} MiB. {advice}")
    return decode(data)


def read_exact(path: Path, lines: str, max_tokens: int, context: Context) -> Reply:
    """`lines` is as the caller wrote it, or "" for the whole file."""
    name = context.workspace.display(path)
    ranges = parse_ranges(lines, "lines") if lines else []
    with _open_text(path, name) as file:
        if path.stat().st_size <= MAX_TEXT_BYTES:
            decoded = decode_whole(file, name)
            original, note = Original.of(well_formed(decoded.text)), decoded.note
        else:
            original, note = _indexed(file, name, context), f"[over {MAX_TEXT_BYTES >> 20} MiB: read as UTF-8]"
        page = exact_page(original, ranges, max_tokens, lambda rest: _next_call(name, original, rest))
    return Reply(page.text, "\n".join(filter(None, [page.note, note])))


def _next_call(name: str, original: Original, rest: list[Range]) -> str:
    def call(ranges: list[Range]) -> str:
        return f'file_read(path={json.dumps(name, ensure_ascii=False)}, lines="{",".join(map(str, ranges))}")'

    if rest[0].unit == "lines":
        return call(rest)
    line, last = original.line_at(rest[0].first - 1), original.line_at(rest[0].last - 1)
    later = [Range("lines", line + 1, last)] * (last > line) + rest[1:]
    advice = f'line {line} is longer than a page, so raise max_tokens, or use mode="stub" for a token to its bytes'
    return f"{call(later)}; {advice}" if later else advice


@contextmanager
def _open_text(path: Path, name: str) -> Iterator[BinaryIO]:
    try:
        # Opening a FIFO would block, so the kind is checked first.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{name} is not a regular file (it is a folder, pipe, socket or device).")
        with path.open("rb") as file:
            head = file.read(SNIFFED_BYTES)
            if is_binary(head) or head.startswith(b"%PDF-"):
                raise InputError(
                    f"{name} is a binary file ({path.stat().st_size:,} bytes), or UTF-16 saved without a byte order "
                    "mark. Only text can be read."
                )
            file.seek(0)
            yield file
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error


def _indexed(file: BinaryIO, name: str, context: Context) -> Original:
    """A file too large to hold, read where it lies."""

    def block(index: int) -> bytes:
        file.seek(index * BLOCK_BYTES)
        return file.read(BLOCK_BYTES)

    if has_wide_mark(block(0)):
        raise InputError(f"{name} is UTF-16 or UTF-32 and over {MAX_TEXT_BYTES >> 20} MiB. Convert it to UTF-8.")
    newlines: list[int] = []
    size = 0
    while data := block(len(newlines)):
        context.check_cancelled()
        newlines.append(data.count(b"\n"))
        size += len(data)
    return Original(size, newlines, block)
