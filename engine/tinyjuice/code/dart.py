"""The declarations in Dart. It is scanned, not parsed, since its grammar's makers publish no wheel."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tinyjuice.code.dialects import DART
from tinyjuice.code.languages import Language, doc_above
from tinyjuice.code.model import CALLABLES, MAX_DEFINITIONS, VALUES, Definition, Structure, adopt
from tinyjuice.code.nesting import Nesting
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_NESTING
from tinyjuice.text.source import Source

_MAX_HEAD_CHARS = 600
_MAX_VALUE_LINES = 3
_START = re.compile(r"[^\s;,]")
_ANNOTATION = re.compile(r"@[\w.$]++(?:<[^()]{0,200}>)?")
_TOKEN = re.compile(r"\boperator\s*+[^\s\w(]{1,3}|=>|[(\[{;=:,]")
_INITIALIZERS_GO_ON = re.compile(r"\s*+[,;{.?:]")
_VALUES_END = re.compile(r"\s*+;")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NAME = r"([\w$]+)"
# For a head without its type arguments, and with "()" for whatever is in brackets. The first that fits wins.
_FORMS = tuple(
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("import", r"(import|part|library)\b(?! *\()"),
        ("export", r"(export) "),
        ("class", rf"(?:\w+ )*?(?:class|mixin(?! class)|extension type(?: const)?) {_NAME}"),
        ("enum", rf"enum {_NAME}"),
        ("extension", rf"extension (?:on )?{_NAME}"),
        ("type", rf"typedef (?:.* )?{_NAME} ?(?:\(\))?$"),  # typedef Json, typedef void Callback()
        ("function", r".*?\b(operator ?[^\s\w(]+)"),
        ("property", rf"(?:.* )?(?:get|set) {_NAME}"),
        # Future load(), Till.empty(), but not the types in: final () pair, void Function() onTap
        (
            "function",
            rf".*?(?<![\w$])(?!(?:Function|static|final|const|late|external|abstract|covariant)\b){_NAME} ?\(\)",
        ),
        ("variable", rf"[^,]*?{_NAME}(?:,|$)"),
    )
)
_INNER = re.compile(
    r"^[ \t]*+(?:(?P<test>group|test\w*+)\(\s*+(?P<title>\"++)"  # test("adds", () {
    r"|(?:void|[A-Z]\w*+(?:<[^\n()=]{1,100}>)?\??|bool|int|double) [\w$]++\()",  # void helper(
    re.MULTILINE,
)


class _Statement(NamedTuple):
    start: int
    head_start: int
    """Past its annotations."""
    head: str
    head_stop: int
    """Where its body or its value starts."""
    stop: int


def declarations(source: Source, language: Language) -> Structure:
    """Raises DeclinedError if the brackets do not balance."""
    nesting = Nesting(source, DART.opaque)
    if nesting.strays:
        raise DeclinedError(f"unbalanced brackets from line {nesting.strays[0] + 1}")
    scanner = _Scanner(nesting, language)
    scanner.structure.definitions = list(islice(scanner.members(0, len(source.text), None), MAX_DEFINITIONS))
    return scanner.structure


class _Scanner:
    def __init__(self, nesting: Nesting, language: Language) -> None:
        self.source, self.bare, self.closer_of = nesting.source, nesting.bare.text, nesting.closer_of
        self.language = language
        self.structure = Structure()

    def members(self, start: int, stop: int, parent: Definition | None) -> Iterator[Definition]:
        in_values = parent is not None and parent.kind == "enum"
        while found := _START.search(self.bare, start, stop):
            statement = self._statement(found.start(), stop, (",", ";") if in_values else (";",))
            start = statement.stop
            kind, name = ("variant", re.split(r"[^\w$]", statement.head)[0]) if in_values else _declared(statement.head)
            in_values = in_values and self.bare[start - 1] == "," and not _VALUES_END.match(self.bare, start)
            if kind in ("import", "export"):
                listed = self.structure.imports if kind == "import" else self.structure.exports
                listed.append((self.source.line_at(statement.start), self.source.line_at(start - 1)))
            elif name:
                yield (definition := self._definition(statement, kind, name, parent))
                if definition.kind in CALLABLES:
                    yield from self._inner(statement, definition)
                elif kind in ("class", "enum", "extension") and not parent and statement.head_stop in self.closer_of:
                    yield from self.members(statement.head_stop + 1, start - 1, definition)

    def _statement(self, start: int, limit: int, ends: tuple[str, ...] = (";",)) -> _Statement:
        bare = self.bare
        offset = head_start = self._past_annotations(start, limit)
        head, head_stop, is_initializing = "", None, False
        stop = limit
        while token := _TOKEN.search(bare, offset, limit):
            mark, place = token[0], token.start()
            after = self.closer_of.get(place, token.end() - 1) + 1
            if head_stop is None:
                head = (head + bare[offset:place])[:_MAX_HEAD_CHARS]
                if mark in (*ends, "=", "=>", ":", "{"):
                    head_stop, is_initializing = place, mark == ":"
                else:
                    head += "()" if mark in ("(", "[") else mark
            is_body = mark == "{" and (
                place == head_stop or (is_initializing and not _INITIALIZERS_GO_ON.match(bare, after))
            )
            if mark in ends or is_body:
                stop = after
                break
            offset = after
        if head_stop is None:  # an enum's last value needs no mark after it
            head, stop = (
                head + bare[offset:limit][:_MAX_HEAD_CHARS],
                max(offset + len(bare[offset:limit].rstrip()), start + 1),
            )
        return _Statement(
            start, min(head_start, stop - 1), " ".join(head.split()), stop if head_stop is None else head_stop, stop
        )

    def _past_annotations(self, offset: int, limit: int) -> int:
        while annotation := _ANNOTATION.match(self.bare, offset, limit):
            offset = self.closer_of.get(annotation.end(), annotation.end() - 1) + 1
            offset = following.start() if (following := _START.search(self.bare, offset, limit)) else limit
        return offset

    def _definition(self, statement: _Statement, kind: str, name: str, parent: Definition | None) -> Definition:
        start, head_start, _, head_stop, stop = statement
        head_stop = head_start + max(len(self.bare[head_start:head_stop].rstrip()), 1)
        first, header_first, header_last, last = map(self.source.line_at, (start, head_start, head_stop - 1, stop - 1))
        if parent and parent.kind not in CALLABLES:
            kind = {"function": "method", "variable": "field"}.get(kind, kind)
        if kind == "type" or (kind in VALUES and last - header_first < _MAX_VALUE_LINES):
            header_last = last
        definition = Definition(name, kind, first, header_first, header_last, last, offsets=(start, head_stop, stop))
        adopt(definition, parent)
        definition.is_public = not (name.startswith("_") or definition.is_local) and (not parent or parent.is_public)
        definition.doc = doc_above(self.source.lines, first, self.language)
        return definition

    def _inner(self, outer: _Statement, function: Definition) -> Iterator[Definition]:
        """Tests, and local functions."""
        enclosing = [(outer.stop, function)]
        for found in _INNER.finditer(self.bare, outer.head_stop, outer.stop):
            start = found.end() - len(found[0].lstrip())
            while enclosing[-1][0] <= start:
                enclosing.pop()
            if len(enclosing) >= MAX_NESTING:
                continue
            if found["test"]:
                stop = self.closer_of[found.end("test")] + 1
                statement = _Statement(start, start, "", found.end(), stop)
                kind, name = "test", self.source.text[slice(*found.span("title"))].strip("\"'")[:_MAX_HEAD_CHARS]
            else:
                statement = self._statement(start, enclosing[-1][0])
                kind, name = _declared(statement.head)
            if kind in CALLABLES:
                enclosing.append((statement.stop, self._definition(statement, kind, name, enclosing[-1][1])))
                yield enclosing[-1][1]


def _declared(head: str) -> tuple[str, str]:
    while (plain := _TYPE_ARGUMENTS.sub(" ", head)) != head:
        head = plain
    head = " ".join(head.split())
    return next(((kind, found[1]) for kind, form in _FORMS if (found := form.match(head))), ("", ""))
