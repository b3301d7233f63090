"""The lines of a private key, found from its BEGIN or its END line, since a diff's context may show only one."""

import re
from collections.abc import Iterable, Iterator

from tinyjuice.secrets.lines import Place
from tinyjuice.secrets.values import is_random

_MASK = b"[REDACTED:private-key]"
# A key's lines may carry prefixes (a diff's "+", a timestamp), or be joined by spaces or by "\n".
_FULL_LINE = re.compile(rb"(?<!\\)[A-Za-z0-9/][A-Za-z0-9+/=]{38,}|" + re.escape(_MASK))
_REST_OF_PATH = re.compile(rb"[\w./-]{0,200}?[:-]\d+[:-]")  # in grep's prefix
_SHORT_LINE = rb"(?:(?<=\\n)|(?<![\\=A-Za-z0-9/]))(?P<line>[A-Za-z0-9/][A-Za-z0-9+/]*+={0,2})"  # not a checksum, =Ab3d
_ENDS_LINE = re.compile(_SHORT_LINE + rb"""(?>["', +]|\\[rn])*+[\r\n]""")  # in source code: "Zm9vYg==\n" +
_ENDS_JOINED_KEY = re.compile(_SHORT_LINE + rb"(?: |\\[rn])+\Z")
_BEFORE_KEY_BYTES = 400  # room for the headers of an encrypted key
_BETWEEN_LINES_BYTES = 160
_LONGEST_KEY_BYTES = 2**16
_END = b"-----END "


class Keys:
    """Ask in order of position."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._read = 0  # lines before this belong to an earlier key

    def lines_beside(self, start: int, stop: int) -> list[Place]:
        """The key's lines after a BEGIN line, or before an END line."""
        if start < self._read:
            return []
        if self._data.startswith(_END, start):
            lines = self._before(start)
            self._read = stop
        else:
            lines = self._after(stop)
        return [(start, stop) for start, stop in lines if self._data[start:stop] != _MASK]

    def _after(self, begin: int) -> list[Place]:
        boundary = self._data.find(b"-----", begin, begin + _LONGEST_KEY_BYTES)
        stop = boundary if boundary >= 0 else begin + _LONGEST_KEY_BYTES
        lines = _unbroken(self._full_lines(begin, stop), begin)
        self._read = lines[-1][1] if lines else begin
        if lines and self._data.startswith(_END, stop) and stop - self._read < _BEFORE_KEY_BYTES:
            lines += self._last_line(self._read, stop)
            self._read = stop + 1
        return lines

    def _before(self, end: int) -> list[Place]:
        floor = max(self._read, end - _LONGEST_KEY_BYTES)
        lines = _unbroken(reversed(list(self._full_lines(floor, end))), end)[::-1]
        if lines:
            return lines + self._last_line(lines[-1][1], end)
        # With no full line above it, the word before END could as well be code that mentions the marker.
        last = self._last_line(max(floor, end - _BEFORE_KEY_BYTES), end)
        return [(start, stop) for start, stop in last if _is_key_text(self._data[start:stop])]

    def _full_lines(self, start: int, stop: int) -> Iterator[Place]:
        for line in _FULL_LINE.finditer(self._data, start, stop):
            if _is_key_text(line[0]) and not _REST_OF_PATH.match(self._data, line.end()):
                yield line.span()

    def _last_line(self, start: int, end: int) -> list[Place]:
        pattern = _ENDS_LINE if b"\n" in self._data[start:end] else _ENDS_JOINED_KEY
        return [line.span("line") for line in pattern.finditer(self._data, start, end)][-1:]


def _unbroken(lines: Iterable[Place], marker: int) -> list[Place]:
    """The lines that follow one another away from a marker, in either direction."""
    run: list[Place] = []
    for line in lines:
        near, reach = (run[-1], _BETWEEN_LINES_BYTES) if run else ((marker, marker), _BEFORE_KEY_BYTES)
        if max(line[0] - near[1], near[0] - line[1]) > reach:
            break
        run.append(line)
    return run


def _is_key_text(text: bytes) -> bool:
    """Not a commit's hash, nor a long path."""
    return text == _MASK or (not text.islower() and (is_random(text) or text.endswith(b"=")))
