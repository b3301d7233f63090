"""Where a file's code mentions a name. This goes by syntax and by name: it knows no types and no scopes."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Protocol

from tinyjuice.code import components
from tinyjuice.code.definitions import find_structure
from tinyjuice.code.languages import COMPONENTS, Language
from tinyjuice.code.model import MAX_REFERENCES, Reference, Structure
from tinyjuice.code.references_scan import scan_references
from tinyjuice.code.references_template import template_references
from tinyjuice.code.references_text import mentions, spelling
from tinyjuice.code.regions import Region, isolated
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_PARSE_CHARS
from tinyjuice.text.source import Source

__all__ = ["Reference", "ReferenceParser", "structure_with_references"]

_WORD = re.compile(r"[\w$]+")


class ReferenceParser(Protocol):
    """A `Parser` that can also be given a name to look for, as the host's can."""

    def __call__(self, text: str, language: Language, name: str = "") -> Structure: ...


def structure_with_references(text: str, language: Language, name: str, parser: ReferenceParser) -> Structure:
    """What `find_structure` gives, with its `references` filled in, in the order of the text.

    Raises DeclinedError with the reason when the file cannot be parsed.
    Code that has no grammar is scanned. Documents and XML are declined.
    Where the file imports `name` under another name, the mentions of that one count too.
    """
    if not spelling(name, language):
        raise DeclinedError("no name to look for")
    if len(text) > MAX_PARSE_CHARS:
        raise DeclinedError("too large to parse")
    if sum(1 for _ in mentions(text, spelling(name, language))) > MAX_REFERENCES:
        raise DeclinedError("too many mentions to parse")
    if language in COMPONENTS:
        return _component(Source(text), language, name, parser)
    source = Source(text)
    structure = find_structure(source, language, partial(parser, name=name))
    if not language.grammar and (language.family == "code" or language.name == "css"):
        structure.references = scan_references(source, language, spelling(name, language), structure.definitions)
    if structure.references is None:
        raise DeclinedError(structure.caveat.partition(":")[0] or "no grammar")
    return structure


def _component(source: Source, language: Language, name: str, parser: ReferenceParser) -> Structure:
    """Its scripts go by their grammars, and its template and styles by a scan."""
    found: list[Reference] = []
    failures: list[DeclinedError] = []

    def parse_region(text: str, inner: Language) -> Structure:
        try:
            structure = parser(text, inner, name)
            found.extend(structure.references or ())
            if language.name == "svelte" and f"${name}" in text:  # the value of the store `name`
                found.extend(parser(text, inner, f"${name}").references or ())
        except DeclinedError as failure:
            failures.append(failure)  # find_structure would only fall back
            raise
        return structure

    structure = find_structure(source, language, parse_region)
    if failures:
        raise failures[0]
    imported = (_WORD.match(source.lines[each.line], each.column) for each in found if each.role == "import")
    regions = components.layout(source, language).regions
    template = _template(source, regions)
    for written in {name, *(word[0] for word in imported if word)}:
        found += template_references(template, language, written)
    for inner, styles in isolated(source, regions).items():
        if inner.name == "css":
            # A plain name is the script's. A class or a property that is spelled like it has nothing to do with it.
            found += [
                each
                for each in scan_references(styles, inner, name, structure.definitions)
                if not name.isidentifier() or styles.lines[each.line].endswith("v-bind(", 0, each.column)
            ]
    structure.references = sorted(set(found))
    return structure


def _template(source: Source, regions: Iterable[Region]) -> str:
    """The component with spaces in place of its scripts and styles."""
    parts, reached = [], 0
    for start, stop, *_ in regions:
        parts += [source.text[reached:start], re.sub(r"[^\n]", " ", source.text[start:stop])]
        reached = stop
    return "".join(parts) + source.text[reached:]
