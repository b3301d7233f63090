"""Which pieces of a large text hold the words of a query, without tokenising them all."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from json import dumps

from tinyjuice.text.ranking import query_terms, relevance

_HITS_PER_TERM = 3000  # a term with more than this picks out nothing
_SHORTLIST = 300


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
