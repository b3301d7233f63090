"""Lay chosen spans out in order, with a marker wherever text is left out. Tokens are added in `view`."""

from collections.abc import Iterable
from dataclasses import dataclass

from tinyjuice.text.source import count_bytes
from tinyjuice.views.markers import Range, gap_marker
from tinyjuice.views.selection import Selection, Span

_SHORT_BLANK_CHARS = 8  # blank lines this short cost less than their marker


@dataclass(frozen=True, slots=True)
class Gap:
    start: int
    stop: int
    range: Range


def shown_text(text: str, span: Span) -> str:
    if span.text is not None:
        return span.text
    return text[span.start : span.stop].removesuffix("\n").removesuffix("\r")


def lay_out(selection: Selection, chosen: Iterable[Span]) -> "Layout":
    layout = Layout(selection)
    for span in sorted(chosen, key=lambda span: (span.start, span.stop)):
        layout.skip_to(span.start)
        layout.show(span)
    layout.skip_to(len(selection.source.text))
    return layout


class Layout:
    """The rows and gaps of a view. It walks the text once, keeping the line and byte that markers need."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.text = selection.source.text
        self.rows: list[str] = []
        self.gaps: list[Gap] = []
        self.offset = self.lines_before = 0
        self._counted = self._bytes_counted = 0  # most gaps are whole lines, so bytes are counted only on demand
        self.mid_line = False  # the last row is verbatim text that stops inside its line
        self.after_text = False  # the last row is text, which a marker may join

    def show(self, span: Span) -> None:
        if span.start < self.offset:
            raise ValueError("spans overlap")
        shown = shown_text(self.text, span)
        verbatim = span.text is None
        if verbatim and self.mid_line:
            self.rows[-1] += shown
        elif shown or (verbatim and span.stop > span.start):
            self.rows.append(shown)
        self._advance(span.stop)
        self.mid_line = verbatim and span.stop > span.start and not self._at_line_start(span.stop)
        self.after_text = self.after_text or bool(shown)

    def skip_to(self, stop: int) -> None:
        """Mark a gap as up to three parts: the rest of a line, whole lines, and the start of a line."""
        text, start = self.text, self.offset
        if stop <= start:
            return
        lines_start = start
        if not self._at_line_start(start):
            lines_start = text.find("\n", start, stop) + 1 or stop
        lines_stop = stop if stop == len(text) else max(text.rfind("\n", start, stop) + 1, lines_start)
        whole_lines = (lines_start, lines_stop)
        parts = [(start, lines_start), whole_lines, (lines_stop, stop)] if lines_start < lines_stop else [(start, stop)]
        widest = max(parts, key=lambda part: part[1] - part[0])
        describe = self.selection.describe_gap
        for part in parts:
            if part[0] < part[1]:
                reason = describe(start, stop) if describe and part == widest else ""
                self._skip(part[1], whole_lines=part == whole_lines, reason=reason)

    def _skip(self, stop: int, *, whole_lines: bool, reason: str) -> None:
        start, first_line = self.offset, self.lines_before + 1
        self._advance(stop)
        may_be_blank = not whole_lines or stop - start <= _SHORT_BLANK_CHARS
        if may_be_blank and (skipped := self.text[start:stop]).isspace():
            if whole_lines:
                self.rows.extend([""] * skipped.count("\n"))
                self.after_text = False
            elif self.mid_line and "\n" not in skipped:
                self.rows[-1] += skipped
            self.mid_line = self.mid_line and "\n" not in skipped
            return
        if whole_lines:
            gap = Range("lines", first_line, self.lines_passed)
        else:
            gap = Range("bytes", self._bytes_before(start) + 1, self._bytes_before(stop))
        self.gaps.append(Gap(start, stop, gap))
        if self.mid_line or (self.selection.inline_gaps and self.after_text):
            self.rows[-1] += " " + gap_marker(gap, reason)
        else:
            self.rows.append(gap_marker(gap, reason))
        self.mid_line = self.after_text = False

    @property
    def lines_passed(self) -> int:
        """A last line with no line end counts."""
        return self.lines_before + (not self._at_line_start(self.offset))

    def _advance(self, stop: int) -> None:
        self.lines_before += self.selection.source.line_ends_in(self.offset, stop)
        self.offset = stop

    def _bytes_before(self, offset: int) -> int:
        self._bytes_counted += count_bytes(self.text[self._counted : offset])
        self._counted = offset
        return self._bytes_counted

    def _at_line_start(self, offset: int) -> bool:
        return offset == 0 or self.text[offset - 1] == "\n"
