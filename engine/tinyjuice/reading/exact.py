"""A file's exact text, a page at a time."""

import json
from collections.abc import Sequence

from tinyjuice.retrieval.paging import Page, exact_page, ranges_in, spell_ranges
from tinyjuice.store import Original
from tinyjuice.views.markers import Range


def read_exact(name: str, original: Original, lines: str, max_tokens: int) -> Page:
    """`lines` is as the caller wrote it, or "" for the whole file."""
    return exact_page(
        original, ranges_in(original, lines, "lines"), max_tokens, lambda rest: next_read(name, original, rest)
    )


def next_read(name: str, original: Original, rest: Sequence[Range], mode: str = "") -> str:
    """The call for the ranges that a page left. file_read takes no bytes, so a line that was cut needs other advice."""
    ranges = [as_lines(original, each) for each in rest]
    advice = ""
    if rest[0].unit == "bytes":
        cut = ranges[0].first
        advice = f'line {cut} is longer than a page, so raise max_tokens, or use mode="stub" for a token to its bytes'
        others = (each for each in ranges if each != Range("lines", cut, cut))
        ranges = [Range("lines", cut + 1, each.last) if each.first == cut else each for each in others]
    if not ranges:
        return advice
    mode_argument = f', mode="{mode}"' if mode else ""
    call = f'file_read(path={json.dumps(name, ensure_ascii=False)}{mode_argument}, lines="{spell_ranges(ranges)}")'
    return f"{call}; {advice}" if advice else call


def as_lines(original: Original, wanted: Range) -> Range:
    if wanted.unit == "lines":
        return wanted
    return Range("lines", original.line_at(wanted.first - 1), original.line_at(wanted.last - 1))
