"""What each sign of relevance is worth.

Texts in memory are scored by rank-bm25, which needs every document as a list of terms. A search has only ripgrep's
counts, and tokenising a project on each call would take seconds. So BM25's rarity and saturation are worked out here.
"""

import math
from collections.abc import Mapping, Sequence

from tinyjuice.search.query import Query, Term

Signals = dict[str, float]

_WORD_WEIGHTS = {
    "file": 1.0,  # the file is about these words
    "passage": 1.0,  # they occur together
    "line": 0.3,  # one line, often a comment or a message, says the same thing
    "names": 0.1,  # it defines things named with them
    "best_name": 0.6,  # one name says little else
    "file_name": 0.8,
    "whole_file_name": 0.4,  # the file's name says nothing that the query does not
    "folder": 1.0,
    "definition": 0.2,  # it defines an identifier that the query spells
    "size": 0.9,  # more of a project's behaviour is in its long files
    "phrase": 1.5,  # an error message is in one place, word for word
    "named_file": 2.0,
}
_SYMBOL_WEIGHTS = {
    "definition": 12.0,  # more than all the rest, even in a test
    "named_file": 16.0,  # "app.py" is a file before it is an attribute of app
    "member": 6.0,  # the definition is inside the class that the query names
    "owner": 3.0,  # it at least speaks of that class, so it is among the files that are parsed to find out
    "whole_file_name": 1.2,  # with file_name, more than any density of matches
    "file_name": 0.6,
    "qualifier": 1.0,
    "phrase": 0.5,
    "file": 0.5,
    "names": 0.4,
    "size": 0.3,
    "imported": 0.1,  # it imports or exports the name, so it really uses it
}
_FILLER = 0.5  # of its weight, what a word such as "handle" keeps
_REPEAT = 0.12  # POST counts as the word "post" already, and with more, each acronym would decide a ranking
TYPICAL_BYTES = 12_000  # of a source file; it stands in for BM25's average length
_SATURATION = 1.2  # BM25's k1: how soon repeats of a term stop adding to a score
_LENGTH_DISCOUNT = 0.75  # BM25's b: how far a long file's counts are marked down


def score(signals: Signals, query: Query, kept: float = 1.0) -> float:
    """`kept` is the share that the file's role leaves it. A symbol's definition is wanted wherever it is."""
    weights = _SYMBOL_WEIGHTS if query.symbol else _WORD_WEIGHTS
    total = sum(weights.get(name, 0) * value for name, value in signals.items())
    defining = weights["definition"] * signals.get("definition", 0) if query.symbol else 0
    return (total - defining) * kept + defining * math.sqrt(kept)


def term_shares(counts: Mapping[str, Sequence[int]], terms: Sequence[Term], files: int) -> list[float]:
    """Each term's part of the query's weight. A term that no file has tells nothing apart.

    Rarity counts by its square root: a project's subjects are in many of its files, and a question's rarest word is
    often only the asker's way of putting it.
    """
    holding = [len(column) - column.count(0) for column in zip(*counts.values(), strict=True)] or [0] * len(terms)
    weights = []
    for term, count in zip(terms, holding, strict=True):
        rarity = math.log((files + 1) / ((count or files // 2) + 0.5))  # positive even when every file has the term
        is_repeat = term.written and any(other.prefix in term.prefix for other in terms if not other.written)
        weights.append(math.sqrt(rarity) * (_FILLER if term.is_filler else _REPEAT if is_repeat else 1))
    return [weight / sum(weights) for weight in weights]


def saturation(count: float, relative_length: float = 1.0) -> float:
    """The worth, from 0 to 1, of `count` uses in a file that is `relative_length` times as long as a typical one."""
    return count / (count + _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * relative_length))
