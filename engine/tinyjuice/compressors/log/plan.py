"""The lines that a view should hold, by tier and score, and the Selection that follows from them."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.clipping import LONG_LINE_CHARS, clipped
from tinyjuice.compressors.log.reading import Log
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.ranking import relevance
from tinyjuice.text.tokens import count_each
from tinyjuice.views.selection import Selection, Span

VERDICT, ASKED, NAMED, EXPLAINED, DETAIL = range(5)
"""The tiers: how the run ended, what the query asks for, what failed, a message for each cause, and the rest."""

_FRAME_TOKENS = 70  # a view's first line and footer
_MARKER_TOKENS = 8
_CHARS_PER_TOKEN = 3.3  # logs are denser than prose
_OFFERED_BUDGETS = 2  # the chooser needs some choice, but counts all that it is offered

_LENGTH_POWER = 0.5  # a line twice as long says more, but not twice as much
_PASSAGE_TOKENS = 50
_BRIDGE_TOKENS = 20  # lines that cost little more than their marker are better shown
_BRIDGE_SCORE = 0.05
_MOST_BLANKS = 8
_OPENS_PASSAGE = sign.FAILED | sign.ERROR | sign.DIAGNOSTIC
_KIND = sign.ROUTINE | sign.EPILOGUE

_QUERY_SHARE = 0.5  # of the budget, so that a common word cannot push a failure out
_MATCH_WEIGHT = 0.8
_MATCH_CONTEXT_FLOOR = 0.25
_WEAKEST_MATCH = 1 / 3  # of the best
_TOKENS_PER_MATCH = 10
_SEARCHED_CHARS = 20_000

_EXPLAINED_GAP_LINES = 25  # a shorter gap is not worth the tokens of a reason


class Plan:
    def __init__(self, request: Request, log: Log, scores: scoring.Scores | None = None) -> None:
        """Starts with the query's matches, if there is a query."""
        self.request, self.log, self.scores = request, log, scores or {}
        self.budget = request.max_tokens - _FRAME_TOKENS
        self.tiers: dict[int, int] = {}
        self.spent = 0
        """Tokens that the promoted lines and their markers take."""
        self.counts: dict[int, int] = {}
        """For a line that stands for others like it, how many there are."""
        self.block_stops: set[int] = set()
        """The line after each failure's block, which must not weigh down the block's last lines."""
        self._tokens: dict[int, int] = {}
        self._reasons: dict[tuple[int, int], str] = {}
        if request.query.strip():
            self._ask()

    def cost(self, index: int) -> float:
        """A rough token count for the line, as it would be clipped."""
        return min(len(self.log.lines[index].strip()), LONG_LINE_CHARS) / _CHARS_PER_TOKEN + 1

    def affords(self, groups: Iterable[Iterable[int]], share: float) -> bool:
        """Whether these lines and the markers between them would take at most `share` of the budget."""
        room, placed = self.budget * share, set(self.tiers)
        return all((room := room - self._place(group, placed)) >= 0 for group in groups)

    def promote(self, groups: Iterable[Iterable[int]], tier: int, share: float) -> None:
        """Move groups of lines up to `tier`: the first, then as many more as keep within `share` of the budget."""
        limit, placed = self.spent + self.budget * share, set(self.tiers)
        for rank, group in enumerate(map(tuple, groups)):
            price = self._place(group, placed)
            if rank and self.spent + price > limit:
                return
            self.spent += price
            for index in group:
                self.tiers[index] = min(tier, self.tiers.get(index, DETAIL))
                self.scores[index] = max(1 + 1 / (1 + rank), self.scores.get(index, 0))

    def selection(self) -> Selection:
        spans = [span for passage in self._passages() for span in self._spans(passage)]
        return Selection(self.request.source, spans, self._describe_gap, per_token=True)

    def _ask(self) -> None:
        """Put the query's matches first, and offer the lines round them."""
        matches = _matches(self.request, self.log)
        context = scoring.spread(self.log, dict.fromkeys(matches, _MATCH_WEIGHT), _MATCH_CONTEXT_FLOOR)
        scoring.raise_to(self.scores, scoring.discounted(self.log, context))
        self.promote(([index] for index in matches), ASKED, _QUERY_SHARE)

    def _place(self, group: Iterable[int], placed: set[int]) -> int:
        """Add the lines to `placed`, and give the tokens that this adds to a view."""
        price = 0
        for index in group:
            if index not in placed:
                if index not in self._tokens:
                    self._tokens[index] = count_each([self._shown(index)[:LONG_LINE_CHARS] + "\n"])[0]
                neighbours = sum(self._beside(index, step) in placed for step in (-1, 1))
                price += self._tokens[index] + _MARKER_TOKENS * (1 - neighbours)
                placed.add(index)
        return price

    def _beside(self, index: int, step: int) -> int:
        near = index + step
        return near + step if 0 <= near < len(self.log.lines) and self.log.is_blank(near) else near

    def _shown(self, index: int) -> str:
        return self.log.lines[index] + tally(self.counts.get(index, 1))

    def _describe_gap(self, start: int, stop: int) -> str:
        if (start, stop) not in self._reasons:
            source = self.request.source
            first = source.line_at(start - 1) + 1 if start else 0
            lines = range(first, source.line_at(stop) + (stop == len(source.text)))
            self._reasons[start, stop] = _gap_reason(self.log, lines) if len(lines) >= _EXPLAINED_GAP_LINES else ""
        return self._reasons[start, stop]

    def _offered(self) -> list[int]:
        room, offered = float(self.request.max_tokens * _OFFERED_BUDGETS), set(self.tiers)
        for index in sorted(self.scores, key=self.scores.__getitem__, reverse=True):
            if self.scores[index] < scoring.FLOOR or room < 0:
                break
            offered.add(index)
            room -= self.cost(index)
        return sorted(offered)

    def _passages(self) -> Iterator[list[int]]:
        """Neighbouring lines of like standing, which are shown together so that a block has no holes."""
        passage: list[int] = []
        size = 0.0
        for index in self._bridged(self._offered()):
            if passage and (size > _PASSAGE_TOKENS or not self._continues(passage[-1], index)):
                yield passage
                passage, size = [], 0
            passage.append(index)
            size += self.cost(index)
        if passage:
            yield passage

    def _bridged(self, indexes: list[int]) -> Iterator[int]:
        for index, following in pairwise([*indexes, len(self.log.lines)]):
            yield index
            between = range(index + 1, following)
            if 0 < len(between) <= _MOST_BLANKS and sum(map(self.cost, between)) <= _BRIDGE_TOKENS:
                self.scores.update(bridge := dict.fromkeys(self.log.said(between), _BRIDGE_SCORE))
                yield from bridge

    def _continues(self, above: int, index: int) -> bool:
        log = self.log
        return (
            index == above + 1
            and above not in self.tiers
            and index not in self.tiers
            and index not in self.block_stops
            and not log.signs[index] & _OPENS_PASSAGE
            and not (log.signs[above] ^ log.signs[index]) & _KIND
            and scoring.is_library_frame(log, above) == scoring.is_library_frame(log, index)
            and max(len(log.lines[above]), len(log.lines[index])) <= LONG_LINE_CHARS
        )

    def _spans(self, passage: list[int]) -> list[Span]:
        first, lines, starts = passage[0], self.log.lines, self.request.source.starts
        tier = self.tiers.get(first, DETAIL)
        worth = sum(self.scores[index] * self.cost(index) ** _LENGTH_POWER for index in passage)
        if len(lines[first]) > LONG_LINE_CHARS and (pieces := clipped(self.request, self.log, first, worth)):
            for piece in pieces:
                piece.tier = DETAIL if piece.tier else tier
            return pieces
        # Blank lines ride along, since their timestamps would otherwise make each one a gap.
        below = range(passage[-1] + 1, min(passage[-1] + 1 + _MOST_BLANKS, len(lines)))
        stop = next((index for index in below if not self.log.is_blank(index) or index in self.tiers), below.stop)
        text = "\n".join(map(self._shown, passage)) + "\n" * (stop > below.start)
        return [Span(starts[first], starts[stop], worth, tier, text)]


def tally(count: int) -> str:
    return f" [×{count}]" if count > 1 else ""


def _matches(request: Request, log: Log) -> list[int]:
    """The lines that match the query, best first, with no line twice."""
    places = {line: index for index, line in enumerate(log.lines)}
    found = relevance(request.query, [line[:_SEARCHED_CHARS] for line in places])
    scores = dict(zip(places.values(), found, strict=True))
    best = heapq.nlargest(request.max_tokens // _TOKENS_PER_MATCH, scores, key=scores.__getitem__)
    return [index for index in best if scores[index] > scores[best[0]] * _WEAKEST_MATCH]


def _gap_reason(log: Log, lines: range) -> str:
    """Say what a reader might go back for, or that there is nothing of the kind."""
    kinds = Counter(map(log.signs.__getitem__, log.marked_in(lines)))

    def count(wanted: int) -> int:
        return sum(number for signs, number in kinds.items() if signs & wanted and not signs & sign.EPILOGUE)

    if errors := count(sign.FAILED | sign.ERROR):
        return f"{errors} error line{'s' * (errors > 1)}"
    if (warnings := count(sign.WARNING)) > 1:
        return f"{warnings} warning lines"
    mostly = ((sign.PASSED, "passing"), (sign.PROGRESS, "progress"), (sign.FRAME, "frames"))
    return next((reason for wanted, reason in mostly if count(wanted) * 2 > len(lines)), "")
