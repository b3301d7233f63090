"""Walk and rearrange a parsed page."""

from collections.abc import Iterator
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

HEADINGS = ":is(h1, h2, h3, h4, h5, h6)"
# Attributes by which one step marks an element for a later one.
DIFF_TABLE = "data-diff-table"
POST_FURNITURE = "data-furniture-of-post"


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def siblings(node: LexborNode, direction: Literal["prev", "next"]) -> Iterator[LexborNode]:
    """Nearest first, without comments."""
    while (node := getattr(node, direction)) is not None:
        if not node.is_comment_node:
            yield node


def rename(tree: LexborHTMLParser, node: LexborNode, tag: str) -> None:
    renamed = tree.create_node(tag)
    for name in ("class", "id"):
        if value := node.attrs.get(name):
            renamed.attrs[name] = value
    for child in list(node.iter(include_text=True)):
        renamed.insert_child(child, move=True)
    node.replace_with(renamed, move=True)


def text_size(node: LexborNode) -> int:
    return len(node.text(strip=True))
