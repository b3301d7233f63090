"""What an offload returns: scored spans of the stored text. It builds no markers and counts no budget."""

from collections.abc import Callable
from dataclasses import dataclass

from tinyjuice.text.source import Source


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
    """If set, the example call is for just so many lines from `focus` on, such as one definition."""
