"""What a read of a file asks for, and the plainest answer: its exact text, a page at a time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from tinyjuice.retrieval.paging import Page, exact_page, ranges_in, spell_ranges
from tinyjuice.store import Original
from tinyjuice.views.markers import Range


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


def read_exact(name: str, original: Original, lines: str, max_tokens: int) -> Page:
    """`lines` is as the caller wrote it, or "" for the whole file."""

    def next_call(rest: Sequence[Range]) -> str:
        if rest[0].unit == "lines":
            return file_read_call(name, rest)
        # The page ends inside a line, and file_read takes no bytes.
        cut = as_lines(original, rest[0])
        later = rest[1:] if cut.first == cut.last else [Range("lines", cut.first + 1, cut.last), *rest[1:]]
        remedy = 'raise max_tokens, or use mode="stub" for a token to its bytes'
        advice = f"line {cut.first} is longer than a page, so {remedy}"
        return f"{file_read_call(name, later)}; {advice}" if later else advice

    return exact_page(original, ranges_in(original, lines, "lines"), max_tokens, next_call)


def file_read_call(name: str, lines: Sequence[Range], mode: str = "") -> str:
    mode_argument = f', mode="{mode}"' if mode else ""
    return f'file_read(path={json.dumps(name, ensure_ascii=False)}{mode_argument}, lines="{spell_ranges(lines)}")'


def as_lines(original: Original, wanted: Range) -> Range:
    if wanted.unit == "lines":
        return wanted
    return Range("lines", original.line_at(wanted.first - 1), original.line_at(wanted.last - 1))
