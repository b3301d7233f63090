"""XML as nodes, indented or on one line. Entities stay as they are written."""

import re
from itertools import pairwise

from tinyjuice.compressors.plain import sample_lines
from tinyjuice.compressors.transforms import Request
from tinyjuice.compressors.tree.nodes import COMMENT, MAX_NODES, TEXT, Node, Tree, close, opening_at
from tinyjuice.text.source import Source, line_starts

_MAX_ASIDE_LINES = 6  # at either end
_MIN_ELEMENTS = 8
_SHORT_TEXT_CHARS = 240
_OPENING = re.compile(r"^[ \t]*+<(?:\?xml|!--|!DOCTYPE|[^\W\d][\w.:-]*+(?:[\s>]|$))", re.MULTILINE)
# Source code, whose markup is the point: {% if %}, {{ name }}, <?php, href={url}
_TEMPLATE = re.compile(r"\{%|\{\{|<\?php|<%|\w=\{")
_PAGE_TAGS = frozenset({"html", "head", "body", "div", "span", "a", "script", "template", "p", "li", "td", "pre"})
_ATTRIBUTE = re.compile(r"""\s([\w.:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_BEFORE_ROOT = (
    r"\s++"
    r"|<\?.*?\?>"  # <?xml version="1.0"?>
    r"|<!--.*?-->"  # a licence
    r"|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>"  # <!DOCTYPE rss [...]>
)
_PROLOGUE = re.compile(f"(?>{_BEFORE_ROOT})*+", re.DOTALL)
_NO_TEXT = re.compile(r"[ \t]*+(?:\n|\]\]>|</)")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")


def looks_like_xml(request: Request) -> bool:
    lines = request.shared(sample_lines)
    if lines and lines[0].lstrip().startswith("<?xml"):
        return True
    return any(map(_OPENING.match, lines[:_MAX_ASIDE_LINES])) and not any(map(_TEMPLATE.search, lines))


def read_xml(text: str) -> Tree | None:
    from tinyjuice.code.elements import elements  # imported late, since most text is not XML
    from tinyjuice.code.model import MAX_DEFINITIONS

    opening = _OPENING.search(text)
    found = elements(Source(text)).definitions
    if not opening or not _MIN_ELEMENTS <= len(found) < min(MAX_DEFINITIONS, MAX_NODES):
        return None
    root = Node("", "", opening.start(), opening.start())
    nodes = {}
    places = {}
    for element in found:
        assert element.offsets
        start, tag_stop, stop = element.offsets
        node = nodes[element] = Node(element.name.partition("[")[0], "", opening_at(text, start), tag_stop)
        node.attributes = {name: one or other for name, one, other in _ATTRIBUTE.findall(text, start, tag_stop)}
        (nodes[element.parent] if element.parent else root).adopt(node)
        places[node] = tag_stop, stop
    end = places[root.children[-1]][1]
    end = len(text) if text[end:].isspace() else end
    # Output that was cut short leaves its last element open, and a log that only has brackets leaves them all.
    unclosed = sum(not element.has_sure_end for element in found)
    if root.children[0].start < root.start or unclosed > len(found) / 4 or not _is_document(text, root, places, end):
        return None
    if root.start < root.children[0].start:
        root.children.insert(0, Node(COMMENT, "", root.start, root.children[0].start, parent=root))
    close(root, end)
    for node, (tag_stop, stop) in places.items():
        node.stop = node.children[0].start if node.children else node.end
        if not node.children:
            _read_text(node, text, tag_stop, stop)
    return Tree(text, root, "XML")


def _is_document(text: str, root: Node, places: dict[Node, tuple[int, int]], end: int) -> bool:
    """Not a page, and not a few tags that some other text is wrapped in or sprinkled with."""
    tops = root.children
    between = sum(len(text[places[one][1] : other.start].strip()) for one, other in pairwise(tops))
    return (
        not between
        and _PROLOGUE.fullmatch(text, root.start, tops[0].start) is not None
        and any(top.children or top.attributes for top in tops)
        and text.count("\n", end) <= _MAX_ASIDE_LINES
        and (text.startswith("<?xml", root.start) or not any(node.key in _PAGE_TAGS for node in places))
    )


def _read_text(node: Node, text: str, tag_stop: int, stop: int) -> None:
    """A long text's later lines are its children, so that a trace can be shown in part."""
    inner = text[tag_stop : max(text.rfind("</", tag_stop, stop), tag_stop)]
    node.value = _CDATA.sub("", inner).strip()
    if len(inner) > _SHORT_TEXT_CHARS and "\n" in node.value:
        starts = [tag_stop + start for start in line_starts(inner)[1:]]
        # A blank line, and the closing tag, go with the line before.
        starts = [start for start in starts if not _NO_TEXT.match(text, start)] or starts[:1]
        for start, end in pairwise([*starts, node.end]):
            node.adopt(Node(TEXT, text[start:end].strip(), start, end, end))
        node.value, node.stop = _CDATA.sub("", text[tag_stop : starts[0]]).strip(), starts[0]
