"""The lossless reformat of JSON: no white space, records as tables, and the start that links share once.

Numbers stay as written, and repeated keys stay. Only the order of a row's keys may change.
"""

import re
from io import StringIO
from itertools import pairwise

from tinyjuice.compressors.json.document import WINDOW_CHARS, Container, Document, Reader, split_member
from tinyjuice.compressors.json.links import shorten_links
from tinyjuice.compressors.json.records import JsonRows, child_name, has_records
from tinyjuice.compressors.tables.fields import analyse
from tinyjuice.compressors.tables.plan import plan_table
from tinyjuice.errors import DeclinedError
from tinyjuice.text.jsonc import STRING
from tinyjuice.text.wording import counted

LEGEND = "[all of the JSON, with records as tables; an empty cell is a missing key]\n"
MIN_ROWS = 3

_MIN_TABLE_CHARS = 120
_MAX_OPENED_MEMBERS = 2000
BRACKETS = {"[": "[{}]", "{": "{{{}}}", "": "[{}, one JSON value each]"}
_SOLID = re.compile(rf'(?>{STRING}|[^ \t\r\n"]++)++')  # up to white space outside a string


def heading(container: Container, noun: str, kinds: int = 1) -> str:
    size = counted(len(container.starts), noun)
    return BRACKETS[container.opener].format(f"{size} of {kinds} kinds" if kinds > 1 else size)


def reformat(document: Document, original: str) -> str:
    if document.has_comments:
        raise DeclinedError("a table would lose the comments")
    text, root = document.text, document.root
    before, after = original[: document.start], original[document.stop :]
    if LEGEND in before:
        raise DeclinedError("already reformatted")
    if lines := _table_lines(Reader(text), root, "", ""):
        body = LEGEND + "\n".join(lines)
    elif root.opener:
        start = text.rindex(root.opener, 0, root.starts[0] if root.starts else root.close)
        body = _minified(text, start, root.close + 1)
    else:
        body = "\n".join(_minified(text, start, stop) for start, stop in pairwise([*root.starts, root.close]))
    body = shorten_links(body)
    return f"{before}{body}\n{after}" if after else before + body


def _minified(text: str, start: int, stop: int) -> str:
    out = StringIO()
    out.writelines(map(re.Match.group, _SOLID.finditer(text, start, stop)))
    return out.getvalue().removesuffix(",")


def _table_lines(reader: Reader, container: Container, label: str, indent: str) -> list[str]:
    """The lines of a container that is or holds a table; none for any other."""
    text, count = reader.text, len(container.starts)
    members = (split_member(text, container, index) for index in range(count))
    if count >= MIN_ROWS and has_records(text, container) and all(b - a <= WINDOW_CHARS for _, a, b in members):
        rows = JsonRows(text, container)
        plan = plan_table(rows, analyse(rows, notable=False))
        if plan.buckets[0]:
            title = indent + label + heading(container, "row", len(plan.buckets))
            return [title, *plan.header(), *(plan.row(rows.cells(index)) for index in range(count))]
    if count > _MAX_OPENED_MEMBERS:
        return []
    listed = [split_member(text, container, index) for index in range(count)]
    tables = {
        start: _table_lines(reader, reader.child(container, start), f"{child_name('', key)}: ", indent + " ")
        for key, start, stop in listed
        if text[start] in "[{" and stop - start >= _MIN_TABLE_CHARS
    }
    if not any(tables.values()):
        return []
    lines = [indent + label + heading(container, container.noun)]
    for key, start, stop in listed:
        if tables.get(start):
            lines += tables[start]
        else:  # only a line end written raw inside a string is left, and it would end the line
            lines.append(f"{indent} {child_name('', key)}: " + _minified(text, start, stop).replace("\n", "\\n"))
    return lines
