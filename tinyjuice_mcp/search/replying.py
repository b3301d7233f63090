"""A listing becomes a reply: whole if it all fits, otherwise in part with a token for the rest."""

import re
from collections.abc import Sequence

from tinyjuice import StoreError
from tinyjuice.errors import DeclinedError, InputError
from tinyjuice.secrets import masking_note
from tinyjuice.store import keep
from tinyjuice.text.tokens import fits
from tinyjuice.views.budget import Budget
from tinyjuice.views.chooser import choose
from tinyjuice.views.result import Step, result_of
from tinyjuice.views.selection import Selection
from tinyjuice.views.view import PartialView, WholeView, join
from tinyjuice_mcp.runtime import Context, Reply

_GAP_RANGE = re.compile(r"^\[\.\.\. \d+-\d+(?: of the listing:)?", re.MULTILINE)


def reply_with(selection: Selection, max_tokens: int, context: Context, *, kind: str, notes: Sequence[str]) -> Reply:
    """`selection` is over masked text. What its spans do not cover is never shown, whatever the budget."""
    text, warning = selection.source.text, ""
    selection.note = "\n".join(notes)
    view: WholeView | PartialView | None = None
    spans = {*selection.spans, *(span.parent for span in selection.spans if span.parent)}
    if sum(span.stop - span.start for span in spans) == len(text):
        body = f"[{selection.label}]\n{text}".removesuffix("\n")
        view = WholeView(body, "\n".join(filter(None, [*notes, masking_note(body)])))
    if view is None or not fits(join(view.body, view.footer), max_tokens):
        try:
            draft = choose(selection, Budget(max_tokens))
        except DeclinedError as error:
            raise InputError(f"Not even one path fits max_tokens={max_tokens}. Raise it.") from error
        try:
            view = draft.render(keep(context.store, text))
        except StoreError as error:
            # The files are still on disk, so the results stand. Only what points into the listing has to go.
            rows = draft.measured_text.split("\n")[1:-1]
            view = WholeView(_GAP_RANGE.sub("[...", "\n".join([f"[{selection.label}]", *rows])))
            warning = f"[the rest could not be stored ({error}); to see it, narrow path or raise the limits]"
    result = result_of(text, view, kind=kind, steps=(Step(kind, True),))
    return Reply(result.text, warning, (result.report,))
