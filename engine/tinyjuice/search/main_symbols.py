"""A folder's source files and their main symbols, in the order of how many other files name them."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath

from tinyjuice.code.definitions import Parser, find_definitions
from tinyjuice.code.model import CALLABLES, GROUPS, VALUES, Definition
from tinyjuice.search.corpus import Corpus, source_language
from tinyjuice.text.paths import Roles
from tinyjuice.text.ranking import word_terms

# A map shows a few hundred files at most, so a large tree is sampled: a second or two of reading and of parsing.
_READ_CHARS = 16 * 2**20
_PARSED_CHARS = 3 * 2**20
_MAX_FILE_BYTES = 500_000
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]+")
_PLAIN_WORD = 0.2  # most uses of "get" or "data" mean something else
_VALUE = 0.5  # a constant says less about a file than a type or function does
_PRIVATE = 0.1
_SUNK = 3  # nobody maps a project to see its tests, so their usual discount is cubed
_NOT_TYPES = CALLABLES | VALUES | GROUPS | {"conformance"}
_NAMELESS = ("_", "constructor", "initialize")
_INCLUDE_GUARD = re.compile(r"[A-Z\d_]+_(?:H|HH|HPP|INCLUDED)_*")  # UV_UNIX_H_
_FILE_SYMBOLS = 5  # a file ranks by its best few, so that length alone does not lift it


@dataclass(frozen=True, slots=True)
class Symbol:
    definition: Definition
    references: float
    members: list[str]
    """Its public methods, most referenced first."""


def main_symbols(corpus: Corpus, parser: Parser) -> tuple[dict[str, list[Symbol]], int]:
    """Files and symbols, both most referenced first, and the number of source files that were not parsed."""
    sources = {path: language for path in corpus.files if (language := source_language(path))}
    texts, weights = _sample(corpus, sources)
    mentions = Counter(chain.from_iterable(set(_IDENTIFIER.findall(text)) for text in texts.values()))
    parsed, room = {}, _PARSED_CHARS
    for path in sorted(texts, key=lambda path: (-weights[path], -mentions[PurePosixPath(path).stem])):
        room -= len(texts[path])
        if room < 0 or corpus.expired():
            break
        parsed[path] = [each for each in find_definitions(texts[path], sources[path], parser) if _is_symbol(each)]
    parsed = _without_wrappers(parsed)
    definers = Counter(name for found in parsed.values() for name in {each.name for each in found})
    symbols = {path: _symbols(found, mentions, definers) for path, found in parsed.items()}

    def standing(path: str) -> tuple[float, str]:
        return -(1 + sum(each.references for each in symbols[path][:_FILE_SYMBOLS])) * weights[path] ** _SUNK, path

    return {path: symbols[path] for path in sorted(symbols, key=standing) if symbols[path]}, len(sources) - len(parsed)


def _sample(corpus: Corpus, paths: Iterable[str]) -> tuple[dict[str, str], dict[str, float]]:
    """The texts of as many files as there is room for, and the share of its score that each keeps for its role."""
    roles = Roles()
    weights = {path: roles.weight(corpus.files[path]) for path in paths}
    texts, room = {}, _READ_CHARS
    for path in sorted(weights, key=lambda path: (-weights[path], path.count("/"))):
        if room < 0 or corpus.expired():
            break
        if corpus.size(path) <= _MAX_FILE_BYTES and (source := corpus.read(path)):
            room -= len(source.text)
            texts[path] = source.text
            weights[path] = min(weights[path], roles.content_weight(source.text))
    return texts, weights


def _is_symbol(definition: Definition) -> bool:
    return not (definition.is_local or definition.name in _NAMELESS or _INCLUDE_GUARD.fullmatch(definition.name))


def _without_wrappers(parsed: dict[str, list[Definition]]) -> dict[str, list[Definition]]:
    """A module or class that a file reopens only to put other types in is that file's namespace, not its subject."""
    every = [each for found in parsed.values() for each in found]
    openings = Counter(each.qualified_name for each in every)
    holders = {each.parent for each in every} - {each.parent for each in every if each.kind in _NOT_TYPES}
    holders |= {each for each in every if each.kind == "module"} - {e.parent for e in every if e.kind in CALLABLES}
    wrappers = {each for each in holders if each and openings[each.qualified_name] > 1}
    return {path: [each for each in found if each not in wrappers] for path, found in parsed.items()}


def _symbols(definitions: list[Definition], mentions: Counter[str], definers: Counter[str]) -> list[Symbol]:
    outer = {each for each in definitions if each.kind not in (*GROUPS, "module")}

    def references(each: Definition) -> float:
        others = max(mentions[each.name.rpartition(".")[2]] - definers[each.name], 0) / definers[each.name]
        is_plain = each.name.islower() and len(word_terms(each.name)) == 1
        is_inner = each.kind not in _NOT_TYPES and each.parent in outer
        factors = (_PLAIN_WORD, is_plain), (_VALUE, each.kind in VALUES), (_PRIVATE, not each.is_public or is_inner)
        return (others + 0.5) * min((factor for factor, applies in factors if applies), default=1)

    members: dict[str, list[str]] = {each.name: [] for each in definitions if each.kind not in _NOT_TYPES}
    main: dict[str, Definition] = {}
    for each in sorted(definitions, key=references, reverse=True):
        owner = each.qualified_name.removesuffix(each.name).rstrip(".").rpartition(".")[2]
        if each.kind not in _NOT_TYPES:
            main.setdefault(each.name, each)
        elif owner in members:
            if each.kind in CALLABLES and each.is_public and each.name != owner and not each.name.startswith("_"):
                members[owner].append(each.name)
        elif each.kind in CALLABLES or (each.kind in VALUES and (not each.parent or each.parent.kind in GROUPS)):
            main.setdefault(each.name, each)
    symbols = []
    for name, each in main.items():
        methods = list(dict.fromkeys(members.get(name, ())))
        # A type is also used through its methods, by files that never name it.
        symbols.append(Symbol(each, references(each) * (1 + math.log10(1 + len(methods))), methods))
    return sorted(symbols, key=lambda symbol: -symbol.references)
