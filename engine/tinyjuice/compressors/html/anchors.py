"""Follow a URL's fragment through conversion: mark its element's text, then find the marks in the Markdown."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html.nodes import POST_FURNITURE, lineage, siblings

# Unicode sets these two aside for a program's own use.
_START, _STOP = "\ufdd0", "\ufdd1"
_WORD = re.compile(r"\w+")
_TITLES = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt"})  # an anchor inside one stands for all of it
_PREFIX = "user-content-"  # sites that render users' Markdown put this before its ids


def mark(body: LexborNode, fragment: str) -> None:
    names = (fragment, _PREFIX + fragment)
    places = body.css("[id], a[name]")
    target = next((at for at in places if at.id in names or (at.tag == "a" and at.attrs.get("name") in names)), None)
    if target is None:
        return
    if furniture := next((node for node in lineage(target) if POST_FURNITURE in node.attrs), None):
        target = furniture.parent or target  # a post's ids are on what will be left out
    last = target = next((node for node in lineage(target) if node.tag in _TITLES), target)
    if target.tag == "dt":
        last = next((node for node in siblings(target, "next") if node.tag == "dd"), target)
    if inside := list(_words(last)):
        _insert(inside[-1], _STOP)
    following = (text for node in lineage(target) for sibling in siblings(node, "next") for text in _words(sibling))
    if first := next(_words(target), None) or next(following, None):
        _insert(first, _START)


def marked_lines(markdown: str) -> tuple[int, int] | None:
    start, stop = markdown.find(_START), markdown.find(_STOP)
    return None if start < 0 else (markdown.count("\n", 0, start), markdown.count("\n", 0, max(start, stop)))


def marked_among(texts: Iterable[str]) -> slice:
    places = [place for place, text in enumerate(texts) if _START in text or _STOP in text]
    return slice(places[0], places[-1] + 1) if places else slice(0)


def unmarked(text: str) -> str:
    return text.replace(_START, "").replace(_STOP, "")


def _words(node: LexborNode) -> Iterator[LexborNode]:
    nodes = [node] if node.is_text_node else node.traverse(include_text=True)
    return (each for each in nodes if each.is_text_node and _WORD.search(each.text_content or ""))


def _insert(text_node: LexborNode, sign: str) -> None:
    """Beside a word, where it changes neither spacing nor escaping."""
    text = text_node.text_content or ""
    words = list(_WORD.finditer(text))
    place = words[0].start() + 1 if sign == _START else words[-1].end()
    text_node.replace_with(text[:place] + sign + text[place:])
