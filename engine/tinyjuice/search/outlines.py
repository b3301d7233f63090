"""Where a file's definitions are: from the parser while a search can afford it, otherwise from the lines alone."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tinyjuice.code import declarations
from tinyjuice.code.definitions import Parser, find_definitions
from tinyjuice.code.indentation import Blocks, guess_around
from tinyjuice.code.languages import indent_of, language_for
from tinyjuice.code.model import CALLABLES, GROUPS, VALUES, Definition, Reference, Structure
from tinyjuice.code.references import ReferenceParser, structure_with_references
from tinyjuice.code.references_text import mentions, spelling
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import PARSE_SECONDS
from tinyjuice.search.evidence import Evidence
from tinyjuice.search.query import Query
from tinyjuice.search.signals import naming
from tinyjuice.text.ranking import words
from tinyjuice.text.source import Source

_UNCONFIRMED = 0.6  # a line that looks like a declaration where the parser saw none, such as in a doc example
_UNPARSED = 0.93  # just below a confirmed member, so that a listing of an API loses to its source
_OTHER_OWNER = 0.5
_INNER_FUNCTION = 0.6  # it loses to any other definition, but is more than a prototype
_NESTED = 0.95  # of two definitions of a name, the one at the top level is the better known
_RANKED_CHARS = 120_000  # parsing this much takes about as long as a pass over 4,000 files
_SHOWN_CHARS = 1_000_000  # a wrong name or range in a view costs a turn, so files that are shown may take longer
# Both are keyed by the text itself, so they are never stale.
_parsed = lru_cache(maxsize=64)(find_definitions)
_referring: Callable[..., Structure] = lru_cache(maxsize=64)(structure_with_references)


@dataclass(frozen=True, slots=True)
class Outline:
    source: Source
    definitions: list[Definition] | None
    """None if the file was not parsed."""

    def around(self, line: int) -> list[Definition]:
        """Outermost first."""
        if self.definitions is None:
            return guess_around(self.source.lines, line)
        return [each for each in self.definitions if each.first <= line <= each.last and each.kind != "region"]

    def owner(self, line: int) -> Definition | None:
        """The innermost definition that a reader would say the line is in."""
        return next((each for each in reversed(self.around(line)) if _can_own(each)), None)

    def statement_around(self, line: int, most_lines: int) -> range:
        """The widest loop, branch, call or object around the line, or opened by it, that is no longer than that."""
        lines, owner = self.source.lines, self.owner(line)
        widest, depth = range(line, line + 1), indent_of(lines[line]) + 1
        for first in range(line, max(line - most_lines, owner.header_last if owner else -1), -1):
            if indent_of(lines[first]) < depth and any(map(str.isalnum, lines[first])):
                depth, block = indent_of(lines[first]), self._opened_by(first)
                if len(block) > most_lines:
                    break
                widest = block if line in block else widest
        return widest

    def _opened_by(self, line: int) -> range:
        opened = Definition("", "function", line, line, line, line)
        Blocks(self.source.lines).read(line, line, lambda index, _: opened if index == line else None)
        return range(line, opened.last + 1)

    def is_value_line(self, line: int) -> bool:
        """Whether it is all of a constant or a field, or the comment just above one."""
        values = (each for each in self.definitions or () if each.kind in VALUES and not each.is_local)
        return any(each.first == each.last and line in (each.doc, each.first) for each in values)

    def is_in_test(self, line: int) -> bool:
        """Rust and Zig keep their tests in the file that they test."""
        return any(each.kind == "test" or each.name in ("test", "tests") for each in self.around(line))

    def extensions(self) -> list[Definition]:
        """What adds to a type from outside it: Rust's impl, Swift's extension, a Go method."""
        return [each for each in self.definitions or () if _extends_a_type(each)]

    def used_by(self, users: Sequence[Definition]) -> list[Definition]:
        """The file's other functions and constants that these name, the shortest first."""
        used = {
            word for each in users for line in self.source.lines[each.first : each.last + 1] for word in words(line)
        }
        used -= {each.name for each in users}
        parents = {None, *(each.parent for each in users)}
        near = [each for each in self.definitions or () if each.name in used and each.parent in parents]
        plain = [each for each in near if each.kind in (*CALLABLES, "constant", "variable")]
        return sorted(plain, key=lambda each: each.last - each.first)

    def name_of(self, definition: Definition) -> str:
        """With its class only where the file has another of that name, since names are a tenth of a listing."""
        has_namesake = sum(each.name == definition.name for each in self.definitions or ()) > 1
        if has_namesake and definition.kind in ("method", "function", "property"):
            return ".".join(definition.qualified_name.split(".")[-2:])
        return definition.name


def _extends_a_type(definition: Definition) -> bool:
    has_receiver = definition.parent is None and definition.kind == "method" and "." in definition.qualified_name
    return has_receiver or definition.kind in ("impl", "conformance", "extension")


def _can_own(definition: Definition) -> bool:
    is_detail = definition.kind in VALUES and definition.is_local
    return definition.last > definition.first and not is_detail and definition.kind != "namespace"


class Outliner:
    """Parses the files that it is given until its room is spent, so give it the best ones first."""

    def __init__(self, parser: ReferenceParser) -> None:
        self._parser: Parser = parser
        self._reference_parser = parser
        self._parsed_chars = 0
        self._seconds = PARSE_SECONDS  # so that a folder of files that hang the parser costs no more than one
        self._outlines: dict[str, Outline] = {}

    def to_rank(self, path: str, source: Source) -> Outline:
        return self._outline(path, source, _RANKED_CHARS)

    def to_show(self, path: str, source: Source) -> Outline:
        return self._outline(path, source, _SHOWN_CHARS)

    def references(self, path: str, source: Source, name: str) -> tuple[list[Reference], bool]:
        """And whether the file was parsed: if not, they are the name's whole words. No room is needed for this."""
        language = language_for(path)
        offsets = list(mentions(source.text, spelling(name, language) if language else name))
        if not offsets:
            return [], True
        if language and self._seconds > 0:
            started = time.monotonic()
            try:
                structure = _referring(source.text, language, name, self._reference_parser)
            except DeclinedError:
                self._seconds -= time.monotonic() - started
            else:
                self._remember(path, Outline(source, structure.definitions or None))
                return structure.references or [], True
        places = zip(map(source.line_at, offsets), offsets, strict=True)
        return [Reference(line, offset - source.starts[line], "use") for line, offset in places], False

    def _remember(self, path: str, outline: Outline) -> None:
        if path not in self._outlines and self._parsed_chars + len(outline.source.text) <= _SHOWN_CHARS:
            self._parsed_chars += len(outline.source.text)
            self._outlines[path] = outline

    def _outline(self, path: str, source: Source, room: int) -> Outline:
        language, size = language_for(path), len(source.text)
        if path not in self._outlines and language and self._parsed_chars + size <= room and self._seconds > 0:
            started = time.monotonic()
            self._remember(path, Outline(source, _parsed(source.text, language, self._parser) or None))
            self._seconds -= time.monotonic() - started
        return self._outlines.get(path) or Outline(source, None)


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
        name = definition.name.strip("#?!").rpartition(".")[2].rpartition(":")[2]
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
        with_body = _INNER_FUNCTION if definition.is_local else declarations.FUNCTION
        strength = declarations.PROTOTYPE if has_no_body else with_body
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
