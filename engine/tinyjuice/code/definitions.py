"""Find what a file defines. Safe to call from several threads; a grammar loads on first use."""

from tinyjuice.code.captures import read_captures
from tinyjuice.code.languages import Language
from tinyjuice.code.model import Definition, Structure
from tinyjuice.code.parsing import parse
from tinyjuice.errors import DeclinedError
from tinyjuice.source import Source

__all__ = ["Definition", "find_definitions", "find_structure"]


def find_definitions(text: str, language: Language) -> list[Definition]:
    return find_structure(Source(text), language).definitions


def find_structure(source: Source, language: Language) -> Structure:
    data = source.text.encode(errors="replace")
    try:
        parsed = parse(source.text, data, language)
    except DeclinedError as error:
        return Structure(caveat=str(error))
    return read_captures(parsed, data, source, language)
