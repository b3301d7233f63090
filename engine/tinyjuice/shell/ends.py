"""Select the exact head and tail of output that may not be compacted but is too long to show."""

from collections.abc import Iterator
from itertools import islice

from tinyjuice.text.source import Source
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, Span

_PIECES_PER_BUDGET = 32
_MAX_PIECES_PER_END = 3 * _PIECES_PER_BUDGET  # `Budget.chars` is an estimate, so offer more than it says will fit
_LONGEST_WHOLE_LINE = 200


def head_and_tail(text: str, budget: Budget, label: str) -> Selection:
    """Each piece needs the one before it, so both ends grow without holes. The tail goes first."""
    size = max(budget.chars // _PIECES_PER_BUDGET, 1)
    middle = _cut_after(text, len(text) // 2)
    spans: list[Span] = []
    for score, pieces in ((2, _from_end(text, middle, size)), (1, _from_start(text, middle, size))):
        parent = None
        for tier, (start, stop) in enumerate(islice(pieces, _MAX_PIECES_PER_END)):
            is_crlf = text.endswith("\r\n", start, stop) and (start == 0 or text[start - 1] == "\n")
            parent = Span(start, stop, score, tier, text[start : stop - 1] if is_crlf else None, parent)
            spans.append(parent)
    return Selection(Source(text), spans, label=label)


def _from_start(text: str, limit: int, size: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < limit:
        stop = min(_cut_after(text, start + size), limit)
        yield start, stop
        start = stop


def _from_end(text: str, limit: int, size: int) -> Iterator[tuple[int, int]]:
    stop = len(text)
    while stop > limit:
        aim = max(stop - size, 0)
        start = max(text.rfind("\n", max(aim - _LONGEST_WHOLE_LINE, 0), aim) + 1 or aim, limit)
        yield start, stop
        stop = start


def _cut_after(text: str, aim: int) -> int:
    """The start of the next line if that is near, or else `aim` itself."""
    return text.find("\n", aim, aim + _LONGEST_WHOLE_LINE) + 1 or aim
