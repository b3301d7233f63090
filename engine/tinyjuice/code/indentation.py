"""Guess definitions from keywords, braces and indentation, where a grammar could not read them."""

import re

from tinyjuice.code.languages import Language
from tinyjuice.code.model import MAX_DEFINITIONS, VALUES, Definition, Structure, adopt
from tinyjuice.limits import MAX_NESTING

_LINE_CHARS = 300  # a declaration shows itself early in its line
_MAX_HEADER_LINES = 20
_TYPES = "class|struct|interface|trait|enum|union|protocol|object|module|defmodule|impl|contract|message|service"
_FUNCTIONS = "#define|def|defp|defmacro|fn|fun|func|function|sub|proc|rpc"
_DECLARATION = re.compile(
    rf"(?:@?[a-z]+(?:\(\w+\))? ){{0,5}}?(?:(?P<type>{_TYPES}) +(?P<type_name>[^\W\d][\w.]*)"
    rf"(?= *(?:[{{(<:\[]|$)| [a-z]+\b(?! *[=;,)\[(]))"
    rf"|(?:{_FUNCTIONS})\*? +(?:\([^()]*\) *)?(?:\w+[.:])*(?P<name>[\w$-]+))"
)
_NOT_A_TYPE = (
    r"(?!(?:if|else|for|foreach|while|switch|catch|return|new|await|throw|case|do|try|using|lock|with|when)\b)"
)
_BRACED = re.compile(rf"{_NOT_A_TYPE}(?:[\w:<>,\[\]?]+[ *&]+){{0,8}}(?P<name>[\w:~][\w:~-]*) ?\([^;=]*")
_KEY = re.compile(r"""(?:- )?["'\[]{0,2}(?P<name>[\w$@][\w$@./ -]*)(?:["']? ?[:=]|\])""")
_CONTINUES = ("{", ")", "#", "//", "/*", "*", "where")
_CLOSES = re.compile(r"[}\]]|end\b")


def guess(lines: list[str], language: Language) -> list[Definition]:
    definitions: list[Definition] = []
    enclosing: list[tuple[int, Definition]] = []
    previous = 0
    for index, line in enumerate(lines):
        text = line.lstrip()
        if not text:
            continue
        indent = len(line) - len(text)
        while enclosing and indent <= enclosing[-1][0] and not text.startswith(_CONTINUES):
            opened_at, definition = enclosing.pop()
            closes = indent == opened_at and _CLOSES.match(text)
            definition.last = max(index if closes else previous, definition.header_last)
        if len(definitions) >= MAX_DEFINITIONS:
            break
        if len(enclosing) < MAX_NESTING and (found := _declared(lines, index, language)):
            adopt(found, enclosing[-1][1] if enclosing else None)
            found.is_public = not found.is_local and not found.name.startswith("_")
            definitions.append(found)
            enclosing.append((indent, found))
        previous = index
    for _, definition in enclosing:
        definition.last = max(previous, definition.header_last)
    return definitions


def mend(structure: Structure, lines: list[str], language: Language) -> list[Definition]:
    """The parsed definitions, and guessed ones that the parser lost to a syntax error."""
    parsed = structure.definitions
    known = {
        line: each
        for each in parsed
        for line in range(each.header_first, (each.header_first if each.kind in VALUES else each.header_last) + 1)
    }
    damaged = {line for first, last in structure.damage for line in range(first, last + 1)}
    lost = []
    for guessed in guess(lines, language):
        twin = known.get(guessed.first)
        # An unclosed bracket or quote spoils the reading of what follows it, too.
        if twin is None and (
            guessed.first in damaged or (not guessed.is_local and guessed.first > structure.damage[0][0])
        ):
            adopt(guessed, known.get(guessed.parent.first) if guessed.parent else None)
            known[guessed.first] = guessed
            lost.append(guessed)
    return sorted([*parsed, *lost], key=lambda definition: definition.first)


def _declared(lines: list[str], index: int, language: Language) -> Definition | None:
    text = lines[index].lstrip()[:_LINE_CHARS].rstrip()
    if language.family == "config":
        key = _KEY.match(text)
        return Definition(key["name"].strip(), "key", index, index, index, index) if key else None
    match = _DECLARATION.match(text)
    braced = None if match or "=" in text or ";" in text or "(" not in text else _BRACED.fullmatch(text)
    if not match and not braced:
        return None
    last = _header_last(lines, index)
    if braced and not (lines[last].rstrip().endswith("{") or "".join(lines[last + 1 : last + 2]).strip() == "{"):
        return None
    if match and match["type"]:
        return Definition(match["type_name"], "class", index, index, last, last)
    named = match or braced
    assert named
    return Definition(named["name"], "function", index, index, last, last)


def _header_last(lines: list[str], first: int) -> int:
    depth = 0
    for index, line in enumerate(lines[first : first + _MAX_HEADER_LINES], first):
        depth += line.count("(", 0, _LINE_CHARS) - line.count(")", 0, _LINE_CHARS)
        if depth <= 0:
            return index
    return first
