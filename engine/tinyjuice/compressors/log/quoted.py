"""The source that a Python traceback quotes. Whatever its words, it is no news of the run."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tinyjuice.code.languages import indent_of
from tinyjuice.compressors.log import signs as sign

_OF_SOURCE = sign.QUOTE | sign.STOPPED_AT | sign.GUTTERED
_MARGIN = "    "
_MOST_LINES = 2000  # of one function
_MOST_SETUP_LINES = 4
_OPENS_FUNCTION = re.compile(r"\s+(?:async )?def ")
PYTHON_FRAME = re.compile(r"\s*File \"|\S+:\d+: in ")  # File "cart.py", line 3, or pytest's cart.py:3: in total
_STRING_OR_COMMENT = re.compile(r""""[^"]*"|'[^']*'|#.*""")
_CHECK = re.compile(r"\s*(?:assert\b|self\.assert)")  # assert total == 3
_DOCSTRING_ENDS = ('"""', "'''")


@dataclass(frozen=True, slots=True)
class Listing:
    """pytest quotes a function from its first line to the end of the statement that failed, marked ">"."""

    lines: range
    """From the `def` on."""
    statement: range
    setup: int
    """Where the few lines begin that lead up to the statement."""

    @property
    def ran(self) -> range:
        """The lines that came well before the failure."""
        return range(self.lines.start + 1, self.setup)

    def harmless(self, lines: list[str]) -> range:
        """Those of them as far as the last check that passed, unless they are few."""
        last = next((index for index in reversed(self.ran) if _CHECK.match(lines[index])), self.lines.start)
        return range(self.ran.start, last + 1) if last - self.lines.start > _MOST_SETUP_LINES else range(0)


def find_listings(lines: list[str], marked: Iterable[int]) -> Iterator[Listing]:
    """`marked` are the lines with the sign STOPPED_AT."""
    for index in marked:
        below = range(index + 1, min(index + _MOST_LINES, len(lines)))
        stop = next((at for at in below if not lines[at].startswith(_MARGIN)), below.stop)
        ends_like_one = stop == len(lines) or not lines[stop] or lines[stop].startswith("E ")
        if not ends_like_one or not lines[index].startswith(">"):
            continue
        first = index
        while first > max(index - _MOST_LINES, 0) and lines[first - 1][: len(_MARGIN)] in (_MARGIN, ""):
            first -= 1
        signature = next((at for at in range(first, index) if _OPENS_FUNCTION.match(lines[at])), None)
        if signature is not None:
            start = _statement_start(lines, range(index, stop), signature)
            yield Listing(range(signature, stop), range(start, stop), _setup_start(lines, start, signature))


def clear_quoted_signs(lines: list[str], signs: "array[int]", marked: Iterable[int]) -> None:
    """A docstring's sample exception, or the text of a `raise`, is no error line. `marked` has every frame."""
    places = [index for index in marked if signs[index] & (sign.STOPPED_AT | sign.FRAME)]
    for listing in find_listings(lines, (index for index in places if signs[index] & sign.STOPPED_AT)):
        for index in listing.lines:
            signs[index] &= _OF_SOURCE | (sign.CHANGE if lines[index].startswith(">") else 0)
    for frame in places:
        source = frame + 1
        is_alarming = source < len(lines) and signs[source] & sign.FAILURE
        if is_alarming and PYTHON_FRAME.match(lines[frame]) and indent_of(lines[source]) > indent_of(lines[frame]):
            signs[source] &= ~(sign.FAILURE | sign.SUMMARY | sign.TOTALS)


def _statement_start(lines: list[str], rest: range, signature: int) -> int:
    """The mark may be on any line of a statement, so go up until its brackets pair."""
    start = rest.start
    unopened = -sum(_opened(lines[index]) for index in rest)
    while start - 1 > signature and (unopened > 0 or lines[start - 1].endswith("\\")):
        start -= 1
        unopened -= _opened(lines[start])
    return start if unopened <= 0 else rest.start


def _setup_start(lines: list[str], statement: int, signature: int) -> int:
    """The first of the whole statements just above, back to the last check that passed."""
    start, unopened = statement, 0
    for index in range(statement - 1, max(statement - 1 - _MOST_SETUP_LINES, signature), -1):
        if _CHECK.match(lines[index]) or lines[index].rstrip().endswith(_DOCSTRING_ENDS):
            break
        unopened -= _opened(lines[index])
        if unopened <= 0 and lines[index].strip():
            start = index
    return start


def _opened(line: str) -> int:
    code = _STRING_OR_COMMENT.sub("", line[: sign.READ_CHARS])
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
