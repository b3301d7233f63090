"""What a file is found to hold, whichever way it was read."""

from dataclasses import dataclass, field
from typing import Literal

CALLABLES = frozenset({"function", "method", "property", "macro", "test"})
VALUES = frozenset({"constant", "variable", "field", "variant"})
# These only group other definitions, so they are as public as what they hold.
GROUPS = frozenset({"namespace", "impl", "extension", "region"})
# Readers stop here. The largest real files, compilers bundled into one, have a quarter as many.
MAX_DEFINITIONS = 100_000
MAX_REFERENCES = 50_000  # in one file: about a second's work

Role = Literal["definition", "call", "import", "extends", "use"]


@dataclass(slots=True, eq=False)
class Definition:
    """Line indexes are 0-based and inclusive.

    Kinds: the callables, values and groups above; class, struct, interface, trait, enum, type, module and
    conformance (a trait's impl); and in documents section, key, rule, table and cell.
    """

    name: str
    kind: str
    first: int
    """With decorators."""
    header_first: int
    header_last: int
    last: int
    qualified_name: str = ""
    parent: "Definition | None" = None
    is_public: bool = True
    is_local: bool = False
    """Inside a function."""
    doc: int | None = None
    """The first line of its documentation that says something."""
    offsets: tuple[int, int, int] | None = None
    """Where it starts, its header stops and it stops, in characters: lines cannot tell apart minified code."""
    aliases: tuple[str, ...] = ()
    """Other ways to write its name, such as each selector of a rule."""
    returned: tuple[int, ...] = ()
    """The lines that name what a factory returns, if that is an object of its inner functions."""
    is_outlined: bool = True
    """If not, it is part of its parent's body, and is shown only to a caller who names it."""
    has_sure_end: bool = True
    """If not, `last` is a guess, and whoever shows the definition as whole must say so."""

    @property
    def has_identity(self) -> bool:
        """An element of XML with a name or an id, as in dependency[junit]."""
        return self.kind == "key" and len(self.aliases) > 1

    @property
    def opening(self) -> int:
        """The first line, or its doc line if that is above it."""
        return self.first if self.doc is None else min(self.first, self.doc)


@dataclass(frozen=True, slots=True, order=True)
class Reference:
    """A mention of a name in code. The line and the column, in characters, are 0-based."""

    line: int
    column: int
    role: Role
    """To implement, embed or mix in is to extend. A use is any other mention: a type, a value, a decorator."""


@dataclass(slots=True)
class Structure:
    definitions: list[Definition] = field(default_factory=list)
    """In the order of the text, so a parent comes before what it holds."""
    imports: list[tuple[int, int]] = field(default_factory=list)
    exports: list[tuple[int, int]] = field(default_factory=list)
    landmarks: list[int] = field(default_factory=list)
    """Other lines that help a reader: the file's own doc line, top-level statements, access labels."""
    failures: list[int] = field(default_factory=list)
    """The first line of each notebook cell that raised."""
    damage: list[tuple[int, int]] = field(default_factory=list)
    """The lines of each syntax error."""
    caveat: str = ""
    """Why this may be incomplete, for the view's label."""
    references: list[Reference] | None = None
    """Only from a grammar that was given a name to look for."""

    @property
    def damaged_lines(self) -> int:
        return sum(last - first + 1 for first, last in self.damage)


def adopt(definition: Definition, parent: Definition | None, owner: str = "") -> None:
    """`owner` is a type named in the definition itself, such as a Go receiver."""
    definition.parent = parent
    definition.is_local = parent is not None and (parent.is_local or parent.kind in CALLABLES)
    path = (parent.qualified_name if parent else "", owner, definition.name)
    definition.qualified_name = ".".join(filter(None, path))
