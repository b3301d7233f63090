"""The cells under a secret's name in CSV, TSV, and tables aligned with spaces or drawn with bars (Markdown, psql)."""

import re
from collections.abc import Iterator
from functools import cache

from tinyjuice.secrets.lines import PREFIXES, REST_OF_LINE, Place, line_before, lines_after, skip
from tinyjuice.secrets.names import Meaning, Name, meaning_of
from tinyjuice.secrets.values import is_code, is_secret, is_unmistakable

_BARS = (b"|", "│".encode())
_GAP = b"  "
_DELIMITER_AFTER = re.compile(rb"""["']? {0,80}([,;\t|]|\xe2\x94\x82)""")
_DELIMITER_BEFORE = re.compile(rb"""([,;\t|])[\w "']{0,80}\Z""")
_ALIGNED_BEFORE, _ALIGNED_AFTER = re.compile(rb"[A-Za-z]  +\Z"), re.compile(rb"  +[A-Z]")
_PREFIXES = [re.compile(prefix) for prefix in (*PREFIXES, b"")]
# User Name, #, or size(kb); the first may follow a byte order mark.
_HEADING = re.compile(rb"(?:\xef\xbb\xbf\"?)?(?:[A-Za-z_#\x80-\xff][\w\x80-\xff ./#-]{0,60}(?:\(\w+\))?)?\"?")
_REST_OF_HEADER = re.compile(rb"[^\r\n=:{}\[\]<>]{0,200}+(?![=:{}\[\]<>])")  # a quick way to rule out most code
_RULE = re.compile(rb"[-+|:= ]*--[-+|:= ]*|(?:\xe2[\x94\x95].)+")  # or box-drawing characters
_BETWEEN_ROWS = re.compile(rb"@@ .*|\\ No newline.*|" + _RULE.pattern)
_HEADER_BYTES = 2000
_MOST_ODD_LINES = 2


class Tables:
    """Ask in order of position."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._read = 0  # no line is read twice, however many names it holds

    def secret_cells(self, name: Name) -> list[Place]:
        """Those of every secret column, if the name is in a table's header."""
        data = self._data
        if name.start < self._read or name.meaning.is_generic or not _REST_OF_HEADER.match(data, name.stop):
            return []
        if not (delimiter := _delimiter_beside(data, name)):
            return []
        start = name.start - len(line_before(data, name.start, _HEADER_BYTES))
        stop = self._read = skip(REST_OF_LINE, data, name.stop)
        prefix = next(prefix for prefix in _PREFIXES if prefix.match(data, start, name.stop))
        table = _Table(data, prefix, delimiter)
        headings = table.headings(start, stop)
        if not headings or table.is_row_above(start, len(headings)):
            return []
        columns = {index: meaning for index, heading in enumerate(headings) if (meaning := meaning_of(heading))}
        columns = {index: meaning for index, meaning in columns.items() if not meaning.is_generic}
        return list(self._cells_below(table, (start, stop), len(headings), columns))

    def _cells_below(self, table: "_Table", header: Place, width: int, columns: dict[int, Meaning]) -> Iterator[Place]:
        data = self._data
        # Arguments in code are written "user, password", and a table with bars rules off its header.
        is_data = table.delimiter not in (*_BARS, _GAP) and table.delimiter + b" " not in data[header[0] : header[1]]
        odd_lines = 0
        for start, stop in lines_after(data, header[1]):
            is_rule = _RULE.fullmatch(data, table.after_prefix(start, stop), stop)
            if is_rule or _BETWEEN_ROWS.fullmatch(data, start, stop):
                is_data = is_data or (table.delimiter in _BARS and self._read == header[1])
                continue
            cells = table.cells(start, stop)
            if len(cells) != width:
                is_data, odd_lines = False, odd_lines + 1
                if odd_lines > _MOST_ODD_LINES or self._read == header[1]:
                    return
                continue
            self._read, odd_lines = stop, 0
            for index, meaning in columns.items():
                text = data[cells[index][0] : cells[index][1]]
                if not (meaning.is_sure_as_variable or is_unmistakable(text)):
                    continue
                expected = is_data and meaning.is_sure and (b" " not in text or table.delimiter not in _BARS)
                if is_secret(text, expected=expected, name_words=meaning.words) and (is_data or not is_code(text)):
                    yield cells[index]


def _delimiter_beside(data: bytes, name: Name) -> bytes | None:
    if after := _DELIMITER_AFTER.match(data, name.stop):
        return after[1]
    if _ALIGNED_BEFORE.search(name.lead[-82:]) or (name.text.isupper() and _ALIGNED_AFTER.match(data, name.stop)):
        return _GAP
    before = _DELIMITER_BEFORE.search(name.lead[-82:])
    return before[1] if before else None


class _Table:
    def __init__(self, data: bytes, prefix: re.Pattern[bytes], delimiter: bytes) -> None:
        self.data, self.prefix, self.delimiter = data, prefix, delimiter

    def after_prefix(self, start: int, stop: int) -> int:
        prefix = self.prefix.match(self.data, start, stop)
        return prefix.end() if prefix else start

    def cells(self, start: int, stop: int) -> list[Place]:
        """Without their quotes and padding."""
        cells, position = [], self.after_prefix(start, stop)
        while position <= stop and (cell := _cell(self.delimiter).match(self.data, position, stop)):
            if cell["quoted"] is not None:
                cells.append(cell.span("quoted"))
            else:
                cells.append((cell.start("bare"), cell.start("bare") + len(cell["bare"].rstrip())))
            position = cell.end() + len(self.delimiter)
        return cells

    def headings(self, start: int, stop: int) -> list[bytes]:
        """Empty unless every cell reads as a column's name. Only the first, or a bar at the edge, has none."""
        headings = [self.data[start:stop] for start, stop in self.cells(start, stop)]
        named = headings[1:-1] if self.delimiter in _BARS else headings[1:]
        is_header = sum(map(bool, headings)) > 1 and all(named) and all(map(_HEADING.fullmatch, headings))
        return headings if is_header else []

    def is_row_above(self, start: int, width: int) -> bool:
        """Then the line at `start` is a row that mentions a password, and no header."""
        stop = start - (2 if self.data.endswith(b"\r\n", 0, start) else 1)
        return stop > 0 and len(self.headings(stop - len(line_before(self.data, stop, _HEADER_BYTES)), stop)) == width


@cache
def _cell(delimiter: bytes) -> re.Pattern[bytes]:
    mark = re.escape(delimiter)
    if delimiter == b"|":
        bare = rb"(?>\\\||[^|])*+"  # Markdown escapes a bar
    elif len(delimiter) == 1:
        bare = rb"[^%b]*+" % mark
    else:
        bare = rb"(?>(?!%b).)*+" % mark
    return re.compile(rb' *+(?:"(?P<quoted>(?>[^"]|"")*+)" *+(?=%b|\Z)|(?P<bare>%b))' % (mark, bare))
