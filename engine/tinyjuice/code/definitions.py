"""Find what a file defines. Safe to call from several threads; a grammar loads on first use."""

from tinyjuice.code import documents, indentation, notebooks, sql
from tinyjuice.code.captures import read_captures
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import Definition, Structure
from tinyjuice.code.parsing import parse
from tinyjuice.errors import DeclinedError
from tinyjuice.source import Source

__all__ = ["Definition", "find_definitions", "find_structure"]


def find_definitions(text: str, language: Language) -> list[Definition]:
    return find_structure(Source(text), language).definitions


def find_structure(source: Source, language: Language) -> Structure:
    """For a notebook, `source` is what `notebooks.cells_of` gives."""
    if len(source.lines) == 1 and "\r" in source.text.rstrip():
        return Structure(caveat="lines end in CR alone: convert them to LF for an outline")
    if language.name == "markdown":
        return Structure(documents.sections(source.lines))
    if language.name == "sql":
        return sql.schema(source)
    if language.name == "notebook":
        code, extension = notebooks.code_of(source)
        kernel = language_for(extension)
        return notebooks.structure(source, _parsed(code, kernel) if kernel and kernel.family == "code" else Structure())
    return _parsed(source, language)


def _parsed(source: Source, language: Language) -> Structure:
    data = source.text.encode(errors="replace")
    try:
        structure = read_captures(parse(source.text, data, language), data, source, language)
    except DeclinedError as error:
        return Structure(
            indentation.guess(source.lines, language), caveat=f"{error}: fallback to braces and indentation"
        )
    if structure.damage:
        structure.caveat = f"syntax error or unknown syntax at line {structure.damage[0][0] + 1}"
        structure.definitions = indentation.mend(structure, source.lines, language)
    return structure
