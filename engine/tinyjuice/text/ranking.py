"""Lexical relevance: the terms of a text, and BM25 over passages."""

import math
import re
import threading
from collections.abc import Sequence
from functools import lru_cache

import Stemmer

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]+|[^\W{_CJK}]+")
_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNSPACED = re.compile(f"[{_CJK}]")

STOP_WORDS = frozenset(
    "a an and are as at be by do does for from how in is it of on or that the this to was what when where which "  # noqa: SIM905
    "who why with about also been but can could did has have i if into its my our should so than their then there "
    "these they those via we were will would you your".split()
)

_SATURATION = 1.2  # BM25's k1: how soon repeats of a term stop adding to a score
_LENGTH_DISCOUNT = 0.75  # BM25's b: how far a long text's counts are marked down

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def terms(text: str) -> list[str]:
    """Stemmed words. An identifier gives its parts and itself; unspaced scripts give character pairs."""
    return [term for word in words(text) for term in word_terms(word)]


def query_terms(query: str) -> list[str]:
    """Distinct terms, without stop words unless the query has nothing else."""
    telling = [word for word in words(query) if word.lower() not in STOP_WORDS] or words(query)
    return list(dict.fromkeys(term for word in telling for term in word_terms(word)))


@lru_cache(maxsize=2**16)
def word_terms(word: str) -> tuple[str, ...]:
    if _UNSPACED.match(word):
        return tuple(word[start : start + 2] for start in range(max(len(word) - 1, 1)))
    parts = _WORD_PART.findall(word) if word.isascii() else word.split("_")
    with _stemmer_lock:
        stems: list[str] = _stemmer.stemWords([part.lower() for part in parts if part])
    return (*stems, word.lower()) if len(stems) > 1 else tuple(stems)


def term_prefix(term: str) -> str:
    """What the words with this stem start with: "retry" and "retries" share "retri", but only spell "retr"."""
    return term[:-1] if len(term) > 3 and term.endswith(("i", "e")) else term


def rarity(holding: int, total: int) -> float:
    """BM25's weight for a term that `holding` of `total` texts have. It stays positive when all of them do."""
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def saturation(count: float, relative_length: float = 1.0) -> float:
    """BM25's worth, from 0 to 1, of `count` uses in a text that is `relative_length` times the average."""
    return count / (count + _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * relative_length))


def relevance(query: str, passages: Sequence[str]) -> list[float]:
    """The BM25 score of each passage; 0 for one that has no term of the query."""
    wanted = query_terms(query)
    prefixes = {term_prefix(term) for term in wanted}
    # Most passages are ruled out without tokenising.
    candidates = (index for index, text in enumerate(map(str.lower, passages)) if any(map(text.__contains__, prefixes)))
    counts: dict[int, list[int]] = {}
    lengths: dict[int, int] = {}
    for index in candidates:
        found = terms(passages[index])
        if any(row := [found.count(term) for term in wanted]):
            counts[index], lengths[index] = row, len(found)
    scores = [0.0] * len(passages)
    weights = [rarity(sum(map(bool, column)), len(passages)) for column in zip(*counts.values(), strict=True)]
    average = sum(lengths.values()) / max(len(lengths), 1)
    for index, row in counts.items():
        worth = (saturation(count, lengths[index] / average) for count in row)
        scores[index] = (_SATURATION + 1) * sum(each * weight for each, weight in zip(worth, weights, strict=True))
    return scores
