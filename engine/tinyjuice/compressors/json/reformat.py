"""The lossless reformat of JSON, and its inverse: no white space, and records as tables.

The inverse gives the same values, with numbers as written and repeated keys. Only the order of a row's keys may differ.
"""

import re
from collections.abc import Iterator
from io import StringIO
from typing import Any

from tinyjuice.compressors.json.document import WINDOW_CHARS, Container, Document, Reader, split_member
from tinyjuice.compressors.json.records import JsonRows, has_records
from tinyjuice.compressors.json.values import EMBEDDED, LITERAL, key_name
from tinyjuice.compressors.tables.fields import analyse
from tinyjuice.compressors.tables.plan import BUCKET_TAGS, CONSTANTS, plan_table
from tinyjuice.compressors.tables.rows import KEY, VALUE
from tinyjuice.errors import DeclinedError
from tinyjuice.text.json_text import EXACT, compact, quoted
from tinyjuice.text.jsonc import STRING

LEGEND = "[all of the JSON, with records as tables; an empty cell is a missing key]\n"
MIN_ROWS = 3

_MIN_TABLE_CHARS = 120
_MAX_OPENED_MEMBERS = 2000
_BRACKETS = {"[": "[{}]", "{": "{{{}}}", "": "[{}, one JSON value each]"}
_SOLID = re.compile(rf'(?>{STRING}|[^ \t\r\n"]++)++')
_HEADING = re.compile(r"([\[{])(\d+) (row|item|key)s?(?: of (\d) kinds)?(, one JSON value each)?[\]}]")
_STEP = re.compile(rf"\.?({STRING}|[\w@$/-]+)|\[(\d+)\]")
_NAME = re.compile(rf"\(key\)|\(value\)|(?:{_STEP.pattern})+")


def heading(container: Container, noun: str, kinds: int = 1) -> str:
    count = len(container.starts)
    return _BRACKETS[container.opener].format(f"{count} {noun}{'s' * (count != 1)}{f' of {kinds} kinds' * (kinds > 1)}")


def reformat(document: Document, original: str) -> str:
    if document.has_comments:
        raise DeclinedError("a table would lose the comments")
    text, root = document.text, document.root
    before, after = original[: document.start], original[document.stop :]
    if LEGEND in before:
        raise DeclinedError("already reformatted")
    lines = _Writer(text).opened(root, "", "")
    if lines is None:
        members = [split_member(text, root, index)[1:] for index in range(len(root.starts))] if not root.opener else []
        whole = text.rindex(root.opener, 0, root.starts[0] if root.starts else root.close), root.close + 1
        body = "\n".join(_minified(text, *bounds) for bounds in members or [whole])
    else:
        body = LEGEND + "\n".join(lines)
    return before + body + "\n" * bool(after) + after


def _minified(text: str, start: int, stop: int) -> str:
    out = StringIO()
    out.writelines(map(re.Match.group, _SOLID.finditer(text, start, stop)))
    return out.getvalue().removesuffix(",")


class _Writer:
    def __init__(self, text: str) -> None:
        self.text, self.reader = text, Reader(text)

    def opened(self, container: Container, label: str, indent: str) -> list[str] | None:
        """The lines of a container that is or holds a table; None for any other."""
        text, count = self.text, len(container.starts)
        members = (split_member(text, container, index) for index in range(count))
        if count >= MIN_ROWS and has_records(text, container) and all(b - a <= WINDOW_CHARS for _, a, b in members):
            rows = JsonRows(text, container)
            plan = plan_table(rows, analyse(rows, notable=False))
            if plan.buckets[0]:
                title = indent + label + heading(container, "row", len(plan.buckets))
                return [title, *plan.header(), *(plan.row(rows.cells(index)) for index in range(count))]
        if count > _MAX_OPENED_MEMBERS:
            return None
        lines, has_table = [indent + label + heading(container, "key" if container.opener == "{" else "item")], False
        parts: list[list[str] | tuple[str, int, int]] = []
        for index in range(count):
            key, start, stop = split_member(text, container, index)
            name, inner = f"{key_name(EXACT.decode(key)) if key else f'[{index}]'}: ", None
            if text[start] in "[{" and stop - start >= _MIN_TABLE_CHARS:
                inner = self.opened(container.large.get(start) or self.reader.members(start), name, indent + " ")
            has_table |= inner is not None
            parts.append(inner or (name, start, stop))
        for part in parts if has_table else ():
            lines += part if isinstance(part, list) else [f"{indent} {part[0]}{self._value(*part[1:])}"]
        return lines if has_table else None

    def _value(self, start: int, stop: int) -> str:
        # Only a line end written raw inside a string is left, and it would end the line.
        return _minified(self.text, start, stop).replace("\n", "\\n")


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
    members = []
    if noun == "row":
        members = list(_restore_rows(int(count), int(kinds or 1), lines))
    for _ in range(0 if noun == "row" else int(count)):
        line = next(lines).lstrip(" ")
        name, stop = _read_name(line, 0)
        members.append(f"{quoted(str(_steps(name)[0]))}:" * (opener == "{") + _restore(line[stop + 2 :], lines))
    return "\n".join(members) if stream else opener + ",".join(members) + ("}" if opener == "{" else "]")


def _restore_rows(count: int, kinds: int, lines: Iterator[str]) -> Iterator[str]:
    line, tag_chars = next(lines), 2 * (kinds > 1)
    constants: dict[str, Any] = {}
    if line.startswith(CONSTANTS):
        constants, line = _read_cells(line.removeprefix(CONSTANTS), []), next(lines)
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
    steps = _STEP.findall(name) if name != VALUE else []
    return [int(position) if position else EXACT.decode(key) if key[0] == '"' else key for key, position in steps]


def _exact(node: Any) -> Any:
    if type(node) is not dict:
        return node
    if isinstance(next(iter(node)), int):
        return [_exact(node[position]) for position in sorted(node)]
    return tuple((key, _exact(member)) for key, member in node.items())
