"""A walked tree as the engine's `Corpus`, whose methods are described there."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from operator import add

from tinyjuice import InputError
from tinyjuice.search import Locate, Matches, WordsFound
from tinyjuice.text import Source, accent_forms, with_either_accents
from tinyjuice_mcp.search.areas import Tree
from tinyjuice_mcp.search.matching import find_pattern, scan
from tinyjuice_mcp.search.reading import cased, legacy_spellings, read_source

_MAX_PATTERN_CHARS = 4000  # Windows limits a command line to 32,767
_PROBE_CHARS = 200


class TreeCorpus:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.files = tree.files
        self.expired, self.check_cancelled = tree.watch.expired, tree.watch.check_cancelled

    def size(self, path: str) -> int:
        try:
            return (self.tree.base / path).stat().st_size
        except OSError:
            return 0

    def read(self, path: str, words: Sequence[str] = ()) -> Source | None:
        return read_source(self.tree.base / path, cased(words))

    def count_words(self, words: Sequence[str], phrases: Sequence[str]) -> WordsFound:
        forms = [form for word in words for form in accent_forms(word)]
        patterns = [re.escape(text) for text in sorted([*forms, *phrases], key=len, reverse=True)]
        patterns += dict.fromkeys(spelling for word in cased(words) for spelling in legacy_spellings(word))
        counts: dict[str, list[int]] = {}
        quoted: dict[str, set[str]] = {}
        for path, rows in scan(self.tree, ["--only-matching", "--ignore-case"], patterns):
            text = unicodedata.normalize("NFC", rows.decode(errors="replace").lower())
            row = list(map(text.count, words))
            counts[path] = list(map(add, row, counts[path])) if path in counts else row
            for phrase in filter(text.__contains__, phrases):
                quoted.setdefault(path, set()).add(phrase)
        return counts, quoted

    def lines_matching(self, pattern: str, max_chars: int) -> Iterator[tuple[str, str]]:
        options = [f"--max-columns={max_chars}", "--max-columns-preview"]
        for path, rows in scan(self.tree, options, [pattern]):
            yield from ((path, line) for line in rows.decode(errors="replace").splitlines())

    def find(self, text: str, *, is_regex: bool) -> tuple[dict[str, int], Locate]:
        if is_regex:
            return self._find_regex(text)
        if text.isascii() and "\n" not in text and "\r" not in text and len(text) <= _MAX_PATTERN_CHARS:
            return find_pattern(self.tree, [re.escape(text)])
        return self._find_by_reading(text)

    def _find_regex(self, pattern: str) -> tuple[dict[str, int], Locate]:
        if len(pattern) > _MAX_PATTERN_CHARS:
            raise InputError(f"A regex may have at most {_MAX_PATTERN_CHARS:,} characters.")
        try:
            return find_pattern(self.tree, [with_either_accents(pattern)])
        except InputError as error:
            reason = next((line for line in str(error).splitlines() if line.startswith("error: ")), str(error))
            raise InputError(
                f"Bad regex: {reason.removeprefix('error: ').splitlines()[0].rstrip('.')}. A regex matches within one "
                'line, without look-around or backreferences. For plain text, use match="literal".'
            ) from error

    def _find_by_reading(self, text: str) -> tuple[dict[str, int], Locate]:
        """ripgrep sees neither across lines nor into legacy encodings, so here it only names the files to look in."""
        lines = re.split("[\r\n]", text)
        probe = max(lines, key=len)[:_PROBE_CHARS]
        probes = [with_either_accents(re.escape(probe)), *legacy_spellings(probe)]
        pattern = re.compile(with_either_accents("\r?\n".join(map(re.escape, re.split("\r?\n", text)))))
        sought = [unicodedata.normalize("NFC", line) for line in lines]
        counts, _ = find_pattern(self.tree, probes)
        for path in counts:
            if not self.expired() and (source := read_source(self.tree.base / path, sought)):
                counts[path] = sum(1 for _ in pattern.finditer(source.text))

        def locate(path: str) -> Matches | None:
            source = read_source(self.tree.base / path, sought)
            return Matches.of(pattern, source) if source else None

        return {path: count for path, count in counts.items() if count}, locate
