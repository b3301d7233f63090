"""Find what a file defines. Safe to call from several threads; a grammar loads on first use."""

from tinyjuice.code import documents, indentation, notebooks, sql
from tinyjuice.code.captures import read_captures
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.misread import CONDITIONAL
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure
from tinyjuice.code.parsing import blanked, parse
from tinyjuice.errors import DeclinedError
from tinyjuice.source import Source

__all__ = ["Definition", "find_definitions", "find_structure", "line_end_fault"]

MAX_PARSE_CHARS = 4 * 2**20  # a tree takes some 40 times the memory of its text
_MAX_NOTEBOOK_CODE_CHARS = 2**18  # past this the cells alone overflow an outline, and a tree would add nothing to it
_SLIGHT_DAMAGE_LINES = 5  # an unknown macro spoils about this much, and is not worth a second parse


def find_definitions(text: str, language: Language) -> list[Definition]:
    return find_structure(Source(text), language).definitions


def find_structure(source: Source, language: Language) -> Structure:
    """For a notebook, `source` is what `notebooks.cells_of` gives."""
    structure = _read(source, language)
    if len(structure.definitions) >= MAX_DEFINITIONS:
        structure.caveat = f"too many definitions: none read past line {structure.definitions[-1].last + 1}"
    return structure


def line_end_fault(text: str) -> str:
    is_one_line = text.find("\n") in (-1, len(text) - 1)
    return "lines end in CR alone: convert them to LF for an outline" if is_one_line and "\r" in text.rstrip() else ""


def _read(source: Source, language: Language) -> Structure:
    if caveat := line_end_fault(source.text):
        return Structure(caveat=caveat)
    if language.name == "markdown":
        return Structure(documents.sections(source.lines))
    if language.name == "sql":
        return sql.schema(source)
    if language.name == "notebook":
        return notebooks.structure(source, _notebook_code)
    return _parsed(source, language, MAX_PARSE_CHARS)


def _notebook_code(code: Source, extension: str) -> Structure:
    kernel = language_for(extension)
    return _parsed(code, kernel, _MAX_NOTEBOOK_CODE_CHARS) if kernel and kernel.family == "code" else Structure()


def _parsed(source: Source, language: Language, max_chars: int) -> Structure:
    try:
        if len(source.text) > max_chars:
            raise DeclinedError("too large to parse")
        data = source.text.encode(errors="replace")
        structure = read_captures(parse(data, language), data, source, language)
        if language.has_directives and structure.damaged_lines > _SLIGHT_DAMAGE_LINES:
            flattened = read_captures(parse(blanked(CONDITIONAL, data), language), data, source, language)
            structure = min(structure, flattened, key=lambda each: each.damaged_lines)
    except DeclinedError as error:
        return Structure(
            indentation.guess(source.lines, language), caveat=f"{error}: fallback to braces and indentation"
        )
    if structure.damage:
        structure.caveat = f"syntax error or unknown syntax at line {structure.damage[0][0] + 1}"
        structure.definitions = indentation.mend(structure, source.lines, language)
    return structure
