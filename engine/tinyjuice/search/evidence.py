"""Where a query's terms are in one file. Only the places that match are looked at, so nothing is tokenised whole."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from tinyjuice.code.declarations import Declaration, declaration_in
from tinyjuice.search.query import Query, Term
from tinyjuice.text.patterns import with_either_accents
from tinyjuice.text.ranking import word_terms
from tinyjuice.text.source import Source

_MAX_HITS = 3000  # for one term in one file: its score levelled off long before
WHOLE = 1.0
_ABBREVIATED = 0.5
_PART = 0.3  # "pool" in "threadpool" is a hit, but "log" in "catalog" looks the same
_MIN_START_CHARS, _MIN_END_CHARS = 3, 4  # of a term that is only the start, or the end, of a word
_OPERATOR = r"[-+*/%&|^~<>=!?:]"
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")  # before "Pool" in threadPool or HTTPPool


@dataclass(slots=True)
class Evidence:
    source: Source
    is_code: bool
    hits: dict[int, dict[int, float]] = field(default_factory=dict)
    """By 0-based line, how well it matches each term that it has."""
    columns: dict[int, int] = field(default_factory=dict)
    """Where in each of those lines to look."""
    declarations: dict[int, Declaration] = field(default_factory=dict)
    """What those lines declare."""
    phrases: dict[int, set[str]] = field(default_factory=dict)
    """By line, the query's phrases that it has."""

    def coverage(self, line: int, shares: Sequence[float]) -> float:
        """The part of the query's weight that a line has."""
        return sum(shares[index] * quality for index, quality in self.hits[line].items())


def gather(source: Source, query: Query, *, is_code: bool, comments: tuple[str, ...]) -> Evidence:
    """`comments` are the signs that open one here. In a comment, HTTP is only a word and `//` is no operator."""
    evidence = Evidence(source, is_code)
    lowered = source.text.replace("\u0130", "i").lower()  # the one letter whose lower case is longer
    for index, term in enumerate(query.terms):
        for line, column, quality in _by_line(source.text, _occurrences(source.text, lowered, term)):
            if term.written and _is_in_comment(source.lines[line], column, comments):
                continue
            found = evidence.hits.setdefault(line, {})
            if quality > found.get(index, 0):
                found[index] = quality
                evidence.columns[line] = column
    for phrase in filter(lowered.__contains__, query.phrases):
        places = islice(re.finditer(re.escape(phrase), lowered), _MAX_HITS)
        for line, column, _ in _by_line(source.text, ((place.start(), WHOLE) for place in places)):
            evidence.phrases.setdefault(line, set()).add(phrase)
            evidence.columns[line] = column
            evidence.hits.setdefault(line, {})
    if is_code:
        lines = source.lines
        evidence.declarations = {line: each for line in evidence.hits if (each := declaration_in(lines[line]))}
    return evidence


def _is_in_comment(line: str, column: int, comments: tuple[str, ...]) -> bool:
    opens_one = line.startswith(comments, column) and line[column] != "*" and line[column - 1 : column].isspace()
    return opens_one or line.lstrip().startswith((*comments, "# "))


@lru_cache(maxsize=2**14)
def name_quality(name: str, term: Term) -> float:
    """How well a definition's name matches a term."""
    return max((quality for _, quality in _occurrences(name, name.replace("\u0130", "i").lower(), term)), default=0)


def _by_line(text: str, places: Iterator[tuple[int, float]]) -> Iterator[tuple[int, int, float]]:
    line = line_start = passed = 0
    for offset, quality in sorted(places):
        if ends := text.count("\n", passed, offset):
            line, line_start = line + ends, text.rfind("\n", passed, offset) + 1
        passed = offset
        yield line, offset - line_start, quality


def _occurrences(text: str, lowered: str, term: Term) -> Iterator[tuple[int, float]]:
    if term.written:
        yield from ((found.start(), WHOLE) for found in islice(_written_finder(term.written).finditer(text), _MAX_HITS))
        return
    yield from _places(text, lowered, term.prefix, term.stem, term.is_identifier)
    if short := term.abbreviation:
        places = _places(text, lowered, short, word_terms(short)[0], False)
        yield from ((start, _ABBREVIATED) for start, quality in places if quality == WHOLE)


def _places(text: str, lowered: str, prefix: str, stem: str, is_identifier: bool) -> Iterator[tuple[int, float]]:
    for found in islice(_finder(prefix).finditer(lowered), _MAX_HITS):
        start, stop = found.span()
        if quality := _quality(text[start - 1 : start], text[start : stop + 1], prefix, stem, is_identifier):
            yield start, quality


@lru_cache(maxsize=256)
def _written_finder(written: str) -> re.Pattern[str]:
    """It stands apart from more of its kind: POST is not in POSTGRES, nor == in ===, nor // in a URL."""
    text = re.escape(written)
    before, after = (r"[^\W_]" if edge.isalnum() else _OPERATOR for edge in (written[0], written[-1]))
    return re.compile(rf"{text}(?<!{before}{text})(?!{after})")


@lru_cache(maxsize=256)
def _finder(prefix: str) -> re.Pattern[str]:
    # A very short prefix is inside countless words, which would use up the hits allowed.
    ending = "(?![a-z]{2})" if len(prefix) < 2 and prefix.isascii() else "[a-z]{0,20}"
    return re.compile(with_either_accents(re.escape(prefix)) + ending)


@lru_cache(maxsize=2**15)
def _quality(before: str, found: str, prefix: str, stem: str, is_identifier: bool) -> float:
    """`found` starts with the prefix and runs one character past the letters that follow it."""
    if not prefix.isascii():
        return WHOLE
    if is_identifier:
        after = found[len(prefix) : len(prefix) + 1]
        return _PART if any(edge.isalnum() or edge == "_" for edge in (before, after)) else WHOLE
    starts_word = not before.isalpha() or bool(_HUMP.match(before + found, 1))
    parts = word_terms(found) if found.isascii() else word_terms(found[:-1])
    if starts_word and parts[:1] == (stem,):
        return WHOLE
    if starts_word:
        return _PART if len(prefix) >= _MIN_START_CHARS else 0
    return _PART if parts[:1] == (stem,) and len(prefix) >= _MIN_END_CHARS else 0
