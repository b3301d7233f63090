"""Turn the overlapping parts that an outline may show into spans that do not overlap."""

import re
from itertools import pairwise
from typing import NamedTuple

from tinyjuice.code.model import Definition
from tinyjuice.text.source import Source
from tinyjuice.views.selection import Span

LONG_LINE_CHARS = 400  # past this a line is minified code or data, and is shown in part
_CLIPPED_CHARS = 160
_MAX_EXPANDED_CHARS = 4000
# Closing brackets, quotes and lone keywords cost less than the marker that would stand for them.
_SLIGHT = r"[{}()\[\];,/*\"]{1,4}|end|pass|public:|private:?|#else|#endif|@Override|\.\.\.|/// </?summary>"
_CLOSERS = re.compile(
    rf"(?:[ \t]{{0,40}}+(?:{_SLIGHT})?[ \t\r]{{0,8}}+\n){{1,4}}"
    r"|[ \t]{0,40}+</[\w.:-]{1,24}>\s{1,4}"  # a closing tag
)
# Not a comment, a decorator or what closes a block, which a reader expects between two definitions.
_CODE_LINE = re.compile(r"^[ \t]*+(?!end\b)[^\W\d]", re.MULTILINE)
_LAST_TIER = 100  # where there is no room for it, the marker names what else it holds
_BLANK_LINE = re.compile(r"^[ \t\r]*\n", re.MULTILINE)


class Part(NamedTuple):
    start: int
    stop: int
    tier: int
    under: Definition | None
    """Whose header must be shown with it."""
    heads: Definition | None = None
    """Whose header it is."""


def line_part(
    source: Source, first: int, last: int, tier: int, under: Definition | None = None, *, whole: bool = False
) -> Part:
    start, stop = source.starts[first], source.starts[last + 1]
    if whole:
        stop = min(stop, start + _MAX_EXPANDED_CHARS)
    elif stop - start > LONG_LINE_CHARS * (last - first + 1):
        stop = start + _CLIPPED_CHARS
    return Part(start, stop, tier, under)


def header_offsets(source: Source, definition: Definition, first: int | None = None) -> tuple[int, int]:
    """Where a header starts and stops, in characters. Give an earlier line as `first` to take in its decorators."""
    if first is None:
        first = definition.header_first
    start, stop = source.starts[first], source.starts[definition.header_last + 1]
    if stop - start <= LONG_LINE_CHARS * (definition.header_last - first + 1):
        return start, stop
    # In minified code, the line holds other definitions too.
    own_start, own_stop = definition.offsets[:2] if definition.offsets else (start, stop)
    if not source.text[start:own_start][:LONG_LINE_CHARS].isspace():
        start = max(start, own_start)
    is_signature = own_stop - start <= LONG_LINE_CHARS or definition.kind in ("function", "method", "table")
    return start, min(stop, own_stop, start + (_MAX_EXPANDED_CHARS if is_signature else _CLIPPED_CHARS))


def spans_for(source: Source, parts: list[Part], *, inline_gaps: bool = False) -> list[Span]:
    spans: list[Span] = []
    headers: dict[Definition, Span] = {}
    owners: list[Part] = []
    for part in sorted(parts, key=lambda part: (part.start, not part.heads, -part.stop)):
        reached = spans[-1].stop if spans else 0
        if part.start < reached:
            spans[-1].tier = min(spans[-1].tier, part.tier)
        if part.stop > reached:
            spans.append(Span(max(part.start, reached), part.stop, tier=part.tier))
            owners.append(part)
        if part.heads and owners and owners[-1].heads:
            headers[part.heads] = spans[-1]
    for span, part in zip(spans, owners, strict=True):
        parent = headers.get(part.under) if part.under else None
        # A header depends only on earlier ones, so there is no cycle.
        if parent and (parent.start < span.start or not part.heads):
            span.parent = parent
    _bridge(source.text, spans)
    return _with_breaks(source, spans, owners) if inline_gaps else spans


def _with_breaks(source: Source, spans: list[Span], owners: list[Part]) -> list[Span]:
    """A marker beside a header reads as its body. Where a gap goes on into other code, an empty span parts the two."""
    parted = []
    for span, part, below in zip(spans, owners, [*spans[1:], None], strict=False):
        parted.append(span)
        if part.heads and part.heads.kind not in ("key", "section", "cell"):
            end, stop = source.starts[part.heads.last + 1], below.start if below else len(source.text)
            if span.stop < end < stop and _CODE_LINE.search(source.text, end, stop):
                parted.append(Span(end, end, tier=_LAST_TIER, parent=span))
    return parted


def _bridge(text: str, spans: list[Span]) -> None:
    """Close gaps of mere punctuation: up to a blank line it joins the span above, and after one the span below."""
    for above, below in pairwise([None, *spans, None]):
        start = above.stop if above else 0
        stop = below.start if below else len(text)
        if start < stop and _CLOSERS.fullmatch(text, start, stop):
            blanks = list(_BLANK_LINE.finditer(text, start, stop))
            if above:
                above.stop = blanks[0].start() if blanks else stop
            if below and (blanks or not above):
                below.start = blanks[-1].end() if blanks else start
