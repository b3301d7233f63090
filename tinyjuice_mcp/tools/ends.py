"""Output that may not be compacted but is too long to show: its exact ends, and the errors between them."""

from tinyjuice import Result, Store
from tinyjuice.errors import DeclinedError
from tinyjuice.secrets import mask
from tinyjuice.shell import add_errors, head_and_tail
from tinyjuice.views import Budget, Span, Subject, Unstored, present

_STEP = "head and tail"
_ADVICE = "To see it all, redirect it to a file and use file_read."


def ends_of(output: str, kind: str, exit_code: int | None, budget: Budget, store: Store) -> Result:
    masked = mask(output)
    selection = head_and_tail(masked.text, budget, _STEP if exit_code is None else f"{_STEP}, exit {exit_code}")
    add_errors(selection)
    unstored = Unstored("end" if exit_code else "start", _ADVICE)
    subject = Subject(output, kind, _STEP, masked.count)
    try:
        return present(selection, budget, store, subject, unstored=unstored)
    except DeclinedError:  # in a script that takes several tokens a character, not one line may fit
        end = budget.inside_frame.share(0.5).end_of(masked.text)
        selection.spans = [Span(len(masked.text) - len(end), len(masked.text))]
        return present(selection, budget, store, subject, unstored=unstored)
