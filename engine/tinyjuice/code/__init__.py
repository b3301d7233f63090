"""The structure of source files: their definitions, and outlines made of them."""

from tinyjuice.code.captures import read_structure
from tinyjuice.code.declarations import MAX_LINE_CHARS, declaring_pattern
from tinyjuice.code.languages import LANGUAGES, Language, language_for
from tinyjuice.code.model import Structure
from tinyjuice.code.parsing import Parsed

__all__ = [
    "LANGUAGES",
    "MAX_LINE_CHARS",
    "Language",
    "Parsed",
    "Structure",
    "declaring_pattern",
    "language_for",
    "read_structure",
]
