"""Where a block ends, by its indentation and, if they are known, by its brackets."""

import re
from collections.abc import Callable

from tinyjuice.code.declarations import LOCAL, MAX_LINE_CHARS, declaration_in
from tinyjuice.code.languages import indent_of
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, adopt
from tinyjuice.limits import MAX_NESTING

_MAX_HEADER_LINES = 80
_REACH_LINES = 1500
# These sit wherever a style puts them, so their indentation says nothing.
_UNALIGNED = re.compile(
    r"[{})#*]|/[/*]|where\b(?!\s*[=:])"  # brackets, directives, comments and Rust's `where`
    r"|(?P<label>\w++:\s*$)"  # public:, cleanup:
)
_CLOSER = re.compile(r"[}\]]|end\b(?!\s*[=:])")
FINAL_CLOSER = re.compile(r"\s*+(?:\}|@?end)[)\];,]*+\s*+$")
_UNFINISHED = ("=", "=>", "->", "<-", "\\", "+", "%>%", "|>")

Reader = Callable[[int, Definition | None], Definition | None]
"""What is declared on a line, given the definition that it is in."""


def guess_around(lines: list[str], line: int) -> list[Definition]:
    """The definitions that hold one line, outermost first, without reading the whole file."""
    headers: dict[int, Definition] = {}
    depth = indent_of(lines[line]) + 1
    for index in range(line, max(line - _REACH_LINES, -1), -1):
        if indent_of(lines[index]) < depth and (text := lines[index].lstrip()) and not _UNALIGNED.match(text):
            depth = indent_of(lines[index])
            if (declared := declaration_in(lines[index])) and declared.strength > LOCAL:
                headers[index] = Definition(declared.name, "function", index, index, index, index)
            if not depth:
                break
    blocks = Blocks(lines).read(min(headers, default=line), line, lambda index, _: headers.get(index))
    return [each for each in blocks if line <= each.last]


class Blocks:
    def __init__(self, lines: list[str], opened_on: list[int] | None = None, continuation: str = "(?!)") -> None:
        """`opened_on` is a Nesting's, and `continuation` a Dialect's."""
        self._lines, self._opened_on, self._continuation = lines, opened_on, re.compile(continuation)
        self._enclosing: list[tuple[int, Definition]] = []
        self._previous = self._previous_code = 0

    def read(self, first: int, last: int, declared_at: Reader) -> list[Definition]:
        """What is declared from line `first` to `last`, nested, each with the line on which its block ends."""
        lines, enclosing = self._lines, self._enclosing
        definitions: list[Definition] = []
        self._previous = self._previous_code = first
        for index in range(first, min(last + _REACH_LINES, len(lines))):
            if not (text := lines[index].lstrip()):
                continue
            indent = len(lines[index]) - len(text)
            while enclosing and indent <= enclosing[-1][0] and self._ends_at(index, text, indent):
                enclosing.pop()
            if len(definitions) >= MAX_DEFINITIONS or (index > last and not enclosing):
                break
            self._previous = index
            if text[0] not in "#/*" or (enclosing and indent > enclosing[-1][0]):
                self._previous_code = index
            parent = enclosing[-1][1] if enclosing else None
            if len(enclosing) < MAX_NESTING and (found := declared_at(index, parent)):
                adopt(found, parent)
                found.is_public = not found.is_local and not found.name.startswith("_")
                definitions.append(found)
                enclosing.append((indent, found))
        for depth, block in enclosing:
            self._close(depth, block)
        return definitions

    def _ends_at(self, index: int, text: str, indent: int) -> bool:
        """Whether the innermost block ends on or before a line that is no deeper than its header. If so, closes it."""
        depth, block = self._enclosing[-1]
        opened_on = self._opened_on
        if opened_on and opened_on[index] >= block.first:
            if opened_on[index + 1] >= block.first or not FINAL_CLOSER.match(text):
                return False
            block.last = max(index, block.header_last)
            return True
        if self._continues(block, index, text, is_level=indent == depth):
            return False
        # In a body that is not indented, a closer may be that of the block around this one.
        is_taken = opened_on and opened_on[index + 1] < opened_on[index]
        if indent == depth and _CLOSER.match(text) and not is_taken:
            block.last = max(index, block.header_last)
        else:
            self._close(depth, block)
        return True

    def _continues(self, block: Definition, index: int, text: str, is_level: bool) -> bool:
        lines = self._lines
        if is_level and self._continuation.match(text):
            return True
        if self._opened_on and lines[index - 1].rstrip().endswith(_UNFINISHED):
            return True
        if lines[block.first].lstrip().startswith("#"):  # a directive goes on only past a backslash
            return lines[index - 1].rstrip().endswith("\\")
        if not (unaligned := _UNALIGNED.match(text)):
            return False
        if unaligned["label"]:  # only between braces: Python's `else:` is none
            return block.kind != "key" and opens_brace(lines, header_last(lines, block.first))
        if unaligned[0] == "}":
            return is_level and text.rstrip().endswith("{")  # as in `}: Props) {`
        return True

    def _close(self, depth: int, block: Definition) -> None:
        # A comment that is no deeper than the header is about what comes next.
        is_own = self._previous == self._previous_code or indent_of(self._lines[self._previous]) > depth
        block.last = max(self._previous if is_own else self._previous_code, block.header_last)


def opens_brace(lines: list[str], header_last: int) -> bool:
    following = "".join(lines[header_last + 1 : header_last + 2])
    return lines[header_last].rstrip().endswith("{") or following.strip() == "{"


def header_last(lines: list[str], first: int) -> int:
    depth = 0
    for index, line in enumerate(lines[first : first + _MAX_HEADER_LINES], first):
        depth += line.count("(", 0, MAX_LINE_CHARS) - line.count(")", 0, MAX_LINE_CHARS)
        if depth <= 0:
            return index
    return first
