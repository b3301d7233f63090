"""Say which record a line belongs to, and which records a gap holds."""

from itertools import groupby

from tinyjuice.compressors.tree.nodes import Node, identity, kind_of
from tinyjuice.views.selection import Span

NAMES_PER_LINE = 20
_NAME_CHARS = 100


def title_note(record: Node, opening: str) -> str:
    """What to put after a record's opening line, if that does not name it: " [Pod with name: web]"."""
    named = None if record.is_keyed else identity(record)
    if named is None or (named[0] in opening and named[1] in opening):
        return ""
    return f" [{kind_of(record) or 'record'} with {named[0]}: {short(named[1])}]"


def name_of(node: Node) -> str:
    """A member's key, or a record's name: "Service web". "" if it has none."""
    if node.is_keyed or not node.is_record:
        return node.key
    named = identity(node)
    return f"{kind_of(node)} {named[1]}".lstrip() if named else ""


def name_spans(records: list[tuple[Node, str]], parent: Span | None, tier: int, score: float) -> list[Span]:
    """A line for each stretch of neighbours with a name. It stands for no text, so their marker follows it."""
    spans = []
    for is_named, group in groupby(records, lambda record: bool(record[1])):
        stretch = list(group) if is_named else []
        for first in range(0, len(stretch), NAMES_PER_LINE):
            start = stretch[first][0].start
            names = ", ".join(short(name) for _, name in stretch[first : first + NAMES_PER_LINE])
            spans.append(Span(start, start, score, tier, f"[only named: {names}]", parent))
    return spans


def short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _NAME_CHARS else f"{name[:_NAME_CHARS]}…"
