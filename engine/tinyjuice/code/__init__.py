"""The structure of source files: their definitions, and outlines made of them."""

from tinyjuice.code.captures import read_structure
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import Structure
from tinyjuice.code.parsing import Parsed

__all__ = ["Language", "Parsed", "Structure", "language_for", "read_structure"]
