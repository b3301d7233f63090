"""Read a file that a walk found."""

import codecs
from pathlib import Path

from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.source import Source, well_formed
from tinyjuice_mcp.decoding import decode

_SNIFFED_BYTES = 2**13


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def is_binary(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return _looks_binary(file.read(_SNIFFED_BYTES))
    except OSError:
        return False


def read_source(path: Path) -> Source | None:
    """None for a file that is binary, too large or gone."""
    try:
        with path.open("rb") as file:
            start = file.read(_SNIFFED_BYTES)
            if _looks_binary(start) or (len(start) == _SNIFFED_BYTES and size_of(path) > MAX_TEXT_BYTES):
                return None
            return Source(well_formed(decode(start + file.read()).text))
    except OSError:
        return None


def _looks_binary(start: bytes) -> bool:
    return 0 in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
