"""What every reader makes of its format: nodes that tile the text, and the counts of those in a gap."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from tinyjuice.compressors.tables.rows import rows_within
from tinyjuice.text.indents import KEY_RANKS
from tinyjuice.text.wording import counted

MAX_NODES = 200_000  # each costs some microseconds; more are left to the log compressor

TEXT = ""  # the key of a line of free text, such as one of a block scalar
ITEM = "-"
DOCUMENT = "---"
COMMENT = "#"

_NOUNS = {ITEM: "item", DOCUMENT: "document"}
_NAMING_MEMBERS = 40  # a record's name is among its first members
_MAX_NOUNS = 3


class Cell(NamedTuple):
    """A place in a table whose rows are not marked, so that its cells are all siblings."""

    row: int
    column: int
    width: int


@dataclass(slots=True, eq=False)
class Node:
    key: str
    """A YAML key, an XML tag, or a role."""
    value: str
    start: int
    stop: int
    """The end of its own text, before any child's. A node that shares its parent's line has none."""
    end: int = 0
    """The end of its last descendant."""
    parent: "Node | None" = None
    children: "list[Node]" = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    line: str | None = None
    """What to show in place of its own text."""
    is_record: bool = False
    """One of several siblings of one sort."""
    is_keyed: bool = False
    """A record whose key is its name, as in a map of services."""
    cell: Cell | None = None

    def adopt(self, child: "Node") -> "Node":
        child.parent = self
        self.children.append(child)
        return child

    def walk(self) -> Iterator["Node"]:
        """Itself and its descendants, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def lineage(self) -> Iterator["Node"]:
        """Itself and its ancestors, the nearest first."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    @property
    def sort(self) -> str:
        """What it has in common with the siblings that it should be compared to."""
        return ITEM if self.is_keyed else self.key

    @property
    def holds_text(self) -> bool:
        return bool(self.children) and self.children[0].key == TEXT


@dataclass(slots=True)
class Tree:
    text: str
    root: Node
    """Has no text of its own. What lies before and after it is an aside."""
    label: str
    has_fields: bool = True
    """Its nodes are the fields of records, which a table can show, and not each a thing of its own."""
    ranks: dict[Node, float] = field(default_factory=dict)
    """Nodes that the format itself puts first, such as a page's controls, each with a score of up to 1."""
    entries: Sequence[int] = ()
    """Where every level holds the same sort of thing: the offset of each, then the end of the last."""
    entry_nouns: tuple[str, str] = ("entry", "entries")

    def describe_gap(self, start: int, stop: int) -> str:
        """Counts the outermost records that begin in the gap. A "+" says that the rest of another comes first."""
        if self.entries:
            count = rows_within(self.entries, start, stop)
            return counted(count, *self.entry_nouns) if count > 1 else ""
        offset = attrgetter("start")
        siblings = self.root.children
        while siblings:
            first, last = bisect_left(siblings, start, key=offset), bisect_left(siblings, stop, key=offset)
            if first < last:
                whole = [node for node in siblings[first:last] if node.is_record and node.end <= stop]
                sorts = Counter(node.sort for node in whole)
                is_midway = siblings[first].start > start
                is_mixed = not self.has_fields and len(whole) < last - first - 1
                if is_mixed or not 0 < len(sorts) <= _MAX_NOUNS or (len(whole) == 1 and not is_midway):
                    return ""
                return "+" * is_midway + ", ".join(count_of(count, sort) for sort, count in sorts.items())
            siblings = siblings[first - 1].children if first else []
        return ""


def count_of(count: int, sort: str) -> str:
    """As in "3 items" and "2 dependencies"."""
    noun = _NOUNS.get(sort, sort)
    if noun.endswith("y") and not noun.endswith(("ay", "ey")):
        return counted(count, noun, f"{noun[:-1]}ies")
    return counted(count, noun, f"{noun}es" if noun.endswith(("s", "x")) else "")


def close(root: Node, end: int) -> None:
    """Let each node reach to the start of its next sibling, or else to the end of its parent."""
    root.end = end
    for node in root.walk():
        reach = node.end
        for child in reversed(node.children):
            child.end, reach = reach, child.start


def opening_at(text: str, offset: int) -> int:
    """A node that opens its line starts with that line, so that gaps are whole lines."""
    start = offset
    while start and text[start - 1] in " \t":
        start -= 1
    return start if not start or text[start - 1] == "\n" else offset


def kind_of(record: Node) -> str:
    """What a nested record says that it is. Those of different kinds have little in common, and may share a name."""
    members = record.children[:_NAMING_MEMBERS]
    is_nested = any(member.children for member in members)
    return next((member.value for member in members if member.key == "kind" and is_nested), "")


def identity(record: Node) -> tuple[str, str] | None:
    """The field that says which record this is, and its value. It may be one level down, as metadata.name is."""
    members = record.children[:_NAMING_MEMBERS]
    for level in (members, [inner for member in members if not member.is_record for inner in member.children[:20]]):
        fields = [*record.attributes.items(), *((node.key, node.value) for node in level if not node.children)]
        if named := [(key, value) for key, value in fields if value and key.lower() in KEY_RANKS]:
            return min(named, key=lambda pair: KEY_RANKS[pair[0].lower()])
    return None
