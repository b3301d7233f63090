"""Rewrite a parsed page so that its Markdown has clean code blocks and notation."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.nodes import HEADINGS, lineage, rename, siblings
from tinyjuice.compressors.html.tables import tidy_tables

_NOT_TEXT = (
    "script, style, template, svg, canvas, select, pre button, button:is([class*=copy i], [id*=copy i]), "
    "pre :is(.linenos, .lineno, .ln, .line-numbers-rows), td:is(.linenos, .gutter, .rouge-gutter), .katex-html"
)
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#]{1,20})")  # lang-c++
_MAY_NAME_LANGUAGE = "[class*=lang], [class*=highlight-], [class*=brush]"
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext"})
_LANGUAGE_DEPTH = 3  # highlighters name the language on a wrapper or two around the block
_SCRIPT_NOTICE_CHARS = 200  # a longer <noscript> is the page itself, served for readers like us


def drop_non_text(body: LexborNode) -> None:
    for node in body.css(_NOT_TEXT):
        node.decompose(recursive=False)
    for node in body.css("noscript"):
        if len(node.text(strip=True)) > _SCRIPT_NOTICE_CHARS:
            node.unwrap()
        else:
            node.decompose(recursive=False)


def tidy(tree: LexborHTMLParser, body: LexborNode) -> None:
    names_languages = body.css_first(_MAY_NAME_LANGUAGE) is not None
    for block in body.css("pre:not(pre pre)" if names_languages else "pre:not(pre pre):has(*)"):
        _flatten_code(block)
    tidy_tables(tree, body)
    for summary in body.css("summary"):
        if summary.css_first(HEADINGS):
            rename(tree, summary, "div")  # or the heading would be wrapped in bold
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
