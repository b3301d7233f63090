"""A line never appears under the wrong owner: what must be shown whenever a span is."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from tinyjuice.text.headings import Headings
from tinyjuice.text.terminal import clean_lines
from tinyjuice.views.selection import Selection, Span

_NOT_BLANK = re.compile(r"\S")
_HEADING_CHARS = 120  # the start of a longer line says enough of what it heads


class Owners:
    """A span's owner is its parent. With none, its owners are the spans that hold the headings of its first line."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._owners: dict[Span, list[Span]] = {}
        self._holders: dict[int, Span] = {}

    def lacking(self, span: Span, held: Container[Span]) -> list[Span]:
        """The span and all its owners that are not held, the outermost first."""
        lacking, seen = [span], {span}  # a record's key may stand under a line that it owns
        for each in lacking:
            for owner in self._of(each):
                if owner not in held and owner not in seen:
                    lacking.append(owner)
                    seen.add(owner)
        return lacking[::-1]

    def with_all(self, spans: Iterable[Span]) -> list[Span]:
        found: dict[Span, None] = {}
        for span in spans:
            if span not in found:
                found |= dict.fromkeys(self.lacking(span, found))
        return list(found)

    def _of(self, span: Span) -> list[Span]:
        if span.parent is not None:
            return [span.parent]
        if span not in self._owners:
            self._owners[span] = list(dict.fromkeys(self._heading_spans(span)))
        return self._owners[span]

    def _heading_spans(self, span: Span) -> Iterator[Span]:
        headings, source = self._selection.headings, self._selection.source
        if headings is None or span.start in (0, span.stop):
            return
        words = _NOT_BLANK.search(source.text, span.start, span.stop)
        for index in headings.of(source.line_at(words.start() if words else span.start)):
            if index not in self._holders:
                self._holders[index] = self._offered(index) or _heading_span(headings, index)
            yield self._holders[index]

    def _offered(self, index: int) -> Span | None:
        """The selection's own span for a line, or for the first part of it that it shows."""
        start, stop = self._selection.source.starts[index : index + 2]
        first = bisect_right(self._spans, start, key=lambda span: span.stop)
        overlapping = [span for span in self._spans[first : first + 2] if span.start < stop]
        return min(overlapping, key=lambda span: span.text == "", default=None)

    @cached_property
    def _spans(self) -> list[Span]:
        found: set[Span] = set()
        for candidate in self._selection.spans:
            span: Span | None = candidate
            while span is not None and span not in found:
                found.add(span)
                span = span.parent
        return sorted((span for span in found if span.start < span.stop), key=lambda span: span.start)


def _heading_span(headings: Headings, index: int) -> Span:
    text, line = headings.source.text, headings.lines[index]
    start, stop = headings.source.starts[index : index + 2]
    if len(line) <= 2 * _HEADING_CHARS:
        return Span(start, stop, text=line)
    cut = start + _HEADING_CHARS
    stop = max(text.rfind("\x1b", start + _HEADING_CHARS // 2, cut), text.rfind(" ", start + _HEADING_CHARS // 2, cut))
    stop = cut if stop < 0 else stop  # not inside an escape or a word, if that can be helped
    return Span(start, stop, text=clean_lines(text[start:stop])[0])
