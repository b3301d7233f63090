"""Find code that is laid out as something other than one <pre>, and make it one."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.code_labels import MAX_LABEL_CHARS
from tinyjuice.compressors.html.code_lines import BLOCK_TAGS, counts_up, is_marked_gutter
from tinyjuice.compressors.html.nodes import DIFF_TABLE, HEADINGS, lineage, text_size
from tinyjuice.compressors.html.tables import elements, rows_of

_NOT_COPIED = (
    "pre button, pre > a.run, pre .twoslash-popup-container, "
    ".CodeMirror-measure, .CodeMirror-cursors, .enlighter-default:has(+ pre), .fragment > .ttc"
)
_HIDDEN_IN_CODE = (
    'pre :is(span, div):is([aria-hidden=true], [hidden], [style*="display:none"], [style*="display: none"])'
)
_LINE_OF_CODE = "div:is(.cm-line, .token-line, [class*=code-line], [class*=codeLine], [class*=file-line])"
_FRAGMENT_LINE = "div.fragment div.line"  # Doxygen's; elsewhere, a div.line may be a line of verse
_KEEPS_SPACES = ':is(div, code):is([style*="white-space:pre"], [style*="white-space: pre"], [class*=whitespace-pre])'
_WRAPS = re.compile(r"pre-(?:wrap|line)")  # as prose often does
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo|\bcode\b", re.IGNORECASE)
_NOT_IN_CODE = f"pre, table, p, img, ul, {HEADINGS}"
_HOLDS_BLOCKS = frozenset({"body", "main", "article", "section", "div", "p", "li", "dd", "blockquote", "figure", "td"})
_FRAME_CLASS = re.compile(r"title|file-?name|label|lang|copy", re.IGNORECASE)
_SOURCE_BREAK = re.compile(r"\n[ \t]*")
_HEX_BYTES = re.compile(r"(?:[0-9a-f]{2}){2,}")


def gather_code(tree: LexborHTMLParser, body: LexborNode) -> None:
    _restore_addresses(body)
    for node in body.css(_NOT_COPIED):
        node.decompose(recursive=False)
    for line in body.css(_FRAGMENT_LINE):
        _tidy_fragment_line(line)
    for table in body.css("table:not(pre table)"):
        if not _gather_diff(tree, table):
            _gather_table(tree, table)
    for block in _outermost(_blocks_without_pre(body)):
        block.replace_with(_as_pre(tree, block), move=True)
    for block in body.css("pre:has(code, pre, xmp):not(pre pre)"):
        _shed_frame(tree, block)
    for node in body.css(_HIDDEN_IN_CODE):
        text = node.text()
        # A diff's signs mean something, and several lines are the code itself, folded or drawn under an editor.
        if text.strip() not in ("+", "-") and "\n" not in text.strip() and not node.css_first("code, div + div"):
            node.decompose(recursive=False)


def _restore_addresses(body: LexborNode) -> None:
    """A proxy takes user@host or package@1.2.3 for an e-mail address, and leaves a script to put it back."""
    for node in body.css(":is(pre, code) [data-cfemail]"):
        encoded = node.attrs.get("data-cfemail") or ""
        if _HEX_BYTES.fullmatch(encoded):
            key, *rest = bytes.fromhex(encoded)
            node.replace_with(bytes(byte ^ key for byte in rest).decode(errors="replace"))


def _tidy_fragment_line(line: LexborNode) -> None:
    """Older versions put a space between a line's number and its code."""
    line.attrs["data-line"] = ""
    number = line.css_first(".lineno")
    if number and (gap := number.next) and gap.is_text_node:
        gap.replace_with(gap.text().removeprefix("\xa0"))


def _gather_diff(tree: LexborHTMLParser, table: LexborNode) -> bool:
    """A row for each line, with its old number, its new one, and its sign in an attribute."""
    rows = [elements(row) for row in rows_of(table)] if "diff" in (table.attrs.get("class") or "") else []
    if not rows or not all(len(row) == 3 and is_marked_gutter(row[0]) and is_marked_gutter(row[1]) for row in rows):
        return False
    lines = []
    for *_, code in rows:
        marked = code.css_first("[data-code-marker]")
        lines.append(
            (marked.attrs.get("data-code-marker") or " ") + marked.text() if marked else code.text().strip("\n")
        )
    block = tree.create_node("pre")
    block.attrs["class"], block.attrs[DIFF_TABLE] = "language-diff", ""
    block.insert_child("\n".join(lines))
    table.replace_with(block, move=True)
    return True


def _gather_table(tree: LexborHTMLParser, table: LexborNode) -> None:
    """Numbers in one column and code in the other, either in one row or with a row for each line."""
    rows = [elements(row) for row in rows_of(table)]
    titles = [child for child in elements(table) if child.tag == "caption"]
    if rows and len(rows[0]) == 1:
        titles += rows.pop(0)
    if not rows or any([cell.tag for cell in row] != ["td", "td"] for row in rows) or not _is_listing(rows):
        return
    for title in titles:
        table.insert_before(_holding(tree, "div", title), move=True)
    if len(rows) == 1:
        code = rows[0][1]
        block = _holding(tree, "div", code) if code.css_first("pre") else _as_pre(tree, code)
    else:
        block = tree.create_node("pre")
        for _, code in rows:
            line = _holding(tree, "div", code.css_first("pre") or code)
            line.attrs["data-line"] = ""
            block.insert_child(line, move=True)
    wrapper = _holding(tree, "div", table, with_children=False)  # its class may name the language
    wrapper.insert_child(block, move=True)
    table.replace_with(wrapper, move=True)


def _is_listing(rows: list[list[LexborNode]]) -> bool:
    gutter, code = rows[0]
    if len(rows) > 1:
        numbers = [cell.text(strip=True) or cell.attrs.get("data-line-number") or "" for cell, _ in rows]
        if not counts_up(numbers) or any("\n" in cell.text().strip() for _, cell in rows):
            return False
        return is_marked_gutter(gutter) or all(_is_only_pre(cell) for _, cell in rows)
    numbers = gutter.text(separator=" ").split() or (gutter.attrs.get("data-line-number") or "").split()
    if is_marked_gutter(gutter):
        return all(map(str.isdecimal, numbers)) and (bool(numbers) or _is_only_pre(code))
    is_code = code.css_first("pre, code") is not None
    return counts_up(numbers) and is_code and (len(numbers) > 1 or gutter.css_first("pre") is not None)


def _is_only_pre(cell: LexborNode) -> bool:
    block = cell.css_first("pre")
    return block is not None and block.text(strip=True) == cell.text(strip=True)


def _blocks_without_pre(body: LexborNode) -> list[LexborNode]:
    blocks = body.css("xmp, listing, .CodeMirror-code, div.fragment:has(div.line)")
    lines = body.css(f"{_LINE_OF_CODE}:not(pre *)")
    line_ids = {line.mem_id for line in lines}
    parents = {line.parent.mem_id: line.parent for line in lines if line.parent}
    found = [each for each in parents.values() if _holds_only(each, line_ids)]
    found += [node for node in body.css(_KEEPS_SPACES) if _is_preformatted(node)]
    found += [code for code in body.css("code:not(pre code)") if _has_lines(code)]
    return blocks + [node for node in found if node.tag in ("div", "code") and not node.css_first(_NOT_IN_CODE)]


def _holds_only(parent: LexborNode, line_ids: set[int]) -> bool:
    return all(child.mem_id in line_ids or not child.text().strip() for child in elements(parent))


def _is_preformatted(node: LexborNode) -> bool:
    look = f"{node.tag} {node.attrs.get('class')} {node.attrs.get('style')}"
    has_breaks = "\n" in node.text().strip()
    if _MONOSPACE.search(look):
        return has_breaks or node.css_first("br, div + div") is not None
    return has_breaks and not _WRAPS.search(look) and not node.css_first("a, div div")


def _has_lines(code: LexborNode) -> bool:
    text = code.text()
    breaks = text.strip().count("\n")
    if code.css_first("br, div + div"):
        return not _is_in_data_table(code)
    if not breaks or code.parent is None or code.parent.tag not in _HOLDS_BLOCKS or _is_in_data_table(code):
        return False
    # In a sentence, a break may be only where the page's source was wrapped.
    is_alone = not any(each.text().strip() for each in (code.prev, code.next) if each)
    return is_alone or text.startswith("\n") or (breaks > 1 and not elements(code))


def _is_in_data_table(node: LexborNode) -> bool:
    table = next((each for each in lineage(node) if each.tag == "table"), None)
    first_row = table.css_first("tr") if table else None
    return first_row is not None and first_row.css_first("th") is not None


def _outermost(blocks: list[LexborNode]) -> list[LexborNode]:
    by_id = {block.mem_id: block for block in blocks}
    return [
        block
        for block in by_id.values()
        if not any(above.tag == "pre" or above.mem_id in by_id for above in lineage(block.parent))
    ]


def _as_pre(tree: LexborHTMLParser, node: LexborNode) -> LexborNode:
    """Outside a <pre>, the line ends and indentation of the page's source do not show around breaks and blocks."""
    if not node.css_first("pre"):
        has_breaks = node.css_first("br") is not None and not node.css_matches(_KEEPS_SPACES)
        for piece in [each for each in node.traverse(include_text=True) if each.is_text_node]:
            text = piece.text_content or ""
            if not text.strip(" \t\n") and any(each.tag in BLOCK_TAGS for each in (piece.prev, piece.next) if each):
                piece.decompose(recursive=False)
            elif has_breaks and "\n" in text:
                piece.replace_with(_SOURCE_BREAK.sub("", text))
    return _holding(tree, "pre", node)


def _shed_frame(tree: LexborHTMLParser, block: LexborNode) -> None:
    """Some pages put the title bar inside the <pre>, beside the element that holds the code."""
    inner = block.css("pre pre, xmp") or block.css("code:not(code code)")
    if len(inner) != 1 or text_size(block) - text_size(inner[0]) > MAX_LABEL_CHARS:
        return
    code = inner[0]
    frame = []
    for node in lineage(code):
        if node.mem_id == block.mem_id or node.parent is None:
            break
        frame += [each for each in node.parent.iter(include_text=True) if each.mem_id != node.mem_id]
    frame = [each for each in frame if not each.is_comment_node and each.text().strip()]
    if all(map(_is_frame, frame)) and (frame or code.tag != "code"):
        code.replace_with(_holding(tree, "pre", code), move=True)
        block.replace_with(_holding(tree, "div", block), move=True)


def _is_frame(node: LexborNode) -> bool:
    """A span may be a prompt or a word of the code, so it needs a name that says otherwise."""
    if node.is_text_node:
        return False
    return node.tag in ("div", "header", "figcaption") or _FRAME_CLASS.search(node.attrs.get("class") or "") is not None


def _holding(tree: LexborHTMLParser, tag: str, node: LexborNode, *, with_children: bool = True) -> LexborNode:
    """A new element with the attributes of `node`, which may hide it or name its language."""
    holder = tree.create_node(tag)
    for name, value in node.attributes.items():
        holder.attrs[name] = value or ""
    for child in list(node.iter(include_text=True)) if with_children else ():
        holder.insert_child(child, move=True)
    return holder
