"""What an offload returns: scored spans of the stored text. It builds no markers and counts no budget."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tinyjuice.text.headings import Headings
from tinyjuice.text.source import Source

_BEFORE_ALL = -100  # a tier


@dataclass(slots=True, eq=False)
class Span:
    """Characters `start` to `stop` of the stored text, shown whole or not at all.

    Spans of one selection never overlap. Whatever lies between two chosen spans is marked as a gap unless it is
    white space, so a row should reach over its own separator and line end. An empty span adds a line, such as a
    table header, at its place.
    """

    start: int
    stop: int
    score: float = 1.0
    tier: int = 0
    """Lower tiers are filled first, whatever the scores."""
    text: str | None = None
    """The reformat to show in place of the stored text, without a final line end. "" shows nothing."""
    parent: "Span | None" = None
    """A span that must be shown whenever this one is, such as an enclosing header."""


def line_span(source: Source, index: int, *, score: float = 1.0, tier: int = 0, parent: Span | None = None) -> Span:
    """The span of one whole line, counted from 0."""
    return Span(source.starts[index], source.starts[index + 1], score, tier, parent=parent)


@dataclass(slots=True)
class Selection:
    source: Source
    spans: list[Span]
    """Candidates in any order. Parents need not be listed. Those that do not fit the budget are left out."""
    describe_gap: Callable[[int, int], str] | None = None
    """Gives the reason for the gap between two offsets, or "". May be called more than once for a gap."""
    per_token: bool = False
    """Within a tier, rank spans by score per token, markers included, and not by score alone."""
    inline_gaps: bool = False
    """Put a gap's marker at the end of the kept line before it."""
    label: str = ""
    """Joins the first line, as in "exit 1" or "stub"."""
    note: str = ""
    """Goes before the footer."""
    focus: int | None = None
    """An offset that the footer's example call should reach. By default, the best span that was left out."""
    focus_lines: int = 0
    """If set, the example call is for just so many lines from `focus` on, such as one definition. With no `focus`, it
    is for the gap that hides the most of worth."""
    headings: Headings | None = None
    """Places each span that has no parent: the chooser shows it only with the headings of its first line."""


def each_line(source: Source) -> Selection:
    return Selection(source, [line_span(source, index) for index in range(len(source.lines))])


def keep_lines(selection: Selection, indexes: Iterable[int]) -> None:
    """Put these lines ahead of everything else, whatever the compressor made of them."""
    source = selection.source
    for index in indexes:
        wanted = line_span(source, index, tier=_BEFORE_ALL)
        line = source.lines[index].strip()
        holders = [span for span in selection.spans if span.start < wanted.stop and wanted.start < span.stop]
        showing = [span for span in holders if span.text is None or line in span.text]
        for span in showing:
            span.tier = _BEFORE_ALL
        if holders and not showing:  # it was folded into a count or a table, so it is added after that
            wanted.start = wanted.stop = max(span.stop for span in holders)
            wanted.text = line
        if not showing:
            selection.spans.append(wanted)
