"""A listing becomes a reply: whole if it all fits, otherwise in part with a token for the rest."""

from collections.abc import Sequence

from tinyjuice import InputError
from tinyjuice.errors import DeclinedError
from tinyjuice.text import join_lines
from tinyjuice.views import Budget, Selection, Subject, Unstored, present
from tinyjuice_mcp.runtime import Context, Reply

# The files are still on disk, so the results stand when the store fails.
_UNSTORED = Unstored("spans", "To see the rest, narrow path or raise the limits.")


def reply_with(
    selection: Selection, max_tokens: int, context: Context, *, kind: str, notes: Sequence[str] = ()
) -> Reply:
    selection.note = join_lines(selection.note, *notes)
    subject = Subject(selection.source.text, kind, step=kind)
    try:
        result = present(selection, Budget(max_tokens), context.store, subject, unstored=_UNSTORED)
    except DeclinedError as error:
        raise InputError(f"Not even one path fits max_tokens={max_tokens}. Raise it.") from error
    if result.report.warning:
        return Reply(result.body, result.footer, (result.report,))
    return Reply(result.text, reports=(result.report,))
