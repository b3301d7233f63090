"""A page as nested boxes, and the runs of text in them, each measured once."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

_INLINE = frozenset({
    "abbr", "acronym", "b", "bdi", "bdo", "big", "br", "cite", "code", "data", "del", "dfn", "em", "font", "i",
    "img", "ins", "kbd", "mark", "math", "nobr", "picture", "q", "ruby", "s", "samp", "small", "source", "span",
    "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
})  # fmt: skip
_CONTROLS = frozenset({"a", "button", "input", "label"})
_USUAL_BOXES = ":is(div, p, ul)"
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_ROWS = frozenset({"li", "dt", "dd", "thead", "tbody", "tfoot", "tr", "td", "th", "caption", "summary"})
_TEXT = _HEADINGS | _ROWS | {"p", "pre", "ul", "ol", "dl", "table", "blockquote", "figure", "figcaption", "details"}


@dataclass(eq=False, slots=True)
class Box:
    """An element that starts a new line. Its figures include the boxes within it."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    parent: "Box | None"
    heading: str
    """The tag of the heading that it is, or is in."""
    children: list["Box"] = field(default_factory=list)
    runs: range = range(0)
    """Indexes into the layout's runs."""
    chars: int = 0
    link_chars: int = 0
    leads_away: bool = False
    """Whether it has a link to another page."""
    has_code: bool = False
    has_image: bool = False

    @property
    def link_share(self) -> float:
        return self.link_chars / max(self.chars, 1)

    @property
    def is_main(self) -> bool:
        return self.tag == "main" or self.attributes.get("role") == "main"

    @property
    def is_row(self) -> bool:
        """A part of a list or a table."""
        return self.tag in _ROWS

    @property
    def is_text(self) -> bool:
        """What an author writes, and not what a template puts around it."""
        return self.tag in _TEXT

    @property
    def kind(self) -> tuple["Box | None", str, str]:
        """Alike for the cards of a grid, or the sections of a text."""
        return self.parent, self.tag, (self.attributes.get("class") or "").partition(" ")[0]

    def holds(self, run: int | None) -> bool:
        return run is not None and run in self.runs

    def overlaps(self, other: "Box") -> bool:
        return self.holds(other.runs.start) or other.holds(self.runs.start)

    def lineage(self) -> Iterator["Box"]:
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(eq=False, slots=True)
class Run:
    """The text between two edges of boxes."""

    box: Box
    text: str
    link_chars: int


@dataclass(slots=True)
class Image:
    node: LexborNode
    box: Box
    run: int
    """The run that it is in, or else the next."""


@dataclass(slots=True)
class Layout:
    boxes: list[Box] = field(default_factory=list)
    """In page order, so the body is first and a box comes before those within it."""
    runs: list[Run] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)


def measure(body: LexborNode) -> Layout:
    reader = _Reader()
    reader.read_box(body, None, in_link=False)
    return reader.layout


def _is_stack(node: LexborNode) -> bool:
    """It holds boxes, and no words of its own."""
    children = (child for child in node.iter() if child.is_element_node)
    return not node.text(deep=False).strip() and any(_is_box(child, in_stack=False) for child in children)


def _is_box(node: LexborNode, *, in_stack: bool) -> bool:
    """A link, a control or a custom element may go alone from among boxes, but never from among words."""
    tag = node.tag or ""
    if tag in _INLINE:
        return False
    if "-" in tag:
        return in_stack or node.css_first(_USUAL_BOXES) is not None
    return in_stack or tag not in _CONTROLS


class _Reader:
    def __init__(self) -> None:
        self.layout = Layout()
        self._texts: list[str] = []
        self._link_chars = 0

    def read_box(self, node: LexborNode, parent: Box | None, *, in_link: bool) -> None:
        tag = node.tag or ""
        box = Box(node, tag, node.attributes, parent, tag if tag in _HEADINGS else parent.heading if parent else "")
        self.layout.boxes.append(box)
        first = len(self.layout.runs)
        if tag == "a" and (address := box.attributes.get("href")):
            box.leads_away, in_link = not address.startswith("#"), True
        self._read_children(node, box, in_link=in_link)
        self._end_run(box)
        box.runs = range(first, len(self.layout.runs))
        if parent:
            parent.children.append(box)
            parent.chars += box.chars
            parent.link_chars += box.link_chars
            parent.leads_away |= box.leads_away
            parent.has_code |= box.has_code or tag == "pre"
            parent.has_image |= box.has_image

    def _read_children(self, node: LexborNode, box: Box, *, in_link: bool) -> None:
        is_stack = node is box.node and not box.is_text and _is_stack(node)
        for child in node.iter(include_text=True):
            if child.is_text_node:
                text = child.text_content or ""
                self._texts.append(text)
                if in_link:
                    self._link_chars += len(" ".join(text.split()))
            elif child.is_element_node and not _is_box(child, in_stack=is_stack):
                tag = child.tag
                address = child.attrs.get("href") if tag == "a" else None
                if address:
                    box.leads_away |= not address.startswith("#")
                elif tag == "br":
                    self._texts.append(" ")
                elif tag == "code":
                    box.has_code = True
                elif tag == "img":
                    box.has_image = True
                    self.layout.images.append(Image(child, box, len(self.layout.runs)))
                self._read_children(child, box, in_link=in_link or bool(address))
            elif child.is_element_node:
                self._end_run(box)
                self.read_box(child, box, in_link=in_link)

    def _end_run(self, box: Box) -> None:
        if text := " ".join("".join(self._texts).split()):
            self.layout.runs.append(Run(box, text, self._link_chars))
            box.chars += len(text)
            box.link_chars += self._link_chars
        self._texts.clear()
        self._link_chars = 0
