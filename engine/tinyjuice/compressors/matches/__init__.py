"""The output of grep, rg and their kin, grouped by file."""

import re
from io import StringIO

from tinyjuice.compressors.matches.parse import read_matches
from tinyjuice.compressors.matches.select import select
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Request, no_bloat, parses
from tinyjuice.errors import DeclinedError

_HEADING = re.compile(r"(.+) \((\d+) lines\)")
_NUMBER = re.compile(r"\d+([:-])")


def _bloat(request: Request) -> float:
    matches = request.parsed(read_matches)
    text = matches.plain.text
    runs = [] if matches.headed else matches.runs
    repeats = sum(len(run.path) * (text.count("\n", run.start, run.stop) - 1) for run in runs)
    return 1 - (len(text) - repeats) / max(len(matches.plain.stdout), len(text))


def _group(request: Request) -> str:
    """Write each file's path once, above its lines."""
    matches = request.parsed(read_matches)
    text, out, at = matches.plain.text, StringIO(), 0
    for run in () if matches.headed else matches.runs:
        lines = text.count("\n", run.start, run.stop)
        if lines > 1:
            path = re.compile(rf"^{re.escape(run.path)}(?:([:-])(?=\d+\1))?", re.MULTILINE)
            out.write(f"{text[at : run.start]}{run.path} ({lines} lines)\n{path.sub('', text[run.start : run.stop])}")
            at = run.stop
    grouped = out.getvalue() + text[at:]
    if ungroup(grouped) != text:
        raise DeclinedError("some lines could not be told from headings")
    return matches.plain.whole(grouped)


def ungroup(view: str) -> str:
    out, path, left = StringIO(), "", 0
    for line in StringIO(view, newline="\n"):
        if left:
            number, left = _NUMBER.match(line), left - 1
            out.write(line if line.rstrip("\n") == "--" else path + (number[1] if number else "") + line)
        elif line.endswith(" lines)\n") and (heading := _HEADING.fullmatch(line[:-1])):
            path, left = heading[1], int(heading[2])
        else:
            out.write(line)
    return out.getvalue()


COMPRESSOR = Compressor(
    "matches",
    parses(read_matches),
    Offload("matches-ranked", no_bloat, select),
    Reformat("matches-by-file", _bloat, _group),
)
