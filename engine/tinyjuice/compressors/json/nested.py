"""JSON that nests in its own image, drawn as a tree: a line for each object, with those that it holds under it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from tinyjuice.compressors.json.branches import Branches, find_branches
from tinyjuice.compressors.json.document import Container, Reader, read_document, split_member
from tinyjuice.compressors.json.records import cell, child_name
from tinyjuice.compressors.transforms import Request
from tinyjuice.compressors.tree.nodes import ITEM, Node, Tree, opening_at
from tinyjuice.text.indents import KEY_NAMES
from tinyjuice.text.json_text import EXACT, QUICK
from tinyjuice.views.selection import Span

_MAX_CHARS = 2**22  # it is parsed whole
_NAMING_KEYS = (*KEY_NAMES, "type", "_type", "kind")
_VALUE_CHARS = 200
_MAX_FIELDS = 8
_BULKY_FIELDS = 40
_BULKY_SHARE = 0.15
_USUAL_SHARE = 0.8
_MIN_USUAL = 3
_LINE_CHARS = 200
_JOINED_CHARS = 60  # leaves this short share a line
_WORD = re.compile(r"\w")
_PUNCTUATION = re.compile(r"[\s,]*+")
_OPENING = re.compile(r"[^{\[]*+[{\[](?:[ \t\r]*+\n)?")  # {, or "ajv": {


@dataclass(slots=True, eq=False)
class _Entry:
    """An object of the tree."""

    start: int
    end: int
    name: str = ""
    """Its key in a map."""
    branch: str = ""
    """The member of the object above that it is in."""
    fields: dict[str, str] = field(default_factory=dict)
    children: "list[_Entry]" = field(default_factory=list)

    def descendants(self) -> Iterator["_Entry"]:
        for child in self.children:
            yield child
            yield from child.descendants()


def draw_nested(request: Request) -> tuple[Tree, Span] | None:
    """The tree and its legend; None for JSON of any other shape."""
    document = request.parsed(read_document)
    text, root = document.text, document.root
    if document.stop - document.start > _MAX_CHARS or not root.opener or not root.starts:
        return None
    start = text.rindex(root.opener, 0, root.starts[0])
    branches = find_branches(QUICK.raw_decode(text, start)[0])
    if branches is None:
        return None
    reader = _EntryReader(text, branches)
    entries = reader.entries(root, "") if root.opener == "[" else [reader.entry(root, start)]
    top = _Entry(document.start, document.stop, children=entries)
    if not entries or _is_bulky(top):
        return None
    drawing = _Drawing(text, top)
    node = Node("", "", document.start, entries[0].start, document.stop)
    drawing.draw_children(top, node, 0, is_complete=True)
    starts = [*(entry.start for entry in top.descendants()), document.stop]
    tree = Tree(text, node, "JSON as a tree", has_fields=False, entries=starts)
    return tree, Span(node.start, node.stop, text=drawing.legend(len(starts) - 1))


def _is_bulky(top: _Entry) -> bool:
    """Whether much of the document lies beside the tree, in structures that a line would hide and an outline shows."""
    size = hidden = 0
    for entry in top.descendants():
        for value in entry.fields.values():
            size += len(value)
            if len(entry.fields) > _BULKY_FIELDS or (value.startswith("[") and len(value) > _VALUE_CHARS):
                hidden += len(value)
    return hidden > _BULKY_SHARE * size


class _EntryReader:
    def __init__(self, text: str, branches: Branches) -> None:
        self.text, self.branches, self.reader = text, branches, Reader(text)

    def entry(self, container: Container, start: int) -> _Entry:
        text = self.text
        after = _PUNCTUATION.match(text, container.close + 1)
        assert after
        entry = _Entry(opening_at(text, start), opening_at(text, after.end()))
        for index in range(len(container.starts)):
            key, value_start, _ = split_member(text, container, index)
            children: list[_Entry] = []
            if key in self.branches.keys and text[value_start] in "[{":
                inner = self.reader.child(container, value_start)
                if inner.opener == "[" or key in self.branches.maps:
                    children = self.entries(inner, str(key))
                if inner.opener == "{" and not children:
                    children = [self.entry(inner, container.starts[index])]
                    children[0].branch = str(key)
            entry.children += children
            if not children:
                _spread(child_name("", key), EXACT.raw_decode(text, value_start)[0], entry.fields)
        return entry

    def entries(self, container: Container, branch: str) -> list[_Entry]:
        """Its members, or none unless they are all objects."""
        members = [split_member(self.text, container, index) for index in range(len(container.starts))]
        if any(self.text[start] != "{" for _, start, _ in members):
            return []
        entries = []
        for member_start, (key, start, _) in zip(container.starts, members, strict=True):
            entries.append(self.entry(self.reader.child(container, start), member_start))
            entries[-1].name, entries[-1].branch = cell(key) if isinstance(key, str) else "", branch
        return entries


def _spread(name: str, value: Any, fields: dict[str, str]) -> None:
    if type(value) is tuple and value:
        for key, member in value:
            _spread(child_name(name, key), member, fields)
    else:
        fields[name] = cell(value)


class _Drawing:
    def __init__(self, text: str, top: _Entry) -> None:
        self.text = text
        entries = list(top.descendants())
        unnamed = [entry for entry in entries if not entry.name]
        self.is_keyed = len(unnamed) < len(entries)
        keys = Counter(key for entry in unnamed for key in entry.fields)
        self.naming = next((key for key in _NAMING_KEYS if keys[key] > _USUAL_SHARE * len(unnamed)), "")
        self.usual = {
            is_branch: self._usual([entry for entry in entries if bool(entry.children) == is_branch])
            for is_branch in (True, False)
        }
        """The values that go without saying, for entries with children and for those without."""
        used = list(dict.fromkeys(entry.branch for entry in entries if entry.branch))
        is_plain = len(used) <= 2 and all(len({each.branch for each in entry.children}) <= 1 for entry in entries)
        self.plain_branches = used if is_plain else []
        """The keys that children are under, unless each line must say which."""

    def _usual(self, entries: list[_Entry]) -> dict[str, str]:
        pairs = Counter(pair for entry in entries for pair in entry.fields.items())
        least = max(_USUAL_SHARE * len(entries), _MIN_USUAL)
        usual = (pair for pair, count in pairs.items() if count >= least and len(pair[1]) <= _JOINED_CHARS)
        return dict(islice((pair for pair in usual if pair[0] != self.naming), 2 * _MAX_FIELDS))

    def legend(self, count: int) -> str:
        each = [f"by its {self.naming or 'key'}"] if self.naming or self.is_keyed else []
        if self.plain_branches:
            each.append(f"with its {' or '.join(self.plain_branches)} indented below")
        facts = [f"{count} entries, each {', '.join(each)}" if each else f"{count} entries"]
        usual = [
            f"{whose} has {' '.join(map('='.join, self.usual[is_branch].items()))}"
            for is_branch, whose in ((True, "a branch"), (False, "a leaf"))
            if self.usual[is_branch]
        ]
        if usual:
            facts.append(f"unless it says otherwise, {' and '.join(usual)}")
        return f"[{'; '.join(facts)}]"

    def draw_children(self, entry: _Entry, node: Node, depth: int, *, is_complete: bool) -> None:
        """A child reaches over the rest of its parent's text, but only if the parent's line shows all of that."""
        reaches = [*(child.start for child in entry.children[1:]), node.end]
        joinable: Node | None = None
        for child, reach in zip(entry.children, reaches, strict=False):
            line, is_child_complete = self._line(child)
            end = reach if is_complete or not _WORD.search(self.text, child.end, reach) else child.end
            usual = self.usual[bool(child.children)]
            is_plain = is_child_complete and not child.children and usual.items() <= child.fields.items()
            is_plain = is_plain and len(line) <= _JOINED_CHARS
            if is_plain and joinable and joinable.end == child.start and len(joinable.line or "") < _LINE_CHARS:
                joinable.line, joinable.stop, joinable.end = f"{joinable.line}, {line}", end, end
                continue
            stop = child.children[0].start if child.children else end
            if not is_child_complete and (opening := _OPENING.match(self.text, child.start)):
                stop = min(opening.end(), stop)
            drawn = node.adopt(Node(ITEM, "", child.start, stop, end, line=" " * depth + line))
            drawn.attributes = {key: value for key, value in child.fields.items() if key != self.naming}
            joinable = drawn if is_plain else None
            self.draw_children(child, drawn, depth + 1, is_complete=is_child_complete)

    def _line(self, entry: _Entry) -> tuple[str, bool]:
        """The line, and whether it and the legend say all that the entry does."""
        usual = self.usual[bool(entry.children)]
        fields = {key: value for key, value in entry.fields.items() if usual.get(key) != value}
        name = entry.name or fields.pop(self.naming, "")
        words = [f"{entry.branch}:" if entry.branch and not self.plain_branches else "", _clipped(name)]
        shown = list(fields.items())
        if len(shown) > _MAX_FIELDS:  # an entry's text says more than its links and flags
            best = sorted(
                fields, key=lambda key: (key not in _NAMING_KEYS, " " not in fields[key], "://" in fields[key])
            )
            shown = [(key, value) for key, value in shown if key in best[:_MAX_FIELDS]]
        words += [f"{key}={_clipped(value)}" for key, value in shown]
        if absent := [key for key in usual if key not in entry.fields]:
            words.append(f"(no {', '.join(absent)})")
        is_complete = len(shown) == len(fields) and all(len(each) <= _VALUE_CHARS for each in (name, *fields.values()))
        return " ".join(filter(None, words)) or "{}", is_complete


def _clipped(value: str) -> str:
    return value if len(value) <= _VALUE_CHARS else f"{value[:_VALUE_CHARS]}…"
