"""Output that may not be compacted but is too long to show: its exact ends, and the errors between them."""

import re

from tinyjuice import Result, Store
from tinyjuice.errors import DeclinedError
from tinyjuice.secrets import mask
from tinyjuice.shell import head_and_tail
from tinyjuice.text import Source
from tinyjuice.views import Budget, Selection, Span, Subject, Unstored, present

_STEP = "head and tail"
_ADVICE = "To see it all, redirect it to a file and use file_read."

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


def ends_of(output: str, kind: str, exit_code: int | None, budget: Budget, store: Store) -> Result:
    masked = mask(output)
    selection = head_and_tail(masked.text, budget, _STEP if exit_code is None else f"{_STEP}, exit {exit_code}")
    if masked.text.count("\n") < _MOST_LINES:
        _add_errors(selection)
    unstored = Unstored("end" if exit_code else "start", _ADVICE)
    subject = Subject(output, kind, _STEP, masked.count)
    try:
        return present(selection, budget, store, subject, unstored=unstored)
    except DeclinedError:  # in a script that takes several tokens a character, not one line may fit
        end = budget.inside_frame.share(0.5).end_of(masked.text)
        selection.spans = [Span(len(masked.text) - len(end), len(masked.text))]
        return present(selection, budget, store, subject, unstored=unstored)


def _add_errors(selection: Selection) -> None:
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
