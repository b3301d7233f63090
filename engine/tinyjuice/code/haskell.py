"""In Haskell a function is several declarations: its signature, and then each clause."""

import re

from tinyjuice.code.languages import indent_of
from tinyjuice.code.model import Definition, adopt

_MAX_HEAD_CHARS = 400
# The class and types of: deriving instance {-# OVERLAPPING #-} (Eq a) => Eq (Tree a) where
_INSTANCE = re.compile(r"\binstance (?:\{-#.*?#-\} ?)?(?:forall [^.]*\. ?)?(?:.*(?:=>|⇒) ?)?(.+?)(?: where\b| --|$)")
_NOT_CODE = ("--", "{-", "#")


def joined(definitions: list[Definition], lines: list[str]) -> list[Definition]:
    """With one definition for each function, and instances named as they are written: `Eq (Tree a)`."""
    kept: list[Definition] = []
    latest: dict[Definition | None, Definition] = {}
    for each in definitions:
        _trim(each, lines)
        each.name = each.name.partition(" ")[0]
        previous = latest.get(each.parent)
        if (
            previous
            and each.kind in ("function", "method")
            and (previous.kind, previous.name) == (each.kind, each.name)
        ):
            previous.last, previous.offsets = max(previous.last, each.last), None
            continue
        if each.kind == "conformance":
            _name_instance(each, lines)
        elif not re.match(r"\w", each.name):
            each.aliases = (f"({each.name})",)
        adopt(each, each.parent)
        latest[each.parent] = each
        kept.append(each)
    return kept


def _name_instance(instance: Definition, lines: list[str]) -> None:
    head = " ".join(" ".join(lines[instance.first : instance.header_last + 1])[:_MAX_HEAD_CHARS].split())
    if found := _INSTANCE.search(head):
        instance.name = found[1]
        bare = " ".join(re.sub(r"[()]|\b[a-z][\w']*", "", found[1]).split())  # Eq Tree
        instance.aliases = (f"instance {found[1]}", bare, f"instance {bare}")


def _trim(definition: Definition, lines: list[str]) -> None:
    """A block of the layout runs on to the next declaration, and so takes in that one's comment."""
    depth, last = indent_of(lines[definition.first]), definition.first
    in_comment = False
    for index in range(definition.first + 1, definition.last + 1):
        text = lines[index].strip()
        is_outside = in_comment or (indent_of(lines[index]) <= depth and text.startswith(_NOT_CODE))
        in_comment = is_outside and (in_comment or text.startswith("{-")) and "-}" not in text
        if text and not is_outside:
            last = index
    definition.last, definition.header_last = last, min(definition.header_last, last)
