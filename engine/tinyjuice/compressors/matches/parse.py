"""Recognise the output of grep and its kin, and split it into one run of lines for each file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from tinyjuice.compressors.plain import Plain, program, sample_lines, without_root
from tinyjuice.compressors.transforms import Request

_SEARCHERS = frozenset(["grep", "egrep", "fgrep", "rg", "ag", "ack", "ugrep", "zgrep", "git grep"])
_MIN_LINES = 5
_MAX_ASIDE_SHARE = 0.1
_MAX_DIAGNOSTIC_SHARE = 0.3

_NOT_CONTEXT = r"(?![^:\n]{0,300}?\.\w{1,12}-\d+-)"  # a.py-12-x = d[1:2:3]
_NOT_BARE_CONTEXT = r"(?![^:\s]{0,300}?\w\.[a-z]{1,4}-[^/.:\n]{0,300}+:)"  # a.py-else:
_PREFIX = r"(?:[A-Za-z]:(?=[\\/])|(?:HEAD[~^\d]*|[0-9a-f]{7,40}):)?"  # a drive or a revision: "C:", "HEAD~1:"
# The three styles: "a.py:12:text", "a.py:text", and "a.py" on a line above "12:text".
_NUMBERED = re.compile(rf"^{_NOT_CONTEXT}({_PREFIX}[^:\s][^:\n\t]{{0,300}}+):\d+:", re.MULTILINE)
_UNNUMBERED = re.compile(rf"^{_NOT_BARE_CONTEXT}({_PREFIX}(?=[^:\s]{{0,300}}[./\\])[^:\s]{{1,300}}+):", re.MULTILINE)
_HEADED = re.compile(r"^(?!\d+[:-]|--$)(\S.{0,300})\n(?=\d+[:-])|\A()(?=\d+[:-])", re.MULTILINE)
_FOLDER = r"(?:/|[A-Za-z]:\\)(?:[^\n:]{0,300}?[/\\])?"  # /home/me/shop/, C:\shop\
_IS_ABSOLUTE = re.compile(_FOLDER)
_HEADED_LINES = re.compile(r"(?>\d+[:-].*\n|--\n)*+\n?")
_COUNT = re.compile(r":\d{1,12}\n")
_HEADED_MATCH = re.compile(r"^\d+:", re.MULTILINE)
_PATH = re.compile(
    r"(?!.*(?:  |\d\d:\d\d| [\[(<=-]))"  # not a table's row, a time, or code such as "x = a.b"
    r"[\w./\\@~][^\t\"=]*?(?:\.[A-Za-z]\w{0,11}|[/\\][\w.-]+|[a-z]file)"  # a.py, bin/run, Makefile
)
# After the place, a tool's message starts with one space or a severity; a line of code does not.
_DIAGNOSTIC = re.compile(
    r"(?::\d+)*(?::? (?:- )?[^\s*]|:\s*(?i:error|warning|note|fatal|info)\b"  # ":3:1: unused", ":3:error"
    r"|:[A-Z]+\d+[: ]|::\w|:in [`'])"  # ":3:E501 ", pytest's "::test_a", Ruby's ":3:in 'run'"
)


@dataclass(slots=True)
class Run:
    path: str
    start: int
    body: int
    """Past the heading, if the path is on a line of its own."""
    stop: int
    count: int


@dataclass(slots=True)
class Matches:
    plain: Plain
    headed: bool
    numbered: bool
    runs: list[Run] = field(default_factory=list)
    asides: list[tuple[int, int]] = field(default_factory=list)
    counts_only: bool = False
    """Each line is a file and its count, as from grep -c."""

    def run_at(self, offset: int) -> int:
        """The index of the last run that starts by `offset`, or -1."""
        return bisect_right(self.runs, offset, key=attrgetter("start")) - 1

    def full_path(self, run: Run) -> str:
        """As the agent will need it for its next read."""
        return run.path if _IS_ABSOLUTE.match(run.path) else self.plain.root + run.path

    def count_in(self, run: Run, start: int, stop: int) -> int:
        """How many of the run's lines from `start`, which opens one, to `stop` are matches and not context."""
        text, prefix = self.plain.text, run.path + ":"
        if self.headed:
            return len(_HEADED_MATCH.findall(text, start, stop))
        return text.startswith(prefix, start) + text.count("\n" + prefix, start, stop)


def read_matches(request: Request) -> Matches | None:
    searched = program(request) in _SEARCHERS or "grep" in request.tool.lower()
    searched = searched or (request.rule is not None and request.rule.kind == "matches")
    if not searched and (request.rule or request.exit_code):
        return None
    sample = "".join(line + "\n" for line in sample_lines(request))
    root = _root(sample) if searched else ""
    sample = without_root(sample, root)
    style = next((style for style in (_NUMBERED, _HEADED, _UNNUMBERED) if _fits(style, sample, searched)), None)
    if style is None:
        return None
    matches = Matches(Plain(request, root), style is _HEADED, style is not _UNNUMBERED)
    text, at = matches.plain.text, 0
    for run in _runs(style, text):
        if run.start > at:
            matches.asides.append((at, run.start))
        matches.runs.append(run)
        at = run.stop
    matches.asides.append((at, len(text)))
    counts = (_COUNT.fullmatch(text, run.start + len(run.path), run.stop) for run in matches.runs)
    if style is _UNNUMBERED and all(counts) and {"-o", "--only-matching"}.isdisjoint(request.argv):
        matches.counts_only = True
        for run in matches.runs:
            run.count = int(text[run.start + len(run.path) + 1 : run.stop])
    other_lines = sum(text.count("\n", *aside) for aside in matches.asides)
    return matches if matches.runs and other_lines <= max(_MAX_ASIDE_SHARE * text.count("\n"), 3) else None


def _root(sample: str) -> str:
    """Claude Code's Grep writes a match's path from the project's folder, and most context lines' paths in full."""
    match = _NUMBERED.search(sample) or _UNNUMBERED.search(sample)
    in_full = match and re.search(rf"^({_FOLDER}){re.escape(match[1])}-", sample, re.MULTILINE)
    return in_full[1] if in_full else ""


def _fits(style: re.Pattern[str], sample: str, searched: bool) -> bool:
    runs = list(_runs(style, sample))
    lines = sample.count("\n")
    covered = sum(sample.count("\n", run.start, run.stop) for run in runs)
    if not runs or covered < (0.6 if searched else 0.9) * lines - 1:
        return False
    paths = [run.path for run in runs]
    looks_like_paths = sum(bool(_PATH.fullmatch(path)) for path in paths) >= 0.8 * len(paths)
    if searched:
        return looks_like_paths or style is _HEADED or (style is _NUMBERED and not any(map(str.isdigit, paths)))
    if style is _HEADED:
        found = list(_HEADED_MATCH.finditer(sample))
        diagnostics = sum(bool(re.match(r"\d+[: ]| \S", sample[match.end() : match.end() + 8])) for match in found)
    else:
        found = list(style.finditer(sample))
        diagnostics = sum(bool(_DIAGNOSTIC.match(sample, match.end(1))) for match in found)
    grouped = len(set(paths)) == len(paths)
    return lines >= _MIN_LINES and looks_like_paths and grouped and diagnostics <= _MAX_DIAGNOSTIC_SHARE * len(found)


def _runs(style: re.Pattern[str], text: str) -> Iterator[Run]:
    at = 0
    while found := style.search(text, at):
        if style is _HEADED:
            lines = _HEADED_LINES.match(text, found.end())
            assert lines
            run = Run(found[1] or "", *found.span(), lines.end(), len(_HEADED_MATCH.findall(text, *lines.span())))
        else:
            run = _prefixed_run(text, found[1], at, found.start())
        yield run
        at = run.stop


def _opens_another(text: str, start: int, prefix: int) -> bool:
    """Whether a line that looks like context is a match in a file such as "run-all.sh", after "run"."""
    if text.startswith("--\n", start) or text[start + prefix].isdigit():
        return False
    other = _NUMBERED.match(text, start) or _UNNUMBERED.match(text, start)
    return bool(other and _PATH.fullmatch(other[1]))


def _prefixed_run(text: str, path: str, floor: int, first_match: int) -> Run:
    start = stop = first_match
    while start > floor and text.startswith(path + "-", previous := max(text.rfind("\n", floor, start - 1) + 1, floor)):
        start = previous
    match, context = path + ":", path + "-"
    while True:
        while text.startswith(match, stop):
            stop = text.index("\n", stop) + 1
        if not text.startswith((context, "--\n"), stop) or _opens_another(text, stop, len(match)):
            return Run(path, start, start, stop, 1 + text.count("\n" + match, first_match, stop))
        stop = text.index("\n", stop) + 1
