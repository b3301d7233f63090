"""Edit JSON with comments as text, so that every character outside the edit stays as the user wrote it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tinyjuice.text import jsonc

Keys = Sequence[str | int]

_LINE_REST = re.compile(r"(?>[ \t]|/\*[^\n]*?\*/)*+(?://[^\r\n]*)?(?=\r?\n)")  # only comments, up to a line's end


@dataclass(slots=True)
class _Node:
    """A value's place in the text. A member's `start` is at its key."""

    start: int
    value_start: int
    end: int = 0
    comma: int | None = None
    key: str | int = 0
    children: list["_Node"] = field(default_factory=list)

    def child(self, key: str | int) -> "_Node | None":
        return next((each for each in reversed(self.children) if each.key == key), None)  # the last repeat wins


def load(text: str) -> Any:
    """Raises ValueError, with the line and column."""
    with suppress(ValueError):  # most files are plain JSON, and Claude Code's runs to megabytes
        return json.loads(text)
    strict = jsonc.blank_trailing_commas(jsonc.blank_comments(text, 0, len(text)), 0, len(text))
    # Any white space may stand between values, such as a no-break space that was pasted in.
    strict = re.sub(rf"({jsonc.STRING})|[^\S \t\r\n]", lambda found: found[1] or " ", strict)
    try:
        return json.loads(strict.rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise json.JSONDecodeError(error.msg, text, error.pos) from None  # a blanked comment has lost its line ends


def put(text: str, keys: Keys, value: Any) -> str:
    """Set the value at `keys`, making what is missing on the way. An index past an array's end appends."""
    if not jsonc.blank_comments(text, 0, len(text)).strip():
        text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
    node = _parse(text)
    first_indent = _indent_at(text, node.children[0].start) if node.children else ""
    unit = first_indent or "  "
    for depth, key in enumerate(keys):
        child = node.child(key)
        if child is None:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _append(text, node, key, value, unit)
        node = child
    written = _written(value, unit, _indent_at(text, node.start) if _starts_line(text, node.start) else None)
    return text[: node.value_start] + written + text[node.end :]


def drop(text: str, keys: Keys) -> str:
    """Remove the member at `keys`, which must be there."""
    parent = node = _parse(text)
    for key in keys:
        parent, child = node, node.child(key)
        assert child
        node = child
    before = text[: node.start].rstrip()
    ends_line = text[node.end :].partition("\n")[0].strip() in ("", ",")
    # A line comment may end just before the member, and needs its line end.
    keeps_line_end = "//" in before.rpartition("\n")[2] and not ends_line
    cuts = [(node.start if keeps_line_end else len(before), node.end)]
    is_alone = len(parent.children) == 1
    comma = node.comma if node.comma is not None or is_alone else parent.children[-2].comma
    if comma is not None:
        cuts.append((comma, comma + 1))
    around = text[parent.value_start + 1 : node.start] + text[node.end : parent.end - 1]
    if is_alone and around.strip() in ("", ","):
        cuts = [(parent.value_start + 1, parent.end - 1)]
    for start, end in sorted(cuts, reverse=True):
        text = text[:start] + text[end:]
    return text


def comments(text: str) -> list[str]:
    return [token[0] for token in re.finditer(jsonc.TOKEN, text) if token["comment"]]


def _append(text: str, parent: _Node, key: str | int, value: Any, unit: str) -> str:
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    if not parent.children:
        outer = _indent_at(text, parent.start)
        inside = text[parent.value_start + 1 : parent.end - 1].rstrip()
        member = f"\n{outer}{unit}{label}{_written(value, unit, outer + unit)}\n{outer}"
        return text[: parent.value_start + 1] + inside + member + text[parent.end - 1 :]
    last = parent.children[-1]
    place = last.end if last.comma is None else last.comma + 1
    if rest := _LINE_REST.match(text, place):  # a comment that follows the last member stays with it
        place = rest.end()
    if _starts_line(text, last.start):
        indent = _indent_at(text, last.start)
        member = f"\n{indent}{label}{_written(value, unit, indent)}"
    else:
        member = ("\n" if rest else " ") + label + _written(value, unit, None)
    if last.comma is None:
        return text[: last.end] + "," + text[last.end : place] + member + text[place:]
    return text[:place] + member + "," + text[place:]


def _written(value: Any, unit: str, indent: str | None) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", "\n" + indent)


def _parse(text: str) -> _Node:
    """Of text that `load` accepts."""
    stack = [_Node(0, 0)]
    key: re.Match[str] | None = None
    for token in re.finditer(jsonc.TOKEN, jsonc.blank_comments(text, 0, len(text))):
        parent = stack[-1]
        if token[0] in "]}":
            stack.pop().end = token.end()
        elif token[0] == ",":
            if parent.children:
                parent.children[-1].comma = token.start()
        elif key is None and len(stack) > 1 and text[parent.value_start] == "{":
            key = token
        elif token[0] != ":":
            name = json.loads(key[0]) if key else len(parent.children)
            parent.children.append(_Node((key or token).start(), token.start(), token.end(), key=name))
            key = None
            if token[0] in "[{":
                stack.append(parent.children[-1])
    return stack[0].children[0]


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip(" \t"))


def _starts_line(text: str, position: int) -> bool:
    return not text[text.rfind("\n", 0, position) + 1 : position].strip()
