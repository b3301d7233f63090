"""Read a file that a walk found."""

import os
from collections.abc import Sequence
from pathlib import Path

from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.text import Source, well_formed
from tinyjuice_mcp.search.spelling import encoding_that_spells
from tinyjuice_mcp.system.decoding import SNIFFED_BYTES, decode, has_wide_mark, is_binary


def start_of(path: Path, size: int = SNIFFED_BYTES) -> bytes | None:
    """None unless it is a regular file that can be read without following a link."""
    try:
        if Path(os.path.realpath(path)) != path or not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return None


def read_source(path: Path, sought: Sequence[str] = ()) -> Source | None:
    """None for a file that is binary, too large or gone.

    One accent is too little to tell an encoding by. So a file that is not Unicode is read in the encoding in which it
    holds one of the `sought` texts, if there is one.
    """
    try:
        with path.open("rb") as file:
            data = file.read(SNIFFED_BYTES)
            if is_binary(data) or os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES:
                return None
            data += file.read()
    except OSError:
        return None
    decoded = decode(data)
    is_guessed = decoded.encoding != "utf-8" and not has_wide_mark(data)  # a short file may pass for UTF-16
    is_doubtful = is_guessed and not any(text in decoded.text for text in sought if not text.isascii())
    if is_doubtful and (encoding := encoding_that_spells(sought, data)):
        return Source(data.decode(encoding, errors="replace"))
    return Source(well_formed(decoded.text))
