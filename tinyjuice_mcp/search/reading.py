"""Read a file that a walk found, and recognise a sought text in one that is not UTF-8."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from tinyjuice.limits import MAX_LINES, MAX_TEXT_BYTES
from tinyjuice.text import Source, accent_forms, well_formed
from tinyjuice_mcp.system.decoding import SNIFFED_BYTES, decode, has_wide_mark, is_binary

_LATIN_ENCODINGS = ("cp1252", "cp1250", "cp1254")
_OTHER_ENCODINGS = ("cp1251", "cp1253", "shift_jis", "gbk", "big5", "euc_kr")
_LEGACY_ENCODINGS = (*_LATIN_ENCODINGS, *_OTHER_ENCODINGS)
_NON_LATIN_WORD = re.compile(rb"[\xc0-\xff]{5}")  # no word in Latin letters has so many accents in a row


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
    if len(data) > MAX_LINES and data.count(b"\n") > MAX_LINES:
        return None
    decoded = decode(data)
    is_guessed = decoded.encoding != "utf-8" and not has_wide_mark(data)  # a short file may pass for UTF-16
    is_doubtful = is_guessed and not any(text in decoded.text for text in sought if not text.isascii())
    if is_doubtful and (encoding := _encoding_that_spells(sought, data)):
        return Source(data.decode(encoding, errors="replace"))
    return Source(well_formed(decoded.text))


def legacy_spellings(text: str) -> list[str]:
    """Patterns for the bytes of `text` in older encodings. They also match by chance, so a hit must be checked."""
    spellings = _spellings(text, _LEGACY_ENCODINGS)
    return sorted("(?-u:" + "".join(f"\\x{byte:02x}" for byte in spelling) + ")" for spelling in spellings)


def _encoding_that_spells(texts: Iterable[str], data: bytes) -> str | None:
    """The first encoding in which `data` holds one of the non-ASCII texts."""
    encodings = _OTHER_ENCODINGS if _NON_LATIN_WORD.search(data) else _LEGACY_ENCODINGS
    for text in texts:
        for spelling, encoding in _spellings(text, ("utf-8", *encodings)).items():
            if spelling in data:
                return encoding
    return None


def cased(words: Iterable[str]) -> list[str]:
    """Each word in the cases that it usually has, since ripgrep folds case in UTF-8 only."""
    return list(dict.fromkeys(each for word in words for each in (word, word.capitalize(), word.upper())))


def _spellings(text: str, encodings: Iterable[str]) -> dict[bytes, str]:
    if text.isascii():
        return {}
    spellings: dict[bytes, str] = {}
    for encoding in encodings:
        for form in accent_forms(text):
            with suppress(UnicodeEncodeError):
                spellings.setdefault(form.encode(encoding), encoding)
    return spellings
