"""A page's links: each that an agent may follow keeps its address, once."""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.addresses import Addresses
from tinyjuice.compressors.html.nodes import HEADINGS

_PERMALINK_TEXT = frozenset({"", "#", "¶", "§", "🔗", "\u200b"})
_MAX_ADDRESS_CHARS = 400  # a longer one tracks a click, or holds the state of a playground
_SIGN_IN = re.compile(r"/(?:log|sign)[-_]?(?:in|up)/?\?(?:[^#]*&)?(?:return|redirect|next)", re.IGNORECASE)
_CUT_ADDRESS = re.compile(r"(https?://\S{10,}?) ?(?:\.\.\.|…)")  # https://example.org/a/lo ... ng
_SHARING = re.compile(
    r"""/(?:sharer?|shareArticle|share-offsite|sharer\.php|intent/\w+|pin/create/\w+|submit|send)/?\?  # /share?
        (?:[^#]*&)?(?:u|url|text|link)=
    | ^mailto:\?                                                                          # to nobody yet
    """,
    re.VERBOSE,
)


def address_links(tree: LexborHTMLParser, body: LexborNode, addresses: Addresses) -> None:
    # XHTML's <a id="x"/> never closes in HTML, so its name would pass to all that follows it.
    for anchor in body.css("a:not([href], [class], [role])"):
        anchor.unwrap(delete_empty=True)
    if body.css_first(f"a[href] {HEADINGS}"):
        for link in body.css("a[href]"):
            _link_heading_only(tree, link)
    for link in body.css(f'{HEADINGS} a[href^="#"]'):
        if link.text(strip=True) not in _PERMALINK_TEXT:
            link.unwrap()
    for link in body.css("a[href]"):
        _address_link(link, addresses)
    for frame in body.css("iframe[src], video[src], audio[src], source[src]"):
        frame.attrs["src"] = addresses.shown(frame.attrs.get("src") or "")
    for node in body.css("a[title], img[title]"):
        del node.attrs["title"]


def drop_needless_links(body: LexborNode) -> None:
    """Links that share the page or show nothing go. One that its section already has becomes text."""
    seen: set[tuple[str, str]] = set()
    previous = ""
    for node in body.css(f"a[href], {HEADINGS}"):
        if node.tag != "a":
            seen.clear()
            previous = ""
            continue
        address, text = node.attrs.get("href") or "", node.text(strip=True)
        shares = _SHARING.search(address)
        if not text or (shares and not _is_among_words(node)):
            node.decompose(recursive=False)
            continue
        is_no_use = shares or len(address) > _MAX_ADDRESS_CHARS or _SIGN_IN.search(address)
        if is_no_use or address == previous or (address, text) in seen:
            node.unwrap()
        seen.add((address, text))
        previous = address


def _is_among_words(link: LexborNode) -> bool:
    return any(side and side.is_text_node and any(map(str.isalpha, side.text())) for side in (link.prev, link.next))


def _link_heading_only(tree: LexborHTMLParser, card: LexborNode) -> None:
    """A Markdown link cannot hold blocks, so a card's heading takes its address."""
    if heading := card.css_first(HEADINGS):
        link = tree.create_node("a")
        link.attrs["href"] = card.attrs.get("href") or ""
        for child in list(heading.iter(include_text=True)):
            link.insert_child(child, move=True)
        heading.insert_child(link, move=True)
        card.unwrap()


def _address_link(link: LexborNode, addresses: Addresses) -> None:
    target = (link.attrs.get("href") or "").strip()
    text = link.text(strip=True)
    if (cut := _CUT_ADDRESS.match(text)) and target.startswith(cut[1]):
        link.inner_html = escape(text := target)
    if text in _PERMALINK_TEXT and ("#" in target or not text) and not link.css_first("img"):
        link.decompose(recursive=False)
    elif address := addresses.shown(target):
        # An address that is its own text is written once, which is shorter still.
        link.attrs["href"] = target if text == target and "://" in target else address
    else:
        link.unwrap(delete_empty=True)
