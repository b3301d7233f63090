"""Where a file's definitions are: from the parser while a search can afford it, otherwise from the lines alone."""

import time
from dataclasses import dataclass
from functools import lru_cache

from tinyjuice.code import declarations
from tinyjuice.code.definitions import Parser, find_definitions
from tinyjuice.code.indentation import guess_around
from tinyjuice.code.languages import language_for
from tinyjuice.code.model import CALLABLES, GROUPS, VALUES, Definition
from tinyjuice.limits import PARSE_SECONDS
from tinyjuice.search.evidence import Evidence
from tinyjuice.search.query import Query
from tinyjuice.search.signals import naming
from tinyjuice.text.source import Source

_UNCONFIRMED = 0.6  # a line that looks like a declaration where the parser saw none, such as in a doc example
_UNPARSED = 0.93  # just below a confirmed member, so that a listing of an API loses to its source
_OTHER_OWNER = 0.5
_NESTED = 0.95  # of two definitions of a name, the one at the top level is the better known
_PARSED_CHARS = 120_000  # parsing this much takes about as long as a pass over 4,000 files
_parsed = lru_cache(maxsize=64)(find_definitions)  # keyed by the text itself, so never stale


@dataclass(frozen=True, slots=True)
class Outline:
    source: Source
    definitions: list[Definition] | None
    """None if the file was not parsed."""

    def around(self, line: int) -> list[Definition]:
        """Outermost first."""
        if self.definitions is None:
            return guess_around(self.source.lines, line)
        return [each for each in self.definitions if each.first <= line <= each.last]


class Outliner:
    """Parses the files that it is given until its room is spent, so give it the best ones first."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._room = _PARSED_CHARS
        self._seconds = PARSE_SECONDS  # so that a folder of files that hang the parser costs no more than one
        self._outlines: dict[str, Outline] = {}

    def outline(self, path: str, source: Source) -> Outline:
        if path not in self._outlines:
            language, size, definitions = language_for(path), len(source.text), None
            if language and size <= self._room and self._seconds > 0:
                started = time.monotonic()
                definitions = _parsed(source.text, language, self._parser) or None
                self._room -= size
                self._seconds -= time.monotonic() - started
            self._outlines[path] = Outline(source, definitions)
        return self._outlines[path]


def defining_lines(evidence: Evidence, outline: Outline, query: Query) -> tuple[dict[int, float], bool]:
    """How surely each line defines a name from the query, and whether one is in the class or module that it names."""
    doubt = _UNPARSED if outline.definitions is None else _UNCONFIRMED
    found = {
        line: doubt * certainty * declared.strength
        for line, declared in evidence.declarations.items()
        if (certainty := naming(declared.name, query))
    }
    lines = evidence.source.lines
    # Outermost last, so that `name: function name()` counts as the member and not as the function inside it.
    for definition in reversed(outline.definitions or ()):
        name = definition.name.rstrip("?!").rpartition(".")[2].rpartition(":")[2]
        if certainty := naming(name, query):
            header = range(definition.header_first, definition.header_last + 1)
            line = next((line for line in header if name in lines[line]), definition.header_first)
            found[line] = certainty * _strength(definition, lines[definition.header_last])
    if not query.qualifiers:
        return found, False
    owned = {line for line in found if _is_owned(line, outline, query.qualifiers[-1].lower())}
    namesakes = {line: sure * _OTHER_OWNER for line, sure in found.items() if owned and line not in owned}
    return found | namesakes, bool(owned)


def _strength(definition: Definition, header_end: str) -> float:
    has_no_body = definition.last == definition.header_last and header_end.rstrip().endswith((";", "..."))
    if definition.kind in VALUES:
        is_member = definition.kind == "field" or definition.is_local
        strength = declarations.PROTOTYPE if is_member else declarations.CONSTANT
    elif definition.kind in CALLABLES:
        strength = declarations.PROTOTYPE if has_no_body or definition.is_local else declarations.FUNCTION
    elif definition.kind in (*GROUPS, "conformance", "section", "key") or definition.is_local:
        strength = declarations.LOCAL
    else:
        strength = declarations.CONSTANT if has_no_body else declarations.TYPE
    return strength * (_NESTED if definition.parent and definition.parent.kind != "namespace" else 1)


def _is_owned(line: int, outline: Outline, owner: str) -> bool:
    around = outline.around(line)
    if outline.definitions is not None:
        return any(owner in each.qualified_name.lower().replace(":", ".").split(".")[:-1] for each in around)
    return owner in outline.source.lines[line].lower() or any(each.name.lower() == owner for each in around)
