"""Workflow tags, such as <system-reminder>, by which a host speaks to its model. Every view keeps them as they are."""

import re

from tinyjuice.errors import DeclinedError
from tinyjuice.text.markdown import Extent
from tinyjuice.views.selection import Span

# No HTML element has a hyphen or an underscore in its name, and hosts' tags nearly all do.
_NAME = r"[a-z][a-z0-9]*+(?>[-_:][a-z0-9]++)++|system|instructions?|important|reminder|thinking|task|context|env"
_TAG = re.compile(rf"<(/?)({_NAME})(?:\s[^<>]*+)?/?>", re.IGNORECASE)
MAX_TAGGED = 40  # more would fill any view


def tagged_extents(text: str) -> list[Extent]:
    """Each outermost element with its content. A tag with no partner stands alone."""
    extents: list[Extent] = []
    opened: dict[str, list[int]] = {}
    for tag in _TAG.finditer(text):
        starts, start = opened.setdefault(tag[2].lower(), []), tag.start()
        if not tag[1]:
            starts.append(start)
        elif starts:
            start = starts.pop()
        while extents and extents[-1][1] > start:
            start = min(start, extents.pop()[0])
        extents.append((start, tag.end()))
    return extents


def without_placeholders(text: str, extents: list[Extent]) -> list[Extent]:
    """Manuals write lone tags such as <file-name> in the middle of a line."""
    return [
        (start, stop)
        for start, stop in extents
        if text.count("<", start, stop) > 1 or text[start - 1 : start] in ("", "\n") or "system" in text[start:stop]
    ]


def pinned(extents: list[Extent]) -> Span | None:
    """A chain of spans. As the parent of all others, it is shown in full or there is no view."""
    if len(extents) > MAX_TAGGED:
        raise DeclinedError("too many workflow tags to keep")
    chain = None
    for start, stop in extents:
        chain = Span(start, stop, parent=chain)
    return chain


def outside(extent: Extent, tagged: list[Extent]) -> list[Extent]:
    start, stop = extent
    parts = []
    for tag_start, tag_stop in tagged:
        if tag_start < stop and tag_stop > start:
            parts.append((start, tag_start))
            start = tag_stop
    return [(first, last) for first, last in [*parts, (start, stop)] if first < last]
