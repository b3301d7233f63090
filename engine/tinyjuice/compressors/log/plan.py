"""The lines that a view should hold, by tier and score, and the Selection that follows from them.

The chooser does the fitting. A plan prices lines too, since what to rank first depends on what would fit: every
failure's name if they all do, and otherwise a few failures in full.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.clipping import LONG_LINE_CHARS, clipped
from tinyjuice.compressors.log.headings import log_headings
from tinyjuice.compressors.log.reading import Log
from tinyjuice.compressors.query_hits import term_patterns
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.headings import Headings
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import indexes_in
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span

VERDICT, ASKED, NAMED, EXPLAINED, DETAIL = range(5)
"""The tiers: how the run ended, what the query asks for, what failed, a message for each cause, and the rest."""

_OFFERED_BUDGETS = 2.2  # the chooser needs some choice, but counts all that it is offered
_LINE_END_CHARS = 3  # a line end costs as much as a few letters
_LENGTH_POWER = 0.5  # a line twice as long says more, but not twice as much
_PASSAGE_CHARS = 163  # a passage ends once it is longer: two or three lines
_BRIDGE_CHARS = 65  # lines that cost little more than their marker are better shown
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
_PLACED_MATCHES = 500

_EXPLAINED_GAP_LINES = 25  # a shorter gap is not worth the tokens of a reason
_PASSING_GAP_LINES = 3  # but beside one verdict, the reader must know that there were others


class Plan:
    def __init__(self, request: Request, log: Log, scores: scoring.Scores | None = None) -> None:
        """If there is a query, starts by promoting its matches and offering the lines round them."""
        self.request, self.log = request, log
        self.scores = scores or {}
        self.headings = request.shared(log_headings)
        self.budget = request.budget.inside_frame
        self.tiers: dict[int, int] = {}
        self.spent = 0
        """Tokens that the promoted lines and their markers take."""
        self.counts: dict[int, int] = {}
        """For a line that stands for others like it, how many there are."""
        self.block_stops: set[int] = set()
        """The line after each failure's block, which must not weigh down the block's last lines."""
        self._prices: dict[int, int] = {}
        if request.query.strip():
            matches = _matches(request, log, self.headings)
            context = scoring.spread(log, dict.fromkeys(matches, _MATCH_WEIGHT), _MATCH_CONTEXT_FLOOR)
            scoring.raise_to(self.scores, scoring.discounted(log, context))
            self.promote(([index] for index in matches), ASKED, _QUERY_SHARE)

    def length(self, index: int) -> int:
        """The characters that the line would take, once clipped."""
        return min(len(self.log.lines[index].strip()), LONG_LINE_CHARS) + _LINE_END_CHARS

    def affords(self, groups: Iterable[Sequence[int]], share: float) -> bool:
        """Whether these lines and the markers between them would take at most `share` of the budget."""
        return all(total <= self.budget.limit * share for _, total in self._priced(groups))

    def promote(self, groups: Iterable[Sequence[int]], tier: int, share: float = 1) -> None:
        """Move groups of lines up to `tier`: the first, then as many more as keep within `share` of the budget."""
        spent_before = self.spent
        for rank, (group, total) in enumerate(self._priced(groups)):
            if rank and total > self.budget.limit * share:
                return
            self.spent = spent_before + total
            for index in group:
                self.tiers[index] = min(tier, self.tiers.get(index, DETAIL))
                self.scores[index] = max(1 + 1 / (1 + rank), self.scores.get(index, 0))

    def promote_some(self, groups: Iterable[Sequence[int]], share: float, tier: int = EXPLAINED) -> None:
        """Move groups up to `tier` within `share` of the budget, which may be none of them."""
        self.promote(chain([()], groups), tier, share)

    def selection(self) -> Selection:
        spans = [span for passage in self._passages() for span in self._spans(passage)]
        return Selection(self.request.source, spans, cache(self._describe_gap), per_token=True, headings=self.headings)

    def _priced(self, groups: Iterable[Sequence[int]]) -> Iterator[tuple[Sequence[int], int]]:
        """Each group with its headings, and the tokens that it and those before it would add to the promoted lines."""
        total, placed = 0, set(self.tiers)
        for group in map(self.headings.with_all, groups):
            for index in group:
                if index in placed:
                    continue
                if index not in self._prices:
                    self._prices[index] = self.budget.measure(self._shown(index)[:LONG_LINE_CHARS] + "\n")
                neighbours = (self._beside(index, -1) in placed) + (self._beside(index, 1) in placed)
                total += self._prices[index] + self.budget.marker_size * (1 - neighbours)
                placed.add(index)
            yield group, total

    def _beside(self, index: int, step: int) -> int:
        near = index + step
        return near + step if 0 <= near < len(self.log.lines) and self.log.is_blank(near) else near

    def _shown(self, index: int) -> str:
        return self.log.lines[index] + tally(self.counts.get(index, 1))

    def _describe_gap(self, start: int, stop: int) -> str:
        source = self.request.source
        first = source.line_at(start - 1) + 1 if start else 0
        end = source.line_at(stop) + 1 if stop == len(source.text) else source.line_at(stop)
        if end - first >= _EXPLAINED_GAP_LINES:
            return _gap_reason(self.log, range(first, end))
        are_passing = (self.log.signs[index] & sign.PASSED for index in range(first, end))
        return "passing" if end - first >= _PASSING_GAP_LINES and all(are_passing) else ""

    def _offered(self) -> list[int]:
        room = self.request.budget.dense_chars * _OFFERED_BUDGETS
        offered = set(self.tiers)
        for index in sorted(self.scores, key=self.scores.__getitem__, reverse=True):
            if self.scores[index] < scoring.FLOOR or room < 0:
                break
            offered.add(index)
            room -= self.length(index)
        return sorted(offered)

    def _passages(self) -> Iterator[list[int]]:
        """Neighbouring lines of like standing, which are shown together so that a block has no holes."""
        passage: list[int] = []
        size = 0
        for index in self._bridged(self._offered()):
            if passage and (size > _PASSAGE_CHARS or not self._continues(passage[-1], index)):
                yield passage
                passage, size = [], 0
            passage.append(index)
            size += self.length(index)
        if passage:
            yield passage

    def _bridged(self, indexes: list[int]) -> Iterator[int]:
        """These lines, and any between them that are about as short as a marker."""
        for index, following in pairwise([*indexes, len(self.log.lines)]):
            yield index
            between = range(index + 1, following)
            if 0 < len(between) <= _MOST_BLANKS and sum(map(self.length, between)) <= _BRIDGE_CHARS:
                bridge = dict.fromkeys(self.log.non_blank(between), _BRIDGE_SCORE)
                self.scores.update(bridge)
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
        worth = sum(self.scores[index] * self.length(index) ** _LENGTH_POWER for index in passage)
        if len(lines[first]) > LONG_LINE_CHARS and (pieces := clipped(self.request, self.log, first, worth)):
            for piece in pieces:
                piece.tier = DETAIL if piece.tier else tier
            return pieces
        # Blank lines ride along, since their timestamps would otherwise make each one a gap.
        below = range(passage[-1] + 1, min(passage[-1] + 1 + _MOST_BLANKS, len(lines)))
        stop = next((index for index in below if not self.log.is_blank(index) or index in self.tiers), below.stop)
        text = "\n".join(map(self._shown, passage))
        if stop > below.start:
            text += "\n"
        return [Span(starts[first], starts[stop], worth, tier, text)]


def tally(count: int) -> str:
    return f" [×{count}]" if count > 1 else ""


def _matches(request: Request, log: Log, headings: Headings) -> list[int]:
    """The lines that match the query, best first, with no line twice. A line's headings count towards its match."""
    distinct = list(dict.fromkeys(log.lines))
    scores = dict(zip(distinct, relevance(request.query, [line[:_SEARCHED_CHARS] for line in distinct]), strict=True))
    best = heapq.nlargest(request.max_tokens // _TOKENS_PER_MATCH, scores, key=scores.__getitem__)
    matching = {line for line in best if scores[line] > scores[best[0]] * _WEAKEST_MATCH}
    places = [index for index, line in enumerate(log.lines) if line in matching]
    places = list(dict.fromkeys([*places[-_PLACED_MATCHES:], *{log.lines[at]: at for at in places}.values()]))
    terms = term_patterns(request.query)

    def rank(index: int) -> tuple[int, float, int]:
        placed = "\n".join(log.lines[at][:_SEARCHED_CHARS] for at in headings.with_all([index]))
        return sum(bool(term.search(placed)) for term in terms), scores[log.lines[index]], index

    firsts: dict[str, int] = {}
    for index in sorted(places, key=rank, reverse=True):
        firsts.setdefault(log.lines[index], index)
    return list(firsts.values())


def _gap_reason(log: Log, lines: range) -> str:
    """Say what a reader might go back for, or that there is nothing of the kind."""
    marked = indexes_in(log.marked, lines)
    kinds = Counter(map(log.signs.__getitem__, marked))

    def count(wanted: int) -> int:
        return sum(number for signs, number in kinds.items() if signs & wanted and not signs & sign.EPILOGUE)

    if destroyed := count(sign.DESTRUCTIVE):
        return f"{destroyed} to destroy or replace"
    if changes := count(sign.PLANNED):
        return counted(changes, "change")
    if errors := count(sign.FAILED | sign.ERROR):
        return counted(errors, "error line")
    if (warnings := count(sign.WARNING)) > 1:
        return f"{warnings} warning lines"
    mostly = ((sign.PASSED, "passing"), (sign.PROGRESS, "progress"), (sign.FRAME, "frames"))
    return next((reason for wanted, reason in mostly if count(wanted) * 2 > len(lines)), "")
