"""Find the JSON in a text and the offsets of its members, without ever holding more than a window of it parsed."""

import re
from array import array
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from json import JSONDecoder
from typing import Any

from tinyjuice.compressors.asides import stdout_stop, text_start
from tinyjuice.compressors.transforms import Request
from tinyjuice.limits import MAX_NESTING
from tinyjuice.text.jsonc import COMMENT, STRING, blank_comments, blank_trailing_commas

WINDOW_CHARS = 2**18

_MAX_MEMBERS = 2_000_000  # each takes a microsecond to index; more are left to the log compressor
_LONG_ARRAY = 8
_MAX_PREAMBLE_CHARS = 4000  # room for the headers of an HTTP response
_MAX_ASIDE_LINES = 40
_MAX_ASIDE_SHARE = 0.2  # with more text around it than this, the JSON is part of a log

_SPACE = rf"(?>\s++|{COMMENT})*+"
_OBJECT_START = rf'\{{{_SPACE}["}}]'  # {" or {}
_ARRAY_START = rf'\[{_SPACE}(?:["\[\]{{]|(?:-?\d[\d.eE+-]*+|true|false|null)\s*+[,\]])'  # [{ or [1, but not [INFO]
_OPENING = re.compile(rf"(?:\A\ufeff?|^)[ \t]*+(?={_OBJECT_START}|{_ARRAY_START})", re.MULTILINE)
_ONLY_COMMENTS = re.compile(rf"\ufeff?{_SPACE}")
_UNREAD = re.compile(r"\s*+(?:/[/*]|[\[{])")  # more JSON, which a lenient reading may reach
_WHITE = re.compile(r"[ \t\r\n]*+")
_SEPARATOR = re.compile(r"[ \t\r\n]*+(,?)[ \t\r\n]*+")
_KEY = re.compile(rf"({STRING})[ \t\r\n]*+:[ \t\r\n]*+")
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'[]{}"')
_DEPTH_CHANGE = [(byte in b"[{") - (byte in b"]}") for byte in range(256)]

# Checks a value and finds its end, building as little as it can.
_skim: Callable[[str, int], tuple[Any, int]] = JSONDecoder(parse_int=len, parse_float=len, strict=False).scan_once  # type: ignore[attr-defined]


@dataclass(slots=True)
class Container:
    opener: str
    """"[", "{", or "" for a stream of values such as JSON Lines."""
    starts: "array[int]" = field(default_factory=lambda: array("I"))
    """The offset of each member, at its key if it has one."""
    close: int = 0
    """The offset of the closing bracket."""
    large: dict[int, "Container"] = field(default_factory=dict)
    """The members that are larger than the window, by the offset of their value."""

    @property
    def noun(self) -> str:
        return "key" if self.opener == "{" else "item"


@dataclass(slots=True)
class Document:
    text: str
    """The request's text, with any comments and trailing commas blanked in place."""
    start: int
    stop: int
    root: Container
    has_comments: bool = False
    too_deep: bool = False


def read_document(request: Request) -> Document | None:
    text, stop = request.text, stdout_stop(request)
    opening = _OPENING.search(text, 0, min(stop, _MAX_PREAMBLE_CHARS))
    if not opening:
        return None
    start = opening.end()
    commented = bool(text[text_start(text) : start].strip() and _ONLY_COMMENTS.fullmatch(text, 0, start))
    try:
        document = _read(text, start, stop)
        if document is None or _UNREAD.match(text, document.stop, stop):
            without_comments = blank_comments(text, start, stop)
            strict = blank_trailing_commas(without_comments, start, stop)
            if strict is not text and (lenient := _read(strict, start, stop)):
                document = lenient
                document.has_comments = without_comments is not text
    except OverflowError:
        return None
    except RecursionError:
        return Document(text, start, stop, Container(""), too_deep=True)
    if document is None or (not commented and not _is_most(text, document.start, document.stop, stop)):
        return None
    document.too_deep = _depth(document.text[start : document.stop]) > MAX_NESTING
    return document


def embedded_document(text: str) -> Document | None:
    """The JSON that is the whole of a string's value."""
    try:
        document = _read(text, _after(_WHITE, text, 0), len(text))
    except (RecursionError, OverflowError):
        return None
    return document if document and document.stop == len(text) and _depth(text) <= MAX_NESTING else None


def _is_most(text: str, start: int, end: int, stop: int) -> bool:
    lines = text.count("\n", 0, start) + text.count("\n", end, stop)
    return lines <= _MAX_ASIDE_LINES and start + stop - end <= _MAX_ASIDE_SHARE * stop


def _read(text: str, start: int, stop: int) -> Document | None:
    """The values that follow one another from `start`; None if there are none, or most of the text is not one."""
    reader = Reader(text)
    stream = Container("")
    at = start
    while at < stop and text[at] in "[{":
        try:
            end = reader.skip(at, stream, 0)
        except (ValueError, StopIteration):
            break
        stream.starts.append(at)
        stream.close, at = end, _after(_WHITE, text, end)
    if not stream.starts or stream.close > stop:
        return None
    root = stream if len(stream.starts) > 1 else reader.child(stream, start)
    rest = min(at, stop)
    begin = start if text[text_start(text) : start].strip() else 0
    return Document(text, begin, max(text.rfind("\n", stream.close, rest) + 1 or rest, stream.close), root)


class Reader:
    """Indexes containers. `window` is the text from `base` on that the parser may see at once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.window, self.base = "", 0

    def child(self, parent: Container, start: int) -> Container:
        return parent.large.get(start) or self._members(start, 1)

    def _members(self, start: int, depth: int) -> Container:
        """Index the array or object at `start`. Raises ValueError or StopIteration if it is not valid."""
        if depth > MAX_NESTING:
            raise RecursionError
        text = self.text
        container = Container(text[start])
        keyed = container.opener == "{"
        closer = "}" if keyed else "]"
        at = _after(_WHITE, text, start + 1)
        more = not text.startswith(closer, at)
        while more:
            if not keyed and len(container.starts) > _LONG_ARRAY:
                at = self._skip_alike(at, container)
            if len(container.starts) > _MAX_MEMBERS:
                raise OverflowError
            container.starts.append(at)
            after = _SEPARATOR.match(text, self.skip(_after(_KEY, text, at) if keyed else at, container, depth))
            assert after
            at, more = after.end(), bool(after[1])
        if not text.startswith(closer, at):
            raise ValueError("not closed")
        container.close = at
        return container

    def _skip_alike(self, at: int, container: Container) -> int:
        """The hot loop of a long array: index members for as long as the same separator follows each."""
        text, add = self.text, container.starts.append
        separator = text[text.rindex(",", 0, at) : at]
        if not 0 <= at - self.base < len(self.window):
            self.window, self.base = text[at : at + WINDOW_CHARS], at
        window, base, step = self.window, self.base, len(separator)
        at -= base
        with suppress(ValueError, StopIteration):
            while window.startswith(separator, end := _skim(window, at)[1]):
                add(base + at)
                at = end + step
        return _after(_WHITE, text, base + at)

    def skip(self, at: int, parent: Container, depth: int) -> int:
        """The end of the value at `at`."""
        if not self.text.startswith(("[", "{"), at):
            return _skim(self.text, at)[1]
        while True:
            if 0 <= at - self.base < len(self.window):
                try:
                    return self.base + _skim(self.window, at - self.base)[1]
                except (ValueError, StopIteration):
                    if self.base + len(self.window) == len(self.text):
                        raise
                    if at - self.base < WINDOW_CHARS // 2:
                        break
            self.window, self.base = self.text[at : at + WINDOW_CHARS], at
        parent.large[at] = self._members(at, depth + 1)
        return parent.large[at].close + 1


def split_member(text: str, container: Container, index: int) -> tuple[str | int, int, int]:
    """A member's key (its index in an array), the offset of its value, and that of the next member or the close."""
    start = container.starts[index]
    stop = container.starts[index + 1] if index + 1 < len(container.starts) else container.close
    key = _KEY.match(text, start) if container.opener == "{" else None
    return (_skim(text, start)[0], key.end(), stop) if key else (index, start, stop)


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    if match := pattern.match(text, at):
        return match.end()
    raise ValueError("unexpected text")


def _depth(text: str) -> int:
    """The deepest nesting of the brackets outside strings, by methods of bytes, which are faster than a pattern."""
    data = text.encode()
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets = b"".join(data.translate(None, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')[::2])
    return max(accumulate(map(_DEPTH_CHANGE.__getitem__, brackets)), default=0)
