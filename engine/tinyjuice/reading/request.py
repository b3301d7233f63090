"""A file's text, and the parts of it that a read asks for."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FileRequest:
    name: str
    """The path as a further call should spell it."""
    text: str
    note: str = ""
    """What the reader must be told of the text, such as the encoding that it was in."""
    symbols: Sequence[str] = ()
    lines: str = ""
    query: str = ""
