"""Trees that give each node a line, and show its depth by what stands before it."""

import re
from collections.abc import Callable

from tinyjuice.compressors.tree.nodes import TEXT, Node, close
from tinyjuice.limits import MAX_NESTING

LineReader = Callable[[str], tuple[int, str, str] | None]
"""Gives a line's depth, key and value, or None if it is no node."""

_MAX_STRAY_SHARE = 0.2


def nest(text: str, sign: re.Pattern[str], read: LineReader) -> Node | None:
    """The stretch of nodes around the lines that have the format's `sign`. Another line inside it is text."""
    lines = text.split("\n")[:-1]
    signed = [index for index, line in enumerate(lines) if sign.match(line)]
    if not signed:
        return None
    first, last = signed[0], signed[-1]
    while first and read(lines[first - 1]):
        first -= 1
    while last + 1 < len(lines) and read(lines[last + 1]):
        last += 1
    offset = sum(len(line) + 1 for line in lines[:first])
    root = Node("", "", offset, offset)
    enclosing = [(-1, root)]
    strays = 0
    for line in lines[first : last + 1]:
        start, offset = offset, offset + len(line) + 1
        if found := read(line):
            depth, key, value = found
            while enclosing[-1][0] >= depth:
                enclosing.pop()
            enclosing.append((depth, enclosing[-1][1].adopt(Node(key, value, start, offset))))
        else:
            enclosing[-1][1].adopt(Node(TEXT, line.strip(), start, offset))
            strays += bool(line.strip())
        if len(enclosing) > MAX_NESTING:
            return None
    close(root, offset)
    return root if strays <= _MAX_STRAY_SHARE * (last - first) else None
