"""The output of grep, rg and their kin, grouped by file."""

import re
from dataclasses import replace
from io import StringIO

from tinyjuice.compressors.matches.parse import read_matches
from tinyjuice.compressors.matches.select import PLACE, select
from tinyjuice.compressors.plain import without_root
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Repeats, Request, no_bloat, parses
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_TOKENS
from tinyjuice.repeats.marking import LineReader
from tinyjuice.repeats.runs import Line
from tinyjuice.shell.reads import file_owner
from tinyjuice.views.selection import Selection

_HEADING = re.compile(r"(.+) \((\d+) lines\)")
_NUMBER = re.compile(r"\d+([:-])")
_UNNUMBERED_BLOAT = 0.4


def _bloat(request: Request) -> float:
    matches = request.parsed(read_matches)
    text = matches.plain.text
    runs = [] if matches.headed else matches.runs
    repeats = sum(len(run.path) * (text.count("\n", run.start, run.stop) - 1) for run in runs)
    bloat = 1 - (len(text) - repeats) / max(len(matches.plain.stdout), len(text))
    # A line with no number has only its path to place it, and is quoted with it.
    is_better_whole = not matches.numbered and bloat < _UNNUMBERED_BLOAT and request.is_sized_by_content
    return 0.0 if is_better_whole and request.budget.fits(request.text) else bloat


def _group(request: Request) -> str:
    """Write each file's path once, above its lines."""
    matches = request.parsed(read_matches)
    text, out, at = matches.plain.text, StringIO(), 0
    for run in () if matches.headed else matches.runs:
        lines = text.count("\n", run.start, run.stop)
        if lines > 1:
            path = re.compile(rf"^{re.escape(run.path)}(?:([:-])(?=\d+\1))?", re.MULTILINE)
            heading = f"{matches.full_path(run)} ({lines} lines)\n"
            out.write(text[at : run.start] + heading + path.sub("", text[run.start : run.stop]))
            at = run.stop
    grouped = out.getvalue() + text[at:]
    if without_root(ungroup(grouped), matches.plain.root) != text:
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


def _line_reader(request: Request) -> LineReader:
    """Context is compared with what was read of its file. A match is the answer, so it is always shown."""
    matches = request.parsed(read_matches)
    text, starts = matches.plain.text, matches.plain.starts

    def read_line(index: int) -> Line | None:
        start = starts[min(index, len(starts) - 1)]
        run = matches.runs[max(matches.run_at(start), 0)]
        if not run.body <= start < run.stop:
            return Line(index, request.source.lines[index], is_pinned=True)
        line = text[start : starts[index + 1] - 1]
        place = PLACE.match(line, 0 if matches.headed else len(run.path))
        if not place or not line[place.end() :].strip():
            return None
        owner = file_owner(run.path or _sole_file(request))
        is_last = starts[index + 1] == run.stop or text.startswith("--\n", starts[index + 1])
        return Line(index, line[place.end() :], owner, is_pinned=place[0].endswith(":"), is_before_gap=is_last)

    return read_line


def _sole_file(request: Request) -> str:
    """The output of a search in one file does not name it."""
    return request.argv[-1] if request.argv else request.path


def _everything(request: Request) -> Selection:
    return select(replace(request, max_tokens=MAX_TOKENS))


COMPRESSOR = Compressor(
    "matches",
    parses(read_matches),
    Offload("matches-ranked", no_bloat, select),
    Reformat("matches-by-file", _bloat, _group),
    repeats=Repeats(_line_reader, _everything, is_excerpt=True),
)
