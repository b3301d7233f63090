"""The one road from a Selection to what an agent is shown: the whole text, a partial view, or an unstored result."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from tinyjuice.errors import StoreError
from tinyjuice.secrets import masking_note
from tinyjuice.store import Receipt, ReplyStore, Store, keep, token_for
from tinyjuice.text.wording import join_lines
from tinyjuice.views import markers
from tinyjuice.views.budget import Budget, require_saving
from tinyjuice.views.chooser import choose
from tinyjuice.views.result import Result, Step, result_of
from tinyjuice.views.selection import Selection
from tinyjuice.views.view import Draft, PartialView, WholeView, draft

_GAP_RANGE = re.compile(r"^\[\.\.\. \d+-\d+(?: of the listing:)?", re.MULTILINE)  # "[... 12-40 of the listing:"
_REASON_CHARS = 200  # a caller's own store may say anything


@dataclass(frozen=True, slots=True)
class Subject:
    """What a view stands for, and what its report says of it."""

    text: str
    kind: str
    step: str
    """The report's name for what made the selection, such as "stub" or "head and tail"."""
    secrets_masked: int = 0
    source: str = ""
    """The masked text from which the selection's was extracted. It is stored under a token of its own."""
    source_words: str = "extracted text; the source"

    @property
    def source_note(self) -> str:
        return f"[{self.source_words} is {markers.retrieve_call(token_for(self.source))}]" if self.source else ""


@dataclass(frozen=True, slots=True)
class Unstored:
    """What to show when the store fails, for a caller that cannot pass its whole text on."""

    shows: Literal["start", "end", "spans"]
    """An exact page from one end, or the chosen spans if what they list can be found again, as files can."""
    advice: str
    """A sentence on how else to see the rest."""


def present(
    selection: Selection,
    budget: Budget,
    store: Store | None,
    subject: Subject,
    *,
    instead_of: str | None = None,
    min_saving: float = 0.0,
    unstored: Unstored | None = None,
) -> Result:
    """`selection` is over masked text. What its spans do not cover is never shown, whatever the budget.

    Raises DeclinedError if no span fits, or if the view does not save `min_saving` on the text that it would be shown
    `instead_of`. Raises StoreError if the store fails and there is no `unstored`.
    """
    noted = replace(selection, note=join_lines(selection.note, subject.source_note))
    reply_store = None if store is None else ReplyStore(store)
    partial = None
    try:
        if instead_of is None and (whole := _whole(noted, budget, subject)):
            _keep_source(reply_store, subject)
            return _result(whole, subject, Step(subject.step, False, "fits the budget"))
        if subject.source and subject.text != selection.source.text and _is_one_whole_span(selection):
            noted.label = markers.label(noted.label, "all of the extracted text")  # only its source is partly shown
        masked = f"{subject.secrets_masked} masked" if subject.secrets_masked else ""
        if not noted.label.endswith(masked):  # a view that is narrowed again already says so
            noted.label = markers.label(noted.label, masked)
        partial = choose(noted, budget)
        if instead_of is not None:
            require_saving(partial.measured_text, instead_of, min_saving)
        _keep_source(reply_store, subject)
        receipt = keep(reply_store, selection.source.text)
        return _result(partial.render(receipt), subject, Step(subject.step, True))
    except StoreError as error:
        if unstored is None:
            raise
        reason = str(error)[:_REASON_CHARS].rstrip(".")
    explanation = f"{unstored.advice} There is no token, because {reason}"
    if partial and unstored.shows == "spans":
        view = _without_token(selection, partial, explanation)
    else:
        view = _one_end(selection, budget, subject, explanation, from_end=unstored.shows == "end")
    return _result(view, subject, Step(subject.step, False, reason, failed=True))


def room_in(selection: Selection, budget: Budget) -> int:
    """The budget less the exact first line, markers and footer of a view of `selection` that shows no span."""
    frame = draft(selection, [], token_for(selection.source.text), selection.focus)
    return budget.limit - budget.measure(frame.measured_text)


def _whole(selection: Selection, budget: Budget, subject: Subject) -> WholeView | None:
    """None unless the spans are all of the subject's own text, as it is written, and fit."""
    text = selection.source.text
    if text != subject.text:
        return None
    spans = {*selection.spans, *(span.parent for span in selection.spans if span.parent)}
    if sum(span.stop - span.start for span in spans if span.text is None) < len(text):
        return None
    body = _labelled(selection, text.removesuffix("\n")) if selection.label else text
    view = WholeView(body, join_lines(selection.note, masking_note(body)))
    return view if budget.fits(join_lines(view.body, view.footer)) else None


def _is_one_whole_span(selection: Selection) -> bool:
    extents = [(span.start, span.stop, span.text) for span in selection.spans[:2]]
    return extents == [(0, len(selection.source.text), None)]


def _keep_source(store: Store | None, subject: Subject) -> None:
    if subject.source and keep(store, subject.source) != Receipt.of(subject.source):
        raise StoreError("the store gave a receipt for another text")


def _without_token(selection: Selection, partial: Draft, explanation: str) -> WholeView:
    rows = partial.measured_text.split("\n")[1:-1]  # the first line and the footer hold the token
    return WholeView(
        _labelled(selection, _GAP_RANGE.sub("[...", "\n".join(rows))), f"[not all is shown. {explanation}]"
    )


def _one_end(selection: Selection, budget: Budget, subject: Subject, explanation: str, from_end: bool) -> WholeView:
    source_footer = join_lines(selection.note, masking_note(subject.source))
    if subject.source and budget.fits(join_lines(subject.source, source_footer)):
        return WholeView(subject.source, source_footer)
    text = selection.source.text

    def footer(page: str) -> str:
        extent = f"{'last' if from_end else 'first'} {len(page)} of {len(text)} characters"
        return join_lines(selection.note, masking_note(page), f"[{extent}. {explanation}]")

    room = budget.less(f"\n{footer(text)}")
    page = room.end_of(text) if from_end else room.start_of(text)
    return WholeView(page, footer(page))


def _labelled(selection: Selection, body: str) -> str:
    return f"[{selection.label}]\n{body}"


def _result(view: WholeView | PartialView, subject: Subject, step: Step) -> Result:
    return result_of(subject.text, view, kind=subject.kind, steps=(step,), secrets_masked=subject.secrets_masked)
