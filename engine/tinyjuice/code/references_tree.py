"""Read a name's references off a syntax tree, by visiting only the places where the text spells it."""

import re
from bisect import bisect_right

from tree_sitter import Node

from tinyjuice.code.languages import Language
from tinyjuice.code.misread import MASK
from tinyjuice.code.model import Definition, Reference, Role
from tinyjuice.code.references_roles import Step, role_of
from tinyjuice.code.references_text import Span, comments_and_strings, is_within, places, role_by_text, spelling

# Kinds of node whose own text is not code. An interpolation is a node of another kind inside them.
_PROSE = re.compile(
    r"""
      comment | shebang | hash_bang | uninterpreted  # the last is what follows Ruby's __END__
    | string | (?:^|_)str_ | heredoc | nowdoc | quoted_content | _scalar$
    | haddock | quasiquote_body | template_literal$
    | regex | escape_sequence | ^char(?:acter)?$ | character_literal | (?:char|rune)_literal
    | (?:^|_)text$                                   # between JSX tags, or outside PHP's
    """,
    re.VERBOSE,
)
_MESSAGE = re.compile(rb"# *(?:error|warning|(?:end)?region|pragma +(?:mark|region))\b.*\Z")  # #error no such port
_NAME_MARKS = b"$?!'-"  # within one token, these make another name: $el, empty?, save!, x', run-tests
_ALIAS_AFTER = re.compile(rb"(?:\s+as\s+|\s*=>\s*|:\s*|,\s*as:\s*)(\w+)")  # a as b, a => b, { a: b }, A, as: B
_ALIAS_BEFORE = re.compile(rb"""(\w+)(?:\s*=\s*[\w.]*|(?<!import)\ +"[^"]*)\Z""")  # using B = N.A, b "n/a"
_LABEL_FOLLOWS = re.compile(rb'"\s*"')
_MAX_LOOK_BYTES = 200
_MAX_ALIASES = 8
# These carry the name of a type that is defined elsewhere, or a sentence.
_NOT_DEFINING = frozenset({"impl", "conformance", "extension", "test"})


def read_references(
    root: Node, text: str, language: Language, name: str, named: list[tuple[Node, Definition]]
) -> list[Reference]:
    """`named` has each of the file's definitions beside the node of its name."""
    name = spelling(name, language)
    data = text.encode(errors="replace")
    defined = [node for node, each in named if each.kind not in _NOT_DEFINING and name in each.name]
    reader = _Reader(root, data, language, defined)
    references, aliases = set(), set()
    for line, column, start, stop in places(text, name):
        if role := reader.role_at(start, stop):
            references.add(Reference(line, column, role))
            if role == "import" and (alias := reader.alias_at(start, stop)) not in ("", "_", name):
                aliases.add(alias)
    for alias in sorted(aliases)[:_MAX_ALIASES]:
        reader = _Reader(root, data, language, [])
        for line, column, start, stop in places(text, alias):
            is_member = data.endswith((b".", b"->"), 0, start) and not data.endswith(b"..", 0, start)
            if not is_member and (role := reader.role_at(start, stop)):
                references.add(Reference(line, column, role))
    return sorted(references)


class _Reader:
    """Must be asked about places in the order of the text."""

    def __init__(self, root: Node, data: bytes, language: Language, defined: list[Node]) -> None:
        self.data, self.language = data, language
        self.defined = {node.end_byte for node in defined}
        self.cursor = root.walk()
        self.path = [Step(root, root.type, "")]
        self.unread_stop = 0
        self.unread_prose: list[Span] = []

    def role_at(self, start: int, stop: int) -> Role | None:
        """None where this is not the name, or not code."""
        self._move_to(stop - 1)
        path = self.path
        token, kind, _ = path[-1]
        if _PROSE.search(kind) and token.is_named:
            return self._role_in_string(start, stop)
        if kind == "preproc_arg" or token.child_count or len(path) == 1:
            return self._role_in_unread_code(start, stop)
        before, after = self.data[token.start_byte : start], self.data[stop : token.end_byte]
        if (before and before[-1] in _NAME_MARKS) or (after and after[0] in _NAME_MARKS):
            return None
        if re.match(MASK, self.data[token.start_byte : token.end_byte]):
            return None
        if not token.is_named and _is_keyword(path[-2], token):
            return None
        role = role_of(path, self.data)
        is_defined = token.end_byte in self.defined and not after.startswith(b".")
        return "definition" if is_defined and role not in ("extends", "import") else role

    def alias_at(self, start: int, stop: int) -> str:
        """The other name that the import just visited gives to this one, for use in this file."""
        if any(step.kind == "export_clause" for step in self.path[-3:]):
            return ""
        if match := _ALIAS_AFTER.match(self.data, stop):
            return match[1].decode()
        if self.language.name in ("csharp", "go") and self.data[stop] in b';"':
            match = _ALIAS_BEFORE.search(self.data, max(start - _MAX_LOOK_BYTES, 0), start)
        return match[1].decode() if match else ""

    def _move_to(self, offset: int) -> None:
        """From the last place, not from the root, so that deep nesting is paid for once."""
        cursor, path = self.cursor, self.path
        while len(path) > 1 and path[-1].node.end_byte <= offset:
            cursor.goto_parent()
            path.pop()
        while cursor.goto_first_child_for_byte(offset) is not None:
            node = cursor.node
            if node is None or node.start_byte > offset:
                cursor.goto_parent()
                break
            path.append(Step(node, node.type, cursor.field_name or ""))

    def _role_in_string(self, start: int, stop: int) -> Role | None:
        """The few strings that name something."""
        kinds = [step.kind for step in self.path[-8:]]
        before, after = self.data[max(start - 2, 0) : start], self.data[stop : stop + 2]
        if "comment" in kinds[-1]:
            return None
        if self.language.family == "config":
            return "definition" if {stop, stop + 1} & self.defined else None
        match self.language.name:
            case "python" if "type" in kinds and not self._is_type_value():  # app: "Flask"
                return "use"
            case "rust" if "token_tree" in kinds:  # println!("{port}")
                return "use" if before[-1:] == b"{" and before != b"{{" and after[:1] in b"}:" else None
            case "kotlin" if before[-1:] == b"$" and before != b"\\$":  # "$port", which the grammar leaves as text
                return "use"
            case "go" if "import_spec" in kinds and before[-1:] in b'"/' and after[:1] == b'"':  # import "net/http"
                return "import"
            case "terraform" if kinds[-3:-1] == ["block", "string_lit"] and before[-1:] == after[:1] == b'"':
                return "use" if _LABEL_FOLLOWS.match(self.data, stop) else "definition"  # resource "bucket" "logs"
            case "ruby" if "bare_symbol" in kinds:  # %i[show edit]
                return "use"
        return None

    def _is_type_value(self) -> bool:
        """In Literal["r"] and Annotated[int, "port"], a string is only a string."""
        for step in reversed(self.path[-8:]):
            if step.kind in ("generic_type", "subscript", "call"):
                head = self.data[step.node.start_byte : step.node.start_byte + _MAX_LOOK_BYTES].partition(b"[")[0]
                return step.kind == "call" or head.endswith((b"Literal", b"Annotated"))
        return False

    def _role_in_unread_code(self, start: int, stop: int) -> Role | None:
        """A macro's body, or text that was blanked out before the grammar saw it."""
        node = self.path[-1].node
        if _MESSAGE.search(self.data, max(start - _MAX_LOOK_BYTES, 0), start):
            return None
        if start >= self.unread_stop:
            first, self.unread_stop = (node.start_byte, node.end_byte) if len(self.path) > 1 else (0, len(self.data))
            children = node.children
            place = bisect_right(children, start, key=lambda child: child.start_byte)
            first = children[place - 1].end_byte if place else first
            self.unread_stop = children[place].start_byte if place < len(children) else self.unread_stop
            self.unread_prose = comments_and_strings(self.data, first, self.unread_stop)
        return None if is_within(self.unread_prose, start) else role_by_text(self.data, stop)


def _is_keyword(parent: Step, token: Node) -> bool:
    """Such as the `get` of `get size()`. A grammar cannot tell where it has no rule, and some wrap a soft keyword."""
    return parent.kind not in ("token_tree", "ERROR") and parent.node.byte_range != token.byte_range
