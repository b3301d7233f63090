"""Numbered excerpts of a stored text: a pattern's matches, or the passages that best answer a query."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tinyjuice.errors import InputError
from tinyjuice.retrieval.paging import Page
from tinyjuice.text.patterns import ascii_only_parts, with_crlf_ends, with_either_accents, with_unicode_classes
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import count_bytes, split_lines
from tinyjuice.text.tokens import count_tokens, longest_prefix
from tinyjuice.views.markers import Range, gap_marker

_CONTEXT_LINES = 2
_LONG_LINE_BYTES = 400
_AROUND_MATCH_BYTES = 150
_COUNTED_MATCHES = 20_000
_NAMED_LINES = 12
_PASSAGE_LINES = 8
_PASSAGE_CHARS = 700
_MAX_PASSAGES = 8
_NOTE_TOKENS = 110
# RE2 takes time in proportion to the text times the pattern, so both the pattern and the wait are bounded.
_MAX_PATTERN_CHARS = 2_000
_SEARCH_SECONDS = 10
_STRIDE_BYTES = 2**16  # searched between looks at the clock
# A larger program, such as \w{64} for every script, gets RE2's slow matcher, which reads about a megabyte a second.
_FAST_PROGRAM_SIZE = 50_000
_SLOWLY_SEARCHED_BYTES = 2**20


@dataclass(frozen=True, slots=True)
class _Hit:
    line: int
    start: int
    stop: int


class _TooSlowError(Exception):
    """Carries the number of the first line that was not searched."""


def by_pattern(data: bytes, pattern: str, max_tokens: int) -> Page:
    """Matches as grep prints them: "12:" before a matching line, "13-" before context."""
    regex, ascii_only = _compiled(pattern, data)
    hits: list[_Hit] = []
    try:
        hits.extend(islice(_hits(data, regex), _COUNTED_MATCHES))
    except _TooSlowError as stop:
        page = _listed(data, hits, max_tokens) if hits else Page("No line matches so far.")
        stopped = f"[the search ran out of time before line {stop.args[0]}: simplify the pattern]"
        return Page(page.text, f"{page.note}\n{stopped}".lstrip())
    page = _listed(data, hits, max_tokens)
    if ascii_only and not hits:
        return Page(page.text, f"[only ASCII counts here for {ascii_only}; \\pL is any letter]")
    return page


def _listed(data: bytes, hits: list[_Hit], max_tokens: int) -> Page:
    if not hits:
        return Page("No line matches. Start the pattern with (?i) to ignore case, or use query.")
    # Context is given up before any match is.
    for context in (_CONTEXT_LINES, 0):
        rows, shown = _matching_rows(data, hits, context, max_tokens - _NOTE_TOKENS)
        if shown == len(hits):
            return Page("".join(rows))
    rest = list(dict.fromkeys(hit.line for hit in hits[shown:]))
    total = f"{len(hits)}{' or more' if len(hits) == _COUNTED_MATCHES else ''}"
    lines = ",".join(map(str, rest[:_NAMED_LINES]))
    advice = "narrow the pattern or raise max_tokens for all"
    return Page("".join(rows), f'[{shown} of {total} matches; the next are at lines="{lines}"; {advice}]')


def _compiled(pattern: str, data: bytes) -> tuple[Any, str]:
    """The expression, and the parts of it that know only ASCII although the text has more."""
    import re2

    if len(pattern) > _MAX_PATTERN_CHARS:
        raise InputError(f"A pattern takes at most {_MAX_PATTERN_CHARS:,} characters. Search for a part of it.")
    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    options.never_capture = True
    try:
        re2.compile(pattern.encode(), options)  # as written, so that an error quotes the caller's own text
        plain = re2.compile(f"(?m){with_crlf_ends(pattern)}".encode(), options)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace")
        raise InputError(f"Bad pattern: {problem}. RE2 syntax has no lookaround or backreferences.") from error
    if data.isascii():
        return plain, ""
    widened = with_either_accents(with_unicode_classes(with_crlf_ends(pattern)))
    with suppress(re2.error):  # every letter there is, repeated hundreds of times, is too large
        regex = re2.compile(f"(?m){widened}".encode(), options)
        if regex.programsize <= _FAST_PROGRAM_SIZE or len(data) <= _SLOWLY_SEARCHED_BYTES:
            return regex, " and ".join(ascii_only_parts(widened))
    return plain, r"\w, \d and \s, as they repeat so often"


def _hits(data: bytes, regex: Any) -> Iterator[_Hit]:
    """One hit for a short line, and one for each stretch of a long line."""
    position = counted = 0
    line, stride_end, deadline = 1, -1, time.monotonic() + _SEARCH_SECONDS
    while position < len(data):
        if position > stride_end:
            if position and time.monotonic() > deadline:
                raise _TooSlowError(line + data.count(b"\n", counted, position))
            stride_end = found if (found := data.find(b"\n", position + _STRIDE_BYTES)) >= 0 else len(data)
        if not (match := regex.search(data, position, stride_end)):
            position = stride_end + 1
            continue
        start, stop = match.span()
        if start == len(data) and data.endswith(b"\n"):
            return
        line += data.count(b"\n", counted, start)
        counted = start
        hit = _Hit(line, *_window(data, start, min(stop, start + _LONG_LINE_BYTES), position))
        yield hit
        position = max(hit.stop, start + 1) + (data[hit.stop : hit.stop + 1] == b"\n" and hit.stop > start)


def _window(data: bytes, start: int, stop: int, floor: int) -> tuple[int, int]:
    """The line around a match if it is short, otherwise the characters near the match."""
    low, high = max(start - _LONG_LINE_BYTES, 0), min(stop + _LONG_LINE_BYTES, len(data))
    before, after = data.rfind(b"\n", low, start), data.find(b"\n", stop, high)
    start = before + 1 if before >= 0 or low == 0 else start - _AROUND_MATCH_BYTES
    stop = after if after >= 0 else high if high == len(data) else stop + _AROUND_MATCH_BYTES
    start = max(start, floor)
    while start < len(data) and data[start] & 0xC0 == 0x80:
        start -= 1
    while stop < len(data) and data[stop] & 0xC0 == 0x80:
        stop += 1
    return start, stop


def _matching_rows(data: bytes, hits: list[_Hit], context: int, room: int) -> tuple[list[str], int]:
    rows: list[str] = []
    last_line = 0
    for index, hit in enumerate(hits):
        following = hits[index + 1].line if index + 1 < len(hits) else hit.line + context + 1
        before = _neighbours(data, hit, -min(context, max(hit.line - last_line - 1, 0)))
        after = _neighbours(data, hit, min(context, max(following - hit.line - 1, 0)))
        whole = data[hit.start - 1 : hit.start] in (b"", b"\n") and data[hit.stop : hit.stop + 1] in (b"", b"\n")
        place = "" if whole else f" bytes {hit.start + 1}-{hit.stop}"
        row = "".join([*before, f"{hit.line}{place}:{data[hit.start : hit.stop].decode()}\n", *after])
        if context and rows and hit.line - len(before) > last_line + 1:
            row = "--\n" + row
        room -= count_tokens(row)
        if room < 0:
            return rows, index
        rows.append(row)
        last_line = hit.line + len(after)
    return rows, len(hits)


def _neighbours(data: bytes, hit: _Hit, count: int) -> list[str]:
    """Up to `count` whole short lines after the hit, or before it if negative."""
    reach = abs(count) * _LONG_LINE_BYTES
    if count < 0 and data[hit.start - 1 : hit.start] == b"\n":
        low = max(hit.start - reach, 0)
        lines = data[low : hit.start - 1].split(b"\n")[low > 0 :][count:]
        first = hit.line - len(lines)
    elif count > 0 and data[hit.stop : hit.stop + 1] == b"\n":
        lines, first = data[hit.stop + 1 : hit.stop + 1 + reach].split(b"\n")[:-1][:count], hit.line + 1
    else:
        return []
    return [f"{number}-{line.decode()}\n" for number, line in enumerate(lines, first)]


def by_query(text: str, query: str, max_tokens: int) -> Page:
    """The best passages first, each under its range."""
    passages = list(_passages(text))
    scores = relevance(query, [passage for _, passage in passages])
    ranked = sorted((index for index, score in enumerate(scores) if score > 0), key=lambda index: -scores[index])
    if not ranked:
        return Page("No passage has those words. Try others, or a pattern.")
    rows: list[str] = []
    room = max_tokens - _NOTE_TOKENS
    for index in ranked[:_MAX_PASSAGES]:
        place, passage = passages[index]
        row = f"[{place.unit} {place}]\n{passage.removesuffix(chr(10))}\n"
        room -= count_tokens(row)
        if room < 0:
            rows = rows or [longest_prefix(row, max_tokens - _NOTE_TOKENS) + f" {gap_marker(place, 'cut short')}\n"]
            break
        rows.append(row)
    rest = [passages[index][0] for index in ranked[len(rows) :]]
    if not rest:
        return Page("".join(rows))
    nearest = ",".join([str(place) for place in rest if place.unit == rest[0].unit][:4])
    return Page("".join(rows), f'[{len(rows)} of {len(ranked)} passages; next best: {rest[0].unit}="{nearest}"]')


def _passages(text: str) -> Iterator[tuple[Range, str]]:
    group: list[str] = []
    size = offset = 0
    lines = split_lines(text)
    for number, line in enumerate(lines, 1):
        if len(line) > _PASSAGE_CHARS:
            yield from _line_pieces(line, offset)
        else:
            group.append(line)
            size += len(line)
        offset += count_bytes(line) + 1
        before_long = number == len(lines) or len(lines[number]) > _PASSAGE_CHARS
        paragraph_end = not line.strip() and len(group) >= _PASSAGE_LINES // 2
        if group and (before_long or paragraph_end or len(group) >= _PASSAGE_LINES or size >= _PASSAGE_CHARS):
            yield Range("lines", number - len(group) + 1, number), "\n".join(group) + "\n"
            group, size = [], 0


def _line_pieces(line: str, offset: int) -> Iterator[tuple[Range, str]]:
    start = 0
    while start < len(line):
        stop = start + _PASSAGE_CHARS
        if stop < len(line):  # end between records or words where possible
            breaks = (line.rfind(mark, stop - _PASSAGE_CHARS // 2, stop) for mark in ("},", ". ", ", ", " "))
            stop = next((place + 2 for place in breaks if place > 0), stop)
        size = count_bytes(line[start:stop])
        yield Range("bytes", offset + 1, offset + size), line[start:stop]
        start, offset = stop, offset + size
