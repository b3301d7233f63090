"""Order files: first roughly, from counts and paths alone, then a shortlist by what reading them shows."""

import heapq
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import call

from tinyjuice.search.query import Query, Term
from tinyjuice.search.signals import Signals, path_signals
from tinyjuice.search.weighting import TYPICAL_BYTES, rarity, saturation
from tinyjuice.text.paths import Roles

WORD_WEIGHTS = {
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
SYMBOL_WEIGHTS = {
    "definition": 12.0,  # more than all the rest, even in a test
    "named_file": 16.0,  # "app.py" is a file before it is an attribute of app
    "member": 6.0,  # the definition is inside the class that the query names
    "whole_file_name": 1.2,  # with file_name, more than any density of matches
    "file_name": 0.6,
    "qualifier": 1.0,
    "phrase": 0.5,
    "file": 0.5,
    "names": 0.4,
    "size": 0.3,
    "imported": 0.1,  # it imports or exports the name, so it really uses it
}
_FILLER = 0.5
_WEIGHED_FILES = 400  # of the roughly best, how many have their size looked up


def score(signals: Signals, query: Query, kept: float = 1.0) -> float:
    """`kept` is the share that the file's role leaves it. A symbol's definition is wanted wherever it is."""
    weights = SYMBOL_WEIGHTS if query.symbol else WORD_WEIGHTS
    total = sum(weights.get(name, 0) * value for name, value in signals.items())
    defining = weights["definition"] * signals.get("definition", 0) if query.symbol else 0
    return (total - defining) * kept + defining * math.sqrt(kept)


def term_shares(counts: Mapping[str, Sequence[int]], terms: Sequence[Term], files: int) -> list[float]:
    """Each term's part of the query's weight. A term that no file has tells nothing apart.

    Rarity counts by its square root: a project's subjects are in many of its files, and a question's rarest word is
    often only the asker's way of putting it.
    """
    holding = [len(column) - column.count(0) for column in zip(*counts.values(), strict=True)] or [0] * len(terms)
    weights = [
        math.sqrt(rarity(count or files // 2, files)) * (_FILLER if term.is_filler else 1)
        for term, count in zip(terms, holding, strict=True)
    ]
    return [weight / sum(weights) for weight in weights]


def rough_order(
    files: Mapping[str, str],
    counts: Mapping[str, Sequence[int]],
    known: Mapping[str, Signals],
    query: Query,
    shares: Sequence[float],
    size_of: Callable[[str], int],
) -> list[str]:
    """Every file with a term in its text or its name, best first. `known` holds the signals found so far."""
    scale = score(dict.fromkeys(("file", "passage", "names"), 1), query)
    # Looking a count's worth up is several times faster than working it out for each of many thousand files.
    worths = [cache(lambda count, share=share: scale * share * saturation(count)) for share in shares]
    scores = {path: sum(map(call, worths, row)) for path, row in counts.items()}
    fixed = {path: score(signals, query) for path, signals in known.items()}
    for path in _named(files, scores, query):
        signals = path_signals(files[path], query, shares)
        if path in counts or signals["named_file"] or signals["whole_file_name"] == 1:
            fixed[path] = fixed.get(path, 0) + score(signals, query)
    scores |= {path: scores.get(path, 0) + bonus for path, bonus in fixed.items()}
    ordered, roles = sorted(sorted(scores), key=scores.__getitem__, reverse=True), Roles(query.text)
    best: list[tuple[float, int, str]] = []
    for place, path in enumerate(ordered):
        if len(best) == _WEIGHED_FILES and scores[path] <= best[0][0]:
            break
        push = heapq.heappushpop if len(best) == _WEIGHED_FILES else heapq.heappush
        push(best, (scores[path] * roles.weight(files[path]), -place, path))

    def weighed(path: str) -> tuple[float, str]:
        # A long file is marked down only half way, since its best passage may be as good as any.
        length = math.sqrt(size_of(path) / TYPICAL_BYTES)
        uses = zip(counts.get(path, ()), shares, strict=False)
        estimate = fixed.get(path, 0) + scale * sum(saturation(count, length) * share for count, share in uses if count)
        return -estimate * roles.weight(files[path]), path

    return list(dict.fromkeys([*sorted((path for _, _, path in best), key=weighed), *ordered]))


def _named(files: Mapping[str, str], scores: Mapping[str, float], query: Query) -> list[str]:
    """The files whose name may say something of the query. Of very many, those whose text says most."""
    labels = [text for term in query.terms for text in (term.prefix[:4], term.abbreviation) if len(text) > 1]
    hint = re.compile("|".join(map(re.escape, labels)) or "(?!)")
    spelled = {name.rpartition("/")[2] for name in query.file_names}
    names = ((path, path.rpartition("/")[2].lower()) for path in files)
    hinted = [
        (name not in spelled, -scores.get(path, 0), path)
        for path, name in names
        if name in spelled or hint.search(name)
    ]
    return [path for *_, path in heapq.nsmallest(_WEIGHED_FILES, hinted)]
