"""Keep a view's markers few: by showing the context that leads to a change, or by making one gap of two."""

from typing import NamedTuple

from tinyjuice.compressors.diff import tiers
from tinyjuice.text.diffs import File
from tinyjuice.text.hunks import Style
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Span

_LEAD_IN_CHARS = 400
_SURELY_FULL = 1.3  # budgets' worth of text


class HunkSpans(NamedTuple):
    file: File
    style: Style
    header: Span
    """Its parent is its file's heading."""
    parts: list[Span]


def joined(text: str, names: list[Span], hunks: list[HunkSpans], budget: Budget) -> list[Span]:
    """The parts to offer. Every change comes before any context if they all fit. Otherwise the logic does."""
    for hunk in hunks:
        _absorb_short_context(hunk, Budget(budget.marker_size + 1).chars)  # a marker, with the word "context"
    parts = [part for hunk in hunks for part in hunk.parts]
    last_tier, lead_tier = tiers.REMARKS, tiers.CHANGE_CONTEXT
    if not _fit(text, [*names, *(part for part in parts if part.tier <= last_tier)], budget, markers_share=0.6):
        last_tier, lead_tier = tiers.OLD_LOGIC, tiers.LOGIC_CONTEXT
    lead_ins = [pair for hunk in hunks for pair in _lead_ins(hunk) if pair[1].tier <= last_tier]
    wanted = [*names, *(part for part in parts if part.tier <= last_tier), *(context for context, _ in lead_ins)]
    if not _fit(text, wanted, budget):
        _close_up(text, hunks, set(names))
    offered = [part for hunk in hunks for part in hunk.parts]
    for context, change in lead_ins:
        context.tier, context.score, context.parent = lead_tier, 1 / (context.stop - context.start), change
    return offered


def reachable(text: str, spans: list[Span], budget: Budget) -> list[Span]:
    """Less the tiers below one that fills the budget, which would only plug its last room with scraps."""
    room = budget.chars * _SURELY_FULL
    for tier in range(tiers.NAMES, tiers.SKIPPED):
        room -= sum(len(_shown(text, span)) for span in spans if span.tier == tier)
        if room < 0 and tier >= tiers.NEW_LOGIC:
            return [span for span in spans if span.tier <= tier]
    return spans


def _is_context(span: Span, hunk: HunkSpans) -> bool:
    """Whole lines of it, and not the piece of a long line."""
    return span.tier == tiers.CONTEXT and span.parent is hunk.header


def _absorb_short_context(hunk: HunkSpans, max_chars: int) -> None:
    kept: list[Span] = []
    for part in hunk.parts:
        follows_change = kept and kept[-1].stop == part.start and kept[-1].tier < tiers.CONTEXT
        if follows_change and _is_context(part, hunk) and part.stop - part.start <= max_chars:
            kept[-1].stop = part.stop
        else:
            kept.append(part)
    hunk.parts[:] = kept


def _lead_ins(hunk: HunkSpans) -> list[tuple[Span, Span]]:
    """Each short context that joins a change to the header or to the change before, with the change after it."""
    spans = [hunk.header, *hunk.parts]
    return [
        (context, change)
        for before, context, change in zip(spans, spans[1:], spans[2:], strict=False)
        if _is_context(context, hunk) and tiers.CONTEXT not in (before.tier, change.tier)
        if (before.stop, context.stop) == (context.start, change.start) and change.start - before.stop <= _LEAD_IN_CHARS
    ]


def _close_up(text: str, hunks: list[HunkSpans], names: set[Span]) -> None:
    """Drop the context around each hunk, and show its header above the one gap that is left between two hunks.

    A header never moves above an earlier hunk's changes, which its gap would then count as its own.
    """
    ends: dict[Span | None, int] = {name: name.stop for name in names}  # of what is offered under each heading
    for file, style, header, parts in hunks:
        changes = [place for place, part in enumerate(parts) if part.tier != tiers.CONTEXT]
        parts[:] = parts[changes[0] : changes[-1] + 1] if changes else []
        if not parts:
            continue
        end = ends.get(header.parent, header.start)
        is_clear = end < header.start and style.count(text, max(end, file.body), header.start) == (0, 0)
        if is_clear and parts[0].start > header.stop and text[end - 1 : end] in ("\n", ""):
            header.text = text[header.start : header.stop - 1]
            header.start = header.stop = end
        ends[header.parent] = parts[-1].stop


def _fit(text: str, spans: list[Span], budget: Budget, markers_share: float = 1) -> bool:
    """Whether a view of these, their hunks' headers and their markers would fit."""
    shown = {*spans, *(span.parent for span in spans if span.parent)}
    gaps = len({span.stop for span in shown} - {span.start for span in shown if span.stop > span.start})
    marker_size = budget.marker_size * 1.5 * markers_share  # with its reason
    room = Budget(max(budget.inside_frame.limit - int(gaps * marker_size), 0))
    return room.fits("".join(_shown(text, span) for span in sorted(shown, key=lambda span: (span.start, span.stop))))


def _shown(text: str, span: Span) -> str:
    return text[span.start : span.stop] if span.text is None else f"{span.text}\n"
