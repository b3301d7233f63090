"""Bytes of a file or page to text."""

import codecs
import logging
from dataclasses import dataclass

from tinyjuice.text import well_formed

SNIFFED_BYTES = 8192

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str
    encoding: str

    @property
    def note(self) -> str:
        return "" if self.encoding in ("utf-8", "ascii") else f"[decoded from {self.encoding}]"


def has_wide_mark(head: bytes) -> bool:
    """Whether it opens with the byte order mark of UTF-16 or UTF-32. UTF-32 LE's starts as UTF-16 LE's does."""
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))


def is_binary(head: bytes) -> bool:
    """`head` is the first SNIFFED_BYTES. Text has NUL bytes only in a wide encoding."""
    return 0 in head and not has_wide_mark(head)


def decode(data: bytes, *, declared: str | None = None, is_html: bool = False) -> Decoded:
    """`declared` is the charset of an HTTP header."""
    from bs4.dammit import UnicodeDammit  # slow to import, and many commands decode nothing

    dammit = UnicodeDammit(data, [declared] if declared else None, is_html=is_html, user_encodings=["utf-8"])
    return Decoded(well_formed(dammit.unicode_markup or ""), dammit.original_encoding or "utf-8")
