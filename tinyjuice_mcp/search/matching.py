"""One ripgrep pass over a tree, with its output told apart by file."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tinyjuice.search import Locate, Matches, Reason
from tinyjuice.text import Source
from tinyjuice_mcp.search.areas import Tree
from tinyjuice_mcp.search.reading import read_source
from tinyjuice_mcp.system import ripgrep

_KEPT_PLACES_BYTES = 8 * 2**20  # past this, matches are still counted but their places are dropped
# The glob keeps out names with a line end, whose first line would pass for a row of the file before.
_BY_FILE = ("--heading", "--with-filename", "--iglob=!*\n*")
_PLACE = re.compile(rb"^(\d+):(\d+):", re.MULTILINE)  # 12:5: is the fifth byte of line 12
_BINARY_NOTICE = re.compile(
    rb"""^\./([^\0\n]+):[ ]                # ./logs/app.log:
    (?:WARNING:[a-z ]+|binary[a-z ]+)       # binary file matches
    \(found\ "\\0"\ byte\ around\ offset\ \d+\)\r?$""",
    re.MULTILINE | re.VERBOSE,
)


def find_pattern(tree: Tree, patterns: Sequence[str]) -> tuple[dict[str, int], Locate]:
    """How many matches each file has, and the way to their places."""
    counts = Counter[str]()
    places = defaultdict[str, bytearray](bytearray)  # as ripgrep prints them, since most are never looked at
    room = _KEPT_PLACES_BYTES
    options = ["--only-matching", "--line-number", "--column", "--max-columns=40", "--crlf"]
    for path, rows in scan(tree, options, patterns):
        counts[path] += rows.count(b"\n")
        room -= len(rows)
        if room > 0:
            places[path] += rows

    def locate(path: str) -> Matches | None:
        source = read_source(tree.base / path) if path in places else None
        return _matches_in(source, places[path]) if source else None

    return counts, locate


def _matches_in(source: Source, rows: bytearray) -> Matches | None:
    counts, columns = Counter[int](), {}
    for number, byte in _PLACE.findall(rows):
        line, offset = int(number) - 1, int(byte) - 1
        if line < len(source.lines):  # the file may have shrunk since the pass
            counts[line] += 1
            if line not in columns:
                text = source.lines[line]
                columns[line] = offset if text.isascii() else len(text.encode()[:offset].decode(errors="ignore"))
    return Matches(source, counts, columns) if counts else None


def scan(tree: Tree, options: list[str], patterns: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Whole rows of output with their file. A file with much output comes in several parts."""
    options = [*options, *_BY_FILE, *(f"--regexp={pattern}" for pattern in patterns)]
    done: set[str] = set()  # roots may overlap
    for area in tree.areas:
        seen, binary = set(), set[str]()
        chunks = ripgrep.stream([*area.options, *options], area.root, area.targets, tree.watch)
        for name, rows in _by_file(chunks, binary):
            path = area.prefix + name
            if path in tree.files and path not in done and name not in binary:
                seen.add(path)
                yield path, rows
        done |= seen
        tree.skipped[Reason.BINARY_MATCH].update(tree.files.keys() & {area.prefix + name for name in binary})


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
