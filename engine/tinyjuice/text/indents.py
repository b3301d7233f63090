"""Indented text as a tree: the line that each line is under, and the key that says which record a line opens."""

import re
from collections.abc import Callable

KEY_NAMES = ("name", "id", "key", "title", "artifactId", "path", "loc", "url", "uid")
"""The fields that say which record this is, the most telling first."""

_KEY = re.compile(
    rf"""\s*+(?:- )?["<]?({"|".join(KEY_NAMES)})(?:"? *[:=] *|>)[^\s{{\[]""",  # name: web, "id": 7, <title>Cart
    re.IGNORECASE,
)
KEY_RANKS = {name.lower(): rank for rank, name in enumerate(KEY_NAMES)}
_LIST_ITEM = re.compile(r"\s*+- [\w.-]+:(?: |$)")  # "- kind: Pod" only happens to be its record's first field
_BARE_OPENING = re.compile(r"\s*+(?:-|---|\{|<[\w:.-]+>)\s*$")  # -, {, <item>
_RECORD_LINES = 400  # a key lies this near the top of its record
_KEY_DEPTH = 2  # as in metadata.name; a deeper one names a part
_HEADS_NOTHING = re.compile(r"\W*$|\s*\(\w+ [^()]*\)$")  # }, and (use "git add" to stage)
_LIST_LINES = 100


def depth_of(line: str) -> int:
    """Twice the indentation, and one more for a list's item, which may stand flush with the key that it is under."""
    text = line.lstrip()
    return 2 * len(line[: len(line) - len(text)].expandtabs()) + (text.startswith("- ") or text == "-")


class Indents:
    def __init__(self, read: Callable[[int], str], count: int) -> None:
        """Of `count` lines, which are read only as they are needed."""
        self._read, self._count = read, count
        self._parents: dict[int, int | None] = {}
        self._keys: dict[int, int | None] = {}

    def parent_of(self, index: int) -> int | None:
        """A remark in parentheses heads nothing, nor does a line of brackets or carets unless it opens a record."""
        parent = self._less_indented(index)
        is_flush = parent is not None and depth_of(self._read(parent)) == depth_of(self._read(index)) - 1
        if parent is not None and is_flush and not self._read(parent).rstrip().endswith(":"):  # a dash, but no list
            parent = self._less_indented(parent)
        while parent is not None and _HEADS_NOTHING.match(self._read(parent)) and self.key_of(parent) is None:
            parent = self._less_indented(parent)
        return parent

    def key_of(self, opening: int) -> int | None:
        """The line that names the record, if this one opens a record and does not."""
        if opening not in self._keys:
            line = self._read(opening)
            is_unnamed = (_LIST_ITEM.match(line) and not _KEY.match(line)) or _BARE_OPENING.match(line)
            self._keys[opening] = self._find_key(opening) if is_unnamed else None
        return self._keys[opening]

    def _less_indented(self, index: int) -> int | None:
        if index not in self._parents:
            depth = depth_of(self._read(index))
            siblings, above = [index], index - 1 if depth else -1
            while above >= 0:
                if (line := self._read(above)).strip():
                    if (own := depth_of(line)) < depth and not self._interrupts(above):
                        break
                    if own == depth:
                        siblings.append(above)
                known = self._parents.get(above, above - 1) if line.strip() and own >= depth else above - 1
                above = -1 if known is None else known
            self._parents |= dict.fromkeys(siblings, above if above >= 0 else None)
        return self._parents[index]

    def _interrupts(self, index: int) -> bool:
        """Whether an unindented line, such as a warning from stderr, only falls among a nested list's items."""
        line = self._read(index)
        if depth_of(line) or line.rstrip().endswith(":") or not 1 < index < self._count - 1:
            return False
        depth = depth_of(self._read(index + 1))
        if not depth or depth != depth_of(self._read(index - 1)):
            return False
        above = (depth_of(self._read(at)) for at in range(index - 2, max(index - _LIST_LINES, -1), -1))
        return next((each for each in above if each < depth), 0) > 0

    def _find_key(self, opening: int) -> int | None:
        is_document = self._read(opening).startswith("---")
        depths = [-1 if is_document else depth_of(self._read(opening))]
        found = []
        for index in range(opening + 1, min(opening + _RECORD_LINES, self._count)):
            line = self._read(index)
            if not line.strip():
                continue
            depth = depth_of(line)
            if depth <= depths[0] or line.startswith("---"):
                break
            while depth <= depths[-1]:
                depths.pop()
            is_in_list = any(each % 2 for each in (*depths[1:], depth))  # that key is another record's
            if len(depths) <= _KEY_DEPTH and not is_in_list and (key := _KEY.match(line)):
                found.append((len(depths), KEY_RANKS[key[1].lower()], index))
            depths.append(depth)
        return min(found)[-1] if found else None
