"""Rank the parts of a diff: names, then changed lines shared fairly among files, then context."""

import re
from collections.abc import Iterator
from functools import partial

from tinyjuice.compressors.diff.gaps import describe_gap, read_with_noise
from tinyjuice.compressors.diff.hunks import hunk_parts
from tinyjuice.compressors.diff.parse import Diff, File
from tinyjuice.compressors.plain import by_folder
from tinyjuice.compressors.query_hits import matching, term_patterns
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.paths import weigher
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, Span

_NAMES, _ASKED, _CHANGES, _MESSAGES, _CONTEXT, _SKIPPED = range(1, 7)

_HEADING_CHARS = 36  # a heading's counts and the marker after it
_HEADINGS_SHARE = 0.5  # past this share of the budget, files are named by folder, without ranges
_HISTORY_NAMES_SHARE = 0.4
_NAMED_WEIGHT = 4  # the query names the file
_REACH = 6  # budgets' worth of candidates
_SIGN_WEIGHTS = {"+": 1, "-": 0.6, " ": 1}  # the new text says more than the old
_SMALL_SKIPPED_CHARS = 400
_LINE_CHARS = 400
_ASKED_HUNKS = 30
_ASKED_CONTEXT_WEIGHT = 0.05  # a query to a diff asks what changed

_COMMIT_HEAD = re.compile(r"\n*+(?:-- \n.*\n+)?.*\n(?>[A-Z][\w-]*:.*\n)*+(?:\n    .*\n)?\n*+")  # to the subject
_MESSAGE_PART = re.compile(r"(?>.{0,400}\n){1,12}+|.{1,400}\n?")


def bloat(request: Request) -> float:
    diff = request.parsed(read_with_noise)
    noise = (hunk for file in diff.files for hunk in file.hunks if file.skipped or hunk[0] in diff.whitespace_hunks)
    return sum(stop - start for start, stop in noise) / len(diff.plain.text)


def select(request: Request) -> Selection:
    diff = request.parsed(read_with_noise)
    files = diff.files
    label = f"{counted(len(files), 'file')} +{sum(file.added for file in files)} -{sum(file.removed for file in files)}"
    if len(diff.commits) > 1:
        label = f"{len(diff.commits)} commits, {label}"
    return diff.plain.selection(_Ranker(request, diff).spans, diff.asides, partial(describe_gap, diff), label)


class _Ranker:
    def __init__(self, request: Request, diff: Diff) -> None:
        self.diff, self.text = diff, diff.plain.text
        self.wanted, self.asked = term_patterns(request.query), _asked_hunks(diff, request.query)
        self.room = request.budget.dense_chars
        self.marker_chars = Budget(request.budget.marker_size + 1).chars  # with the word "context"
        self.weigh = weigher(file.path for file in diff.files)
        self.commits: dict[int, Span] = {}
        history = len(diff.commits) > 1
        heading_chars = sum(len(file.path) + _HEADING_CHARS for file in diff.files)
        self.indexed = not history and heading_chars > _HEADINGS_SHARE * self.room
        self.spans = list(_index(diff.files, self.room)) if self.indexed else []
        self.names_room = self.room * (_HISTORY_NAMES_SHARE if history else 1)
        self.reach = _REACH * self.room
        # In a history the newest commits get the budget; in one change, every file gets a part.
        self.allowance = self.room if history else max(self.reach // len(diff.files), _LINE_CHARS)
        named = 0
        for file in diff.files:
            while file.commit is not None and named < file.commit and self.names_room > 0:
                self._commit(named)  # a merge has no files to lead to it
                named += 1
            if self.reach > 0 or self.names_room > 0 or any(start in self.asked for start, _ in file.hunks):
                self._add_file(file)

    def _name_tier(self, chars: int) -> int:
        self.names_room -= chars
        return _NAMES if self.names_room > 0 else _MESSAGES

    def _commit(self, index: int) -> Span:
        if index not in self.commits:
            head, *message = _commit_spans(self.text, *self.diff.commits[index])
            head.tier = self._name_tier(head.stop - head.start)
            self.commits[index] = head
            self.spans += head, *message
        return self.commits[index]

    def _add_file(self, file: File) -> None:
        commit = None if file.commit is None else self._commit(file.commit)
        heading = Span(file.start, file.stop, 1, self._name_tier(len(file.path) + _HEADING_CHARS), parent=commit)
        if file.counts:  # it stands above the file's own header, which then joins a gap
            heading.stop, heading.text = file.start, " ".join(filter(None, ["===", file.path, file.counts]))
        if not self.indexed:
            self.spans.append(heading)
        named = any(term.search(file.path) for term in self.wanted)
        skipped = bool(file.skipped) and not named
        allowance = self.room if named else self.allowance
        if not named and (self.reach <= 0 or (skipped and file.stop - file.body > _SMALL_SKIPPED_CHARS)):
            allowance = 0
        weight = _NAMED_WEIGHT if named else self.weigh(file.path)
        for span in self._file_spans(file, heading, allowance):
            span.score *= weight / (1 + (file.commit or 0))
            if skipped and span.tier != _ASKED:
                span.tier = _SKIPPED
            self.reach -= span.stop - span.start
            self.spans.append(span)

    def _file_spans(self, file: File, heading: Span, allowance: int) -> Iterator[Span]:
        """A file's early changes outrank its later ones, so that each file gets a turn."""
        text, spent = self.text, dict.fromkeys("+- ", 0)
        for start, stop in file.hunks:
            asked = self.asked.get(start, 0)
            if not asked and (start in self.diff.whitespace_hunks or spent["+"] + spent["-"] >= 2 * allowance):
                continue
            header = Span(start, text.index("\n", start) + 1, parent=heading)
            hits, most_hits = 0, _ASKED_HUNKS if asked else 0
            change = None
            for span, sign, differs in hunk_parts(text, header, stop, fine=bool(asked)):
                turn = 1 + spent[sign if sign != " " else "+"] / _LINE_CHARS
                span.score = 2 if differs else _SIGN_WEIGHTS[sign] / turn
                span.tier = _CONTEXT if sign == " " else _CHANGES
                if sign == " " and span.stop - span.start <= self.marker_chars and change and change.stop == span.start:
                    span.tier, span.parent = _CHANGES, change  # a marker in its place would cost as much
                if hits < most_hits and any(term.search(text, span.start, span.stop) for term in self.wanted):
                    hits += 1
                    span.tier, span.score = _ASKED, asked / hits * (_ASKED_CONTEXT_WEIGHT if sign == " " else 1)
                elif spent[sign] >= allowance and not (differs and allowance):
                    continue
                spent[sign] += span.stop - span.start
                change = span if sign != " " else None
                yield span


def _index(files: list[File], room: int) -> Iterator[Span]:
    for line in by_folder((file.path, file.counts) for file in files):
        yield Span(0, 0, 1, _NAMES, line)
        room -= len(line)
        if room < 0:
            break


def _asked_hunks(diff: Diff, query: str) -> dict[int, float]:
    text = diff.plain.text
    hunks = [hunk for file in diff.files for hunk in file.hunks]
    starts = [*(start for start, _ in hunks), len(text)]
    found = matching(query, text, starts, lambda index: text[slice(*hunks[index])][: 2**16])
    return {starts[index]: 1 / (rank + 1) for rank, index in enumerate(found[:_ASKED_HUNKS])}


def _commit_spans(text: str, start: int, stop: int) -> list[Span]:
    opening = _COMMIT_HEAD.match(text, start, stop)
    assert opening
    head = Span(start, opening.end(), text="\n".join(filter(None, opening[0].split("\n"))))
    parts = _MESSAGE_PART.finditer(text, head.stop, min(stop, head.stop + 8 * _LINE_CHARS))
    return [head, *(Span(*part.span(), 1 / rank, _MESSAGES, parent=head) for rank, part in enumerate(parts, 1))]
