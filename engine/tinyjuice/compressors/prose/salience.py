"""Score passages of prose by the query, and by the facts in them: identifiers, numbers and warnings."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from tinyjuice.compressors.prose.tags import outside
from tinyjuice.compressors.transforms import Request
from tinyjuice.errors import DeclinedError
from tinyjuice.text.markdown import Extent, Sections, pieces, without_links
from tinyjuice.text.ranking import query_terms, relevance, terms
from tinyjuice.views.selection import Span

_PASSAGE_CHARS = 400
_WHOLE_PARAGRAPH_CHARS = 800
# `code`, --flag, snake_case or a.dotted/path, camelCase
_IDENTIFIER = re.compile(r"`\S|(?<![\w-])--[a-z][\w-]++|\b[^\W_]++[_/.]\w\w++|\b[A-Z]?[a-z]++[A-Z]\w++")
_NUMBER = re.compile(r"\d")
_CUE = re.compile(
    r"\b(?:must|never|cannot|don't|required?s?|warning|caution|important|deprecated|breaking|removed|error"
    r"|fail(?:s|ed|ure)?|because|caused?|fix(?:ed)?|workaround|decided|decision|deadline|conclusion|default)\b"
)
_QUERY_WEIGHT = 10.0  # what was asked for outranks any amount of general interest
_WEAK_MATCH = 0.3  # below this share of the best match, a passage has only the query's common words
_CUE_WEIGHT = 1.5  # rules, causes and decisions are what a reader acts on
_IDENTIFIER_WEIGHT = 1.0  # names are what a reader searches for next
_NUMBER_WEIGHT = 0.7  # figures cannot be guessed, but many are incidental
_LEAD_WEIGHT = 1.0  # a section's first paragraph says what it is about
_OPENING_WEIGHT = 4.0  # and the text's first says what all of it is about
_SAME_WORDS = 0.8  # the share of words in common that makes a near-duplicate
_COMPARED_BUDGETS = 3  # this many budgets' worth of distinct passages is more than a view can take
_MAX_KEPT = 300  # each is compared with every later passage
_MAX_COMPARED = 5000


def salient_spans(request: Request, tagged: list[Extent], root: Span | None) -> list[Span]:
    """Spans outside `tagged`, each under its heading, and all under `root`."""
    text, sections = request.text, Sections(request.source)
    room = request.budget.chars
    extents = [part for passage in _passages(sections, room) for part in outside(passage, tagged)]
    passages = [without_links(text[start:stop]) for start, stop in extents]
    owners = [sections.heading_index(start) for start, _ in extents]
    titles = [*(heading.title for heading in sections.headings), ""]
    matches = _matches(request.query, passages, [titles[owner] for owner in owners])
    scores = [_QUERY_WEIGHT * match + _facts(passage) for match, passage in zip(matches, passages, strict=True)]
    if not any(scores):
        raise DeclinedError("no signal to choose passages by")
    for index, owner in enumerate(owners):
        if index == 0 or owner != owners[index - 1]:
            scores[index] += _LEAD_WEIGHT if index else _OPENING_WEIGHT
    headings = {
        index: Span(heading.start, heading.stop, parent=root)
        for index, heading in enumerate(sections.headings)
        if outside((heading.start, heading.stop), tagged) == [(heading.start, heading.stop)]
    }
    ranked = sorted(
        (index for index, score in enumerate(scores) if score and passages[index].strip()),
        key=lambda index: (not matches[index], -scores[index]),
    )
    return [
        Span(*extents[index], scores[index], tier=0 if matches[index] else 1, parent=headings.get(owners[index], root))
        for index in _distinct(ranked, passages, request.query, room * _COMPARED_BUDGETS)
    ]


def _passages(sections: Sections, room: int) -> Iterator[Extent]:
    text, longest = sections.source.text, min(_WHOLE_PARAGRAPH_CHARS, room // 3)
    for start, stop in sections.blocks:
        if stop - start <= longest:
            yield start, stop
        else:
            yield from pieces(text, (start, stop), min(_PASSAGE_CHARS, longest), longest)


def _matches(query: str, passages: list[str], titles: list[str]) -> list[float]:
    """From 0 to 1."""
    scores = relevance(query, [f"{title}\n{passage}" for title, passage in zip(titles, passages, strict=True)])
    best = max(scores, default=0)
    return [score / best if score > best * _WEAK_MATCH else 0.0 for score in scores]


def _facts(passage: str) -> float:
    """The tenth number in a passage adds less than the first."""
    weights = [*filter(None, map(_word_weight, set(passage.split())))]
    if "o not " in passage:  # "Do not" or "do not"
        weights.append(_CUE_WEIGHT)
    return sum(weight * math.log1p(weights.count(weight)) for weight in sorted(set(weights)))


@lru_cache(maxsize=2**15)
def _word_weight(word: str) -> float:
    if _IDENTIFIER.search(word):
        return _IDENTIFIER_WEIGHT
    if _NUMBER.search(word):
        return _NUMBER_WEIGHT
    return _CUE_WEIGHT if _CUE.search(word.lower()) else 0.0


def _distinct(ranked: list[int], passages: list[str], query: str, room: int) -> Iterator[int]:
    """The best passages, less those that repeat a better one. A word of the query or a negation is a difference."""
    telling = {*query_terms(query), "not", "no", "never", "cannot", "t"}  # "t" is the end of "don't"
    kept: list[set[str]] = []
    firsts: dict[str, int] = {}
    for index in ranked:
        firsts.setdefault(passages[index].strip(), index)
    for passage, index in islice(firsts.items(), _MAX_COMPARED):
        words = set(terms(passage))
        if not any(_is_near(words, other) and telling.isdisjoint(words ^ other) for other in kept[-_MAX_KEPT:]):
            kept.append(words)
            yield index
            room -= len(passage)
            if room < 0:
                return


def _is_near(words: set[str], other: set[str]) -> bool:
    return len(words & other) >= max(len(words), len(other)) * _SAME_WORDS
