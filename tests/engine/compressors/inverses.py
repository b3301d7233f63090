"""Read each reformat back, to show that it loses nothing."""

import csv
import json
import re
from collections.abc import Iterator
from io import StringIO
from itertools import chain, repeat
from typing import Any

from tinyjuice.compressors.json.records import EMBEDDED, LITERAL
from tinyjuice.compressors.json.reformat import BRACKETS, LEGEND
from tinyjuice.compressors.tables.plan import BUCKET_TAGS, CONSTANTS
from tinyjuice.compressors.tables.rows import KEY, VALUE
from tinyjuice.text.json_text import EXACT, compact, quoted
from tinyjuice.text.jsonc import STRING

_HEADING = re.compile(r"([\[{])(\d+) (row|item|key)s?(?: of (\d) kinds)?(, one JSON value each)?[\]}]")  # [3 rows]
_STEP = re.compile(rf"\.?(?:({STRING})|([\w@$/-]+))|\[(\d+)\]")  # .name, ."any key" or [0]
_NAME = re.compile(rf"\(key\)|\(value\)|(?:{_STEP.pattern})+")


def unfold(text: str) -> str:
    if not text.startswith("[templates: "):
        return text
    legend, _, body = text.partition("\n\n")
    templates = dict(definition.split("=", 1) for definition in legend.split("\n")[1:])
    lines: list[str] = []
    for row in body.split("\n"):
        if row.startswith("§+"):
            lines += repeat(lines[-1], int(row.removeprefix("§+")))
        elif row.startswith("§"):
            name, *values = row.split(" ")
            lines.append("".join(chain.from_iterable(zip(templates[name].split("<*>"), [*values, ""], strict=True))))
        else:
            lines.append(row)
    return "\n".join(lines)


def restore_csv(view: str) -> str:
    """The same records, with the least quoting and no empty rows."""
    constants = list(re.finditer(rf"^{CONSTANTS}([^=\n]*)=(.*) \(column (\d+)\)\n", view, re.MULTILINE))
    delimiter = max("\t,;|", key=view[constants[-1].end() :].partition("\n")[0].count)
    out = StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    for index, record in enumerate(csv.reader(StringIO(view[constants[-1].end() :]), delimiter=delimiter)):
        for constant in constants:
            record.insert(int(constant[3]) - 1, constant[2] if index else constant[1])
        writer.writerow(record)
    return view[: constants[0].start()] + out.getvalue()


def restore_json(view: str) -> str:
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
    return "\n".join(members) if stream else BRACKETS[opener].format(",".join(members))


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
