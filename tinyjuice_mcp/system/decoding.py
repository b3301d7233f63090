"""Bytes of a file or page to text."""

import logging
from dataclasses import dataclass

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str
    encoding: str

    @property
    def note(self) -> str:
        return "" if self.encoding in ("utf-8", "ascii") else f"[decoded from {self.encoding}]"


def decode(data: bytes, *, declared: str | None = None, is_html: bool = False) -> Decoded:
    """`declared` is the charset of an HTTP header."""
    from bs4.dammit import UnicodeDammit  # slow to import, and many commands decode nothing

    dammit = UnicodeDammit(data, [declared] if declared else None, is_html=is_html, user_encodings=["utf-8"])
    return Decoded(dammit.unicode_markup or "", dammit.original_encoding or "utf-8")
