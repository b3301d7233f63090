"""Take repeated lines out of what a view shows, and say so in their markers."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

from tinyjuice.repeats.memory import Memory
from tinyjuice.repeats.runs import Line, remember, remember_run, repeated
from tinyjuice.secrets import mask
from tinyjuice.text.source import Source
from tinyjuice.text.wording import counted
from tinyjuice.views import markers
from tinyjuice.views.selection import Selection, Span

_SHOWN_BEFORE = "shown before"

LineReader = Callable[[int], Line | None]
"""From a line's index to what is compared of it. None for a blank line, or one that only parts others."""


def plain_reader(source: Source, file: str = "") -> LineReader:
    return lambda index: Line(index, text, file) if (text := source.lines[index].rstrip()) else None


class Comparison:
    """What a view would show, held against what the agent was shown before."""

    def __init__(self, memory: Memory, shown: Selection, read_line: LineReader, call: str = "") -> None:
        """`call` names what gave the text, such as a command, so that a rerun is known."""
        self._memory, self._shown, self._read_line, self._call = memory, shown, read_line, mask(call).text
        self._spans = sorted(shown.spans, key=lambda span: span.start)
        self._lines = list(self._lines_shown())
        self.repeats = repeated(memory, self._lines, self._call)

    def without_repeats(self) -> Selection:
        """A span goes only if all that it says is repeated. One that heads a span that stays comes back with it."""
        source = self._shown.source
        gone: list[int] = []
        kept: list[Span] = []
        is_in_run = False
        for span in self._spans:
            indexes = _whole_lines(source, span)
            said = list(filter(self._read_line, indexes))
            is_whole_lines = bool(indexes) and span.stop == source.starts[indexes.stop]
            is_in_run = is_whole_lines and (self.repeats.issuperset(said) if said else is_in_run)
            if is_in_run:
                gone += said
            else:
                kept.append(span)
        return replace(self._shown, spans=kept, describe_gap=lambda start, stop: self._reason(gone, start, stop))

    def remember(self, *, were_repeats_marked: bool) -> None:
        """A line that was only marked is not nearer the end of the context than it was, so it ages as before."""
        if self._call:
            remember_run(self._memory, self._call, self._lines)
        remember(self._memory, self._lines, but=self.repeats if were_repeats_marked else set())

    def _lines_shown(self) -> Iterator[Line]:
        """A line that is clipped, or only counted, has not been seen."""
        for span in self._spans:
            for line in filter(None, map(self._read_line, _whole_lines(self._shown.source, span))):
                if span.text is None or line.text in span.text:
                    yield line

    def _reason(self, gone: list[int], start: int, stop: int) -> str:
        source, describe = self._shown.source, self._shown.describe_gap
        lines = range(source.line_at(start), source.line_at(stop - 1) + 1)
        count = bisect_left(gone, lines.stop) - bisect_left(gone, lines.start)
        if count and all(index in self.repeats or not self._read_line(index) for index in lines):
            return _SHOWN_BEFORE
        reason = describe(start, stop) if describe else ""
        return markers.label(reason, f"{counted(count, 'line')} {_SHOWN_BEFORE}" if count else "")


def _whole_lines(source: Source, span: Span) -> range:
    return range(bisect_left(source.starts, span.start), bisect_left(source.starts, span.stop + 1) - 1)
