"""Guess definitions from braces and indentation, where a grammar could not read them or there was no time for one."""

import re
from collections.abc import Callable

from tinyjuice.code.declarations import LOCAL, MAX_LINE_CHARS, block_declared_in, declaration_in
from tinyjuice.code.languages import Language, indent_of
from tinyjuice.code.model import MAX_DEFINITIONS, VALUES, Definition, Structure, adopt
from tinyjuice.limits import MAX_NESTING

_MAX_HEADER_LINES = 20
_REACH_LINES = 1500
_KEY = re.compile(r"""(?:- )?["'\[]{0,2}([\w$@][\w$@./ -]*)(?:["']? ?[:=]|\])""")  # - name:, "port":, port =, [server]
# These sit wherever a style puts them, so their indentation says nothing.
_UNALIGNED = re.compile(
    r"[{})#*]|/[/*]|where\b(?!\s*[=:])"  # brackets, directives, comments and Rust's `where`
    r"|(?P<label>\w++:\s*$)"  # public:, cleanup:
)
_CLOSER = re.compile(r"[}\]]|end\b(?!\s*[=:])")


def guess(lines: list[str], language: Language) -> list[Definition]:
    return _blocks(lines, 0, len(lines), _key_at if language.family == "config" else _declared_at)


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
    blocks = _blocks(lines, min(headers, default=line), line, lambda _, index: headers.get(index))
    return [each for each in blocks if line <= each.last]


def mend(structure: Structure, lines: list[str], language: Language) -> list[Definition]:
    """The parsed definitions, and guessed ones that the parser lost to a syntax error."""
    parsed = structure.definitions
    known = {
        line: each
        for each in parsed
        for line in range(each.header_first, (each.header_first if each.kind in VALUES else each.header_last) + 1)
    }
    damaged = {line for first, last in structure.damage for line in range(first, last + 1)}
    lost = []
    for guessed in guess(lines, language):
        # An unclosed bracket or quote spoils the reading of what follows it, too.
        is_spoiled = guessed.first in damaged or (not guessed.is_local and guessed.first > structure.damage[0][0])
        if is_spoiled and guessed.first not in known:
            adopt(guessed, known.get(guessed.parent.first) if guessed.parent else None)
            known[guessed.first] = guessed
            lost.append(guessed)
    return sorted([*parsed, *lost], key=lambda definition: definition.first)


def _blocks(
    lines: list[str], first: int, last: int, read: Callable[[list[str], int], Definition | None]
) -> list[Definition]:
    """What `read` finds from line `first` to `last`, nested, each with the line on which its block ends."""
    definitions: list[Definition] = []
    enclosing: list[tuple[int, Definition]] = []
    previous = previous_code = first

    def close(depth: int, block: Definition) -> None:
        # A comment that is no deeper than the header is about what comes next.
        end = previous if previous == previous_code or indent_of(lines[previous]) > depth else previous_code
        block.last = max(end, block.header_last)

    for index in range(first, min(last + _REACH_LINES, len(lines))):
        if not (text := lines[index].lstrip()):
            continue
        indent = len(lines[index]) - len(text)
        while enclosing and indent <= enclosing[-1][0]:
            depth, block = enclosing[-1]
            if (unaligned := _UNALIGNED.match(text)) and _continues(lines, block, unaligned, indent == depth):
                break
            if indent == depth and _CLOSER.match(text):
                block.last = max(index, block.header_last)
            else:
                close(depth, block)
            enclosing.pop()
        if len(definitions) >= MAX_DEFINITIONS or (index > last and not enclosing):
            break
        previous = index
        if text[0] not in "#/*" or (enclosing and indent > enclosing[-1][0]):
            previous_code = index
        if len(enclosing) < MAX_NESTING and (found := read(lines, index)):
            adopt(found, enclosing[-1][1] if enclosing else None)
            found.is_public = not found.is_local and not found.name.startswith("_")
            definitions.append(found)
            enclosing.append((indent, found))
    for depth, block in enclosing:
        close(depth, block)
    return definitions


def _continues(lines: list[str], block: Definition, unaligned: re.Match[str], is_level: bool) -> bool:
    """Whether a block goes on past an unaligned line that is no deeper than its header."""
    if unaligned["label"]:  # only between braces: Python's `else:` is none
        return block.kind != "key" and _has_brace(lines, _header_last(lines, block.first))
    if unaligned[0] == "}":
        return is_level and unaligned.string.rstrip().endswith("{")  # as in `}: Props) {`
    return unaligned[0] != "#" or not lines[block.first].lstrip().startswith("#")  # one directive ends another


def _key_at(lines: list[str], index: int) -> Definition | None:
    key = _KEY.match(lines[index].lstrip(), 0, MAX_LINE_CHARS)
    return Definition(key[1].strip(), "key", index, index, index, index) if key else None


def _declared_at(lines: list[str], index: int) -> Definition | None:
    if not (declared := block_declared_in(lines[index].strip())):
        return None
    name, kind = declared
    last = _header_last(lines, index)
    if kind == "call" and not _has_brace(lines, last):
        return None
    return Definition(name, "class" if kind == "class" else "function", index, index, last, last)


def _has_brace(lines: list[str], header_last: int) -> bool:
    following = "".join(lines[header_last + 1 : header_last + 2])
    return lines[header_last].rstrip().endswith("{") or following.strip() == "{"


def _header_last(lines: list[str], first: int) -> int:
    depth = 0
    for index, line in enumerate(lines[first : first + _MAX_HEADER_LINES], first):
        depth += line.count("(", 0, MAX_LINE_CHARS) - line.count(")", 0, MAX_LINE_CHARS)
        if depth <= 0:
            return index
    return first
