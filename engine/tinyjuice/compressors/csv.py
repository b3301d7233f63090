"""CSV and its tab, semicolon and bar dialects. Rows keep the file's own delimiter."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from io import StringIO
from itertools import islice, pairwise, repeat, zip_longest
from typing import Any

from tinyjuice.compressors.asides import aside_spans, stdout_stop, text_start
from tinyjuice.compressors.table.drawing import is_rule
from tinyjuice.compressors.tables.choice import STRUCTURE
from tinyjuice.compressors.tables.fields import analyse
from tinyjuice.compressors.tables.patterns import pattern_breakers
from tinyjuice.compressors.tables.plan import CONSTANTS
from tinyjuice.compressors.tables.quantities import NUMBER, quantities
from tinyjuice.compressors.tables.rows import MISSING, Columns, describe_rows, distinct_names, sample
from tinyjuice.compressors.tables.spans import table_spans
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Request, no_bloat, parses
from tinyjuice.errors import DeclinedError
from tinyjuice.text.source import split_lines
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span

_DELIMITERS = "\t,;|"
_SAMPLE_CHARS = 2**15
_SAMPLE_RECORDS = 40
_MAX_TITLE_RECORDS = 8
_OPENING_LINES = 2 * _MAX_TITLE_RECORDS  # the header is among these, even if blank lines part the titles
_MIN_ROWS = 4
_MAX_COLUMNS = 2**14  # a spreadsheet's limit; more is one long line that happens to have commas
_REGULAR = 0.9  # the share of rows that have as many cells as the header
_MAX_RECORD_CHARS = 2**17 - 1  # the csv module's limit on a field
_BLOAT_ROWS = 50

_NAME = re.compile(
    r"(?s)(?!.*(?:\d:\d\d|: \S+ |\x1b))"  # not a log's 12:30, "error: no file" or colour
    r"(?=.*[^\W\d]|.{1,2}$|(?:19|20)\d\d$)[^{}]{1,80}"  # has a letter, or is as short as # or 12, or is a year
)
_LONE_RETURN = re.compile("\r(?!\n)")


def _record_pattern(delimiter: str) -> re.Pattern[str]:
    """A record, with the empty rows after it. A quote counts only at the start of a cell."""
    mark = re.escape(delimiter)
    end = r"(?:\n|\Z)"
    cell = rf'(?> *+"[^"]*+(?>""[^"]*+)*+")?+[^{mark}\n]*+'  # plain, or "with ""quotes"" and line ends"
    return re.compile(rf'(?!\Z)(?:[^"\n]*+{end}|{cell}(?>{mark}{cell})*+{end})(?>[{mark} \r]*+{end})*+')


_RECORD = {delimiter: _record_pattern(delimiter) for delimiter in _DELIMITERS}


def _parse(records: Sequence[str], delimiter: str, *, padded: bool = True) -> list[list[str]]:
    """`padded` is for a file that puts a space after each delimiter."""
    read = partial(csv.reader, delimiter=delimiter, skipinitialspace=padded)
    with suppress(csv.Error):
        parsed = list(read(records))
        if len(parsed) == len(records):
            return parsed
    # A record is huge, has empty rows after it, or leaves a quote open.
    return [next(read(StringIO(record[:_MAX_RECORD_CHARS], None)), []) for record in records]


class CsvRows:
    def __init__(self, text: str, delimiter: str, header: tuple[int, int], names: list[str], stop: int) -> None:
        self.text, self.delimiter, self.header = text, delimiter, header
        self.needs_quotes = re.compile(f'[{re.escape(delimiter)}\r\n]|^"')
        self.padded = delimiter + " " in text[slice(*header)]
        if names[0] and not names[-1]:  # every line ends with a delimiter
            names = names[:-1]
        self.names = [self.spell(name) for name in distinct_names(names)]
        offsets = array("I", map(re.Match.start, _RECORD[delimiter].finditer(text, header[1], stop)))
        offsets.append(stop)
        for _ in range(_MAX_TITLE_RECORDS):  # closing lines, such as a count or an error, are no rows
            if len(offsets) > 2 and text.find(delimiter, offsets[-2], offsets[-1]) < 0:
                offsets.pop()
        self.starts: Sequence[int] = offsets

    def records(self, first: int, stop: int) -> list[list[str]]:
        records = [self.text[start:end] for start, end in pairwise(self.starts[first : stop + 1])]
        return _parse(records, self.delimiter, padded=self.padded)

    def columns(self, first: int, stop: int) -> Columns:
        text = self.text[self.starts[first] : self.starts[stop]].replace("\r\n", "\n")
        width = len(self.names)
        lines = split_lines(text) if '"' not in text and not self.padded else []
        if len(lines) == stop - first and set(map(str.count, lines, repeat(self.delimiter))) == {width - 1}:
            cells = self.delimiter.join(lines).split(self.delimiter)  # several times faster than row by row
            return {name: cells[place::width] for place, name in enumerate(self.names)}
        records = [record[: width + 1] for record in self.records(first, stop)]
        return dict(zip(map(self._name, range(width + 1)), zip_longest(*records, fillvalue=MISSING), strict=False))

    def numbers(self, values: Sequence[Any], types: set[type]) -> list[float] | None:
        return quantities(values, decimal_comma=self.delimiter == ";")

    def cells(self, index: int) -> dict[str, str]:
        (record,) = self.records(index, index + 1)
        return {
            self._name(position): self.spell(value.replace("\r\n", "\n"))
            for position, value in enumerate(record)
            if value or position < len(self.names)
        }

    def spell(self, value: Any) -> str:
        return '"' + value.replace('"', '""') + '"' if self.needs_quotes.search(value) else str(value)

    def _name(self, position: int) -> str:
        return self.names[position] if position < len(self.names) else f"({position + 1})"


def _read(request: Request) -> CsvRows | None:
    text, stop = request.text, stdout_stop(request)
    named = request.path.lower().endswith((".csv", ".tsv"))
    start = text_start(text)
    if text[:_SAMPLE_CHARS].partition("\n")[0].rstrip().count("\r") >= _MIN_ROWS - 1:
        text = _LONE_RETURN.sub("\n", text)  # as some spreadsheets on macOS end their rows
    found = []
    sample_text = text[start : min(stop, start + _SAMPLE_CHARS)]
    opening = sample_text if named else "".join(sample_text.split("\n", _OPENING_LINES)[:_OPENING_LINES])
    for delimiter in _DELIMITERS:
        if delimiter not in opening or sample_text.count(delimiter) < _MIN_ROWS:
            continue
        matches = _RECORD[delimiter].finditer(text, start, min(stop, start + _SAMPLE_CHARS * (32 if named else 1)))
        bounds = [match.span() for match in islice(matches, _SAMPLE_RECORDS)]
        written = [text[begin:end] for begin, end in bounds]
        if delimiter == "|" and any(is_rule(record.strip()) for record in written[:_MAX_TITLE_RECORDS]):
            continue  # the bars are borders, and a cell may hold one unquoted
        records = _parse(written, delimiter)
        padded = delimiter + " " in written[0] and delimiter + " " in written[len(written) // 2]
        # Tabs indent and bars draw gutters, so with those an empty first cell is no sign of a column.
        indented = delimiter in "\t|" and sum(not any(record[:1]) for record in records) > len(records) / 2
        if (named or not indented) and (header := _header(records, named=named, padded=padded)) is not None:
            is_underlined = any(is_rule(line.replace(delimiter, " ").strip()) for line in written[header + 1 :][:1])
            found.append((delimiter, (bounds[header][0], bounds[header + is_underlined][1]), records[header]))
    if not found:
        return None
    delimiter, bound, names = max(found, key=lambda candidate: len(candidate[2]))  # the most columns
    if not _is_header(names, []):  # a file that is named as a table, but starts with data
        bound, names = (bound[0], bound[0]), [""] * len(names)
    rows = CsvRows(text, delimiter, bound, names, stop)
    spread = sample(len(rows.starts) - 1, 60)
    regular = sum(len(rows.records(index, index + 1)[0]) == len(names) for index in spread)
    return rows if spread and (named or regular >= _REGULAR * len(spread)) else None


def _header(records: list[list[str]], *, named: bool, padded: bool) -> int | None:
    """The header's index, past any title."""
    widths = [len(record) for record in records]
    width = Counter(widths).most_common(1)[0][0]
    for index, record in enumerate(records[:_MAX_TITLE_RECORDS]):
        if _MAX_COLUMNS >= len(record) >= width > 1 and sum(map(bool, record[1:])) >= len(record) // 2:
            rest = widths[index + 1 : -1]
            regular = len(rest) >= _MIN_ROWS - 1 and rest.count(width) >= _REGULAR * len(rest) and len(record) == width
            if named or (regular and _is_header(record, records[index + 1 :], padded=padded)):
                return index
            if len(record) == width:
                return None
    return None


def _is_header(names: list[str], rows: list[list[str]], *, padded: bool = False) -> bool:
    """Names look unlike log lines and sentences, and unlike the cells under them."""
    filled = [name for name in names if name]
    return (
        all(_NAME.fullmatch(name) for name in filled)
        and not all(map(NUMBER.fullmatch, filled))
        and sum(len(name.split()) for name in filled) <= (2 if padded or len(names) == 2 else 6) * len(filled)
        and sum(any(name and name == cell for name, cell in zip(names, row, strict=False)) for row in rows) <= 1
        and not (rows and any(character.isdigit() for character in names[0]) and len(names) < 4)
    )


def _select(request: Request) -> Selection:
    rows = request.parsed(_read)
    heading = Span(*rows.header, tier=STRUCTURE, text=f"[{counted(len(rows.starts) - 1, 'row')}]")
    spans, abridged, _ = table_spans(rows, heading, request.query, request.budget, rows.names, pattern_breakers(rows))
    start = text_start(request.text)
    spans += aside_spans(request, (start, rows.header[0]), (rows.starts[-1], len(request.text)))
    if start:  # a byte order mark is neither shown nor marked as a gap
        spans.append(Span(0, start, text=""))
    return Selection(request.source, spans, partial(describe_rows, [rows.starts]), inline_gaps=abridged)


def _bloat(request: Request) -> float:
    rows = request.parsed(_read)
    stop = min(len(rows.starts) - 1, _BLOAT_ROWS)
    constant = [column[0] for column in rows.columns(0, stop).values() if len(set(column)) == 1]
    return sum(len(value) + 1 for value in constant) * (stop - 1) / (rows.starts[stop] - rows.starts[0])


def _hoist(request: Request) -> str:
    """Write each constant column once, as "every row: name=value (column 3)" lines above the header."""
    rows = request.parsed(_read)
    text = rows.text
    count = len(rows.starts) - 1
    fields = analyse(rows, notable=False)
    constant = [place for place, name in enumerate(rows.names) if name in fields and fields[name].is_constant(count)]
    names = _parse([text[slice(*rows.header)]], rows.delimiter)[0]
    is_plain = not rows.padded and len(names) == len(rows.names) and CONSTANTS not in text
    if not (is_plain and 0 < len(constant) <= len(names) - 2):
        raise DeclinedError("no constant column to hoist")
    out = StringIO()
    out.write(text[text_start(text) : rows.header[0]])
    first = rows.records(0, 1)[0]
    for place in constant:
        if "=" in names[place] or "\n" in names[place] + first[place]:
            raise DeclinedError("a constant cannot be written on one line")
        out.write(f"{CONSTANTS}{names[place]}={first[place]} (column {place + 1})\n")
    for index in range(-1, count):
        record = rows.records(index, index + 1)[0] if index >= 0 else names
        if len(record) != len(names) or rows.starts[index + 1] - rows.starts[index] > _MAX_RECORD_CHARS:
            raise DeclinedError("some rows are irregular")
        varying = [rows.spell(value) for place, value in enumerate(record) if place not in constant]
        out.write(rows.delimiter.join(varying) + "\n")
    header = out.getvalue().rpartition(CONSTANTS)[2].split("\n", 2)[1]
    if rows.starts[-1] < len(text) or max(_DELIMITERS, key=header.count) != rows.delimiter:
        raise DeclinedError("the table could not be told from the text around it")
    return out.getvalue()


COMPRESSOR = Compressor(
    "csv", parses(_read), Offload("csv-rows", no_bloat, _select), Reformat("csv-constants", _bloat, _hoist)
)
