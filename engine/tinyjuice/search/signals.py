"""The reasons to think that a file answers a query, each measured from 0 to about 1."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import add

from tinyjuice.code.declarations import LOCAL, is_import
from tinyjuice.search.evidence import WHOLE, Evidence, name_quality
from tinyjuice.search.query import Query, Term
from tinyjuice.search.scoring import TYPICAL_BYTES, Signals, saturation
from tinyjuice.text.ranking import STOP_WORDS, term_prefix, word_terms, words

_PASSAGE_LINES = 30
_FOLDER_NAMED_FILES = ("index", "mod", "__init__", "init", "main", "lib")
_OTHER_CASE = 0.4  # a name that differs in case or a leading _ loses to the exact one, even in a test
_LARGE_LINES = 3000  # beyond this, more lines earn nothing


def path_signals(path: str, query: Query, shares: Sequence[float]) -> Signals:
    """`shares` is each term's part of the query's weight."""
    *folders, name = path.split("/")
    title = name.lstrip(".").partition(".")[0]
    if title in _FOLDER_NAMED_FILES and folders and folders[-1] != "src":
        title = folders[-1]
    in_title = [_label_match(title, term) for term in query.terms]
    in_folders = [max((_label_match(folder, term) for folder in folders), default=0) for term in query.terms]
    parts = _parts(title)
    explained = sum(max(_label_match(part, term) for term in query.terms) for part in parts) / max(len(parts), 1)
    spelled = _squeezed(query.symbol) == _squeezed(title)
    lowered = f"/{path.lower()}"
    return {
        "file_name": _weighted(in_title, shares),
        "whole_file_name": 1.0 if spelled and parts else explained,
        "folder": _weighted((max(folder - own, 0) for folder, own in zip(in_folders, in_title, strict=True)), shares),
        "named_file": float(any(lowered.endswith(f"/{wanted}") for wanted in query.file_names)),
        "qualifier": float(any(_label_match(path, Term(each.lower(), each.lower())) for each in query.qualifiers)),
    }


def text_signals(evidence: Evidence, query: Query, shares: Sequence[float]) -> Signals:
    source = evidence.source
    zeros = [0.0] * len(shares)
    counts = zeros.copy()
    halves: dict[int, list[float]] = {}  # a passage is any two neighbours
    for line, found in evidence.hits.items():
        half = halves.setdefault(line // (_PASSAGE_LINES // 2), zeros.copy())
        for index, quality in found.items():
            counts[index] += quality
            half[index] += quality
    passages = (map(add, half, halves.get(place + 1, zeros)) for place, half in halves.items())
    length = len(source.text) / TYPICAL_BYTES
    return {
        "file": _weighted((saturation(count, length) for count in counts), shares),
        "passage": max((_weighted(map(saturation, passage), shares) for passage in passages), default=0),
        "line": max((evidence.coverage(line, shares) for line in evidence.hits), default=0),
        "phrase": quoted_share(len(set().union(*evidence.phrases.values())), query),
        "size": min(math.log1p(len(source.lines)) / math.log(_LARGE_LINES), 1) if evidence.hits else 0,
        "owner": float(bool(query.qualifiers) and query.qualifiers[-1] in source.text),
        "imported": float(bool(query.symbol) and any(is_import(source.lines[line]) for line in evidence.hits)),
        **_name_signals(evidence, query, shares),
    }


def quoted_share(found: int, query: Query) -> float:
    """The first phrase that is found counts most, since the others overlap it."""
    return math.sqrt(found / len(query.phrases)) if found else 0.0


def naming(name: str, query: Query) -> float:
    """How surely this is a name that the query spells."""
    if name in query.names:
        return 1.0
    return _OTHER_CASE if query.symbol and name.lower().lstrip("_$") == query.symbol.lower().lstrip("_$") else 0.0


def _name_signals(evidence: Evidence, query: Query, shares: Sequence[float]) -> Signals:
    counts = [0.0] * len(shares)
    best_name = 0.0
    defined: dict[str, float] = {}
    for line, (name, strength) in evidence.declarations.items():
        if certainty := naming(name, query):
            defined[name.lower()] = max(defined.get(name.lower(), 0), certainty * strength)
        if strength > LOCAL:
            matched = {index: name_quality(name, query.terms[index]) for index in evidence.hits[line]}
            for index, quality in matched.items():
                counts[index] += quality * strength
            explained = min(sum(matched.values()) / max(len(_parts(name)), 1), 1)
            best_name = max(best_name, explained * sum(shares[index] * each for index, each in matched.items()))
    return {
        "names": _weighted(map(saturation, counts), shares),
        "best_name": best_name,
        "definition": min(sum(defined.values()) / max(len(query.names), 1), 1),
    }


def _weighted(values: Iterable[float], shares: Sequence[float]) -> float:
    return sum(value * share for value, share in zip(values, shares, strict=True))


@lru_cache(maxsize=2**14)
def _parts(label: str) -> tuple[str, ...]:
    stems = (stem for word in words(label) for stem in word_terms(word)[:-1] or word_terms(word))
    return tuple(stem for stem in stems if stem not in STOP_WORDS)


@lru_cache(maxsize=2**15)
def _label_match(label: str, term: Term) -> float:
    """File names run words together and cut them short, so they match more loosely than text does."""
    parts, squeezed = _parts(label), _squeezed(label)
    if term.stem in parts or term.abbreviation in parts or (term.is_identifier and _squeezed(term.stem) == squeezed):
        return WHOLE
    is_shortened = any(len(part) >= 3 and term.stem.startswith(term_prefix(part)) for part in parts)  # "conf"
    is_inside = len(term.prefix) >= 3 and term.prefix in squeezed  # "appconfig"
    return WHOLE / 2 if is_inside or (is_shortened and not term.is_identifier) else 0


def _squeezed(label: str) -> str:
    return label.lower().replace("_", "").replace("-", "")
