"""Find what a file defines: by the caller's parser where there is a grammar, and by indentation where that fails."""

from collections.abc import Callable
from functools import partial

from tinyjuice.code import (
    components,
    dart,
    documents,
    elements,
    fallback,
    haskell,
    notebooks,
    sql,
    stylesheets,
    terraform,
)
from tinyjuice.code.languages import COMPONENTS, Language
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure
from tinyjuice.code.regions import read_regions
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_PARSE_CHARS
from tinyjuice.text.source import Source

Parser = Callable[[str, Language], Structure]
"""Runs `captures.read_structure` somewhere, and raises DeclinedError with the reason when that gives nothing."""

_MAX_NOTEBOOK_CODE_CHARS = 2**18  # past this the cells alone overflow an outline, and a tree would add nothing to it
_FINISHERS = {"haskell": haskell.joined, "terraform": terraform.addressed}  # for what a query cannot say


def find_definitions(text: str, language: Language, parser: Parser | None = None) -> list[Definition]:
    return find_structure(Source(text), language, parser).definitions


def find_structure(source: Source, language: Language, parser: Parser | None = None) -> Structure:
    """For a notebook, `source` is what `notebooks.cells_of` gives. With no parser, grammars run in this process."""
    if parser is None:
        from tinyjuice.code.in_process import parse_in_process  # a caller with a parser need not load tree-sitter

        parser = parse_in_process
    structure = _read(source, language, parser, MAX_PARSE_CHARS)
    if len(structure.definitions) >= MAX_DEFINITIONS:
        structure.caveat = f"too many definitions: none read past line {structure.definitions[-1].last + 1}"
    return structure


def _read(source: Source, language: Language, parser: Parser, max_chars: int) -> Structure:
    if source.text.find("\n", 0, -1) < 0 and "\r" in source.text.rstrip():
        return Structure(caveat="lines end in CR alone: convert them to LF for an outline")
    if language.name == "markdown":
        return Structure(documents.sections(source.lines))
    if language.name == "sql":
        return sql.schema(source)
    if language.name in ("css", "xml") and len(source.text) > max_chars:
        return Structure(caveat="too large to parse")
    if language.name == "css":
        return stylesheets.rules(source, language)
    if language.name == "xml":
        return elements.elements(source)
    if language.name == "notebook":
        return notebooks.structure(source, partial(_read, parser=parser, max_chars=_MAX_NOTEBOOK_CODE_CHARS))
    if language in COMPONENTS:
        layout = components.layout(source, language)
        return read_regions(source, layout, partial(_read, parser=parser, max_chars=max_chars))
    return _parsed(source, language, parser, max_chars)


def _parsed(source: Source, language: Language, parser: Parser, max_chars: int) -> Structure:
    try:
        if language.name == "dart" and len(source.text) <= max_chars:
            return dart.declarations(source, language)
        if not language.grammar:
            raise DeclinedError("no grammar")
        if len(source.text) > max_chars:
            raise DeclinedError("too large to parse")
        structure = parser(source.text, language)
        if structure.damage and language.max_lines and len(source.lines) > language.max_lines:
            raise DeclinedError(f"over the {language.max_lines:,} lines that the grammar can parse")
    except DeclinedError as reason:
        structure = Structure(fallback.guess(source, language), caveat=f"{reason}: fallback to braces and indentation")
    if structure.damage:
        structure.caveat = f"syntax error or unknown syntax at line {structure.damage[0][0] + 1}"
        structure.definitions = fallback.mend(structure, source, language)
    if finish := _FINISHERS.get(language.name):
        structure.definitions = finish(structure.definitions, source.lines)
    return structure
