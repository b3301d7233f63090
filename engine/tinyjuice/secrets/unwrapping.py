"""Read text without its colour codes, or a string without its escapes, and find places in the original again."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

from tinyjuice.secrets.lines import Place, line_before, skip

_COLOUR = re.compile(rb"(\x1b\[[0-9;]*[mK])")
_COLOUR_OR_CARET = re.compile(rb"((?:\x1b|\^\[)\[[0-9;]*[mK])")  # as `cat -v` and `gh run view --log` spell it
_COLOUR_AHEAD = re.compile(rb"[^\r\n\x1b^]{0,300}+(?:\x1b|\^\[)\[")

_ESCAPE = re.compile(rb"""(\\(?:[nrt"'\\/]|(?:u00|x)[0-7][0-9A-Fa-f]))""")  # \n, \", \u003d, \x3d
_ESCAPED_SPACES = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}
_BEFORE_OPENING_QUOTE = re.compile(rb"(?:\A|[\s\[{(,:=+>-])[bfru@$]{0,2}\Z")  # x = f"
_TO_CLOSING = {quote: re.compile(rb"(?>[^%b\\\r\n]++|\\[^\r\n])*+" % quote) for quote in (b'"', b"'")}
_AFTER_STRING = re.compile(rb"""["'](?:[\s,;:.+%)\]}>/\\]|\Z)|[\r\n]|\Z""")  # or the line was cut short


class Unwrapped:
    """`data` is a stretch of the original, from `start`, in which each of `pieces` was replaced by its meaning."""

    def __init__(self, start: int, pieces: list[bytes], meanings: list[bytes]) -> None:
        self.data = b"".join(meanings)
        self._start, self._pieces, self._meanings = start, pieces, meanings

    def original(self, place: Place) -> Place:
        starts, original_starts = self._starts
        start, stop = place
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, stop) - 1
        return original_starts[first] + start - starts[first], original_starts[last + 1] - (starts[last + 1] - stop)

    @cached_property
    def _starts(self) -> tuple[list[int], list[int]]:
        """Of each piece, in `data` and in the original."""
        starts = list(accumulate(map(len, self._meanings), initial=0))
        return starts, list(accumulate(map(len, self._pieces), initial=self._start))


def is_coloured(data: bytes, position: int) -> bool:
    """Whether the line has a colour code near `position`. grep and jq colour a name apart from its value."""
    before = line_before(data, position)
    return b"\x1b[" in before or b"^[[" in before or bool(_COLOUR_AHEAD.match(data, position))


def without_colour(data: bytes) -> Unwrapped:
    pieces = (_COLOUR_OR_CARET if b"^[[" in data else _COLOUR).split(data)
    meanings = [b""] * len(pieces)
    meanings[::2] = pieces[::2]
    return Unwrapped(0, pieces, meanings)


def without_escapes(data: bytes, place: Place) -> Unwrapped:
    start, stop = place
    pieces = _ESCAPE.split(data[start:stop])
    meanings = pieces.copy()
    meanings[1::2] = map(_unescaped, pieces[1::2])
    return Unwrapped(start, pieces, meanings)


class Strings:
    """Finds the quoted string that holds a sign, as in {"output": "A=1\\nDB_PASSWORD=x"}. Ask in order of position."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._searched = 0  # no stretch is searched twice, which keeps a huge line linear

    def around(self, start: int, stop: int) -> Place | None:
        floor = max(self._searched, self._data.rfind(b"\n", self._searched, start) + 1)
        self._searched = stop
        for quote, to_closing in _TO_CLOSING.items():
            opening = self._last_unescaped(quote, floor, start)
            if opening < 0 or not _BEFORE_OPENING_QUOTE.search(line_before(self._data, opening, reach=3)):
                continue
            closing = skip(to_closing, self._data, opening + 1)
            # In "password": "x" the string is only the name.
            if closing > stop and _AFTER_STRING.match(self._data, closing):
                self._searched = closing + 1
                return opening + 1, closing
        return None

    def _last_unescaped(self, quote: bytes, floor: int, stop: int) -> int:
        found = self._data.rfind(quote, floor, stop)
        while found > 0 and self._data[found - 1] == ord("\\"):
            found = self._data.rfind(quote, floor, found)
        return found


def _unescaped(escape: bytes) -> bytes:
    body = escape[1:]
    return _ESCAPED_SPACES.get(body, body) if len(body) == 1 else bytes([int(body[-2:], 16)])
