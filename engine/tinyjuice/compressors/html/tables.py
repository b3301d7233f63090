"""Prepare tables for Markdown, whose cells hold one line each."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.nodes import rename

_BLOCK_IN_CELL = "td :is(table, pre, blockquote, ul, ol, dl, p + p, h1, h2, h3, h4, h5, h6)"
_MAX_PADDING = 20  # empty cells for each real one
_MAX_HEADER_CHARS = 2000  # of markup, for a header that is repeated


def tidy_tables(tree: LexborHTMLParser, body: LexborNode) -> None:
    for table, is_layout in [(table, _is_layout(table)) for table in body.css("table")]:
        if is_layout:
            _unfold(tree, table)
        elif table.css_first("pre"):
            _lift_code(tree, table)


def _lift_code(tree: LexborHTMLParser, table: LexborNode) -> None:
    """Break the table after each row that has code of several lines, and put the code there."""
    rows = rows_of(table)
    header = next((row for row in rows[:1] if row.css_first("th") and len(row.html or "") <= _MAX_HEADER_CHARS), None)
    last = table  # what the next block or part goes after
    part = None  # the table that takes the rows after a break
    for row in rows:
        if last is not table:
            if part is None:
                part = tree.create_node("table")
                last.insert_after(part, move=True)
                last = part
                if header:
                    part.insert_child(header)
            part.insert_child(row, move=True)
        for block in row.css("pre"):
            if "\n" in block.text().strip():
                block.insert_before(" [code below] ")
                last.insert_after(block, move=True)
                last, part = block, None


def rows_of(table: LexborNode) -> list[LexborNode]:
    return [row for group in elements(table) for row in elements(group) if row.tag == "tr"]


def elements(parent: LexborNode) -> list[LexborNode]:
    return [child for child in parent.iter() if child.is_element_node]  # iter() gives comments too


def _is_layout(table: LexborNode) -> bool:
    """Whether the table arranges blocks, which a Markdown cell would squeeze into one line."""
    rows = [elements(row) for row in rows_of(table)]
    has_header = any(cell.tag == "th" for row in rows for cell in row)
    if table.attrs.get("role") == "presentation" or (not has_header and table.css_first(_BLOCK_IN_CELL)):
        return True
    widths = [sum(_span(cell, "colspan") for cell in row) for row in rows]
    heights = sum(_span(cell, "rowspan") for row in rows for cell in row)
    cells = sum(map(len, rows))
    return max(max(widths, default=0) * len(rows), heights) > cells * _MAX_PADDING


def _span(cell: LexborNode, name: str) -> int:
    value = (cell.attrs.get(name) or "").strip()
    return int(value[:9]) if value.isdecimal() else 1


def _unfold(tree: LexborHTMLParser, table: LexborNode) -> None:
    for row in rows_of(table):
        for cell in elements(row):
            cell.insert_after(" ")
            cell.unwrap(delete_empty=True)
        rename(tree, row, "div")
    for group in elements(table):
        rename(tree, group, "div")
    rename(tree, table, "div")
