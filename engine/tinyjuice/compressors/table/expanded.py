"""Tables that give each field a line: psql's \\x, mysql's \\G and sqlite3's -line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tinyjuice.compressors.table.drawing import BARS, LINE_ART, is_rule, widened, without_mark
from tinyjuice.compressors.table.printed import Table

_MAX_FIELDS = 2000
_MAX_VALUE_LINES = 500


@dataclass(frozen=True, slots=True)
class _Form:
    opening: re.Pattern[str] | None
    """The line that numbers a record. With none, a blank line ends each."""
    field: re.Pattern[str]
    indent: re.Pattern[str]
    """What comes before a value's later lines."""
    is_framed: bool = False

    def parts_records(self, line: str) -> bool:
        return bool(self.opening.match(line)) if self.opening else not line


_NAME = r"(?P<name>\S.{0,80}?)"
_NUMBERED = rf"\[ (?P<noun>\w+) (?P<number>\d+) \][{LINE_ART}]*$"
_FORMS = (
    _Form(  # -[ RECORD 1 ]-----, then: id   | 7
        re.compile(rf"[-─═]{_NUMBERED}"),
        re.compile(rf"{_NAME} +[{BARS}](?: |$)"),
        re.compile(rf" +[{BARS}]"),
    ),
    _Form(  # +-[ RECORD 1 ]---+, then: | id   | 7 |
        re.compile(rf"[{LINE_ART}]{{2}}{_NUMBERED}"),
        re.compile(rf"[{BARS}] {_NAME} +[{BARS}] "),
        re.compile(rf"[{BARS}] +[{BARS}]"),
        is_framed=True,
    ),
    _Form(  # * Record 1, then: id   7
        re.compile(r"\* (?P<noun>\w+) (?P<number>\d+) *$"),
        re.compile(r"(?P<name>\S+)(?: +|$)"),
        re.compile(" +"),
    ),
    _Form(  # ***** 1. row *****, then: id: 7
        re.compile(r"\*{3,} (?P<number>\d+)\. (?P<noun>\w+) \*{3,}$"),
        re.compile(rf" *+{_NAME}:(?: |$)"),
        re.compile(" +"),
    ),
)
_UNNUMBERED = _Form(None, re.compile(r" *+(?P<name>[\w(][\w()*. ]{0,60}?)(?: =|:)(?: |$)"), re.compile(" +"))  # id = 7


def expanded_at(lines: Sequence[str], first: int) -> Table | None:
    """The table whose first record starts at this line."""
    form = next((form for form in _FORMS if form.opening and form.opening.match(lines[first])), _UNNUMBERED)
    names = _names(lines, first, form)
    if len(names) < 2:
        return None
    records = _Records(form, names)
    bounds = [first]
    while stop := records.stop_of(lines, bounds[-1]):
        following = records.following(lines, bounds[-1], stop)
        bounds.append(following or stop)
        if not following:
            break
    if len(bounds) < (2 if form.opening else 3):
        return None
    opening = form.opening.match(lines[first]) if form.opening else None
    return Table(first, [opening["noun"], *names] if opening else names, bounds, records.read)


def _names(lines: Sequence[str], first: int, form: _Form) -> list[str]:
    """The first record's. Unlike a value's own lines, fields line up, at the names' ends or the values' starts."""
    top = first + bool(form.opening)
    leader = form.field.match(lines[top]) if top < len(lines) else None
    if not leader:
        return []
    names = []
    for line in lines[top : top + _MAX_FIELDS]:
        if form.parts_records(line):
            break
        if (field := form.field.match(line)) and set(_edges(field)) & set(_edges(leader)):
            names.append(field["name"])
        elif not form.opening and not form.indent.match(line):
            return []
    return names


def _edges(field: re.Match[str]) -> list[tuple[str, int]]:
    name_end = field.string[: field.end("name")]
    return [("name", len(widened(name_end))), ("bytes", len(name_end.encode())), ("value", len(widened(field[0])))]


@dataclass(frozen=True, slots=True)
class _Records:
    form: _Form
    names: list[str]

    def stop_of(self, lines: Sequence[str], first: int) -> int | None:
        """The end of the record that starts here, if it has every field or the text ends first."""
        seen, index = 0, first + bool(self.form.opening)
        latest = index
        while seen < len(self.names) and index < len(lines):
            if self._field(lines[index], seen):
                seen, latest = seen + 1, index
            elif not seen or index - latest > _MAX_VALUE_LINES or self.form.parts_records(lines[index]):
                return None
            index += 1
        while index < len(lines) and self.form.indent.match(lines[index]):
            index += 1
        if self.form.is_framed and index < len(lines) and is_rule(lines[index]):
            index += 1
        return index if seen else None

    def following(self, lines: Sequence[str], first: int, stop: int) -> int | None:
        """Where the next record of the same table starts."""
        if not self.form.opening:
            return stop + 1 if stop + 1 < len(lines) and not lines[stop] and self.stop_of(lines, stop + 1) else None
        for index in range(stop, min(stop + _MAX_VALUE_LINES, len(lines))):
            if number := self._number(lines[index]):
                return index if number == self._number(lines[first]) + 1 and self.stop_of(lines, index) else None
        return None

    def read(self, lines: Sequence[str]) -> list[str]:
        form = self.form
        values: list[list[str]] = []
        for line in lines[bool(form.opening) :]:
            if form.is_framed and is_rule(line):
                continue
            inside = line.rstrip()[:-1] if form.is_framed else line
            if field := self._field(line, len(values)):
                values.append([inside[field.end() :].strip()])
            else:
                indent = form.indent.match(line)
                if indent and form.opening:
                    values[-1][-1] = without_mark(values[-1][-1])
                values[-1].append(inside[indent.end() if indent else 0 :].strip())
        cells = ["\n".join(value).strip() for value in values] + [""] * (len(self.names) - len(values))
        return [str(self._number(lines[0])), *cells] if form.opening else cells

    def _field(self, line: str, place: int) -> re.Match[str] | None:
        field = self.form.field.match(line) if place < len(self.names) else None
        return field if field and field["name"] == self.names[place] else None

    def _number(self, line: str) -> int:
        opening = self.form.opening.match(line) if self.form.opening else None
        return int(opening["number"]) if opening else 0
