"""The one renderer: a Selection becomes text here, and only against the store's receipt."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from tinyjuice.secrets import masking_note
from tinyjuice.store import Receipt
from tinyjuice.text.source import count_bytes
from tinyjuice.text.wording import join_lines
from tinyjuice.views import markers
from tinyjuice.views.layout import Gap, Layout, lay_out
from tinyjuice.views.markers import Range
from tinyjuice.views.selection import Selection, Span

# The footer's example call should be a small read.
_SUGGESTED = {"lines": 120, "bytes": 8000}
_LINES_BEFORE_FOCUS = 30


@dataclass(frozen=True, slots=True)
class WholeView:
    """Text that leaves nothing out."""

    body: str
    footer: str = ""


@dataclass(frozen=True, slots=True)
class PartialView:
    """Text that leaves something out, which the receipt says can be had back."""

    body: str
    footer: str
    receipt: Receipt
    shown: Selection | None = field(default=None, compare=False, repr=False)
    """The selection that it was drawn from, with only the spans that it shows."""

    def __post_init__(self) -> None:
        if not isinstance(self.receipt, Receipt):
            raise TypeError("a partial view needs the Receipt that Store.put returned")


@dataclass(frozen=True, slots=True)
class Draft:
    """A view that has been measured but may not be shown, since its original is not stored yet."""

    token: str
    _body: str
    _footer: str
    _shown: Selection

    @property
    def measured_text(self) -> str:
        return join_lines(self._body, self._footer)

    def render(self, receipt: Receipt) -> PartialView:
        if not isinstance(receipt, Receipt) or receipt.token != self.token:
            raise TypeError("a partial view needs the Receipt that Store.put returned for its text")
        return PartialView(self._body, self._footer, receipt, self._shown)


def draft(selection: Selection, chosen: Collection[Span], token: str, focus: int | None) -> Draft:
    layout = lay_out(selection, chosen)
    body = "\n".join([markers.header(_extent(layout), selection.label, token), *layout.rows])
    suggestion = _suggestion(selection.source.text, layout.gaps, focus, selection.focus_lines)
    footer = join_lines(selection.note, masking_note(body), markers.footer(token, suggestion))
    return Draft(token, body, footer, replace(selection, spans=list(chosen), focus=focus))


def _extent(layout: Layout) -> str:
    omitted = {"lines": 0, "bytes": 0}
    for gap in layout.gaps:
        omitted[gap.range.unit] += gap.range.last - gap.range.first + 1
    if omitted["bytes"] and not omitted["lines"]:
        size = count_bytes(layout.text)
        return f"{size - omitted['bytes']} of {size} bytes"
    lines = layout.lines_passed
    return f"{lines - omitted['lines']} of {lines} lines"


def _suggestion(text: str, gaps: list[Gap], focus: int | None, focus_lines: int) -> Range | None:
    """A small range for the footer's example call: at the focus if a gap holds it, otherwise in the widest gap."""
    if not gaps:
        return None
    for gap in gaps:
        if focus is not None and gap.start <= focus < gap.stop:
            before = text[gap.start : focus]
            if gap.range.unit == "bytes":
                return _range_from(gap.range.first + count_bytes(before), gap.range)
            line = gap.range.first + before.count("\n")
            if focus_lines:
                return Range("lines", line, min(gap.range.last, line + min(focus_lines, _SUGGESTED["lines"]) - 1))
            return _range_from(line - _LINES_BEFORE_FOCUS, gap.range)
    gap = max(gaps, key=lambda gap: gap.stop - gap.start)
    is_preamble = focus is None and gap.start == 0 and gap.stop < len(text)  # its end leads up to the view
    return _range_from(gap.range.last if is_preamble else gap.range.first, gap.range)


def _range_from(first: int, gap: Range) -> Range:
    """Moved as far as it takes to lie inside the gap."""
    size = _SUGGESTED[gap.unit]
    first = max(gap.first, min(first, gap.last - size + 1))
    return Range(gap.unit, first, min(gap.last, first + size - 1))
