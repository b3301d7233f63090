"""One ripgrep pass over a tree: how often each file has each word, or where a pattern matches."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import add
from string import ascii_letters

from tinyjuice.code.declarations import MAX_LINE_CHARS
from tinyjuice.text.patterns import accent_forms
from tinyjuice.text.source import Source, count_bytes
from tinyjuice_mcp.search.skipping import Reason
from tinyjuice_mcp.search.spelling import cased, legacy_spellings
from tinyjuice_mcp.search.walking import Tree
from tinyjuice_mcp.system import ripgrep
from tinyjuice_mcp.system.ripgrep import Watch

_KEPT_PLACES_BYTES = 8 * 2**20  # past this, matches are still counted but their places are dropped
_WORD_ROW_BYTES = f"{ascii_letters}\r\n".encode()
_SYNTAX = re.compile(r"[\\.+*?()|\[\]{}^$#&~-]")
_PLACE = re.compile(rb"^(\d+):(\d+):", re.MULTILINE)
_BINARY_NOTICE = re.compile(
    rb"""^\./([^\0\n]+):[ ]                # ./logs/app.log:
    (?:WARNING:[a-z ]+|binary[a-z ]+)       # binary file matches
    \(found\ "\\0"\ byte\ around\ offset\ \d+\)\r?$""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(slots=True)
class Places:
    count: int = 0
    rows: bytearray = field(default_factory=bytearray)
    sought: tuple[str, ...] = ()
    """What the file was read for, which may decide its encoding."""

    @classmethod
    def of(cls, source: Source, pattern: re.Pattern[str], sought: tuple[str, ...]) -> "Places":
        """The same record for a match that ripgrep cannot make."""
        rows, line, column, passed = [], 1, 1, 0
        for found in pattern.finditer(source.text):
            between, passed = source.text[passed : found.start()], found.start()
            line += between.count("\n")
            column = (1 if "\n" in between else column) + count_bytes(between.rpartition("\n")[2])
            rows.append(f"{line}:{column}:\n")
        return cls(len(rows), bytearray("".join(rows).encode()), sought)

    def columns(self) -> dict[int, list[int]]:
        """The byte offset of each match in its line, by 0-based line."""
        found: dict[int, list[int]] = {}
        for line, column in _PLACE.findall(self.rows):
            found.setdefault(int(line) - 1, []).append(int(column) - 1)
        return found


def escape(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text)


def count_words(
    tree: Tree, words: Sequence[str], phrases: Sequence[str], watch: Watch
) -> tuple[dict[str, list[int]], dict[str, set[str]]]:
    """By file, how many of each lower-case word it has, in any case and even inside others; and which phrases."""
    forms = [form for word in words for form in accent_forms(word)]
    patterns = [escape(text) for text in sorted([*forms, *phrases], key=len, reverse=True)]
    patterns += dict.fromkeys(spelling for word in words for each in cased(word) for spelling in legacy_spellings(each))
    counts: dict[str, list[int]] = {}
    quoted: dict[str, set[str]] = {}
    for path, rows in _scan(tree, ["--only-matching", "--ignore-case"], patterns, watch):
        text = unicodedata.normalize("NFC", rows.decode(errors="replace").lower())
        row = list(map(text.count, words))
        counts[path] = list(map(add, row, counts[path])) if path in counts else row
        if phrases and rows.translate(None, _WORD_ROW_BYTES):  # few files have more than bare words
            quoted.setdefault(path, set()).update(filter(text.__contains__, phrases))
    return counts, quoted


def find_places(tree: Tree, patterns: Sequence[str], watch: Watch) -> dict[str, Places]:
    found: dict[str, Places] = {}
    room = _KEPT_PLACES_BYTES
    options = ["--only-matching", "--line-number", "--column", "--max-columns=40", "--crlf"]
    for path, rows in _scan(tree, options, patterns, watch):
        places = found.setdefault(path, Places())
        places.count += rows.count(b"\n")
        if (room := room - len(rows)) > 0:
            places.rows += rows
    return found


def find_lines(tree: Tree, pattern: str, watch: Watch) -> Iterator[tuple[str, str]]:
    """The start of each matching line, with its file."""
    for path, rows in _scan(tree, [f"--max-columns={MAX_LINE_CHARS}", "--max-columns-preview"], [pattern], watch):
        yield from ((path, line) for line in rows.decode(errors="replace").splitlines())


def count_in_text_files(tree: Tree, pattern: str, watch: Watch) -> dict[str, int]:
    """Matching lines, even if none, for each file that ripgrep takes for text and can read."""
    counted = _scan(tree, ["--count", "--include-zero", "--max-count=1"], [pattern], watch)
    return {path: int(rows) for path, rows in counted}


def _scan(tree: Tree, options: list[str], patterns: Sequence[str], watch: Watch) -> Iterator[tuple[str, bytes]]:
    """Whole rows of output with their file. A file with much output comes in several parts."""
    options = [*options, "--heading", "--with-filename", *(f"--regexp={pattern}" for pattern in patterns)]
    done: set[str] = set()  # roots may overlap
    for area in tree.areas:
        seen, binary = set(), set[str]()
        chunks = ripgrep.stream([*area.options, *options], area.root, area.targets, watch)
        for name, rows in _by_file(chunks, binary):
            path = area.prefix + name
            if path in tree.files and path not in done and name not in binary:
                seen.add(path)
                yield path, rows
        done |= seen
        tree.skipped.add(Reason.BINARY_MATCH, tree.files.keys() & {area.prefix + name for name in binary})


def _by_file(chunks: Iterator[bytes], binary: set[str]) -> Iterator[tuple[str, bytes]]:
    """ripgrep prints a name, a NUL, that file's rows, and an empty line. `binary` gets the files it gave up on."""
    name, pending = "", b""
    for chunk in chunks:
        whole, line_end, pending = (pending + chunk).rpartition(b"\n")
        if b" byte around offset " in whole:
            binary.update(map(os.fsdecode, _BINARY_NOTICE.findall(whole)))
            whole = _BINARY_NOTICE.sub(b"", whole)
        *ended, rows = (whole + line_end).split(b"\0")
        for part in ended:
            last_rows, line_end, following = part.rpartition(b"\n")
            if last_rows := last_rows.strip(b"\r\n"):
                yield name, last_rows + b"\n"
            name = os.fsdecode(following[2:]) if following.startswith(b"./") else ""
        if rows := rows.strip(b"\r\n"):
            yield name, rows + b"\n"
