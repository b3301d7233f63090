"""Spans for a stretch of text that is shown from one end, as far as there is room."""

from collections.abc import Iterable

from tinyjuice.text.markdown import Extent, pieces
from tinyjuice.views.selection import Span

_STEPS = 100  # a run grows by a hundredth of the limit at a time


def steps(text: str, start: int, stop: int, chars: int) -> list[Extent]:
    return list(pieces(text, (start, stop), max(chars // _STEPS, 1), chars // 3))


def run(extents: Iterable[Extent], share: float = 1, *, tier: int = 0, parent: Span | None = None) -> list[Span]:
    """Spans that can only be shown as an unbroken run from the first. Runs grow together, each by its share."""
    spans: list[Span] = []
    length = 0
    for start, stop in extents:
        spans.append(Span(start, stop, -length / share, tier, parent=spans[-1] if spans else parent))
        length += stop - start
    return spans
