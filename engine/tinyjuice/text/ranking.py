"""Lexical relevance: the terms of a text, and BM25 over passages."""

import math
import re
import threading
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import Stemmer

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # kana, Han characters and Hangul
_word = cache(lambda: re.compile(rf"[{_CJK}]+|[^\W{_CJK}]+"))  # on first use, since such ranges compile slowly
_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")  # HTTPServer2 is HTTP, Server and 2

STOP_WORDS = frozenset(
    "a an and are as at be by do does for from how in is it of on or that the this to was what when where which "  # noqa: SIM905
    "who why with about also been but can could did has have i if into its my our should so than their then there "
    "these they those via we were will would you your".split()
)

_SATURATION = 1.2  # BM25's k1: how soon repeats of a term stop adding to a score

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def words(text: str) -> list[str]:
    return _word().findall(text)


def terms(text: str) -> list[str]:
    """Stemmed words. An identifier gives its parts and itself; unspaced scripts give character pairs."""
    return list(chain.from_iterable(map(word_terms, words(text))))


def query_terms(query: str) -> list[str]:
    """Distinct terms, without stop words unless the query has nothing else."""
    telling = [word for word in words(query) if word.lower() not in STOP_WORDS] or words(query)
    return list(dict.fromkeys(term for word in telling for term in word_terms(word)))


@lru_cache(maxsize=2**16)
def word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii() and re.match(f"[{_CJK}]", word):
        return tuple(word[start : start + 2] for start in range(max(len(word) - 1, 1)))
    parts = _WORD_PART.findall(word) if word.isascii() else word.split("_")
    with _stemmer_lock:
        stems: list[str] = _stemmer.stemWords([part.lower() for part in parts if part])
    return (*stems, word.lower()) if len(stems) > 1 else tuple(stems)


def term_prefix(term: str) -> str:
    """What the words with this stem start with: "retr" for "retri" (retry), and "visib" for "visibl" (visibility)."""
    shortest = 6 if term.endswith("bl") else 4  # "tabl" stays whole, since "tab" starts too many other words
    return term[:-1] if len(term) >= shortest and term.endswith(("i", "e", "bl")) else term


def relevance(query: str, passages: Sequence[str]) -> list[float]:
    """The BM25 score of each passage; 0 for one that has no term of the query."""
    wanted = query_terms(query)
    # The words as written are looked for too: "try" and "using" do not start with their stems, "tri" and "use".
    prefixes = {term_prefix(term) for term in wanted} | (set(words(query.lower())) - STOP_WORDS)
    is_wanted = set(wanted).__contains__
    # An index of every word would be many times the size of the text. So only the passages that match are indexed,
    # each as a document of just the query's terms, and equal documents are one object.
    places, lengths = array("I"), array("I")
    documents: list[tuple[str, ...]] = []
    distinct: dict[tuple[str, ...], tuple[str, ...]] = {}
    for place, passage in enumerate(passages):
        if any(map(passage.lower().__contains__, prefixes)):  # rules out most passages without tokenising them
            found = terms(passage)
            if document := tuple(filter(is_wanted, found)):
                places.append(place)
                lengths.append(len(found))
                documents.append(distinct.setdefault(document, document))
    scores = [0.0] * len(passages)
    if not documents:  # rank-bm25 would raise
        return scores

    from rank_bm25 import BM25Plus  # loads numpy

    # BM25Okapi inverts the order when most documents have a term. BM25Plus pays its delta even for an absent term.
    index = BM25Plus(documents, k1=_SATURATION, delta=0)
    # Put back what the documents leave out: a passage's other words, and the passages that do not match.
    index.doc_len, index.avgdl = lengths, sum(lengths) / len(lengths)
    for term in index.idf:  # each is log((documents + 1) / those with the term)
        index.idf[term] += math.log((len(passages) + 1) / (len(documents) + 1))
    for place, score in zip(places, index.get_scores(wanted), strict=True):
        scores[place] = float(score)
    return scores
