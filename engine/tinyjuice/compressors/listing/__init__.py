"""Inventories of files: find, fd, git ls-files, rg --files, ls, ls -l, ls -R and tree."""

import re
from io import StringIO
from itertools import groupby, islice

from tinyjuice.compressors.listing.long_format import shorten
from tinyjuice.compressors.listing.parse import base_name, read_listing
from tinyjuice.compressors.listing.select import select
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Request, no_bloat, parses
from tinyjuice.errors import DeclinedError

_NAMES_PER_GROUP = 200
_SHORT_LIST_LINES = 110  # hosts cut a glob's answer at 100 paths, and add a note
_SHORT_LIST_CHARS = 16_000
_OVERVIEW_SHARE = 0.35  # `ls -R` and `tree` are run to see a project's shape
_COLUMNS_BLOAT = 0.6
_LINE = re.compile(r"^.*(?=\n)", re.MULTILINE)
_GROUP = re.compile(r"^(.{0,1000}?[/\\]) \(\d+\): (.+)", re.MULTILINE)


def _worth(request: Request) -> float:
    listing = request.parsed(read_listing)
    if listing.detailed or request.chain.picked or len(listing.folders) == 1:
        return 1.0
    if listing.name_of is not base_name:
        return _OVERVIEW_SHARE
    # The agent's next call quotes one of these paths whole, and a path put together from parts may come out wrong.
    if listing.plain.text.count("\n") <= _SHORT_LIST_LINES and len(request.text) <= _SHORT_LIST_CHARS:
        raise DeclinedError("a short list of files")
    return 1.0


def _bloat(request: Request) -> float:
    """The folder names that neighbouring paths repeat, or the columns of `ls -l`."""
    listing = request.parsed(read_listing)
    text = listing.plain.text
    if listing.detailed:
        return _COLUMNS_BLOAT
    if listing.name_of is not base_name:
        return 0.0
    repeats = 0
    for folder in listing.folders:
        for start, stop in zip(folder.runs[::2], folder.runs[1::2], strict=True):
            line = text[start : text.index("\n", start)]
            repeats += (len(line) - len(base_name(line))) * (text.count("\n", start, stop) - 1)
    return repeats / len(text)


def _group(request: Request) -> str:
    """Neighbours in one folder share a line, "src/ (2): a.py, b.py", so their order is kept."""
    listing = request.parsed(read_listing)
    plain, out = listing.plain, StringIO()
    if listing.detailed:
        return plain.whole(shorten(plain.text))
    lines = map(re.Match.group, _LINE.finditer(plain.text))
    for folder, group in groupby(lines, lambda line: "" if ", " in line else line[: len(line) - len(base_name(line))]):
        while names := [line[len(folder) :] for line in islice(group, _NAMES_PER_GROUP)]:
            if folder and len(names) > 1:
                out.write(f"{folder} ({len(names)}): {', '.join(names)}\n")
            else:
                out.writelines(f"{folder}{name}\n" for name in names)
    if ungroup(out.getvalue()) != plain.text:
        raise DeclinedError("some names could not be told from groups")
    return plain.whole(out.getvalue())


def ungroup(view: str) -> str:
    return _GROUP.sub(lambda group: "\n".join(group[1] + name for name in group[2].split(", ")), view)


COMPRESSOR = Compressor(
    "listing",
    parses(read_listing),
    Offload("listing-tree", no_bloat, select),
    Reformat("listing-by-folder", _bloat, _group),
    worth=_worth,
)
