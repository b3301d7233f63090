"""A page of HTML as Markdown."""

from dataclasses import dataclass
from html import escape

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from selectolax.lexbor import LexborHTMLParser

from tinyjuice.compressors.html import anchors, images, links, nesting, regions, tidy
from tinyjuice.compressors.html.nodes import text_size
from tinyjuice.compressors.html.preparing import Prepared, prepare
from tinyjuice.limits import MAX_HTML_TAGS, MAX_NESTING

_OPTIONS = ConversionOptions(
    extract_metadata=False,
    compact_tables=True,
    br_in_tables=True,
    bullets="-",
    preprocessing=PreprocessingOptions(enabled=False),  # it would drop regions without saying so
)
_TOO_DEEP = " > ".join("*" * (MAX_NESTING + 1))  # a selector: * > * > * ...
_LITTLE_TEXT = 100  # characters; a loading shell has a word or a sentence
_NEEDS_BROWSER = "[the page has almost no text without its scripts: it probably needs a browser]"


@dataclass(frozen=True, slots=True)
class Extracted:
    markdown: str
    whole: str = ""
    """The Markdown of every region, if it was asked for and `markdown` leaves some out."""
    anchor_lines: tuple[int, int] | None = None
    """The first and last line of the fragment's element."""
    warning: str = ""


def extract(
    html: str, *, url: str = "", fragment: str = "", convert_base64_images: bool = True, with_whole: bool = False
) -> Extracted:
    """The main content, with links resolved against `url`."""
    html = anchors.unmarked(html).removeprefix("\ufeff")
    content, everything, warning = _cleaned(html, url, fragment, convert_base64_images, with_whole)
    marked = _markdown(content) or nesting.bare_text(html)
    whole = anchors.unmarked(_markdown(everything))
    return Extracted(anchors.unmarked(marked), whole, anchors.marked_lines(marked), warning)


def _cleaned(html: str, url: str, fragment: str, convert_base64: bool, with_whole: bool) -> tuple[str, str, str]:
    """The markup of the content, that of the whole page if it has more, and a warning.

    The parsed tree is freed on return, so it and the conversion never take memory together.
    """
    if html.count("<") > MAX_HTML_TAGS:
        return "", "", f"[the page has over {MAX_HTML_TAGS:,} tags, so this is its bare text]"
    tree = None if nesting.is_too_deep_to_parse(html) else LexborHTMLParser(html)
    if tree is None or tree.css_first(_TOO_DEEP):
        return "", "", f"[the page nests deeper than {MAX_NESTING} levels, so this is its bare text]"
    body = tree.body
    if body is None:
        return "", "", "[the page is a set of frames: it needs a browser]"
    has_scripts = tree.css_first("script") is not None
    page = prepare(tree, body, url, fragment, convert_base64=convert_base64)
    whole_html = body.inner_html or ""
    whole_size, whole_parts = text_size(body), len(body.css("img"))
    has_title = _drop_furniture(page)
    images.drop_decorations(body)
    links.drop_needless_links(body)
    tidy.drop_blanks(body)
    size = text_size(body)
    is_bare = size < _LITTLE_TEXT and not body.css_first("pre, table")
    warning = _NEEDS_BROWSER if is_bare and has_scripts else ""
    # A page that is all menu is an index, and its links are the content.
    if is_bare and not body.css_first("p, a[href]") and whole_size > 2 * size:
        return whole_html, "", warning
    opening = f"<h1>{escape(page.title)}</h1>" if page.title and not has_title else ""
    if is_bare and page.description and not body.css_first("p"):  # all that a shell says of its content
        opening += f"<p>{escape(page.description)}</p>"
    has_more = size < whole_size or len(body.css("img")) < whole_parts
    return opening + (body.inner_html or ""), whole_html if with_whole and has_more else "", warning


def _drop_furniture(page: Prepared) -> bool:
    """Returns whether one of its headings is its title."""
    survey = page.survey()
    regions.drop_furniture(survey)
    survey.release()
    return survey.title is not None


def _markdown(html: str) -> str:
    markdown = (convert(html, _OPTIONS).content or "").strip("\n") if html else ""
    return markdown + "\n" if markdown.strip() else ""
