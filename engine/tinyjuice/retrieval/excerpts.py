"""Numbered excerpts of a stored text: a pattern's matches, or the passages that best answer a query."""

import time
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from tinyjuice.errors import InputError
from tinyjuice.retrieval.changes import Changes
from tinyjuice.retrieval.paging import Page
from tinyjuice.text.patterns import ascii_only_parts, with_crlf_ends, with_either_accents, with_unicode_classes
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import count_bytes, split_lines
from tinyjuice.text.tokens import count_tokens, longest_prefix
from tinyjuice.text.wording import join_lines
from tinyjuice.views.markers import Range, gap_marker, label

_CONTEXT_LINES = 2
_LONG_LINE_BYTES = 400
_AROUND_MATCH_BYTES = 150
_INSIDE_CHARACTER = range(0x80, 0xC0)  # UTF-8's continuation bytes
_COUNTED_MATCHES = 20_000
_NAMED_LINES = 12
_PASSAGE_LINES = 8
_PASSAGE_CHARS = 700
_MAX_PASSAGES = 8
_NOTE_TOKENS = 110  # kept free for the note on what else matches
# RE2 takes time in proportion to the text times the pattern, so both the pattern and the wait are bounded.
_MAX_PATTERN_CHARS = 2_000
_SEARCH_SECONDS = 10
_STRIDE_BYTES = 2**16  # searched between looks at the clock
# A larger program, such as \w{64} for every script, gets RE2's slow matcher, which reads about a megabyte a second.
_FAST_PROGRAM_SIZE = 50_000
_SLOWLY_SEARCHED_BYTES = 2**20


class _Hit(NamedTuple):
    """The bytes to show for a match: its line, or a stretch of a long line."""

    line: int
    start: int
    stop: int


class _Passage(NamedTuple):
    place: Range
    last_line: int
    text: str


def by_pattern(data: bytes, pattern: str, max_tokens: int) -> Page:
    """Matches as grep prints them: "12:" before a matching line, "13-" before context."""
    regex, ascii_only = _compiled(pattern, data)
    hits, unsearched_line = _hits(data, regex)
    if unsearched_line:
        page = _listed(data, hits, max_tokens) if hits else Page("No line matches so far.")
        stopped = f"[the search ran out of time before line {unsearched_line}: simplify the pattern]"
        return Page(page.text, join_lines(page.note, stopped))
    if hits:
        return _listed(data, hits, max_tokens)
    note = f"[only ASCII counts here for {ascii_only}; \\pL is any letter]" if ascii_only else ""
    return Page("No line matches. Start the pattern with (?i) to ignore case, or use query.", note)


def _listed(data: bytes, hits: list[_Hit], max_tokens: int) -> Page:
    for context in (_CONTEXT_LINES, 0):  # context is given up before any match is
        rows = _matching_rows(data, hits, context, max_tokens - _NOTE_TOKENS)
        if len(rows) == len(hits):
            return Page("".join(rows))
    rest = list(dict.fromkeys(hit.line for hit in hits[len(rows) :]))
    total = f"{len(hits)} or more" if len(hits) == _COUNTED_MATCHES else len(hits)
    lines = ",".join(map(str, rest[:_NAMED_LINES]))
    advice = "narrow the pattern or raise max_tokens for all"
    return Page("".join(rows), f'[{len(rows)} of {total} matches; the next are at lines="{lines}"; {advice}]')


def _compiled(pattern: str, data: bytes) -> tuple[Any, str]:
    """The expression, and the parts of it that know only ASCII although the text has more. Raises InputError."""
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


def _hits(data: bytes, regex: Any) -> tuple[list[_Hit], int | None]:
    """The hits, and if time ran out, the first line that was not searched."""
    hits: list[_Hit] = []
    deadline = time.monotonic() + _SEARCH_SECONDS
    text_end = len(data) - 1 if data.endswith(b"\n") else len(data)  # no line follows the last line end
    line, counted_to = 1, 0
    position, stride_end = 0, -1
    while position < len(data) and len(hits) < _COUNTED_MATCHES:
        if position > stride_end:
            if position and time.monotonic() > deadline:
                return hits, line + data.count(b"\n", counted_to, position)
            stride_end = data.find(b"\n", position + _STRIDE_BYTES)
            if stride_end < 0:
                stride_end = text_end
        if match := regex.search(data, position, stride_end):
            start, stop = _window(data, match.start(), match.end(), position)
            line += data.count(b"\n", counted_to, match.start())
            counted_to = match.start()
            hits.append(_Hit(line, start, stop))
            position = stop + 1 if _is_line_edge(data, stop) else stop
        else:
            position = stride_end + 1
    return hits, None


def _is_line_edge(data: bytes, offset: int) -> bool:
    return not 0 <= offset < len(data) or data[offset] == ord("\n")


def _window(data: bytes, start: int, stop: int, earliest: int) -> tuple[int, int]:
    """Widen a match on each side: to the edge of its line if that is near, otherwise by a few characters."""
    stop = min(stop, start + _LONG_LINE_BYTES)
    before = data[max(start - _LONG_LINE_BYTES, 0) : start].rpartition(b"\n")[2]
    after = data[stop : stop + _LONG_LINE_BYTES].partition(b"\n")[0]
    start -= len(before) if len(before) < _LONG_LINE_BYTES or len(before) == start else _AROUND_MATCH_BYTES
    stop += len(after) if len(after) < _LONG_LINE_BYTES or stop + len(after) == len(data) else _AROUND_MATCH_BYTES
    start = max(start, earliest)
    while start < len(data) and data[start] in _INSIDE_CHARACTER:
        start -= 1
    while stop < len(data) and data[stop] in _INSIDE_CHARACTER:
        stop += 1
    return start, stop


def _matching_rows(data: bytes, hits: list[_Hit], context: int, room: int) -> list[str]:
    """Each hit with its context, for as many as fit in `room` tokens."""
    rows: list[str] = []
    last_line = 0
    for index, hit in enumerate(hits):
        lines_between = hits[index + 1].line - hit.line - 1 if index + 1 < len(hits) else context
        before = _lines_before(data, hit, min(context, hit.line - last_line - 1))
        after = _lines_after(data, hit, min(context, lines_between))
        is_whole_line = _is_line_edge(data, hit.start - 1) and _is_line_edge(data, hit.stop)
        place = "" if is_whole_line else f" bytes {hit.start + 1}-{hit.stop}"
        row = "".join([*before, f"{hit.line}{place}:{data[hit.start : hit.stop].decode()}\n", *after])
        if context and rows and hit.line - len(before) > last_line + 1:
            row = "--\n" + row
        room -= count_tokens(row)
        if room < 0:
            break
        rows.append(row)
        last_line = hit.line + len(after)
    return rows


def _lines_before(data: bytes, hit: _Hit, count: int) -> list[str]:
    """Up to `count` whole short lines, numbered."""
    if count <= 0 or not data.endswith(b"\n", 0, hit.start):
        return []
    low = max(hit.start - count * _LONG_LINE_BYTES, 0)
    lines = data[low : hit.start - 1].split(b"\n")
    lines = lines[1:][-count:] if low else lines[-count:]  # the first may be only the end of a line
    return [f"{number}-{line.decode()}\n" for number, line in enumerate(lines, hit.line - len(lines))]


def _lines_after(data: bytes, hit: _Hit, count: int) -> list[str]:
    if count <= 0 or not _is_line_edge(data, hit.stop):
        return []
    lines = data[hit.stop + 1 : hit.stop + 1 + count * _LONG_LINE_BYTES].split(b"\n")[:-1]
    return [f"{number}-{line.decode()}\n" for number, line in enumerate(lines[:count], hit.line + 1)]


def by_query(text: str, query: str, max_tokens: int, changes: Changes | None = None) -> Page:
    """The best passages first, each under its range and, in a diff or a history, its file and commit."""
    passages = list(_passages(text, changes.first_lines() if changes else set()))
    scores = relevance(query, [passage.text for passage in passages])
    ranked = sorted((index for index, score in enumerate(scores) if score > 0), key=lambda index: -scores[index])
    if not ranked:
        return Page("No passage has those words. Try others, or a pattern.")
    rows: list[str] = []
    room = max_tokens - _NOTE_TOKENS
    for index in ranked[:_MAX_PASSAGES]:
        place, line, passage = passages[index]
        heading = label(f"{place.unit} {place}", changes.owner_of(line) if changes else "")
        row = f"[{heading}]\n{passage}\n"
        room -= count_tokens(row)
        if room < 0:
            rows = rows or [longest_prefix(row, max_tokens - _NOTE_TOKENS) + f" {gap_marker(place, 'cut short')}\n"]
            break
        rows.append(row)
    rest = [passages[index].place for index in ranked[len(rows) :]]
    if not rest:
        return Page("".join(rows))
    nearest = ",".join([str(place) for place in rest if place.unit == rest[0].unit][:4])
    return Page("".join(rows), f'[{len(rows)} of {len(ranked)} passages; next best: {rest[0].unit}="{nearest}"]')


def _passages(text: str, first_lines: Container[int]) -> Iterator[_Passage]:
    """Runs of a few lines, and pieces of any line that is longer than a passage. Each of `first_lines` starts one."""
    group: list[str] = []
    size = offset = 0
    lines = split_lines(text)
    for number, line in enumerate(lines, 1):
        if len(line) > _PASSAGE_CHARS:
            yield from _line_pieces(line, number, offset)
        else:
            group.append(line)
            size += len(line)
        offset += count_bytes(line) + 1
        must_end = number == len(lines) or number + 1 in first_lines or len(lines[number]) > _PASSAGE_CHARS
        paragraph_end = not line.strip() and len(group) >= _PASSAGE_LINES // 2
        if group and (must_end or paragraph_end or len(group) >= _PASSAGE_LINES or size >= _PASSAGE_CHARS):
            yield _Passage(Range("lines", number - len(group) + 1, number), number, "\n".join(group))
            group, size = [], 0


def _line_pieces(line: str, number: int, offset: int) -> Iterator[_Passage]:
    start = 0
    while start < len(line):
        stop = start + _PASSAGE_CHARS
        if stop < len(line):  # end between records or words where possible
            breaks = (line.rfind(mark, stop - _PASSAGE_CHARS // 2, stop) for mark in ("},", ". ", ", ", " "))
            stop = next((place + 2 for place in breaks if place > 0), stop)
        size = count_bytes(line[start:stop])
        yield _Passage(Range("bytes", offset + 1, offset + size), number, line[start:stop])
        start, offset = stop, offset + size
