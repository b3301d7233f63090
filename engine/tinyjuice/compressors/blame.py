"""The output of `git blame`: each commit's author and date once, and each run of its lines under one heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tinyjuice.compressors.naming import most_that_fit, room_for_names
from tinyjuice.compressors.plain import Plain, sample_lines
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Request, no_bloat
from tinyjuice.errors import DeclinedError
from tinyjuice.views.selection import Selection, Span

_LEGEND = '[blame: "@@ LINES COMMIT" heads each run; a commit\'s author and date are said once]'
_RUN_LINES = 40  # then a new heading, so that a line's number is never far to count
_SAMPLED_LINES = 5
_ASKED_LINES = 10
_ASKED_START_SHARE = 0.6  # the rest is for the answer to the query
_OPENING_CHARS = 400

_HAS_COMMIT = re.compile(r"^\ufeff?(?:\x1b\[[\d;]*m)?[?*^]{0,3}[0-9a-f]{7,64}+[ \t]", re.MULTILINE)
_COMMIT = r"(?P<commit>[?*^]{0,3}[0-9a-f]{4,64}| {7,64}+)"  # "^" is a boundary, which -b leaves blank
_PLACE = (
    r"(?P<path>(?: ++(?!\d+\)|\d+ +[(\d])\S{1,300}+){0,12}?)"  # if the file moved, or with -f
    r"(?: ++(?P<was>\d{1,9}))??"  # with -n
)
_WHO = r"(?P<who>(?:[^()\n]|\([^()\n]{0,80}\)){1,200}?)"
_NUMBER = r"(?P<number>\d{1,9})"
_ROWS = [
    re.compile(rf"{_COMMIT}{_PLACE} *+\({_WHO} {_NUMBER}\)(?: |$)"),  # 1ec70500 (dev 2026-01-05 10:00:00 +0000 12) code
    re.compile(rf"{_COMMIT}\t\({_WHO}\t{_NUMBER}\)"),  # git annotate, with tabs
    re.compile(rf"{_COMMIT}{_PLACE} ++{_NUMBER}\)(?: |$)"),  # 1ec70500 12) code, with -s
]
_PORCELAIN = re.compile(
    r"(?P<commit>[0-9a-f]{40,64}) (?P<was>\d{1,9}) (?P<number>\d{1,9})(?: \d+)?\n(?P<who>(?>[a-z].*\n){0,30}+)\t"
)


@dataclass(slots=True)
class _Run:
    commit: str
    about: str
    first: int
    was: int
    """The first line's number in the commit's own version, if the output says so."""
    lines: list[str] = field(default_factory=list)

    def continues_with(self, row: "_Run") -> bool:
        count = len(self.lines)
        is_next = row.first == self.first + count and row.was - row.first == self.was - self.first
        return is_next and row.commit == self.commit and row.about in (self.about, "") and count < _RUN_LINES


def _detect(request: Request) -> bool:
    """Whatever `git blame` printed is claimed, so that no other kind lays out a file's lines anew."""
    if request.chain.lossless:
        return True
    if len(request.chain.parts) > 1 or not _HAS_COMMIT.search(request.text, 0, _OPENING_CHARS):
        return False
    lines = sample_lines(request)
    if _PORCELAIN.match("\n".join(lines[:30])):
        return True
    whole_lines = lines[1:-1]  # the text may have been cut at either end
    return len(lines) > _SAMPLED_LINES and all(map(_is_row, whole_lines))


def _is_row(line: str) -> bool:
    return line[0] != " " and any(row.match(line) for row in _ROWS)


def _rows(text: str) -> Iterator[tuple[_Run | str, int]]:
    """Each line of the file as a run of one, or a line of other text, and the offset after it."""
    start = 0
    while start < len(text):
        stop = text.index("\n", start)
        tries = (row.match(text, start, stop) for row in _ROWS)
        if found := _PORCELAIN.match(text, start):
            stop = text.index("\n", found.end())
            about = found["who"].rstrip("\n").replace("\n", "; ")
        elif found := next(filter(None, tries), None):
            parts = found.groupdict("")
            about = " ".join(f"{parts.get('path', '')} {parts.get('who', '')}".split())
        if found:
            number = int(found["number"])
            was = int(found.groupdict().get("was") or number)
            yield _Run(found["commit"].strip() or "^", about, number, was, [text[found.end() : stop]]), stop + 1
        else:
            yield text[start:stop], stop + 1
        start = stop + 1


def _grouped(text: str) -> str:
    runs: list[_Run | str] = []
    for row, _ in _rows(text):
        if isinstance(row, _Run) and runs and isinstance(runs[-1], _Run) and runs[-1].continues_with(row):
            runs[-1].lines += row.lines
        else:
            runs.append(row)
    lines, said = [_LEGEND], dict[str, str]()
    for run in runs:
        if isinstance(run, _Run):
            lines += _heading(run, "" if said.get(run.commit) == run.about else run.about), *run.lines
            said[run.commit] = run.about or said.get(run.commit, "")
        elif run.startswith("@@ "):
            raise DeclinedError("some lines could not be told from headings")
        else:
            lines.append(run)
    return "\n".join(lines)


def _heading(run: _Run, about: str) -> str:
    place = f"{run.first}-{run.first + len(run.lines) - 1}" if len(run.lines) > 1 else str(run.first)
    was = f"(was {run.was})" if run.was != run.first else ""
    return " ".join(filter(None, ["@@", place, was, run.commit, about]))


def _bloat(request: Request) -> float:
    text = request.shared(Plain).text
    sample = text[: text.rfind("\n", 0, request.budget.chars * 2) + 1]
    return 1 - (len(_grouped(sample)) - len(_LEGEND)) / len(sample) if sample else 0.0


def _reformat(request: Request) -> str:
    plain = request.shared(Plain)
    if plain.stdout.count("\r\n") not in (0, plain.stdout.count("\n")):
        raise DeclinedError("the file's lines end in two ways")
    return plain.whole(_grouped(plain.text) + "\n")


def _select(request: Request) -> Selection:
    """For text that no command vouches for as a file's content: its start, and the lines that a query asks for."""
    plain = request.shared(Plain)
    text, room = plain.text, room_for_names(plain, [])
    is_porcelain = _PORCELAIN.match(text) is not None  # a line of it does not name its commit
    asked = [] if is_porcelain else plain.lines_matching(request.query)[:_ASKED_LINES]
    stops = [0, *(stop for _, (_, stop) in zip(range(room.limit), _rows(text), strict=False))]
    count = most_that_fit(
        len(stops) - 1, lambda count: _grouped(text[: stops[count]]), room.share(_ASKED_START_SHARE if asked else 1)
    )
    stop = stops[count]
    spans = [Span(0, stop, tier=1, text=_grouped(text[:stop]))] if stop else []
    spans += [Span(start, text.index("\n", start) + 1, tier=2) for start in asked if start >= stop]
    return plain.selection(spans, [], lambda start, stop: "", "")


COMPRESSOR = Compressor(
    "blame", _detect, Offload("blame-start", no_bloat, _select), Reformat("blame-by-run", _bloat, _reformat), wide=True
)
