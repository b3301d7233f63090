"""A focused read: the lines that answer a query, and the rest of the file as names in the markers between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tinyjuice.code.languages import Language
from tinyjuice.code.model import CALLABLES, VALUES, Definition, Structure
from tinyjuice.code.omissions import Omissions, noun_for
from tinyjuice.code.spans import Part, header_offsets, line_part, spans_for
from tinyjuice.reading.focus import Focus
from tinyjuice.retrieval.paging import with_numbers
from tinyjuice.text.source import Source
from tinyjuice.text.wording import join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.markers import label
from tinyjuice.views.selection import Selection, Span

_OUTLINE_TOKENS = 520
_MAX_HEADED_CLASSES = 8  # with so few, a line for each says whose the names below it are
_BRIDGED_CHARS = 60  # a marker, and the agent's doubt about it, cost as much
_BRIDGED_LINES = 8
_MAX_HEADER_LINES = 3  # of a longer signature, the first line says enough about a part of its body
_MAX_LISTED = 12
_MAX_NAME_CHARS = 60


def focused(
    source: Source,
    structure: Structure,
    language: Language,
    query: str,
    max_tokens: int,
    *,
    asked: Sequence[tuple[int, int]] = (),
    numbered: bool = False,
) -> Selection:
    """`asked` has line ranges to show whatever the query."""
    focus = Focus(source, structure, language)
    focus.choose(query)
    groups = [*(range(first, last + 1) for first, last in asked), *focus.groups]
    parts = list(_parts(source, structure.definitions, groups))
    spans = _bridged(source, spans_for(source, parts))
    shown_tokens = int(Budget.tokens_in(sum(span.stop - span.start for span in spans)))
    room = Budget(min(_OUTLINE_TOKENS, max(max_tokens - shown_tokens, max_tokens // 4)))
    names = _names(source, focus)
    omissions = Omissions(names, noun_for(language), room, last_named_tier=len(names))
    if numbered:
        for span in spans:
            if span.stop == source.starts[source.line_at(span.stop - 1) + 1]:  # a clipped line has a marker of its own
                rows = with_numbers(source.text[span.start : span.stop], source.line_at(span.start) + 1)
                span.text = rows.removesuffix("\n").removesuffix("\r")
    runner_up = _runner_up(source, focus, spans)
    return Selection(
        source,
        spans,
        omissions.describe,
        label=label("focused", structure.caveat),
        note=_note(focus),
        focus=source.starts[runner_up[0]] if runner_up else None,
        focus_lines=len(runner_up),
    )


def _runner_up(source: Source, focus: Focus, spans: list[Span]) -> list[int]:
    """The hidden lines of the next best passage, or else of the one nearest to the best lines."""
    shown = {line for span in spans for line in range(source.line_at(span.start), source.line_at(span.stop - 1) + 1)}
    centre = focus.groups[0][0] if focus.groups else 0
    for passage in sorted(focus.passages, key=lambda each: (-focus.scores[each], abs(each.lines[0] - centre))):
        hidden = [line for line in passage.lines if line not in shown]
        if passage.definition and len(hidden) > 1 and source.lines[hidden[0]].strip():
            return hidden
    return []


def _parts(source: Source, definitions: list[Definition], groups: Sequence[Sequence[int]]) -> Iterator[Part]:
    """Each line under the headers that enclose it. If there are few classes, the others' headers come last."""
    holders: list[Definition | None] = [None] * len(source.lines)
    wanted = {line for group in groups for line in group}
    for each in definitions:
        for line in wanted.intersection(range(each.header_first + 1, each.last + 1)):
            holders[line] = each
    headed: dict[Definition, int] = {}
    for tier, group in enumerate(groups):
        for line in group:
            yield line_part(source, line, line, tier, holder := holders[line], whole=True)
            while holder and holder not in headed:
                headed[holder], holder = tier, holder.parent
    classes = dict.fromkeys(each.parent for each in definitions if each.kind in CALLABLES and not each.is_local)
    if not groups or len(classes) <= _MAX_HEADED_CLASSES:
        for holder in [each for each in classes if each][:_MAX_HEADED_CLASSES]:
            headed.setdefault(holder, len(groups))
    for each, tier in headed.items():
        start, stop = header_offsets(source, each)
        if each.header_last - each.header_first >= _MAX_HEADER_LINES:
            stop = min(stop, source.starts[each.header_first + 1])
        yield Part(start, stop, tier, each.parent, each)
    if not headed and not groups:  # a view needs a line to hang its markers on
        first = definitions[0].header_first if definitions else 0
        yield line_part(source, first, first, 0)


def _bridged(source: Source, spans: list[Span]) -> list[Span]:
    for above, below in pairwise(spans):
        gap = source.text[above.stop : below.start]
        if gap.count("\n") <= _BRIDGED_LINES and 0 < len("".join(gap.split())) <= _BRIDGED_CHARS:
            above.stop = below.start
    return spans


def _names(source: Source, focus: Focus) -> list[Part]:
    """In the order in which they get room: what matches, outer before inner, and then what is near the best lines."""
    centre = focus.groups[0][0] if focus.groups else 0
    scores = {each.definition: score for each, score in focus.scores.items() if each.definition}
    scores = {each: score for each, score in scores.items() if score or each.is_outlined}

    def rank(each: Definition) -> tuple[bool, float, bool, bool, int]:
        is_asked = each.parent in focus.long_classes
        is_inner = each.parent is not None and not each.has_identity
        return not is_asked, -scores[each], each.kind in VALUES, is_inner, abs(each.first - centre)

    ranked = enumerate(sorted(scores, key=rank))
    return [Part(*header_offsets(source, each), tier, each.parent, each) for tier, each in ranked]


def _note(focus: Focus) -> str:
    absent = ", ".join(name[:_MAX_NAME_CHARS] for name in focus.absent[:_MAX_LISTED])
    uses = [str(line + 1) for line in sorted(focus.unshown_uses - focus.shown)]
    others = f" and {len(uses) - _MAX_LISTED} more" if len(uses) > _MAX_LISTED else ""
    return join_lines(
        f"[not in this file: {absent}]" if absent else "",
        f"[also used on lines {', '.join(uses[:_MAX_LISTED])}{others}]" if uses else "",
        "" if focus.groups or absent else "[no definition matches the query]",
    )
