"""A page's images: content keeps its address, and avatars, badges, icons and thumbnails go."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html.addresses import Addresses, is_inline
from tinyjuice.compressors.html.nodes import lineage, siblings

_DECORATION = "data-decoration"
_SOURCES = ("data-src", "data-lazy-src", "data-original")  # lazy loading keeps the real address here
_SOURCE_SETS = ("srcset", "data-srcset", "data-lazy-srcset")
_DECORATION_NAME = re.compile(
    r"(?<![a-z])(?:gr)?(?:avatar|badge|icon|logo|spinner|spacer|headshot|emoji|smil(?:ie|ey)|placeholder)s?(?![a-z])",
    re.IGNORECASE,
)
_PERSON_NAME = re.compile(r"avatar|author|profile", re.IGNORECASE)
_FORMULA_NAME = re.compile(r"(?<![a-z])(?:math|(?:la)?tex|formula|equation)(?![a-z])")  # formulaInl
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)(?:$|[?#])", re.IGNORECASE)
_ICON_PIXELS = 64
_PICTURE_PIXELS = 300  # on each side; the file of such a picture may be named for the icon that it is about
_WRAPPERS = frozenset({"span", "b", "strong", "i", "em", "center", "picture"})
_PLACEHOLDER_CHARS = 200  # of an inline image, which then holds no more than a blank or a blur
_LINK_DEPTH = 6


def address_images(body: LexborNode, addresses: Addresses, *, convert_base64: bool) -> None:
    for image in body.css("img"):
        source, alt = _source(image), " ".join((image.attrs.get("alt") or "").split())
        decorates = _decorates(image, source)
        if alt and _FORMULA_NAME.search(image.attrs.get("class") or ""):
            image.replace_with(alt if alt.startswith(("$", "\\[", "\\(")) else f"${alt}$")
        elif source and not (convert_base64 and is_inline(source)):
            image.attrs["src"] = source if is_inline(source) else addresses.shown(source)
            image.attrs["alt"] = alt
            if decorates:
                image.attrs[_DECORATION] = ""
        elif decorates:
            _replace_by_meaning(image)
        else:
            image.replace_with(f"[IMAGE: {alt}]" if alt else "[IMAGE]")


def is_decoration(image: LexborNode) -> bool:
    return _DECORATION in image.attrs


def drop_decorations(body: LexborNode) -> None:
    """A link that had only a decoration to show goes with it."""
    for image in body.css(f"img[{_DECORATION}]"):
        _replace_by_meaning(image)
    previous = None
    for image in body.css("img"):
        source, link = image.attrs.get("src"), _link_around(image)
        # Once for each size of screen, or again for readers without scripts. In a table, each is a cell's answer.
        if source == previous and _holder(image) != "td":
            image.decompose()
        elif link and _enlarges(link, image):
            link.unwrap()
        elif link:  # it stands for the page that it leads to
            image.replace_with("" if link.text(strip=True) else image.attrs.get("alt") or "")
        previous = source


def _source(image: LexborNode) -> str:
    source = (image.attrs.get("src") or "").strip()
    if source and not is_inline(source) and not _DECORATION_NAME.search(source):
        return source
    lazy = [image.attrs.get(name) or "" for name in _SOURCES]
    sets = [(image.attrs.get(name) or "").strip().partition(" ")[0] for name in _SOURCE_SETS]
    return next(filter(None, map(str.strip, lazy + sets)), source)


def _decorates(image: LexborNode, source: str) -> bool:
    sides = [int(side[:9]) for name in ("width", "height") if (side := image.attrs.get(name) or "").isdecimal()]
    if sides and max(sides) <= _ICON_PIXELS:
        return True
    if image.attrs.get("aria-hidden") == "true" or image.attrs.get("role") == "presentation":
        return True
    if not source or (is_inline(source) and len(source) < _PLACEHOLDER_CHARS):
        return not image.attrs.get("alt")
    is_named_by_file = not is_inline(source) and min(sides, default=0) < _PICTURE_PIXELS
    # A code host serves others' images through an address of its own.
    names = [image.attrs.get("class"), image.attrs.get("data-canonical-src"), source if is_named_by_file else ""]
    return bool(_DECORATION_NAME.search(" ".join(filter(None, names)))) or _is_in_row_of_badges(image)


def _is_in_row_of_badges(image: LexborNode) -> bool:
    link = image.parent
    if link is None or link.tag != "a" or _enlarges(link, image):
        return False
    near = [node for side in ("prev", "next") for node in islice(siblings(link, side), 2)]
    return any(node.tag == "a" and node.css_first("img") and not node.text(strip=True) for node in near)


def _enlarges(link: LexborNode, image: LexborNode) -> bool:
    """The link leads to the same picture. The address of an upload may have no file's ending."""
    address = link.attrs.get("href") or ""
    return address == image.attrs.get("src") or _IMAGE_FILE.search(address) is not None


def _holder(image: LexborNode) -> str | None:
    return next((node.tag for node in lineage(image.parent) if node.tag not in _WRAPPERS), None)


def _replace_by_meaning(image: LexborNode) -> None:
    """An emoji, an icon in a sentence or a tick in a table is read as its alt text."""
    alt, names = image.attrs.get("alt") or "", image.attrs.get("class") or ""
    follows_words = image.prev is not None and image.prev.is_text_node and bool(image.prev.text().strip())
    is_in_text = follows_words or _holder(image) in ("td", "th", "p") or len(alt) <= 2 or alt.startswith(":")
    image.replace_with(alt if is_in_text and not _PERSON_NAME.search(f"{names} {alt}") else "")


def _link_around(image: LexborNode) -> LexborNode | None:
    return next(
        (node for node in islice(lineage(image), _LINK_DEPTH) if node.tag == "a" and "href" in node.attrs), None
    )
