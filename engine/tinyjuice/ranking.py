"""Lexical relevance: the terms of a text, and BM25 over passages."""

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
    "who why with".split()
)

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def terms(text: str) -> list[str]:
    """Stemmed words. An identifier gives its parts and itself; unspaced scripts give character pairs."""
    return [term for word in _WORD.findall(text) for term in word_terms(word)]


def query_terms(query: str) -> list[str]:
    """Distinct terms, without stop words unless the query has nothing else."""
    words = _WORD.findall(query)
    telling = [word for word in words if word.lower() not in STOP_WORDS] or words
    return list(dict.fromkeys(term for word in telling for term in word_terms(word)))


@lru_cache(maxsize=2**16)
def word_terms(word: str) -> tuple[str, ...]:
    if _UNSPACED.match(word):
        return tuple(word[start : start + 2] for start in range(max(len(word) - 1, 1)))
    parts = _WORD_PART.findall(word) if word.isascii() else word.split("_")
    with _stemmer_lock:
        stems: list[str] = _stemmer.stemWords([part.casefold() for part in parts if part])
    return (*stems, word.casefold()) if len(stems) > 1 else tuple(stems)


def relevance(query: str, passages: Sequence[str]) -> list[float]:
    """The BM25 score of each passage; 0 for one that has no term of the query."""
    wanted = query_terms(query)
    # A stem is a prefix of its word but for its last letter, so most passages are ruled out without tokenising.
    prefixes = {term[:-1] if len(term) > 3 else term for term in wanted}
    hits = {
        index: found
        for index, folded in enumerate(map(str.casefold, passages))
        if any(prefix in folded for prefix in prefixes) and not set(found := terms(passages[index])).isdisjoint(wanted)
    }
    scores = [0.0] * len(passages)
    if hits:
        from rank_bm25 import BM25Plus  # imports numpy, which a call with no query should not pay for

        # BM25Okapi would give a negative weight to a term that most of these passages have.
        for index, score in zip(hits, BM25Plus(list(hits.values()), delta=0).get_scores(wanted), strict=True):
            scores[index] = float(score)
    return scores
