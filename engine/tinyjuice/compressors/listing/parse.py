"""Read lists of paths, ls and tree into folders, each holding the ranges of the lines that name its entries."""

import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from tinyjuice.compressors.plain import Plain, program, sample_lines
from tinyjuice.compressors.transforms import Request

_LISTERS = frozenset(["find", "fd", "fdfind", "ls", "tree", "locate", "git ls-files", "git ls-tree"])
_MIN_LINES = 8
_BLOCK_CHARS = 2**16
_MAX_ASIDE_SHARE = 0.1

# Not a message, a name in code, a URL, a table or a match ("a: b", "a::b", "a:1"), and not opened by markup.
_PATH = re.compile(r"(?![^\n]*?(?:: |::|://|  |:\d))[^\s\[<{#$>*+=|-][^\t\n|<>]{0,1000}+\n")
_SIBLINGS = re.compile(r"((?>[^\n/\\]*+[/\\](?!\n))*+)[^\n]*+\n(?>\1[^\n/\\:\t]++[/\\]?\n)*+")  # lines in one folder
_SENTENCE = re.compile(r"[^\s/\\]++(?: [^\s/\\]++)+ [^\s/\\.]++\.?\n")  # Results are truncated.
_SEPARATOR = re.compile(r"[/\\]")
_LONG = re.compile(
    r"[-dlbcps][-rwxsStT]{9}[.+@]? +\d+ .{0,120}? "  # ls -l: "drwxr-xr-x@ 2 me staff 64 "
    r"(?:\d\d:\d\d(?::[\d.]+)?(?: [-+]\d{4})?|\S+ +\d{1,2}\.? +\d{4}) (?P<name>.+)"  # "14:05" or "Mar 3 2024", the name
)
_SECTION = re.compile(r"(?:(?<=\n\n)|\A)([^\n]{1,1000}):\n")  # ls -R: "./src:" after a blank line
_TOTAL = re.compile(r"total [\d.,]+\w?\n")
_COMPLAINT = re.compile(r"(?:ls|find|fd|tree|rg): |\[fd error\]")
_BRANCH = re.compile(r"((?>[│| ][ \u00a0]{3})*+)(?:[├└]──|[|`]--) (?P<name>.+)")  # tree: "│   ├── a.py"
_LINE = re.compile(r".*\n")


@dataclass(slots=True, eq=False)
class Folder:
    name: str
    start: int
    """Where it is first named."""
    parent: "Folder | None" = None
    own_line_stop: int = 0
    """The end of a line at `start` that names only this folder, as in ls -R."""
    children: "dict[str, Folder]" = field(default_factory=dict)
    runs: "array[int]" = field(default_factory=lambda: array("I"))
    """The start and stop of each run of lines that name its entries."""
    files: int = 0
    """In it and below it."""


@dataclass(slots=True)
class Listing:
    plain: Plain
    name_of: Callable[[str], str]
    """The name in an entry's line."""
    detailed: bool = False
    """Lines hold more than names, so they are shown as they are."""
    folders: list[Folder] = field(default_factory=lambda: [Folder("", 0)])
    """Parents before children."""
    asides: list[tuple[int, int]] = field(default_factory=list)
    in_order: bool = True
    """Each folder's lines are together."""
    _last: Folder | None = None

    def child(self, parent: Folder, name: str, start: int) -> Folder:
        if name not in parent.children:
            parent.children[name] = Folder(name, start, parent)
            self.folders.append(parent.children[name])
        return parent.children[name]

    def folder(self, path: str, start: int) -> Folder:
        folder, last = self.folders[0], self._last
        for name in _SEPARATOR.split(path.rstrip("/\\")) if path else ():
            folder = self.child(folder, name, start)
        # The deepest folder that was known before must be one that the last line was in.
        known: Folder | None = folder
        while known and known.start == start:
            known = known.parent
        while last and last is not known:
            last = last.parent
        self.in_order &= known is None or last is known
        self._last = folder
        return folder

    def add(self, folder: Folder, start: int, stop: int) -> None:
        if folder.runs and folder.runs[-1] == start:
            folder.runs[-1] = stop
        else:
            folder.runs.extend((start, stop))

    def take_own_line(self, folder: Folder) -> None:
        """The line above a folder's first entry names it, in find and tree, so it moves from the parent's entries."""
        text = self.plain.text
        runs = folder.parent.runs if folder.parent else None
        if runs and runs[-1] == folder.start:
            start = text.rfind("\n", 0, folder.start - 1) + 1
            if self.name_of(text[start : folder.start - 1]).rstrip("/\\") == folder.name.rstrip("/"):
                folder.own_line_stop = folder.start
                folder.start = runs[-1] = start
                if runs[-2] == start:
                    del runs[-2:]

    def lines(self, folder: Folder) -> Iterator[tuple[int, str]]:
        """The offset and text of each line that names an entry."""
        for start, stop in zip(folder.runs[::2], folder.runs[1::2], strict=True):
            while start < stop:  # in blocks, since one folder may hold a million files
                end = self.plain.text.index("\n", min(start + _BLOCK_CHARS, stop - 1))
                for line in self.plain.text[start:end].split("\n"):
                    yield start, line
                    start += len(line) + 1

    def is_file(self, folder: Folder, line: str) -> bool:
        if line.endswith("/") or (self.detailed and line[0] == "d"):
            return False
        return not folder.children or self.name_of(line) not in folder.children


def base_name(line: str) -> str:
    stem = line.rstrip("/\\")
    return line[max(stem.rfind("/"), stem.rfind("\\")) + 1 :]


def _name_in(layout: re.Pattern[str], line: str) -> str:
    entry = layout.match(line)
    return entry["name"] if entry else line


def read_listing(request: Request) -> Listing | None:
    listed = program(request) in _LISTERS or "--files" in request.argv or "glob" in request.tool.lower()
    listed = listed or (request.rule is not None and request.rule.kind == "listing")
    if not listed and (request.exit_code or len(request.chain.parts) > 1):  # another part's lines are no names
        return None
    lines = [line for line in sample_lines(request)[:-1] if not _COMPLAINT.match(line)]
    read = _reader(lines, listed) if len(lines) >= _MIN_LINES else None
    if read is None:
        return None
    listing = read(Plain(request))
    text = listing.plain.text
    others = sum(not _COMPLAINT.match(text, start) for start, _ in listing.asides)
    return listing if others <= max(_MAX_ASIDE_SHARE * text.count("\n"), 3) and (listed or others <= 40) else None


def _reader(lines: list[str], listed: bool) -> Callable[[Plain], Listing] | None:
    def share(test: Callable[[str], object], among: list[str] = lines) -> float:
        return sum(map(bool, map(test, among))) / max(len(among), 1)

    if share(_BRANCH.match) >= 0.85:
        # Package managers draw dependency trees the same way.
        return _read_tree if listed or share(re.compile(r"[@ ]v?\d+\.\d").search) < 0.2 else None
    entries = [line for line in lines if not line.endswith(":") and not _TOTAL.match(line + "\n")]
    if share(_LONG.match, entries) >= 0.9:
        return partial(_read_sections, detailed=True)
    if share(lambda line: _PATH.match(line + "\n"), entries) < (0.8 if listed else 0.95):
        return None
    # Sentences, and rows of a table with dates such as 1/3/2026.
    if not listed and share(re.compile("[ ,;]").search, entries) > 0.3:
        return None
    if any(line.endswith(":") and (line == ".:" or "/" in line) for line in lines):
        return partial(_read_sections, detailed=False)
    return _read_paths if listed or share(_SEPARATOR.search) >= 0.5 else None


def _read_paths(plain: Plain) -> Listing:
    listing, text, at = Listing(plain, base_name), plain.text, 0
    has_folders = "/" in text or "\\" in text
    while at < len(text):
        start = at
        is_path = _PATH.match(text, at) and not (has_folders and _SENTENCE.match(text, at))
        if is_path and (siblings := _SIBLINGS.match(text, at)):
            at = siblings.end() if siblings[1] or not has_folders else text.index("\n", at) + 1
            folder = listing.folder(siblings[1], start)
            if folder.start == start:
                listing.take_own_line(folder)
            listing.add(folder, start, at)
        else:
            at = text.index("\n", at) + 1
            listing.asides.append((start, at))
    return listing


def _read_sections(plain: Plain, *, detailed: bool) -> Listing:
    listing, text = Listing(plain, partial(_name_in, _LONG) if detailed else str, detailed), plain.text
    folder = listing.folders[0]
    for line in _LINE.finditer(text):
        start, stop = line.span()
        if text[stop - 2] == ":" and (section := _SECTION.match(text, start)):
            start = max(start - 1, 0)  # over the blank line
            folder = listing.folder(section[1], start)
            folder.own_line_stop = stop if folder.start == start else 0
        elif detailed and start == folder.own_line_stop and _TOTAL.match(text, start):
            folder.own_line_stop = stop
        elif _LONG.match(text, start) if detailed else stop - start > 1 and not _COMPLAINT.match(text, start):
            listing.add(folder, start, stop)
        elif stop - start > 1:
            listing.asides.append((start, stop))
    return listing


def _read_tree(plain: Plain) -> Listing:
    listing, text = Listing(plain, partial(_name_in, _BRANCH)), plain.text
    path, previous = [listing.folders[0]], ""
    for line in _LINE.finditer(text):
        start, stop = line.span()
        if entry := _BRANCH.match(text, start):
            depth = len(entry[1]) // 4 + 1
            if depth > len(path):
                path.append(listing.child(path[-1], previous, start))
                listing.take_own_line(path[-1])
            del path[depth:]
            listing.add(path[-1], start, stop)
            previous = entry["name"]
        elif stop - start > 1:
            listing.asides.append((start, stop))
    return listing
