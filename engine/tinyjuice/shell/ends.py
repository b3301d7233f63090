"""Select the exact head and tail of output that may not be compacted but is too long to show."""

import re
from collections.abc import Iterator
from itertools import islice

from tinyjuice.text.source import Source
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, Span

_PIECES_PER_BUDGET = 32
_MAX_PIECES_PER_END = 3 * _PIECES_PER_BUDGET  # `Budget.chars` is an estimate, so offer more than it says will fit
_LONGEST_WHOLE_LINE = 200

_FIRST_ERRORS, _LAST_ERRORS = 4, 2
_LINES_BEFORE, _LINES_AFTER = 3, 4
_LONGEST_LINE = 500
_MOST_LINES = 1_000_000  # to look through more would take seconds
_CONTEXT_TIER = 2  # after two pieces of each end
_REPORT = re.compile(
    r"""(?: [Ee]rror | Exception | fatal | panic ) (?: \[\w+\] | [ ][A-Z]+\d+ )?  # KeyError, error[E0308], error TS2345
        (?: \x1b\[[\d;]*m )* :[ ]
      | (?<![A-Z_]) (?: FAIL(?:ED)? | ERROR | ERR! | FATAL ) (?![A-Z_])          # --- FAIL: TestTax
      | [Pp]anicked[ ]at | :[ ]\*\*\*[ ]                                            # make: *** [all] Error 1
      | :[ ] (?: No[ ]such[ ]file | Permission[ ]denied | (?:command[ ])?not[ ]found )
    """,
    re.VERBOSE,
)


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


def add_errors(selection: Selection) -> None:
    """Offer the errors that lie between the two ends of `head_and_tail`, with the lines round them."""
    if selection.source.text.count("\n") >= _MOST_LINES:
        return
    source, pieces = selection.source, list(selection.spans)
    tiers: dict[int, int] = {}
    for rank, error in enumerate(_error_lines(source)):
        for index in range(max(error - _LINES_BEFORE, 0), min(error + _LINES_AFTER + 1, len(source.lines))):
            tiers.setdefault(index, _CONTEXT_TIER + rank + abs(index - error))
        tiers[error] = 1 if rank else -1
    for index, tier in tiers.items():
        start, stop = source.starts[index], min(source.starts[index + 1], source.starts[index] + _LONGEST_LINE)
        # Spans may not overlap, so a line that the ends already offer moves up with its piece.
        holders = [piece for piece in pieces if piece.start < stop and start < piece.stop]
        for piece in holders:
            if tier < piece.tier:
                piece.tier, piece.parent = tier, None
        if not holders:
            selection.spans.append(Span(start, stop, tier=tier))


def _error_lines(source: Source) -> list[int]:
    """The first few and the last few that differ. Source code speaks of errors too, but seldom at the margin."""
    distinct: dict[str, int] = {}
    for index, line in enumerate(source.lines):
        if not line[:1].isspace() and _REPORT.search(line, 0, _LONGEST_LINE):
            distinct.setdefault(re.sub(r"\d+", "", line[:_LONGEST_LINE]), index)
    found = list(distinct.values())
    return found[:_FIRST_ERRORS] + found[_FIRST_ERRORS:][-_LAST_ERRORS:]
