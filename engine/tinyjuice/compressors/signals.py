"""Cheap signs that a piece of data matters: it speaks of a failure, or it holds a word of the query."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from json import dumps

from tinyjuice.text.ranking import query_terms, relevance

_FAILURE_STEMS = (
    "error", "fail", "fatal", "exception", "panic", "critical", "crash", "denied", "refused", "timeout", "timed out",
    "traceback", "unhealthy", "killed",
)  # fmt: skip
# A word reports nothing when it is part of a name or a flag (thiserror, error-ex, --timeout) or a key ("errors": []).
FAILURE = re.compile(
    rf"""(?:(?<![a-z/@#-])|(?<=\\n)|(?<=[a-z])(?=[A-Z]))(?i:{"|".join(_FAILURE_STEMS)})"""
    r"""(?!\w{0,40}(?:["']\s?:|[-/@]|\.[a-z]))"""
)

SECONDARY_WEIGHT = 0.5  # the source explains what tests, documents, vendored code and tools' settings only follow
_SECONDARY = re.compile(
    r"(?i)(?:^|[/_.-])(?:tests?|specs?|docs?|examples?|vendor|dist|node_modules)[/_.-]|\.(?:md|rst)$"
    r"|(?:^|/)(?:\.\w|change(?:log|s)$)"
)

_HITS_PER_TERM = 3000  # a term with more than this picks out nothing
_SHORTLIST = 300


def is_secondary(path: str) -> bool:
    return _SECONDARY.search(path) is not None


def failing(texts: Sequence[str]) -> list[int]:
    """The indexes of the texts that speak of a failure. Substring search over them all is far faster than a regex."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", " ") for text in texts)
    folded = joined.lower()
    if len(folded) != len(joined):
        folded = joined.replace("\u0130", "I").lower()  # the one letter whose lower case is longer
    found = set()
    for stem in _FAILURE_STEMS:
        index = counted = 0
        at = folded.find(stem)
        while at >= 0:
            if FAILURE.match(joined, at):
                index, counted = index + joined.count("\0", counted, at), at
                found.add(index)
            at = folded.find(stem, at + 1)
    return sorted(found)


def term_patterns(query: str) -> list[re.Pattern[str]]:
    """A pattern for each term of the query, which also finds it in JSON's escapes."""
    patterns = []
    for term in query_terms(query):
        # A stem is a prefix of its word but for its last letter.
        prefix = term[:-1] if len(term) > 3 and term.isalpha() else term
        spelling = "|".join(map(re.escape, dict.fromkeys([prefix, dumps(prefix)[1:-1]])))
        patterns.append(re.compile(rf"{term}(?<!\d{term})(?!\d)" if term.isdecimal() else spelling, re.IGNORECASE))
    return patterns


def matching(query: str, text: str, starts: Sequence[int], passage: Callable[[int], str]) -> list[int]:
    """The pieces of `text`, which `starts` bounds, that match the query, best first."""
    count = len(starts) - 1
    rarity: defaultdict[int, float] = defaultdict(float)
    for pattern in term_patterns(query):
        hits: list[int] = []
        at = starts[0]
        while len(hits) < _HITS_PER_TERM and (found := pattern.search(text, at, starts[-1])):
            hits.append(bisect_right(starts, found.start()) - 1)
            at = starts[hits[-1] + 1]
        # A term that nearly every piece has, such as a key's name, tells none apart.
        if hits and len(hits) <= max(0.8 * (hits[-1] + 1 if len(hits) == _HITS_PER_TERM else count), 1):
            for index in hits:
                rarity[index] += 1 / len(hits)
    shortlist = sorted(rarity, key=lambda index: (-rarity[index], index))[:_SHORTLIST]
    scores = relevance(query, [passage(index) for index in shortlist])
    ranked = sorted((-rarity[index], -score, index) for index, score in zip(shortlist, scores, strict=True) if score)
    return [index for *_, index in ranked]
