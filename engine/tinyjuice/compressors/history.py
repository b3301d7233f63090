"""The output of `git log`: every commit on a line of its own, and then what fits of their messages and files."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from tinyjuice.compressors.naming import most_that_fit, room_for_names
from tinyjuice.compressors.plain import Plain, sample_lines
from tinyjuice.compressors.query_hits import matching
from tinyjuice.compressors.transforms import Compressor, Offload, Request, no_bloat, parses
from tinyjuice.text.commit_formats import custom_entry
from tinyjuice.text.commits import GRAPH, LOG_ENTRY, ONE_LINE_ENTRY, Head, commit_rows, read_head
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span

_LIST, _ASKED, _DETAILS, _LONG_DETAILS = range(1, 5)

_ONE_LINE_OPTIONS = {"--oneline", "--pretty=oneline", "--format=oneline", "--pretty=reference", "--format=reference"}
_OPENING_CHARS = 6000
_OPENING_LINES = 9
_ASKED_COMMITS = 20
_ASKED_LIST_SHARE = 0.6  # the rest is for the answer to the query
_FOCUS_LINES = 120
_REACH = 4  # budgets' worth of candidates
_PART = re.compile(r"(?>.{0,400}\n){1,16}+")
_NOTHING = re.compile(GRAPH)
_INDENTED = re.compile(r"(?>[ |].*\n|\n|Notes.*:\n)*+")


@dataclass(slots=True)
class _History:
    plain: Plain
    starts: list[int]
    """Of each commit, and then the end of the last."""
    custom: re.Pattern[str] | None


def _entry_pattern(request: Request, is_chained: bool) -> re.Pattern[str] | None:
    if "log" in request.argv and not _ONE_LINE_OPTIONS.isdisjoint(request.argv):
        return ONE_LINE_ENTRY
    if request.text.find("commit ", 0, _OPENING_CHARS) < 0 or (request.rule and request.rule.kind == "log"):
        return None
    lines = sample_lines(request)
    return LOG_ENTRY if LOG_ENTRY.search("\n".join(lines if is_chained else lines[:_OPENING_LINES])) else None


def _read(request: Request) -> _History | None:
    is_chained = len(request.chain.parts) > 1  # then the text around the log is another command's
    custom = custom_entry(request.chain.parts)
    entries = custom or _entry_pattern(request, is_chained)
    if entries is None:
        return None
    plain = Plain(request)
    text = plain.text
    starts = [entry.start() for entry in entries.finditer(text)]
    if entries is not LOG_ENTRY and text.count("\n") < 2 * len(starts):  # without --stat, it is a list already
        return None
    if len(starts) < 2:
        return None
    stop = len(text)
    is_followed = is_chained and "log" not in request.chain.parts[-1]
    if is_followed or (not request.command and starts[-1] < stop / 2):
        message = _INDENTED.match(text, read_head(text, starts[-1], stop, custom).stop)
        stop = message.end() if message else stop
    is_most = stop - starts[0] > len(text) / 2  # otherwise the commits are part of a log
    return _History(plain, [*starts, stop], custom) if is_most else None


def _select(request: Request) -> Selection:
    history = request.parsed(_read)
    plain, starts = history.plain, history.starts
    text, total = plain.text, len(starts) - 1
    asides = [(0, starts[0]), (starts[-1], len(text))]
    asked = matching(request.query, text, starts, lambda index: text[starts[index] : starts[index + 1]][:4000])
    asked = asked[:_ASKED_COMMITS]
    order = list(dict.fromkeys([*asked, *range(total)]))

    @cache
    def head(index: int) -> Head:
        return read_head(text, starts[index], starts[index + 1], history.custom)

    def listing(count: int, *, repeats_days: bool = False) -> str:
        return "\n".join(commit_rows(map(head, sorted(order[:count])), repeats_days=repeats_days))

    room = room_for_names(plain, asides)
    listed = most_that_fit(total, listing, room)
    if asked and listed < total:
        listed = most_that_fit(total, listing, room.share(_ASKED_LIST_SHARE))
    dated = listing(listed, repeats_days=True)
    spans = [Span(starts[0], starts[0], tier=_LIST, text=dated if room.fits(dated) else listing(listed))]
    reach = _REACH * request.budget.chars
    for rank, index in enumerate(order[: listed if listed == total else min(len(asked), listed)]):
        if reach < 0:
            break
        for place, part in enumerate(_details(request, text, head(index), starts[index + 1])):
            part.tier = _ASKED if rank < len(asked) else _LONG_DETAILS if place else _DETAILS
            part.score = 1 / (1 + rank + place)
            reach -= 0 if place else part.stop - part.start
            spans.append(part)
    selection = plain.selection(spans, asides, partial(_describe_gap, starts), counted(total, "commit"))
    if listed == total:
        return selection
    next_commit = request.source.starts[text.count("\n", 0, starts[order[listed]])]
    note = f"[not listed: {counted(total - listed, 'commit')}]"
    return replace(selection, note=note, focus=next_commit, focus_lines=_FOCUS_LINES)


def _details(request: Request, text: str, head: Head, stop: int) -> Iterator[Span]:
    """What follows the subject. Each part brings the one before, so a changed line keeps its file's header."""
    start = head.stop
    stop = max(text.rfind("\n", start, min(stop, start + request.budget.chars)) + 1, start)
    lines = text[start:stop].split("\n")[:-1]
    is_noise = request.rule.is_noise if request.rule else lambda _: False
    while lines and (_NOTHING.fullmatch(lines[-1]) or is_noise(lines[-1])):
        stop -= len(lines.pop()) + 1
    for line in lines:
        if not _NOTHING.fullmatch(line):
            break
        start += len(line) + 1
    before = Span(start, start, text=f"commit {head.short_id}" if head.id else head.subject)
    while start < stop and (part := _PART.match(text, start, stop)):
        before, start = Span(*part.span(), parent=before), part.end()
        yield before


def _describe_gap(starts: list[int], start: int, stop: int) -> str:
    """Most gaps are the header of the commit whose details follow, which needs no reason."""
    commits = bisect_left(starts, min(stop, starts[-1])) - bisect_left(starts, start)
    return f"in {commits} commits" if commits > 1 else ""


COMPRESSOR = Compressor("history", parses(_read), Offload("commit-list", no_bloat, _select))
