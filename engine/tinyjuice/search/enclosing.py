"""The definitions around a line: from the parser while a search can afford it, otherwise from indentation."""

import time
from dataclasses import dataclass
from functools import lru_cache

from tinyjuice.code.declarations import LOCAL, declaration_in
from tinyjuice.code.definitions import Definition, Parser, find_definitions
from tinyjuice.code.languages import Language, language_for
from tinyjuice.limits import PARSE_SECONDS
from tinyjuice.text.source import Source

_PARSED_CHARS = 120_000  # parsing this much takes about as long as a pass over 4,000 files
_REACH_LINES = 1500


@dataclass(frozen=True, slots=True)
class Outline:
    source: Source
    definitions: list[Definition] | None
    """None if the file was not parsed."""

    def around(self, line: int) -> list[Definition]:
        """Outermost first."""
        if self.definitions is None:
            return _by_indentation(self.source.lines, line)
        return [each for each in self.definitions if each.first <= line <= each.last]


class Outliner:
    """Parses the files that it is given until its room is spent, so give it the best ones first."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._room = _PARSED_CHARS
        self._seconds = PARSE_SECONDS  # so that a folder of files that hang the parser costs no more than one
        self._outlines: dict[str, Outline] = {}

    def outline(self, path: str, source: Source) -> Outline:
        if path not in self._outlines:
            language, size, definitions = language_for(path), len(source.text), None
            if language and size <= self._room and self._seconds > 0:
                started = time.monotonic()
                definitions = _parsed(source.text, language, self._parser) or None
                self._room -= size
                self._seconds -= time.monotonic() - started
            self._outlines[path] = Outline(source, definitions)
        return self._outlines[path]


@lru_cache(maxsize=64)  # keyed by the text itself, so never stale
def _parsed(text: str, language: Language, parser: Parser) -> list[Definition]:
    return find_definitions(text, language, parser)


def _by_indentation(lines: list[str], line: int) -> list[Definition]:
    found: list[Definition] = []
    depth = _indent(lines[line]) + 1
    for index in range(line, max(line - _REACH_LINES, -1), -1):
        if _is_level(lines[index]) and _indent(lines[index]) < depth:
            depth = _indent(lines[index])
            if (declared := declaration_in(lines[index])) and declared.strength > LOCAL:
                found.append(Definition(declared.name, "function", index, index, index, _block_end(lines, index)))
            if not depth:
                break
    return [each for each in reversed(found) if line <= each.last]


def _block_end(lines: list[str], first: int) -> int:
    last, depth = first, _indent(lines[first])
    for index in range(first + 1, min(first + _REACH_LINES, len(lines))):
        text = lines[index].strip()
        if text and _indent(lines[index]) <= depth and (text.startswith("}") or text == "end") and text[-1] != "{":
            return index if _indent(lines[index]) == depth else last
        if _is_level(lines[index]) and _indent(lines[index]) <= depth:
            break
        if text and (_indent(lines[index]) > depth or text[0] in "{)"):
            last = index
    return last


def _is_level(line: str) -> bool:
    """Whether the line's indentation shows its depth. Brackets, labels and comments sit wherever a style puts them."""
    text = line.strip()
    return bool(text) and text[0] not in "#{})/*" and not (text.endswith(":") and text[:-1].isidentifier())


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
