"""Token counts in o200k, which estimate the counts of other models. The vocabulary loads on first use."""

import re
from collections.abc import Callable, Iterator, Sequence

import toktok

LONGEST_TOKEN_BYTES = 128

# Merging is superlinear inside one unbroken run, so huge texts are counted in pieces.
_PIECE_CHARS = 2**16
_AMPLE_CHARS_PER_TOKEN = 5  # a head this long is usually over the limit by itself
_TOKEN_BOUNDARY = re.compile(r"\n(?=[^\s/])")


def count_each(texts: Sequence[str]) -> list[int]:
    counts: list[int] = toktok.batch_count(texts, "o200k_base", threads=1)
    return counts


def count_tokens(text: str) -> int:
    if len(text) <= _PIECE_CHARS:
        return count_each([text])[0]
    return sum(count_each([piece])[0] for piece in _pieces(text))


def fits(text: str, max_tokens: int) -> bool:
    """Whether `text` is within `max_tokens`, counting no more of it than the answer needs."""
    if len(text) <= max_tokens and len(text.encode()) <= max_tokens:
        return True
    if len(text) > max_tokens * LONGEST_TOKEN_BYTES:
        return False
    head = _TOKEN_BOUNDARY.search(text, max_tokens * _AMPLE_CHARS_PER_TOKEN, _PIECE_CHARS)
    if head and count_each([text[: head.end()]])[0] > max_tokens:
        return False
    for piece in _pieces(text):
        max_tokens -= count_each([piece])[0]
        if max_tokens < 0:
            return False
    return True


def longest_prefix(text: str, max_tokens: int) -> str:
    """A start of `text` that fills `max_tokens` as nearly as whole characters allow."""
    return _longest(lambda length: text[:length], len(text), max_tokens)


def longest_suffix(text: str, max_tokens: int) -> str:
    return _longest(lambda length: text[len(text) - length :], len(text), max_tokens)


def _longest(part: Callable[[int], str], total: int, max_tokens: int) -> str:
    """A binary search on the length, which starts small so that a huge text is never counted whole."""
    low, high = 0, min(total, max(max_tokens, 1) * 8)
    while high < total and fits(part(high), max_tokens):
        low, high = high, min(total, high * 2)
    while low < high:
        middle = (low + high + 1) // 2
        if fits(part(middle), max_tokens):
            low = middle
        else:
            high = middle - 1
    return part(low)


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        stop = start + _PIECE_CHARS
        # No token spans a line end that a word follows, so a cut there leaves the count exact.
        if boundary := _TOKEN_BOUNDARY.search(text, stop, stop + _PIECE_CHARS):
            stop = boundary.end()
        yield text[start:stop]
        start = stop
