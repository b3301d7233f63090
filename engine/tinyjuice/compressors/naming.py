"""A list of names that leads a view. It is one span, so it is cut to the budget here, and says what it leaves out."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from tinyjuice.compressors.plain import Plain
from tinyjuice.views.budget import Budget

_NOTES_TOKENS = 45  # the label, one marker and the note on what is not named
_MAX_ASIDES_SHARE = 0.5


def room_for_names(plain: Plain, asides: Sequence[tuple[int, int]]) -> Budget:
    """What is left beside the frame, and the asides and stderr, which go first."""
    request = plain.request
    budget = request.budget if request.budget.fits(request.text) else request.budget.saving_on(request.text)
    others = "".join(plain.text[start:stop] for start, stop in asides) + request.text[len(plain.stdout) :]
    most = budget.share(_MAX_ASIDES_SHARE)
    taken = most.measure(others) if most.fits(others) else most.limit
    blocks = len({start for start, _ in asides} - {stop for _, stop in asides})
    taken = min(taken + blocks * budget.marker_size, most.limit)
    return Budget(max(budget.inside_frame.limit - _NOTES_TOKENS - taken, 0))


def most_that_fit(total: int, listing: Callable[[int], str], room: Budget) -> int:
    """The largest count, up to `total`, whose listing fits."""
    most = min(total, room.limit)  # each takes a token at least
    if room.fits(listing(most)):
        return most
    return bisect_left(range(1, most), True, key=lambda count: not room.fits(listing(count)))
