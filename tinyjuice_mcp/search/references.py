"""A folder's source files and their main symbols, in the order of how many other files name them."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from tinyjuice.code.definitions import Definition, find_definitions
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import CALLABLES, GROUPS, VALUES
from tinyjuice.text.paths import Roles
from tinyjuice.text.ranking import word_terms
from tinyjuice_mcp.search.areas import Tree
from tinyjuice_mcp.search.reading import read_source, size_of
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.system.ripgrep import Watch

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
_INCLUDE_GUARD = re.compile(r"[A-Z\d_]+_(?:H|HH|HPP|INCLUDED)_*")
_FILE_SYMBOLS = 5  # a file ranks by its best few, so that length alone does not lift it


@dataclass(frozen=True, slots=True)
class Symbol:
    definition: Definition
    references: float
    members: list[str]
    """Its public methods, most referenced first."""


@dataclass(frozen=True, slots=True)
class _Code:
    path: str
    language: Language
    text: str
    weight: float


def main_symbols(tree: Tree, watch: Watch) -> tuple[dict[str, list[Symbol]], int]:
    """Files and symbols, both most referenced first, and the number of source files that were not parsed."""
    roles, mentions = Roles(), Counter[str]()
    sources = {path: language for path in tree.files if (language := language_for(path)) and language.family == "code"}
    files = []
    for code in _read(tree, sources, roles, watch):
        mentions.update(set(_IDENTIFIER.findall(code.text)))
        files.append(code)
    files.sort(key=lambda code: (-code.weight, -mentions[PurePosixPath(code.path).stem]))
    parsed, room = {}, _PARSED_CHARS
    for code in files:
        if (room := room - len(code.text)) < 0 or watch.expired():
            break
        found = find_definitions(code.text, code.language, parse_in_worker)
        parsed[code] = [each for each in found if _is_symbol(each)]
    parsed = _without_wrappers(parsed)
    definers = Counter(name for found in parsed.values() for name in {each.name for each in found})
    symbols = {code: _symbols(found, mentions, definers) for code, found in parsed.items()}

    def standing(code: _Code) -> tuple[float, str]:
        return -(1 + sum(each.references for each in symbols[code][:_FILE_SYMBOLS])) * code.weight**_SUNK, code.path

    ranked = {code.path: symbols[code] for code in sorted(symbols, key=standing) if symbols[code]}
    return ranked, len(sources) - len(parsed)


def _read(tree: Tree, sources: dict[str, Language], roles: Roles, watch: Watch) -> Iterator[_Code]:
    room = _READ_CHARS
    for path in sorted(sources, key=lambda path: (-roles.weight(tree.files[path]), path.count("/"))):
        if room < 0 or watch.expired():
            return
        if size_of(tree.base / path) <= _MAX_FILE_BYTES and (source := read_source(tree.base / path)):
            room -= len(source.text)
            weight = min(roles.weight(tree.files[path]), roles.content_weight(source.text))
            yield _Code(path, sources[path], source.text, weight)


def _is_symbol(definition: Definition) -> bool:
    return not (definition.is_local or definition.name in _NAMELESS or _INCLUDE_GUARD.fullmatch(definition.name))


def _without_wrappers(parsed: dict[_Code, list[Definition]]) -> dict[_Code, list[Definition]]:
    """A module or class that a file reopens only to put other types in is that file's namespace, not its subject."""
    every = [each for found in parsed.values() for each in found]
    openings = Counter(each.qualified_name for each in every)
    holders = {each.parent for each in every} - {each.parent for each in every if each.kind in _NOT_TYPES}
    holders |= {each for each in every if each.kind == "module"} - {e.parent for e in every if e.kind in CALLABLES}
    wrappers = {each for each in holders if each and openings[each.qualified_name] > 1}
    return {code: [each for each in found if each not in wrappers] for code, found in parsed.items()}


def _symbols(definitions: list[Definition], mentions: Counter[str], definers: Counter[str]) -> list[Symbol]:
    outer = {each for each in definitions if each.kind not in (*GROUPS, "module")}

    def references(each: Definition) -> float:
        others = max(mentions[each.name.rpartition(".")[2]] - definers[each.name], 0) / definers[each.name]
        is_plain = each.name.islower() and len(word_terms(each.name)) == 1
        is_inner = each.kind not in _NOT_TYPES and each.parent in outer
        factors = (_PLAIN_WORD, is_plain), (_VALUE, each.kind in VALUES), (_PRIVATE, not each.is_public or is_inner)
        return (others + 0.5) * min((factor for factor, applies in factors if applies), default=1)

    types = {each.name for each in definitions if each.kind not in _NOT_TYPES}
    members: dict[str, list[str]] = {name: [] for name in types}
    main: dict[str, Definition] = {}
    for each in sorted(definitions, key=references, reverse=True):
        owner = each.qualified_name.removesuffix(each.name).rstrip(".").rpartition(".")[2]
        if each.kind not in _NOT_TYPES:
            main.setdefault(each.name, each)
        elif owner in types:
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
