"""Rank the parts of a diff: names, then changed logic shared fairly among files, then other changes, then context."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from heapq import nsmallest

from tinyjuice.code.languages import language_for
from tinyjuice.compressors.diff import tiers
from tinyjuice.compressors.diff.gaps import describe_gap
from tinyjuice.compressors.diff.hunks import hunk_parts
from tinyjuice.compressors.diff.index import index_of
from tinyjuice.compressors.diff.joining import HunkSpans, joined, reachable
from tinyjuice.compressors.diff.parse import Diff, read_diff
from tinyjuice.compressors.diff.roles import COMMENTS, IMPORTS, LOGIC, TESTS, Stretch, stretches_of
from tinyjuice.compressors.naming import room_for_names
from tinyjuice.compressors.query_hits import matching, term_patterns
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.diffs import File
from tinyjuice.text.hunks import Hunk
from tinyjuice.text.paths import weigher
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span

_TIERS = {LOGIC: tiers.NEW_LOGIC, TESTS: tiers.SUPPORT, COMMENTS: tiers.REMARKS, IMPORTS: tiers.REMARKS}
_SUPPORTING_TIERS = {tiers.NEW_LOGIC: tiers.SUPPORT, tiers.OLD_LOGIC: tiers.REMARKS}  # in a file that is not a main one

_HEADING_CHARS = 36  # a heading's counts and the marker after it
_HUNK_CHARS = 100  # a hunk's header and markers
_COMMIT_CHARS = 220  # a commit's header and subject
_HEADINGS_SHARE = 0.5  # past this share of the budget, names go in a list at the top, without ranges
_HISTORY_HEADINGS_SHARE = 0.35
_ASKED_NAMES_SHARE = 0.5  # the rest is for the answer to the query
_DETAILED_COMMITS = 8  # and as many more as it takes to fill the budget
_NAMED_WEIGHT = 4  # the query names the file
_LEAST_MAIN_WEIGHT = 0.7  # source and settings weigh more; tests, examples and documents less
_REACH = 3  # budgets' worth of candidates from the main files, and as much from the others
_ALL_SORTS = 6  # a file is read no further when its lines of all sorts come to so many allowances
_LARGE_CHANGE_LINES = 300
_SIZE_POWER = 0.2  # a file with much new text is likelier to be the point of the change: up to three times
_SIGN_WEIGHTS = {"+": 1, "-": 0.6, " ": 1}  # the new text says more than the old
_SMALL_SKIPPED_CHARS = 400
_TURN_CHARS = 400
_FILE_TOKENS = 40  # a name, a hunk's header, one change and their markers take no fewer
_ASKED_HUNKS = 30
_ASKED_CONTEXT_WEIGHT = 0.05  # a query to a diff asks what changed
_FOCUS_LINES = 120

_MESSAGE_PART = re.compile(r"(?>.{0,400}\n){1,12}+|.{1,400}\n?")
_MESSAGE_CHARS = 3200


def bloat(request: Request) -> float:
    diff = request.parsed(read_diff)
    hunks = ((file, hunk) for file in diff.files for hunk in file.hunks)
    noise = (hunk for file, hunk in hunks if file.start in diff.skipped or hunk.start in diff.whitespace_hunks)
    return sum(hunk.stop - hunk.start for hunk in noise) / len(diff.plain.text)


def select(request: Request) -> Selection:
    diff = request.parsed(read_diff)
    files = diff.files
    paths = counted(len({file.path for file in files}), "file")
    label = f"{paths} +{sum(file.added for file in files)} -{sum(file.removed for file in files)}"
    if len(diff.commits) > 1 and all(file.commit is not None for file in files):  # or else some went unread
        label = f"{len(diff.commits)} commits, {label}"
    ranker = _Ranker(request, diff)
    selection = diff.plain.selection(ranker.spans(), diff.asides, partial(describe_gap, diff, ranker.stretches), label)
    return replace(selection, note=ranker.note, focus_lines=_FOCUS_LINES)


class _Ranker:
    def __init__(self, request: Request, diff: Diff) -> None:
        self.diff, self.text, self.budget = diff, diff.plain.text, request.budget
        self.wanted, self.asked = term_patterns(request.query), _asked_hunks(diff, request.query)
        self.room = request.budget.dense_chars
        self.weigh = weigher(file.path for file in diff.files)
        self.commits: dict[int, list[Span]] = {}
        self.stretches: dict[int, list[Stretch]] = {}
        self.note = ""

    def spans(self) -> list[Span]:
        diff = self.diff
        share = _HISTORY_HEADINGS_SHARE if len(diff.commits) > 1 else _HEADINGS_SHARE
        heading_chars = sum(len(file.path) + _HEADING_CHARS for file in diff.files)
        is_indexed = heading_chars + max(len(diff.commits) - 1, 0) * _COMMIT_CHARS > share * self.room
        names = self._index() if is_indexed else [self._commit(index) for index in range(len(diff.commits))]
        allowances = self._allowances()
        hunks: list[HunkSpans] = []
        for file in diff.files:
            allowance = self.room if self._is_named(file) else allowances.get(file.start, 0)
            if not is_indexed or allowance or any(hunk.start in self.asked for hunk in file.hunks):
                heading = self._heading(file)
                hunks += self._file_spans(file, heading, allowance)
                if not is_indexed:
                    names.append(heading)
        messages = [span for _, *message in self.commits.values() for span in message]
        return reachable(self.text, [*names, *joined(self.text, names, hunks, self.budget), *messages], self.budget)

    def _index(self) -> list[Span]:
        diff = self.diff
        room = room_for_names(diff.plain, diff.asides)
        sole_commit = [self._commit(0)] if len(diff.commits) == 1 else []
        for head in sole_commit:
            room = room.less(head.text or "")
        index = index_of(diff, room.share(_ASKED_NAMES_SHARE) if self.asked else room)
        if index.unlisted:
            self.note = f"[not listed: {index.unlisted}; a path as the query gives its changes]"
        start = max((stop for _, stop in diff.asides if stop <= diff.start), default=0)  # below other commands' output
        return [Span(start, start, 2, tiers.NAMES, index.text), *sole_commit]

    def _commit(self, index: int) -> Span:
        if index not in self.commits:
            self.commits[index] = _commit_spans(self.diff, index)
        return self.commits[index][0]

    def _heading(self, file: File) -> Span:
        heading = Span(
            file.start, file.stop, 1, tiers.NAMES, parent=None if file.commit is None else self._commit(file.commit)
        )
        if file.counts:  # it stands above the file's own header, which then joins a gap
            heading.stop, heading.text = file.start, " ".join(filter(None, ["===", file.path, file.counts]))
        return heading

    def _is_named(self, file: File) -> bool:
        return any(term.search(file.path) for term in self.wanted)

    def _is_main(self, file: File) -> bool:
        return self.weigh(file.path) >= _LEAST_MAIN_WEIGHT or self._is_named(file)

    def _allowances(self) -> dict[int, int]:
        """By a file's start, how much of each sort of line it may offer. What small files leave is shared."""
        reach = _REACH * self.room
        groups: dict[bool, list[File]] = {True: [], False: []}
        size = 0
        for file in self.diff.files:
            is_late = (file.commit or 0) >= _DETAILED_COMMITS and size > reach
            if is_late or len(groups[True]) > self.budget.limit:
                break
            if file.start not in self.diff.skipped or _size(file) <= _SMALL_SKIPPED_CHARS:
                groups[self._is_main(file)].append(file)
                size += _size(file)
        allowances, most_files = {}, self.budget.limit // _FILE_TOKENS
        for files in groups.values():
            left = reach
            largest = nsmallest(most_files, files, key=lambda file: (file.commit or 0, -_size(file)))
            for place, file in enumerate(sorted(largest, key=_size)):
                allowances[file.start] = max(left // (len(largest) - place), _TURN_CHARS)
                left -= min(_size(file), allowances[file.start])
        return allowances

    def _file_spans(self, file: File, heading: Span, allowance: int) -> Iterator[HunkSpans]:
        is_named, is_main = self._is_named(file), self._is_main(file)
        weight = (_NAMED_WEIGHT if is_named else self.weigh(file.path)) / (1 + (file.commit or 0))
        weight *= min(1 + file.added, _LARGE_CHANGE_LINES) ** _SIZE_POWER
        spent: Counter[tuple[str, str]] = Counter()
        for hunk in file.hunks:
            is_spent = spent[LOGIC, "+"] >= allowance or spent.total() >= _ALL_SORTS * allowance
            if hunk.start not in self.asked and (is_spent or hunk.start in self.diff.whitespace_hunks):
                continue
            self.stretches[hunk.start] = stretches_of(self.text, hunk, language_for(file.path))
            header = Span(hunk.start, hunk.body, parent=heading)
            spent["header", " "] += _HUNK_CHARS
            parts = list(self._hunk_spans(hunk, header, allowance, spent))
            for span in parts:
                span.score *= weight
                if span.tier != tiers.ASKED and file.start in self.diff.skipped and not is_named:
                    span.tier = tiers.SKIPPED
                elif not is_main:
                    span.tier = _SUPPORTING_TIERS.get(span.tier, span.tier)
            yield HunkSpans(file, hunk.style, header, parts)

    def _hunk_spans(self, hunk: Hunk, header: Span, allowance: int, spent: Counter[tuple[str, str]]) -> Iterator[Span]:
        """A file's early changes outrank its later ones, so that each file gets a turn."""
        text, asked = self.text, self.asked.get(hunk.start, 0)
        hits, most_hits = 0, _ASKED_HUNKS if asked else 0
        for stretch in self.stretches[hunk.start]:
            role = stretch.role
            for span, sign, differs in hunk_parts(text, hunk.style, header, stretch, fine=bool(asked)):
                turn = 1 + spent[role, "-" if sign == "-" else "+"] / _TURN_CHARS
                span.score = 2 if differs else _SIGN_WEIGHTS[sign] / (turn + (span.stop - span.start) / _TURN_CHARS)
                span.tier = tiers.CONTEXT if sign == " " else _TIERS[role]
                if span.tier == tiers.NEW_LOGIC and sign == "-" and turn > 2 and not differs:
                    span.tier = tiers.OLD_LOGIC
                if hits < most_hits and any(term.search(text, span.start, span.stop) for term in self.wanted):
                    hits += 1
                    span.tier, span.score = tiers.ASKED, asked / hits * (_ASKED_CONTEXT_WEIGHT if sign == " " else 1)
                elif spent[role, sign] >= allowance and not (differs and allowance):
                    continue
                spent[role, sign] += span.stop - span.start
                yield span


def _size(file: File) -> int:
    return file.stop - file.body


def _asked_hunks(diff: Diff, query: str) -> dict[int, float]:
    text = diff.plain.text
    hunks = [hunk for file in diff.files for hunk in file.hunks]
    starts = [*(hunk.start for hunk in hunks), len(text)]
    found = matching(query, text, starts, lambda index: text[hunks[index].start : hunks[index].stop][: 2**16])
    return {starts[index]: 1 / (rank + 1) for rank, index in enumerate(found[:_ASKED_HUNKS])}


def _commit_spans(diff: Diff, commit: int) -> list[Span]:
    """Its header, as far as the subject, and then the parts of its message."""
    text, (start, stop), end = diff.plain.text, diff.commits[commit], diff.head(commit).stop
    end = stop if text[end:stop].isspace() else end
    head = Span(start, end, 1, tiers.NAMES, "\n".join(filter(None, text[start:end].split("\n"))))
    parts = _MESSAGE_PART.finditer(text, end, min(stop, end + _MESSAGE_CHARS))
    return [head, *(Span(*part.span(), 1 / rank, tiers.MESSAGES, parent=head) for rank, part in enumerate(parts, 1))]
