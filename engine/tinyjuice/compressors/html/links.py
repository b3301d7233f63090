"""The addresses of a page's links and images."""

from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.nodes import HEADINGS

_PERMALINK_TEXT = frozenset({"", "#", "¶", "§", "🔗", "\u200b"})
_MAX_BASE_CHARS = 2000  # it is repeated in every link


def tidy_links(tree: LexborHTMLParser, body: LexborNode, url: str, *, convert_base64_images: bool) -> None:
    declared = tree.css_first("base[href]")
    base = _absolute(url, declared.attrs.get("href") or "") if declared else url
    base = base if len(base) <= _MAX_BASE_CHARS else ""
    for image in body.css("img"):
        _tidy_image(image, base, convert_base64_images)
    if body.css_first(f"a[href] {HEADINGS}"):
        for link in body.css("a[href]"):
            _link_heading_only(tree, link)
    for link in body.css(f'{HEADINGS} a[href^="#"]'):
        if link.text(strip=True) not in _PERMALINK_TEXT:
            link.unwrap()
    for link in body.css("a[href]"):
        _tidy_link(link, base)
    for frame in body.css("iframe[src], video[src], audio[src], source[src]"):
        frame.attrs["src"] = _address(base, frame.attrs.get("src") or "")
    for node in body.css("a[title], img[title]"):
        del node.attrs["title"]


def _tidy_image(image: LexborNode, base: str, convert_base64: bool) -> None:
    source = (image.attrs.get("src") or "").strip()
    if not source or _is_inline(source):
        source = image.attrs.get("data-src") or source  # lazy loading keeps the real address here
    alt = " ".join((image.attrs.get("alt") or "").split())
    if not source or (convert_base64 and _is_inline(source)):
        image.replace_with(f"[IMAGE: {alt}]" if alt else "[IMAGE]")
        return
    image.attrs["src"] = source if _is_inline(source) else _absolute(base, source)


def _link_heading_only(tree: LexborHTMLParser, card: LexborNode) -> None:
    """A Markdown link cannot hold blocks, so a card's heading takes its address."""
    if heading := card.css_first(HEADINGS):
        link = tree.create_node("a")
        link.attrs["href"] = card.attrs.get("href") or ""
        for child in list(heading.iter(include_text=True)):
            link.insert_child(child, move=True)
        heading.insert_child(link, move=True)
        card.unwrap()


def _tidy_link(link: LexborNode, base: str) -> None:
    target = (link.attrs.get("href") or "").strip()
    text = link.text(strip=True)
    if text in _PERMALINK_TEXT and ("#" in target or not text) and not link.css_first("img"):
        link.decompose(recursive=False)
    elif address := _address(base, target):
        link.attrs["href"] = address
    else:
        link.unwrap(delete_empty=True)


def _address(base: str, target: str) -> str:
    """Where a link leads, or "" if nowhere that can be fetched. A link within the page stays short."""
    if target in ("", "#") or _is_inline(target) or target.lower().startswith("javascript:"):
        return ""
    if target.startswith("#") or not base:
        return target
    address = _absolute(base, target)
    return address[len(base) :] if address.startswith(base + "#") else address


def _absolute(base: str, target: str) -> str:
    try:
        return urljoin(urldefrag(base).url, target)
    except ValueError:  # such as "http://[broken"
        return target


def _is_inline(address: str) -> bool:
    return address[:5].lower() == "data:"
