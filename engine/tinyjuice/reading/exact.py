"""What a read of a file asks for, and the plainest answer: its exact text, a page at a time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from tinyjuice.retrieval.paging import exact_page, merged, ranges_in, spell_ranges
from tinyjuice.store import Original
from tinyjuice.text.wording import counted
from tinyjuice.views.markers import Range

_MAX_LISTED_RANGES = 4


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
    numbered: bool = False


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    note: str
    extent: str
    """Where the text lies in its file, as in "10-40 of 300 lines"."""


def read_exact(
    name: str, original: Original, lines: str, max_tokens: int, *, numbered: bool = False, in_order: bool = False
) -> Excerpt:
    """`lines` is as the caller wrote it, or "" for the whole file.

    With `in_order`, each line comes once, and what lies between two ranges is marked.
    """

    def next_call(rest: Sequence[Range]) -> str:
        if rest[0].unit == "lines":
            return file_read_call(name, rest, numbered=numbered)
        # The page ends inside a line, and file_read takes no bytes.
        cut = as_lines(original, rest[0])
        later = rest[1:] if cut.first == cut.last else [Range("lines", cut.first + 1, cut.last), *rest[1:]]
        remedy = 'raise max_tokens, or use mode="stub" for a token to its bytes'
        advice = f"line {cut.first} is longer than a page, so {remedy}"
        return f"{file_read_call(name, later, numbered=numbered)}; {advice}" if later else advice

    ranges = ranges_in(original, lines, "lines")
    if in_order:
        ranges = merged(ranges)
    page = exact_page(original, ranges, max_tokens, next_call, marks_gaps=in_order and not numbered, numbered=numbered)
    return Excerpt(page.text, page.note, _extent(page.shown, original.line_count))


def _extent(shown: Sequence[Range], total: int) -> str:
    length = counted(total, "line")
    if not shown or list(shown) == [Range("lines", 1, total)]:
        return length
    if len(shown) > _MAX_LISTED_RANGES:
        return f"parts of {shown[0].first}-{shown[-1].last} of {length}"
    return f"{spell_ranges(shown)} of {length}"


def file_read_call(name: str, lines: Sequence[Range], mode: str = "", *, numbered: bool = False) -> str:
    return spell_call(path=name, mode=mode, lines=spell_ranges(lines), numbered=numbered)


def spell_call(**arguments: object) -> str:
    """A call of file_read, without the arguments that are empty."""
    given = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items() if value)
    return f"file_read({', '.join(given)})"


def as_lines(original: Original, wanted: Range) -> Range:
    if wanted.unit == "lines":
        return wanted
    return Range("lines", original.line_at(wanted.first - 1), original.line_at(wanted.last - 1))
