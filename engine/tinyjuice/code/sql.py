"""The schema in SQL text. It is scanned, not parsed: dumps mix dialects, and hold rows that are not SQL at all."""

import re
from collections.abc import Iterator
from itertools import islice

from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure, adopt
from tinyjuice.text.source import Source

# users, public.users, "Users", `users` or [dbo].[users]
_NAME = r"""(?:(?:[\w$]++|"[^"\n]{1,200}"|`[^`\n]{1,200}`|\[[^\]\n]{1,200}\])\.?){1,4}"""
_STATEMENT = re.compile(
    r"(?P<verb>create|alter)\s+(?:[\w=@`'%.]+\s+){0,8}?"  # with words such as OR REPLACE, or DEFINER=`root`@`%`
    r"(?P<kind>table|view|index|type|domain|sequence|schema|extension|function|procedure|trigger|policy)\s+"
    rf"(?:concurrently\s+)?(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?(?P<name>{_NAME})",
    re.IGNORECASE,
)
_ON_TABLE = re.compile(rf"\bon\s+(?:only\s+)?({_NAME})", re.IGNORECASE)
_OWNER_CHANGE = re.compile(r"\s+owner\s+to\s", re.IGNORECASE)
_COLUMN = re.compile(rf"[\s,]*+(?!(?:constraint|primary|foreign|unique|check|key|index)\b)({_NAME})\s", re.IGNORECASE)
_COMMENT = r"--[^\n]*+|/\*.*?(?:\*/|\Z)"
_BETWEEN = re.compile(rf"(?>\s++|;|{_COMMENT}|(?:[\\#]|delimiter\b|go\b)[^\n]*+)*+", re.IGNORECASE | re.DOTALL)
# COPY users FROM stdin; and its rows, which end at "\."
_COPY = re.compile(r"copy\s[^;]{0,20000}?\sfrom\s+stdin[^;]{0,200};.*?(?:\n\\\.|\Z)", re.IGNORECASE | re.DOTALL)
_SAMPLE_CHARS = 100_000
_MAX_ROUTINE_HEADER_LINES = 12
_ROUTINE_BODY = re.compile(r"\b(?:as|begin)\b|\$\w*\$", re.IGNORECASE)
_KINDS = {"table": "table", "view": "view", "function": "function", "procedure": "function", "trigger": "function"}


def _statement_pattern(string: str) -> re.Pattern[str]:
    # At the start of a line these also end a statement, for dialects and delimiters that need no semicolon.
    opening = r"(?:create|alter table|insert|go)\s"
    return re.compile(
        rf"(?>[^;'\"$/\n-]++|{string}|\"[^\"\n]*+\"|{_COMMENT}|\n(?!{opening})|[^;\n])*+;?",
        re.IGNORECASE | re.DOTALL,
    )


_STANDARD = _statement_pattern(r"'[^']*+'?|\$\$.*?(?:\$\$|\Z)")  # 'text' or $$text$$
_MYSQL = _statement_pattern(r"'(?>[^'\\]++|\\.)*+'?")  # 'it\'s'
_MYSQL_SIGN = re.compile(r"^delimiter |\b(?:table|exists|into) `", re.IGNORECASE | re.MULTILINE)
_TAGGED_QUOTE = re.compile(r"\sas\s+(\$\w{1,60}\$)", re.IGNORECASE)
_ROUTINE_END = re.compile(
    r"\n(?=create\s|delimiter\s|go\s)|\nend\b(?! +(?:if|loop|while|case))[^\n]*|\Z", re.IGNORECASE
)


def schema(source: Source) -> Structure:
    definitions: list[Definition] = []
    for match, stop in _statements(source.text):
        if len(definitions) >= MAX_DEFINITIONS:
            break
        if _OWNER_CHANGE.match(source.text, match.end()):
            continue
        first, last = source.line_at(match.start()), source.line_at(stop - 1)
        kind, name = _KINDS.get(match["kind"].lower(), "type"), _plain(match["name"])
        if match["kind"].lower() == "index" and (table := _ON_TABLE.search(source.text, match.start("name"), stop)):
            is_unnamed = table.start() == match.start("name")
            kind, name = "index", f"{_plain(table[1])}.{'index' if is_unnamed else name}"
        header_last = last
        if kind in ("function", "view"):
            body = _ROUTINE_BODY.search(source.text, match.end(), stop)
            header_last = min(source.line_at(body.start()) if body else last, first + _MAX_ROUTINE_HEADER_LINES)
        owner, _, name = name.rpartition(".")
        definition = Definition(name, kind, first, first, header_last, last)
        adopt(definition, None, owner)
        definitions.append(definition)
        if kind == "table" and match["verb"].lower() == "create":
            definition.header_last = first
            definitions += islice(_columns(source.lines, definition), MAX_DEFINITIONS)
    return Structure(definitions)


def _statements(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each CREATE and ALTER, and where it stops."""
    statement = _MYSQL if _MYSQL_SIGN.search(text, 0, _SAMPLE_CHARS) else _STANDARD
    offset = 0
    while (between := _BETWEEN.match(text, offset)) and (start := between.end()) < len(text):
        whole = _COPY.match(text, start) or statement.match(text, start)
        offset = max(whole.end() if whole else 0, start + 1)
        if match := _STATEMENT.match(text, start, offset):
            if _KINDS.get(match["kind"].lower()) == "function":
                offset = _routine_stop(text, match.end(), offset, statement)
            yield match, start + len(text[start:offset].rstrip())


def _routine_stop(text: str, start: int, stop: int, statement: re.Pattern[str]) -> int:
    """A routine's body has semicolons of its own."""
    if tag := _TAGGED_QUOTE.search(text, start, stop):
        closing = text.find(tag[1], tag.end())
        rest = statement.match(text, closing + len(tag[1])) if closing > 0 else None
        return rest.end() if rest else len(text)
    opening = text[start:stop].lower()
    end = _ROUTINE_END.search(text, stop) if "begin" in opening.split() and "$$" not in opening else None
    return end.end() if end else stop


def _columns(lines: list[str], table: Definition) -> Iterator[Definition]:
    """A table's lines: columns by name, and its keys and options as "constraint"."""
    for line in range(table.first + 1, table.last + 1):
        if lines[line].strip("(); \t\r") and not lines[line].lstrip().startswith("--"):
            column = _COLUMN.match(lines[line])
            definition = Definition(_plain(column[1]) if column else "constraint", "column", line, line, line, line)
            adopt(definition, table)
            yield definition


def _plain(name: str) -> str:
    return re.sub(r'["`\[\]]', "", name)
