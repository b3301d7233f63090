"""The bytes that a text may have in a file that is not UTF-8, or that keeps its accents apart."""

import re
from collections.abc import Iterable
from contextlib import suppress

from tinyjuice.text import accent_forms

_LATIN_ENCODINGS = ("cp1252", "cp1250", "cp1254")
_OTHER_ENCODINGS = ("cp1251", "cp1253", "shift_jis", "gbk", "big5", "euc_kr")
_LEGACY_ENCODINGS = (*_LATIN_ENCODINGS, *_OTHER_ENCODINGS)
_NON_LATIN_WORD = re.compile(rb"[\xc0-\xff]{5}")  # no word in Latin letters has so many accents in a row


def legacy_spellings(text: str) -> list[str]:
    """Patterns for the bytes of `text` in older encodings. They also match by chance, so a hit must be checked."""
    spellings = _spellings(text, _LEGACY_ENCODINGS)
    return sorted("(?-u:" + "".join(f"\\x{byte:02x}" for byte in spelling) + ")" for spelling in spellings)


def encoding_that_spells(texts: Iterable[str], data: bytes) -> str | None:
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
