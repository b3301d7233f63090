"""The one chooser: which spans of a Selection fit a budget, markers included."""

import heapq
from bisect import bisect_left, insort
from collections import defaultdict

from tinyjuice.errors import DeclinedError
from tinyjuice.store import token_for
from tinyjuice.views.budget import Budget
from tinyjuice.views.layout import shown_text
from tinyjuice.views.owners import Owners
from tinyjuice.views.selection import Selection, Span
from tinyjuice.views.view import Draft, draft

_CANDIDATE_BUDGETS = 12  # candidates past this many budgets' worth of text are never reached, so never counted
_BLANK_CHARS = 8  # a longer stretch is taken for a gap without being read
_FILL_ROUNDS = 3
_FULL_ENOUGH = 0.975


def choose(selection: Selection, budget: Budget) -> Draft:
    """Fill the budget by estimate, then correct against the measured text. Raises DeclinedError if nothing fits."""
    token = token_for(selection.source.text)
    owners = Owners(selection)
    if selection.spans and sum(map(_length, selection.spans)) <= budget.chars:
        view = draft(selection, owners.with_all(selection.spans), token, selection.focus)
        if budget.fits(view.measured_text):
            return view
    chooser = _Chooser(selection, budget, owners)

    def measured() -> tuple[Draft, int]:
        view = draft(selection, chooser.chosen, token, chooser.focus())
        return view, budget.limit - budget.measure(view.measured_text)

    view, room = measured()
    for _ in range(_FILL_ROUNDS):
        if room <= budget.limit * (1 - _FULL_ENOUGH) or not chooser.fill(room):
            break
        view, room = measured()
    while room < 0 and chooser.chosen:
        chooser.shed(-room)
        view, room = measured()
    if not chooser.chosen:
        raise DeclinedError("nothing fits the budget")
    return view


class _Chooser:
    """Greedy by priority. A span's cost includes the markers it opens or closes, so kept text tends to join up."""

    def __init__(self, selection: Selection, budget: Budget, owners: Owners) -> None:
        self.selection, self.owners = selection, owners
        self.text = selection.source.text
        self.candidates = _shortlist(selection, budget)
        self.budget = budget
        spans = list({*self.candidates, *(span.parent for span in self.candidates if span.parent)})
        self.sizes = dict(zip(spans, budget.measure_each(list(map(self._row, spans))), strict=True))
        lines = self.text.count("\n") + 1
        self.marker_size = budget.measure(f"[... {lines}-{lines}]\n" if lines > 2 else "[... bytes 10000-20000]\n")
        self.chosen: dict[Span, int] = {}  # in the order taken, with the estimated cost of each
        self.takes: list[int] = []  # how many of those came together
        self.bounds: list[tuple[int, int]] = []

    def fill(self, room: int) -> bool:
        """Take spans worth up to `room`, and say whether any was taken."""
        candidates = self.candidates
        taken_before = len(self.chosen)
        heap = [self._priority(index) for index, span in enumerate(candidates) if span not in self.chosen]
        heapq.heapify(heap)
        while heap:
            index = heapq.heappop(heap)[-1]
            span = candidates[index]
            if span in self.chosen or self.sizes[span] > room + self.marker_size:  # it closes one gap at the most
                continue
            lacking = self.owners.lacking(span, self.chosen)
            if sum(map(self._own_cost, lacking)) > room:
                continue
            self.takes.append(len(lacking))
            for needed in lacking:
                self.chosen[needed] = self._own_cost(needed)
                insort(self.bounds, (needed.start, needed.stop))
                room -= self.chosen[needed]
            for neighbour in (index - 1, index + 1):
                if 0 <= neighbour < len(candidates) and candidates[neighbour] not in self.chosen:
                    heapq.heappush(heap, self._priority(neighbour))
        return len(self.chosen) > taken_before

    def shed(self, excess: int) -> None:
        """Give back the latest spans, each with the owners that came for it."""
        while self.chosen and excess > 0:
            for _ in range(self.takes.pop()):
                span, cost = self.chosen.popitem()
                self.bounds.remove((span.start, span.stop))
                excess -= max(cost, self.sizes[span], 1)

    def focus(self) -> int | None:
        if self.selection.focus is not None:
            return self.selection.focus
        left_out = [span for span in self.candidates if span not in self.chosen and span.stop > span.start]
        best = min(left_out, key=lambda span: (span.tier, -span.score), default=None)
        if best is None or not self.selection.focus_lines:
            return best.start if best else None
        gaps: defaultdict[int, list[Span]] = defaultdict(list)  # a longer read should get the most that it can
        for span in left_out:
            if span.tier == best.tier:
                gaps[bisect_left(self.bounds, (span.start, span.stop))].append(span)
        return max(gaps.values(), key=lambda gap: sum(span.score * _length(span) for span in gap))[0].start

    def _priority(self, index: int) -> tuple[int, float, int]:
        span = self.candidates[index]
        if not self.selection.per_token:
            return span.tier, -span.score, index
        # A heading serves all the lines under it, so no one of them is ranked by its cost.
        cost = max(self._cost(span) if span.parent else self._own_cost(span), 1)
        return span.tier, -span.score / cost, index

    def _cost(self, span: Span) -> int:
        return sum(map(self._own_cost, self.owners.lacking(span, self.chosen)))

    def _own_cost(self, span: Span) -> int:
        place = bisect_left(self.bounds, (span.start, span.stop))
        before = self.bounds[place - 1][1] if place else 0
        after = self.bounds[place][0] if place < len(self.bounds) else len(self.text)
        markers = self._is_gap(before, span.start) + self._is_gap(span.stop, after) - self._is_gap(before, after)
        if span not in self.sizes:  # an owner
            self.sizes[span] = self.budget.measure(self._row(span))
        return self.sizes[span] + markers * self.marker_size

    def _row(self, span: Span) -> str:
        text = shown_text(self.text, span)
        return f"{text}\n" if text else ""

    def _is_gap(self, start: int, stop: int) -> bool:
        return stop - start > _BLANK_CHARS or (stop > start and not self.text[start:stop].isspace())


def _length(span: Span) -> int:
    return span.stop - span.start if span.text is None else len(span.text)


def _shortlist(selection: Selection, budget: Budget) -> list[Span]:
    """The candidates that could be reached, in the order of the text."""
    room = budget.chars * _CANDIDATE_BUDGETS
    too_long = room
    shortlist = []
    for span in sorted(selection.spans, key=lambda span: (span.tier, -span.score, span.start)):
        if _length(span) < too_long:
            shortlist.append(span)
            room -= min(_length(span), budget.chars // 4) + 1  # a long span may be passed over, so it counts for less
            if room < 0:
                break
    return sorted(shortlist, key=lambda span: (span.start, span.stop))
