"""Tell a page's content from its furniture: menus, sidebars, banners, footers and hidden dialogs."""

import re

from selectolax.lexbor import LexborNode

_MAIN = "main, [role=main]"
_HIDDEN = (
    '[hidden], [style*="display:none" i], [style*="display: none" i], '
    '[style*="visibility:hidden" i], [style*="visibility: hidden" i]'
)
_LANDMARKS = (
    "nav, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], [role=menu], "
    "table.nav, table.navigation"
)
# Inside an article these hold its title, byline and notes.
_MARGINS = "header, footer, aside, [role=complementary]"
_NAMED = ", ".join(
    f"{tag}[{attribute}]" for tag in ("div", "ul", "ol", "table", "section", "a") for attribute in ("class", "id")
)
_MENU_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|top|main|global|sub|left|right|sphinx)[-_]?)?"  # the "site-" of site-nav
    r"(?:nav(?:bar|igation|header|footer)?|menu(?:bar)?|side-?bar|breadcrumbs?|header|footer|masthead"
    r"|related(?:-posts)?|share(?:-buttons)?|social(?:-links)?|skip-?(?:link|nav|to-content))(?:\s|$)",
    re.IGNORECASE,
)
_CHROME_NAME = re.compile(
    r"(?:^|\s)(?:nav(?:header|footer)|(?:site|page)[-_]footer|advert(?:isement)?|ads"  # site-footer, advert
    r"|(?:cookies?|consent|gdpr)[-_]?(?:banner|bar|notice|consent|popup))(?:\s|$)",  # cookie-banner
    re.IGNORECASE,
)
_LINK_AWAY = 'a[href]:not([href^="#"])'
_MOSTLY_LINKS = 0.5
_MAIN_SHARE = 0.25  # of the page's prose; a smaller <main> is a loading shell or a mistake
_CONTENT_SHARE = 0.5  # a region with this much of the text is the content, whatever it is called
_SHORT_CHARS = 200
_SHORT_PAGE_CHARS = 1000  # here a footer may well outweigh the content
_INDEX_LINKS = 10
_INDEX_SHARE = 0.75


def text_size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _link_size(node: LexborNode) -> int:
    return sum(text_size(link) for link in node.css("a[href]"))


def _prose_size(node: LexborNode) -> int:
    return max(text_size(node) - _link_size(node), 0)


def reveal(body: LexborNode) -> list[LexborNode]:
    """Unhide everything, and return the hidden parts that are not content: neither a tab, code, nor the article."""
    parts = body.css(_HIDDEN)
    prose = _prose_size(body) if parts else 0
    for part in parts:
        for name in ("hidden", "style"):
            if name in part.attrs:
                del part.attrs[name]
    return [
        part
        for part in parts
        if not part.css_first("pre, h1, article, main, [role=tabpanel]") and _prose_size(part) <= prose * _CONTENT_SHARE
    ]


def main_content(body: LexborNode, hidden: list[LexborNode]) -> LexborNode:
    """The element that holds the content, with the furniture in it removed."""
    for part in hidden:
        part.decompose(recursive=False)
    mains = body.css(_MAIN)
    root = max(mains, key=text_size, default=body)
    page_prose = _prose_size(body)
    prose = page_prose if text_size(root) == text_size(body) else _prose_size(root)
    is_short_page = page_prose < _SHORT_PAGE_CHARS and root.css_first("h1, h2")
    is_shell = not is_short_page and prose < page_prose * _MAIN_SHARE and _link_size(root) < _SHORT_CHARS
    has_rivals = len(mains) > 1 and len(body.css("main main, main [role=main], [role=main] main")) + 1 < len(mains)
    if is_shell or has_rivals:
        root, prose = body, page_prose
    furniture = [
        region
        for region in _suspects(root, is_main=root.mem_id != body.mem_id)
        if region.mem_id != root.mem_id
        and not region.css_first(f"pre, {_MAIN}")
        and _prose_size(region) <= max(prose * _CONTENT_SHARE, _SHORT_CHARS)
    ]
    index = _index_among(furniture, root, prose)
    in_index = {node.mem_id for node in index.traverse()} if index else set()
    for region in furniture:
        if region.mem_id not in in_index:
            _remove_but_title(region)
    return root


def _index_among(furniture: list[LexborNode], root: LexborNode, prose: int) -> LexborNode | None:
    """Under a heading and a sentence, one long list of links is what the page is for."""
    if not furniture or prose > _SHORT_CHARS or not root.css_first("h1, h2"):
        return None
    largest = max(furniture, key=text_size)
    is_index = len(largest.css("a[href]")) >= _INDEX_LINKS and text_size(largest) > text_size(root) * _INDEX_SHARE
    return largest if is_index else None


def _suspects(root: LexborNode, *, is_main: bool) -> list[LexborNode]:
    def is_links(region: LexborNode) -> bool:
        return _link_size(region) > text_size(region) * _MOSTLY_LINKS

    in_content = {each.mem_id for each in root.css(f":is(article, section) :is({_MARGINS}, {_NAMED})")}
    suspects = root.css(_LANDMARKS)
    # A table of contents that leads to other pages is content; one for this page repeats its headings.
    suspects += [toc for toc in root.css(".toc, #toc") if is_links(toc) and not toc.css_first(_LINK_AWAY)]
    suspects += [
        margin
        for margin in root.css(_MARGINS)
        if margin.mem_id not in in_content
        and not margin.css_first("[role=note], [role=doc-footnote]")
        and (not is_main or (is_links(margin) and margin.tag != "header"))
    ]
    for region in root.css(_NAMED):
        # An id made from a heading, as in a section about menus, says nothing of its role.
        names = region.attrs.get("class") or ""
        may_be_menu = not is_main and region.mem_id not in in_content
        if may_be_menu:
            names += f" {region.id or ''}"
        if _CHROME_NAME.search(names) or (may_be_menu and _MENU_NAME.search(names) and is_links(region)):
            suspects.append(region)
    return suspects


def _remove_but_title(region: LexborNode) -> None:
    title = region.css_first("h1")
    if title and region.parent and title.mem_id != region.mem_id and not title.css_first("a[href]"):
        region.insert_before(title)
    region.decompose(recursive=False)
