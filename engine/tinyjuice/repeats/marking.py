"""Take repeated lines out of what a view shows, and say so in their markers."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from tinyjuice.repeats.memory import Memory
from tinyjuice.repeats.runs import Line, Runs
from tinyjuice.secrets import mask, masking_note
from tinyjuice.text.source import Source
from tinyjuice.text.wording import counted, join_lines
from tinyjuice.views import markers
from tinyjuice.views.selection import Selection, Span

_SHOWN_BEFORE = "shown before"
_NAMED_REMOVALS = 8

LineReader = Callable[[int], Line | None]
"""From a line's index to what is compared of it. None for a blank line, or one that only parts others."""


def plain_reader(source: Source, owner: str = "") -> LineReader:
    return lambda index: Line(index, source.lines[index], owner) if source.lines[index].strip() else None


class Comparison:
    """What a view would show, held against what the agent was shown before."""

    def __init__(
        self, memory: Memory, shown: Selection, read_line: LineReader, call: str = "", *, is_whole: bool = True
    ) -> None:
        """`call` names what gave the text, such as a command. An excerpt, such as grep's context, is not whole."""
        self._shown, self._read_line = shown, read_line
        self._spans = sorted(shown.spans, key=lambda span: span.start)
        self._runs = Runs(memory, self._placed(list(self._lines_shown())), mask(call).text, is_whole=is_whole)
        self._is_next_version = is_whole and (self._runs.is_rerun or not call)
        self.repeats = self._runs.repeated()

    def without_repeats(self) -> Selection:
        """A span goes only if all that it says is repeated. One that heads a span that stays comes back with it."""
        source = self._shown.source
        kept: list[Span] = []
        is_in_run = False
        for span in self._spans:
            indexes = _whole_lines(source, span)
            said = list(filter(self._read_line, indexes))
            is_whole_lines = bool(indexes) and span.stop == source.starts[indexes.stop]
            is_in_run = is_whole_lines and (self.repeats.issuperset(said) if said else is_in_run)
            if not is_in_run:
                kept.append(span)
        note = join_lines(self._removal_note(), self._shown.note)
        return replace(self._shown, spans=kept, describe_gap=partial(self._reason, sorted(self.repeats)), note=note)

    def remember(self, *, were_repeats_marked: bool) -> None:
        self._runs.remember(but=self.repeats if were_repeats_marked else set())

    def _removal_note(self) -> str:
        """Nothing in the view itself would show that lines are missing."""
        places = [str(index + 1) for index in self._runs.before_removals()] if self._is_next_version else []
        named = ", ".join(places[:_NAMED_REMOVALS]) + (" and others" if len(places) > _NAMED_REMOVALS else "")
        return f"[what used to follow line {named} is gone or has moved]" if places else ""

    def _placed(self, lines: list[Line]) -> list[Line]:
        """A masked line is pinned, since the secret behind it may have changed."""
        stops = [*(line.index for line in lines[1:]), len(self._shown.source.lines)]
        return [
            replace(
                line,
                is_pinned=line.is_pinned or bool(masking_note(line.text)),
                is_before_gap=line.is_before_gap or any(map(self._read_line, range(line.index + 1, stop))),
            )
            for line, stop in zip(lines, stops, strict=False)
        ]

    def _lines_shown(self) -> Iterator[Line]:
        """A line that is clipped, or only counted, has not been seen."""
        for span in self._spans:
            for line in filter(None, map(self._read_line, _whole_lines(self._shown.source, span))):
                if span.text is None or line.text in span.text:
                    yield line

    def _reason(self, repeats: list[int], start: int, stop: int) -> str:
        source, describe = self._shown.source, self._shown.describe_gap
        lines = range(source.line_at(start), source.line_at(stop - 1) + 1)
        count = bisect_left(repeats, lines.stop) - bisect_left(repeats, lines.start)
        if count and all(index in self.repeats or not self._read_line(index) for index in lines):
            return _SHOWN_BEFORE
        reason = describe(start, stop) if describe else ""
        return markers.label(reason, f"with {counted(count, 'line')} {_SHOWN_BEFORE}" if count else "")


def _whole_lines(source: Source, span: Span) -> range:
    return range(bisect_left(source.starts, span.start), bisect_left(source.starts, span.stop + 1) - 1)
