"""The definitions around a line: from the parser while a search can afford it, otherwise from indentation."""

import time
from dataclasses import dataclass
from functools import lru_cache

from tinyjuice.code.definitions import Parser, find_definitions
from tinyjuice.code.indentation import guess_around
from tinyjuice.code.languages import language_for
from tinyjuice.code.model import Definition
from tinyjuice.limits import PARSE_SECONDS
from tinyjuice.text.source import Source

_PARSED_CHARS = 120_000  # parsing this much takes about as long as a pass over 4,000 files
_parsed = lru_cache(maxsize=64)(find_definitions)  # keyed by the text itself, so never stale


@dataclass(frozen=True, slots=True)
class Outline:
    source: Source
    definitions: list[Definition] | None
    """None if the file was not parsed."""

    def around(self, line: int) -> list[Definition]:
        """Outermost first."""
        if self.definitions is None:
            return guess_around(self.source.lines, line)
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
