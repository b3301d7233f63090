"""Rewrite a parsed page so that its Markdown has exact code, whole words and clean notation."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html import anchors
from tinyjuice.compressors.html.code_blocks import tidy_code
from tinyjuice.compressors.html.code_layouts import gather_code
from tinyjuice.compressors.html.nodes import HEADINGS, lineage, rename, text_size
from tinyjuice.compressors.html.spacing import hide_unseen, space_words
from tinyjuice.compressors.html.tables import tidy_tables

_NOT_TEXT = (
    "script, style, template, svg, canvas, select, .katex-html, "
    "button:is([class*=copy i], [id*=copy i]):not(:has(code))"
)
_ICON_FONT = ":is(i, span):is([class*=material-icons], [class*=material-symbols], .google-symbols), mat-icon, md-icon"
_SCRIPT_NOTICE_CHARS = 200  # a longer <noscript> is the page itself, served for readers like us
_INVISIBLE = re.compile(
    r"[\xad\u200b\u2060\ufeff]"  # a soft hyphen, a zero-width space: they cut a word in two for a search
    r"|^\s*+[\ue000-\uf8ff]\s*+$"  # a glyph of an icon font
)
_MAY_BE_INVISIBLE = re.compile(r"[\xad\u200b\u2060\ufeff\ue000-\uf8ff]")
_MEDIA = "img, iframe, video, audio, input, hr, table"
_NO_POWER = re.compile(
    r"st|nd|rd|th"  # 1st
    r"|[®™©℠*†‡$€£]*|TM|SM"  # a sign that reads the same on the line
    r"|[.,]\d\d"  # the cents of a price
)


def drop_non_text(body: LexborNode) -> None:
    """Runs while hidden parts are still marked, and before they are judged, since one that holds a <pre> is content."""
    for node in body.css(_NOT_TEXT):
        node.decompose(recursive=False)
    for node in body.css("noscript"):
        if text_size(node) > _SCRIPT_NOTICE_CHARS:
            node.unwrap()
        else:
            node.decompose(recursive=False)
    for icon in body.css(_ICON_FONT):
        if not any(node.tag == "td" for node in lineage(icon)):  # in a table, "check" is the answer
            icon.decompose(recursive=False)
    for bold in body.css(f":is({HEADINGS}, b, strong) :is(b, strong):not([class], [style], [hidden])"):
        bold.unwrap()  # it is bold already
    gather_code(body.parser, body)
    hide_unseen(body)


def tidy(tree: LexborHTMLParser, body: LexborNode) -> None:
    tidy_code(tree, body)
    tidy_tables(tree, body)
    for summary in body.css("summary"):
        if summary.css_first(HEADINGS):
            rename(tree, summary, "div")  # or the heading would be wrapped in bold
    _tidy_notation(body)
    _drop_invisible(body)
    drop_blanks(body)
    space_words(body)


def _tidy_notation(body: LexborNode) -> None:
    for emphasis in body.css("dt :is(em, i), code :is(em, i, b, strong)"):
        emphasis.unwrap()  # its asterisks would read as part of a signature
    for formula in body.css("math"):
        tex = formula.css_first("annotation[encoding*=tex]")
        source = tex.text() if tex else formula.attrs.get("alttext")
        if source:
            formula.replace_with(f"${source.strip()}$")
    for power in body.css("sup:not(a sup)"):
        if power.child and not power.css_first("a") and not _NO_POWER.fullmatch(anchors.unmarked(power.text()).strip()):
            power.child.insert_before("^")  # or 2 to the 31 would read as 231


def _drop_invisible(body: LexborNode) -> None:
    if _MAY_BE_INVISIBLE.search(body.text()):
        for piece in [node for node in body.traverse(include_text=True) if node.is_text_node]:
            text = piece.text_content or ""
            if _INVISIBLE.search(text) and not any(node.tag in ("pre", "code") for node in lineage(piece.parent)):
                piece.replace_with(_INVISIBLE.sub("", text))


def drop_blanks(body: LexborNode) -> None:
    for node in body.css(f"ul > li, ol, p, {HEADINGS}"):  # an empty item of an <ol> keeps the others' numbers right
        if not node.text().strip() and not node.css_first(_MEDIA):
            node.decompose(recursive=False)
