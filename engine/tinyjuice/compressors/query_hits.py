"""Which pieces of a large text hold the words of a query, without tokenising them all."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from json import dumps

from tinyjuice.text.ranking import query_terms, relevance, term_prefix

_HITS_PER_TERM = 3000  # a term with more than this picks out nothing
_NEARLY_ALL = 0.8
_SHORTLIST = 300


def term_patterns(query: str) -> list[re.Pattern[str]]:
    """A pattern for each term of the query, which also finds it in JSON's escapes."""
    patterns = []
    for term in query_terms(query):
        prefix = term_prefix(term)
        spelling = "|".join(map(re.escape, dict.fromkeys([prefix, dumps(prefix)[1:-1]])))
        patterns.append(re.compile(rf"{term}(?<!\d{term})(?!\d)" if term.isdecimal() else spelling, re.IGNORECASE))
    return patterns


def matching(query: str, text: str, starts: Sequence[int], passage: Callable[[int], str]) -> list[int]:
    """The pieces of `text`, which `starts` bounds, that match the query, best first."""
    # Each term shares one vote among the pieces that have it, so that those with a rare term make the shortlist.
    votes: defaultdict[int, float] = defaultdict(float)
    for pattern in term_patterns(query):
        pieces = _pieces_with(pattern, text, starts)
        for index in pieces:
            votes[index] += 1 / len(pieces)
    shortlist = sorted(votes, key=lambda index: (-votes[index], index))[:_SHORTLIST]
    scores = dict(zip(shortlist, relevance(query, [passage(index) for index in shortlist]), strict=True))
    return sorted((index for index in shortlist if scores[index]), key=lambda index: -scores[index])


def _pieces_with(pattern: re.Pattern[str], text: str, starts: Sequence[int]) -> list[int]:
    """Empty if nearly all have it, as with a key's name: such a term tells none apart."""
    pieces: list[int] = []
    position = starts[0]
    while len(pieces) < _HITS_PER_TERM and (found := pattern.search(text, position, starts[-1])):
        pieces.append(bisect_right(starts, found.start()) - 1)
        position = starts[pieces[-1] + 1]
    searched = pieces[-1] + 1 if len(pieces) == _HITS_PER_TERM else len(starts) - 1
    return pieces if len(pieces) <= max(_NEARLY_ALL * searched, 1) else []
