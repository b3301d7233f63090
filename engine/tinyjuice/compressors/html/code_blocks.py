"""Leave each piece of code as bare text, in a place where Markdown can fence it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.code_labels import take_language
from tinyjuice.compressors.html.code_lines import code_text
from tinyjuice.compressors.html.nodes import HEADINGS, lineage, rename

# Markdown writes each of these on one line, or between marks that would run into the fence.
_STYLES = "code, tt, kbd, samp, var, b, strong, i, em, cite, dfn, q, s, del, mark, sub, sup, figcaption"
_ONE_LINE = f"a[href], summary, {HEADINGS}"


def tidy_code(tree: LexborHTMLParser, body: LexborNode) -> None:
    if blocks := body.css("pre:not(pre pre)"):
        for block in blocks:
            _flatten(block)
        _set_free(tree, body)
    for code in body.css("code:has(a[href]):not(a code, code code, :has(img, div))"):
        _link_whole(tree, code)


def _set_free(tree: LexborHTMLParser, body: LexborNode) -> None:
    for style in body.css(f":is({_STYLES}):has(pre)"):
        rename(tree, style, "div")
    holders = {holder.mem_id for holder in body.css(f":is({_ONE_LINE}):has(pre)")}
    for block in reversed(body.css("pre")) if holders else ():
        if above := [node for node in lineage(block) if node.mem_id in holders]:
            above[-1].insert_after(block, move=True)


def _flatten(block: LexborNode) -> None:
    """Links and emphasis inside code would come out as Markdown in the middle of it."""
    code = code_text(block)
    if not code.strip():
        block.unwrap(delete_empty=True)  # it may hold an image
        return
    language = take_language(block, code)
    _set_text(block, code)
    block.attrs["class"] = f"language-{language}" if language else ""
    for name in ("data-language", "data-lang", "lang"):
        if name in block.attrs:
            del block.attrs[name]


def _link_whole(tree: LexborHTMLParser, code: LexborNode) -> None:
    """A link inside inline code would cut it in pieces, so the first one goes around it."""
    link = tree.create_node("a")
    link.attrs["href"] = code.css("a[href]")[0].attrs.get("href") or ""
    for inner in code.css("a"):
        inner.unwrap(delete_empty=True)
    code.insert_before(link, move=True)
    link.insert_child(code, move=True)


def _set_text(node: LexborNode, text: str) -> None:
    for child in list(node.iter(include_text=True)):
        child.decompose(recursive=False)
    node.insert_child(text)
