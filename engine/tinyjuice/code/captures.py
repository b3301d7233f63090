"""Turn a query's captures into a Structure. Nothing here knows any one language.

A pattern captures a definition under its kind (@function, @class, @field...), with its @name and perhaps:

  @body      the header stops before this       @signature  the header stops after this
  @owner     the type it is declared for        @doc        documentation inside it

Where two patterns capture one name, the earlier wins. Other patterns capture one of:

  @decorator  belongs to the definition below   @import, @export  statements
  @landmark   a line that helps a reader        @exported         a name that the file lists as public
  @public, @private  labels that govern the members after them
  @return     a statement that gives an object  @returned         a name in that object

Captures that start with "_" serve predicates.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise

from tree_sitter import Node

from tinyjuice.code.languages import Language, doc_above, doc_line, indent_of
from tinyjuice.code.misread import CONDITIONAL
from tinyjuice.code.model import CALLABLES, MAX_DEFINITIONS, VALUES, Definition, Structure, adopt
from tinyjuice.code.parsing import Captures, Parsed, Run, blanked, parse
from tinyjuice.code.references_tree import read_references
from tinyjuice.code.visibility import mark_public, mark_returned
from tinyjuice.text.source import Source

_PARTS = frozenset({"name", "body", "signature", "owner", "doc"})
_MAX_NAME_BYTES = 200
_MAX_MARK_BYTES = 400
_MAX_PREFIX_BYTES = 40
_STATEMENT_ENDS = bytes.maketrans(b";{}", b"\n\n\n")
# A longer definition that has no body, and so is all header, shows as its first line.
_MAX_LINES = dict.fromkeys([*VALUES, "key"], 3) | {"type": 12}
_MAX_SIGNATURE_LINES = 60
_SLIGHT_DAMAGE_LINES = 5  # an unknown macro spoils about this much, and is not worth a second parse
_TYPE_ARGUMENTS = re.compile(r"<[^()]*>(?=::)")  # the <T> of Stack<T>::push
_INDENTING = CALLABLES | {"class", "struct"}
_BLANK = b" \t\r\n"


def read_structure(text: str, language: Language, run: Run, name: str = "") -> Structure:
    """What the language's grammar finds. On some text this never returns, or takes the process down."""
    if not text.endswith("\n"):
        text += "\n"  # Kotlin's scanner loops on an annotation that runs to the very end
    source, data = Source(text), text.encode(errors="replace")
    structure = _read_captures(parse(data, language, run), data, source, language, name)
    if language.has_directives and structure.damaged_lines > _SLIGHT_DAMAGE_LINES:
        flattened = _read_captures(parse(blanked(CONDITIONAL, data), language, run), data, source, language, name)
        return min(structure, flattened, key=lambda each: each.damaged_lines)
    return structure


def _read_captures(parsed: Parsed, data: bytes, source: Source, language: Language, name: str) -> Structure:
    root, matches = parsed
    named: dict[int, tuple[int, Captures]] = {}
    others: defaultdict[str, list[Node]] = defaultdict(list)
    for pattern, captures in matches:
        if len(named) >= MAX_DEFINITIONS:
            break
        if "name" in captures:
            place = captures["name"][0].start_byte
            if place not in named or pattern < named[place][0]:
                named[place] = pattern, captures
        else:
            for role, nodes in captures.items():
                others[role] += [node for node in nodes if not node.is_missing]  # error recovery invents those
    reader = _Reader(data, source.lines, language, others["decorator"])
    definitions, marks = reader.definitions([captures for _, captures in named.values()])
    labels = [(node.start_byte, role == "public") for role in ("public", "private") for node in others[role]]
    exported = {reader.text(node) for node in others["exported"]}
    mark_public(definitions, marks, sorted(labels), exported, language)
    returned = sorted((node.start_point[0], reader.text(node)) for node in others["returned"])
    mark_returned(definitions, sorted(map(reader.rows, others["return"])), returned)
    if len(data) != len(source.text):
        _count_in_characters(definitions, data)
    landmarks = [node.start_point[0] for role in ("landmark", "public", "private") for node in others[role]]
    landmarks += [line for node in others["doc"] if (line := doc_line(source.lines, *reader.rows(node))) is not None]
    imports, exports = (sorted({reader.rows(node) for node in others[role]}) for role in ("import", "export"))
    imports = _outside_functions(imports, definitions)
    damage = _damage(root, len(source.lines) - 1)
    references = read_references(root, source.text, language, name, reader.named) if name else None
    return Structure(definitions, imports, exports, sorted(set(landmarks)), damage=damage, references=references)


class _Reader:
    def __init__(self, data: bytes, lines: list[str], language: Language, decorators: list[Node]) -> None:
        self.data, self.lines, self.language = data, lines, language
        self.named: list[tuple[Node, Definition]] = []
        self.decorators = {node.start_byte: node for node in decorators}
        self.decorator_before = {self._trim(node.start_byte, node.end_byte): node for node in decorators}

    def definitions(self, matches: list[Captures]) -> tuple[list[Definition], list[str]]:
        """The definitions, nested, and beside each the text that says whether it is public."""
        found = sorted(((_kind(captures), captures) for captures in matches), key=lambda pair: _order(*pair))
        definitions, marks = [], []
        enclosing: list[tuple[Node, Definition]] = []
        for kind, captures in found:
            node, name = captures[kind][0], captures["name"][0]
            while enclosing and not self._holds(*enclosing[-1], node):
                enclosing.pop()
            parent = enclosing[-1][1] if enclosing else None
            holder = parent.kind if parent else ""
            if name.is_missing or (kind in VALUES and holder in CALLABLES and (kind, holder) != ("constant", "test")):
                continue
            owner = self.text(captures["owner"][0]) if "owner" in captures else ""
            definition, start = self._definition(_kind_under(kind, holder, owner), node, captures)
            if "::" in definition.name and kind not in ("key", "test"):
                owner, _, definition.name = _TYPE_ARGUMENTS.sub("", definition.name).rpartition("::")
            adopt(definition, parent, owner.removesuffix(".prototype").replace("::", "."))
            enclosing.append((node, definition))
            definitions.append(definition)
            self.named.append((name, definition))
            marks.append(self._mark(start, name.end_byte))
        return definitions, marks

    def _mark(self, start: int, stop: int) -> str:
        """With the words before it in the same statement, since `export` is not part of what it exports."""
        before = self.data[max(start - _MAX_PREFIX_BYTES, 0) : start].translate(_STATEMENT_ENDS).rpartition(b"\n")[2]
        return (before + self.data[max(start, stop - _MAX_MARK_BYTES) : stop]).decode(errors="ignore")

    def _holds(self, outer: Node, definition: Definition, node: Node) -> bool:
        if node.start_byte >= outer.end_byte or node == outer:
            return False
        # A brace that error recovery lost puts the rest of the file inside one function or class.
        if not outer.has_error or definition.kind not in _INDENTING or self.data.startswith(b"#", node.start_byte):
            return True
        row, outer_row = node.start_point[0], outer.start_point[0]
        indent, outer_indent = (indent_of(self.lines[each][:_MAX_MARK_BYTES]) for each in (row, outer_row))
        if row == outer_row or indent > outer_indent:
            return True
        definition.last = max(definition.header_last, min(definition.last, row - 1))
        return False

    def _definition(self, kind: str, node: Node, captures: Captures) -> tuple[Definition, int]:
        data, name = self.data, captures["name"][0]
        start, stop = node.start_byte, self._trim(node.start_byte, node.end_byte)
        first, last = self.rows(node)
        header_stop = stop
        if "signature" in captures:
            header_stop = max(part.end_byte for part in captures["signature"])
        elif "body" in captures:
            header_stop = self._trim(start, captures["body"][0].start_byte)
        header_stop = max(header_stop, name.end_byte)
        header_last = first + data.count(b"\n", start, header_stop) if last > first else first
        if header_stop == stop and last - first >= _MAX_LINES.get(kind, _MAX_SIGNATURE_LINES):
            header_last = name.end_point[0]
        header_first = first
        if self.decorators:
            header_first = self._past_decorators(start, first, name)
            above = self.decorator_before
            # A word such as `export` may stand between a definition and its decorators.
            decorator = above.get(self._trim(0, start)) or above.get(self._trim(0, start - node.start_point[1]))
            while decorator:
                start, first = decorator.start_byte, decorator.start_point[0]
                decorator = above.get(self._trim(0, start))
        if "doc" in captures:
            doc = doc_line(self.lines, *self.rows(captures["doc"][0]))
        else:
            doc = doc_above(self.lines, first, self.language)
        definition = Definition(self.text(name), kind, first, header_first, header_last, max(last, header_last))
        definition.doc, definition.offsets = doc, (start, header_stop, stop)
        return definition, start

    def _past_decorators(self, start: int, line: int, name: Node) -> int:
        while (decorator := self.decorators.get(start)) and decorator.end_byte < name.start_byte:
            start = decorator.end_byte
            while self.data[start] in _BLANK:
                start += 1
            line += self.data.count(b"\n", decorator.start_byte, start)
        return line

    def rows(self, node: Node) -> tuple[int, int]:
        """Some nodes take in the line ends after them, which are not theirs to show."""
        stop = node.end_byte
        return node.start_point[0], node.end_point[0] - self.data.count(b"\n", self._trim(node.start_byte, stop), stop)

    def text(self, node: Node) -> str:
        start = node.start_byte
        raw = self.data[start : min(node.end_byte, start + _MAX_NAME_BYTES)].decode(errors="ignore")
        if raw.startswith(('"', "'", "`")):  # a quote that only ends a name is a prime, as in Haskell's foldl'
            raw = raw.strip("\"'`")
        return raw.removeprefix(":").strip() if self.language.name != "haskell" else raw

    def _trim(self, start: int, stop: int) -> int:
        while stop > start and self.data[stop - 1] in _BLANK:
            stop -= 1
        return stop


def _damage(root: Node, last_line: int) -> list[tuple[int, int]]:
    damage = []
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        broken = [] if node.is_error else [child for child in node.children if child.has_error]
        waiting += broken
        if not broken:
            damage.append((min(node.start_point[0], last_line), min(node.end_point[0], last_line)))
    return sorted(damage)


def _outside_functions(ranges: list[tuple[int, int]], definitions: list[Definition]) -> list[tuple[int, int]]:
    functions = [each for each in definitions if each.kind in CALLABLES and not each.is_local]

    def is_inside(line: int) -> bool:
        place = bisect_left(functions, line, key=lambda each: each.header_first)
        return place > 0 and line <= functions[place - 1].last

    return [(first, last) for first, last in ranges if not is_inside(first)]


def _kind(captures: Captures) -> str:
    return next(role for role in captures if role not in _PARTS and role[0] != "_")


def _order(kind: str, captures: Captures) -> tuple[int, int, int]:
    node = captures[kind][0]
    return node.start_byte, -node.end_byte, captures["name"][0].start_byte


def _kind_under(kind: str, holder: str, owner: str) -> str:
    in_type = holder not in CALLABLES and holder not in ("", "namespace", "module")
    if kind == "function" and (owner or in_type):
        return "method"
    return "field" if kind == "variable" and in_type else kind


def _count_in_characters(definitions: list[Definition], data: bytes) -> None:
    place = {0: 0}
    for start, stop in pairwise(sorted({0, *(offset for each in definitions for offset in each.offsets or ())})):
        place[stop] = place[start] + len(data[start:stop].decode(errors="ignore"))
    for definition in definitions:
        if offsets := definition.offsets:
            definition.offsets = place[offsets[0]], place[offsets[1]], place[offsets[2]]
