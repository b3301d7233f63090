"""All that a search or a map knows of the files. The host supplies it, from the disk and ripgrep."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from tinyjuice.code.languages import Language, language_for
from tinyjuice.text.source import Source


@dataclass(frozen=True, slots=True)
class Matches:
    """One file's matches, by 0-based line."""

    source: Source
    counts: Mapping[int, int]
    columns: Mapping[int, int]

    @classmethod
    def of(cls, pattern: re.Pattern[str], source: Source) -> "Matches | None":
        counts, columns = Counter[int](), dict[int, int]()
        for found in pattern.finditer(source.text):
            line = source.line_at(found.start())
            counts[line] += 1
            columns.setdefault(line, found.start() - source.starts[line])
        return cls(source, counts, columns) if counts else None


WordsFound = tuple[dict[str, list[int]], dict[str, set[str]]]
Locate = Callable[[str], Matches | None]
"""Reads a file for its matches. None if they cannot be shown."""


class Corpus(Protocol):
    files: dict[str, str]
    """Each path as it is shown, with the same path relative to its own root."""

    def size(self, path: str) -> int: ...

    def read(self, path: str, words: Sequence[str] = ()) -> Source | None:
        """None for a file that is binary, too large or gone. The words sought may decide its encoding."""

    def count_words(self, words: Sequence[str], phrases: Sequence[str]) -> WordsFound:
        """By file, how many of each lower-case word it has, in any case and even inside others; and which phrases."""

    def lines_matching(self, pattern: str, max_chars: int) -> Iterable[tuple[str, str]]:
        """The start of each line that has a ripgrep pattern, after its path."""

    def find(self, text: str, *, is_regex: bool) -> tuple[dict[str, int], Locate]:
        """How many matches each file has, and the way to their places. Raises InputError for a bad regex."""

    def expired(self) -> bool:
        """Whether time has run out, which the reply will then say. Raises if the call was cancelled."""

    def check_cancelled(self) -> None: ...


def source_language(path: str) -> Language | None:
    language = language_for(path)
    return language if language and language.family == "code" else None
