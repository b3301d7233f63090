"""Follow a URL's fragment through conversion: mark its element's text, then find the marks in the Markdown."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

# Unicode sets these two aside for a program's own use.
_START, _STOP = "\ufdd0", "\ufdd1"
_WORD = re.compile(r"\w+")
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_PREFIX = "user-content-"  # sites that render users' Markdown put this before its ids


def mark(body: LexborNode, fragment: str) -> None:
    names = (fragment, _PREFIX + fragment)
    target = next((each for each in body.css("[id], a[name]") if each.id in names or _name(each) in names), None)
    if target is None:
        return
    enclosing = [node for node in _lineage(target) if node.tag in _HEADINGS or node.tag == "dt"]
    target = enclosing[0] if enclosing else target
    last = target
    if target.tag == "dt":
        last = next((node for node in _later_siblings(target) if node.tag == "dd"), target)
    inside = list(_words(last))
    if inside:
        _insert(inside[-1], _STOP)
    following = (text for node in _lineage(target) for sibling in _later_siblings(node) for text in _words(sibling))
    if first := next(_words(target), None) or next(following, None):
        _insert(first, _START)


def marked_lines(markdown: str) -> tuple[int, int] | None:
    start, stop = markdown.find(_START), markdown.find(_STOP)
    return None if start < 0 else (markdown.count("\n", 0, start), markdown.count("\n", 0, max(start, stop)))


def unmarked(text: str) -> str:
    return text.replace(_START, "").replace(_STOP, "")


def _name(node: LexborNode) -> str | None:
    return node.attrs.get("name") if node.tag == "a" else None


def _lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.tag != "html":
        yield node
        node = node.parent


def _later_siblings(node: LexborNode) -> Iterator[LexborNode]:
    sibling = node.next
    while sibling is not None:
        yield sibling
        sibling = sibling.next


def _words(node: LexborNode) -> Iterator[LexborNode]:
    nodes = [node] if node.is_text_node else node.traverse(include_text=True)
    return (each for each in nodes if each.is_text_node and _WORD.search(each.text_content or ""))


def _insert(text_node: LexborNode, sign: str) -> None:
    """Beside a word, where it changes neither spacing nor escaping."""
    text = text_node.text_content or ""
    words = list(_WORD.finditer(text))
    place = words[0].start() + 1 if sign == _START else words[-1].end()
    text_node.replace_with(text[:place] + sign + text[place:])
