"""Rewrite a parsed page so that its Markdown has clean code blocks, links and images."""

import re
from itertools import islice
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.nodes import lineage, rename, siblings
from tinyjuice.compressors.html.tables import tidy_tables

_NOT_TEXT = (
    "script, style, template, svg, canvas, select, pre button, button:is([class*=copy i], [id*=copy i]), "
    "pre :is(.linenos, .lineno, .ln, .line-numbers-rows), td:is(.linenos, .gutter, .rouge-gutter), .katex-html"
)
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#]{1,20})")  # lang-c++
_MAY_NAME_LANGUAGE = "[class*=lang], [class*=highlight-], [class*=brush]"
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext"})
_LANGUAGE_DEPTH = 3  # highlighters name the language on a wrapper or two around the block
_PERMALINK_TEXT = frozenset({"", "#", "¶", "§", "🔗", "\u200b"})
_HEADINGS = ":is(h1, h2, h3, h4, h5, h6)"
_SCRIPT_NOTICE_CHARS = 200  # a longer <noscript> is the page itself, served for readers like us
_MAX_BASE_CHARS = 2000  # it is repeated in every link


def drop_non_text(body: LexborNode) -> None:
    for node in body.css(_NOT_TEXT):
        node.decompose(recursive=False)
    for node in body.css("noscript"):
        if len(node.text(strip=True)) > _SCRIPT_NOTICE_CHARS:
            node.unwrap()
        else:
            node.decompose(recursive=False)


def tidy(tree: LexborHTMLParser, body: LexborNode, url: str, *, convert_base64_images: bool) -> None:
    declared = tree.css_first("base[href]")
    base = _absolute(url, declared.attrs.get("href") or "") if declared else url
    base = base if len(base) <= _MAX_BASE_CHARS else ""
    names_languages = body.css_first(_MAY_NAME_LANGUAGE) is not None
    for block in body.css("pre:not(pre pre)" if names_languages else "pre:not(pre pre):has(*)"):
        _flatten_code(block)
    tidy_tables(tree, body)
    for summary in body.css("summary"):
        if summary.css_first(_HEADINGS):
            rename(tree, summary, "div")  # or the heading would be wrapped in bold
    for image in body.css("img"):
        _tidy_image(image, base, convert_base64_images)
    if body.css_first(f"a[href] {_HEADINGS}"):
        for link in body.css("a[href]"):
            _link_heading_only(tree, link)
    for link in body.css(f'{_HEADINGS} a[href^="#"]'):
        if link.text(strip=True) not in _PERMALINK_TEXT:
            link.unwrap()
    for link in body.css("a[href]"):
        _tidy_link(link, base)
    for frame in body.css("iframe[src], video[src], audio[src], source[src]"):
        frame.attrs["src"] = _address(base, frame.attrs.get("src") or "")
    for node in body.css("a[title], img[title]"):
        del node.attrs["title"]
    _tidy_notation(body)


def _tidy_notation(body: LexborNode) -> None:
    for emphasis in body.css("dt :is(em, i), code :is(em, i, b, strong)"):
        emphasis.unwrap()  # its asterisks would read as part of a signature
    for formula in body.css("math"):
        tex = formula.css_first("annotation[encoding*=tex]")
        source = tex.text() if tex else formula.attrs.get("alttext")
        if source:
            formula.replace_with(f"${source.strip()}$")
    for power in body.css("sup:not(a sup)"):
        if not power.css_first("a"):
            power.insert_before("^")  # or 2 to the 31 would read as 231


def _flatten_code(block: LexborNode) -> None:
    """Links and emphasis inside code would come out as Markdown in the middle of it."""
    language = _language(block)
    for line_break in block.css("br"):
        line_break.replace_with("\n")
    for line in block.css("div, pre > code[class*=language-]"):
        before, after = next(siblings(line, "prev"), None), next(siblings(line, "next"), None)
        if before and not before.text().endswith("\n"):
            line.insert_before("\n")
        if after and line.tag == "div" and not line.text().endswith("\n") and not after.text().startswith("\n"):
            line.insert_after("\n")
    code = block.text()
    for child in list(block.iter(include_text=True)):
        child.decompose(recursive=False)
    block.insert_child(code)
    block.attrs["class"] = f"language-{language}" if language else ""


def _language(block: LexborNode) -> str:
    nodes = [block.css_first("code"), *islice(lineage(block), _LANGUAGE_DEPTH + 1)]
    names = (_LANGUAGE.search(node.attrs.get("class") or "") for node in nodes if node)
    return next((name[1] for name in names if name and name[1] not in _NO_LANGUAGE), "")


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
    if heading := card.css_first(_HEADINGS):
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
