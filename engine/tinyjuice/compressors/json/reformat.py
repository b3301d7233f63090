"""The lossless reformat of JSON, and its inverse: no white space, and records as tables.

The inverse gives the same values, with numbers as written and repeated keys. Only the order of a row's keys may differ.
"""

import json
import re
from collections.abc import Iterator
from io import StringIO
from itertools import pairwise
from typing import Any

from tinyjuice.compressors.json.document import WINDOW_CHARS, Container, Document, Reader, split_member
from tinyjuice.compressors.json.records import JsonRows, has_records
from tinyjuice.compressors.json.values import EMBEDDED, LITERAL, child_name
from tinyjuice.compressors.tables.fields import analyse
from tinyjuice.compressors.tables.plan import BUCKET_TAGS, CONSTANTS, plan_table
from tinyjuice.compressors.tables.rows import KEY, VALUE
from tinyjuice.errors import DeclinedError
from tinyjuice.text.json_text import EXACT, compact, quoted
from tinyjuice.text.jsonc import STRING
from tinyjuice.text.wording import counted

LEGEND = "[all of the JSON, with records as tables; an empty cell is a missing key]\n"
MIN_ROWS = 3

_MIN_TABLE_CHARS = 120
_MAX_OPENED_MEMBERS = 2000
_BRACKETS = {"[": "[{}]", "{": "{{{}}}", "": "[{}, one JSON value each]"}
_SOLID = re.compile(rf'(?>{STRING}|[^ \t\r\n"]++)++')  # up to white space outside a string
_HEADING = re.compile(r"([\[{])(\d+) (row|item|key)s?(?: of (\d) kinds)?(, one JSON value each)?[\]}]")  # [3 rows]
_STEP = re.compile(rf"\.?(?:({STRING})|([\w@$/-]+))|\[(\d+)\]")  # .name, ."any key" or [0]
_NAME = re.compile(rf"\(key\)|\(value\)|(?:{_STEP.pattern})+")


def heading(container: Container, noun: str, kinds: int = 1) -> str:
    size = counted(len(container.starts), noun)
    return _BRACKETS[container.opener].format(f"{size} of {kinds} kinds" if kinds > 1 else size)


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


def invert(view: str) -> str:
    before, legend, body = view.partition(LEGEND)
    if not legend:
        return view
    lines = iter(body.split("\n"))
    restored = _restore(next(lines), lines)
    return before + "\n".join([restored, *lines])


def _restore(head: str, lines: Iterator[str]) -> str:
    opening = _HEADING.fullmatch(head)
    if not opening:
        return head
    opener, count, noun, kinds, stream = opening.groups()
    if noun == "row":
        members = list(_restore_rows(int(count), int(kinds or 1), lines))
    else:
        members = []
        for _ in range(int(count)):
            line = next(lines).lstrip(" ")
            name, stop = _read_name(line, 0)
            key = f"{quoted(str(_steps(name)[0]))}:" if opener == "{" else ""
            members.append(key + _restore(line[stop + 2 :], lines))
    return "\n".join(members) if stream else _BRACKETS[opener].format(",".join(members))


def _restore_rows(count: int, kinds: int, lines: Iterator[str]) -> Iterator[str]:
    line = next(lines)
    tag_chars = len("A,") if kinds > 1 else 0
    constants: dict[str, Any] = {}
    if line.startswith(CONSTANTS):
        constants = _read_cells(line.removeprefix(CONSTANTS), [])
        line = next(lines)
    headers = [line, *(next(lines) for _ in range(kinds - 1))]
    buckets = [[name[0] for name in _NAME.finditer(header, tag_chars)] for header in headers]
    for _ in range(count):
        line = next(lines)
        cells = _read_cells(line[tag_chars:], buckets[BUCKET_TAGS.index(line[0]) if tag_chars else 0])
        key = f"{quoted(cells.pop(KEY))}:" if KEY in cells else ""
        holder: dict[str | int, Any] = {}
        for name, value in [*constants.items(), *cells.items()]:
            node, steps = holder, ["", *_steps(name)]
            for step in steps[:-1]:
                node = node.setdefault(step, {})
            node[steps[-1]] = value
        yield key + compact(_exact(holder[""]))


def _read_cells(line: str, columns: list[str]) -> dict[str, Any]:
    cells, names, at = {}, iter(columns), 0
    while at < len(line):
        name = next(names, None)
        if name is None:
            name, at = _read_name(line, at)
            at += 1
        if line.startswith((EMBEDDED + "{", EMBEDDED + "["), at):
            stop = EXACT.raw_decode(line, at + len(EMBEDDED))[1]
            cells[name] = line[at + len(EMBEDDED) : stop]
        elif line.startswith(('"', "[", "{"), at):
            cells[name], stop = EXACT.raw_decode(line, at)
        else:
            bare = line[at:].partition(",")[0]
            stop = at + len(bare)
            if bare:
                cells[name] = EXACT.decode(bare) if LITERAL.fullmatch(bare) else bare
        at = stop + 1
    return cells


def _read_name(line: str, at: int) -> tuple[str, int]:
    name = _NAME.match(line, at)
    if not name:
        raise ValueError("not a reformatted table")
    return name[0], name.end()


def _steps(name: str) -> list[str | int]:
    """The keys and indexes in a column's name."""
    steps = _STEP.findall(name) if name != VALUE else []
    return [bare or json.loads(written or position) for written, bare, position in steps]


def _exact(node: Any) -> Any:
    if type(node) is not dict:
        return node
    if isinstance(next(iter(node)), int):
        return [_exact(node[position]) for position in sorted(node)]
    return tuple((key, _exact(member)) for key, member in node.items())
