"""BM25's two weights, for a search of many files.

Texts in memory are scored by rank-bm25, which needs every document as a list of terms. A search never has that: it
knows only ripgrep's counts, and tokenising a whole project on each call would take seconds.
"""

import math

TYPICAL_BYTES = 12_000  # of a source file; it stands in for BM25's average length
_SATURATION = 1.2  # BM25's k1: how soon repeats of a term stop adding to a score
_LENGTH_DISCOUNT = 0.75  # BM25's b: how far a long file's counts are marked down


def rarity(holding: int, total: int) -> float:
    """The weight of a term that `holding` of `total` files have. It stays positive when all of them do."""
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def saturation(count: float, relative_length: float = 1.0) -> float:
    """The worth, from 0 to 1, of `count` uses in a file that is `relative_length` times as long as a typical one."""
    return count / (count + _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * relative_length))
