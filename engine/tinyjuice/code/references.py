"""Where a file's code mentions a name. This goes by syntax and by name: it knows no types and no scopes."""

from functools import partial
from typing import Protocol

from tinyjuice.code.definitions import find_structure
from tinyjuice.code.languages import Language
from tinyjuice.code.model import MAX_REFERENCES, Reference, Structure
from tinyjuice.code.references_text import mentions, spelling
from tinyjuice.errors import DeclinedError
from tinyjuice.text.source import Source

__all__ = ["Reference", "ReferenceParser", "find_references", "structure_with_references"]


class ReferenceParser(Protocol):
    """A `Parser` that can also be given a name to look for, as the host's can."""

    def __call__(self, text: str, language: Language, name: str = "") -> Structure: ...


def find_references(text: str, language: Language, name: str, parser: ReferenceParser) -> list[Reference]:
    """In the order of the text. Raises DeclinedError with the reason when the file cannot be parsed.

    Where the file imports `name` under another name, the mentions of that one count too.
    To get the file's definitions from the same parse, call `structure_with_references` instead.
    """
    structure = structure_with_references(text, language, name, parser)
    assert structure.references is not None
    return structure.references


def structure_with_references(text: str, language: Language, name: str, parser: ReferenceParser) -> Structure:
    """What `find_structure` gives, with its `references` filled in. Raises as `find_references` does."""
    if not spelling(name, language):
        raise DeclinedError("no name to look for")
    if sum(1 for _ in mentions(text, spelling(name, language))) > MAX_REFERENCES:
        raise DeclinedError("too many mentions to parse")
    structure = find_structure(Source(text), language, partial(parser, name=name))
    if structure.references is None:
        raise DeclinedError(structure.caveat.partition(":")[0] or "no grammar")
    return structure
