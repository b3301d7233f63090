"""The lines that a view should hold, by tier and score, and the Selection that follows from them."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.clipping import LONG_LINE_CHARS, clipped
from tinyjuice.compressors.log.reading import Log
from tinyjuice.ranking import relevance
from tinyjuice.selection import Selection, Span
from tinyjuice.transforms import Request

VERDICT, ASKED, NAMED, DETAIL = range(4)
"""The tiers: how the run ended, what the query asks for, which things failed, and the rest."""

LENGTH_WORTH = 0.5
PASSAGE_TOKENS = 50
BRIDGE_TOKENS = 20
_EXPLAINED_GAP_LINES = 25
MARKER_TOKENS = 7
_CHARS_PER_TOKEN = 3.3  # logs are denser than prose
_QUERY_SHARE = 0.5  # of the budget, so that a common word cannot push a failure out
_MATCH_WEIGHT = 0.8
_MOST_BLANKS = 8
REACH = 3  # budgets' worth of lines that are offered to the chooser


@dataclass(slots=True)
class Plan:
    request: Request
    log: Log
    scores: dict[int, float] = field(default_factory=dict)
    tiers: dict[int, int] = field(default_factory=dict)
    taken: set[int] = field(default_factory=set)
    """Lines that the caller makes its own spans for."""
    _reasons: dict[tuple[int, int], str] = field(default_factory=dict)

    def cost(self, index: int) -> float:
        """A rough token count for the line, as it would be clipped."""
        return min(len(self.log.lines[index].strip()), LONG_LINE_CHARS) / _CHARS_PER_TOKEN + 1

    def price(self, groups: Iterable[Iterable[int]]) -> float:
        """A rough token count for these lines and the markers between them."""
        indexes = {index for group in groups for index in group}
        return sum(self.cost(index) + MARKER_TOKENS * (index - 1 not in indexes) for index in indexes)

    def promote(self, groups: Iterable[Iterable[int]], tier: int, share: float) -> None:
        """Move groups of lines up to `tier`, in order, until they have taken `share` of the budget."""
        room = self.request.max_tokens * share
        for rank, group in enumerate(groups):
            if room <= 0:
                return
            for index in group:
                if self.tiers.get(index, DETAIL) > tier:
                    alone = index - 1 not in self.tiers and index + 1 not in self.tiers
                    room -= self.cost(index) + MARKER_TOKENS * alone
                    self.tiers[index] = tier
                    self.scores[index] = 1 + 1 / (1 + rank)

    def ask(self, matches: list[int]) -> None:
        """Put a query's matches first, and offer the lines round them."""
        context = scoring.spread(self.log, dict.fromkeys(matches, _MATCH_WEIGHT), _MATCH_WEIGHT / 3)
        for index, score in scoring.discounted(self.log, context).items():
            self.scores[index] = max(score, self.scores.get(index, 0))
        self.promote(([index] for index in matches), ASKED, _QUERY_SHARE)

    def selection(self) -> Selection:
        spans = [span for passage in self._passages() for span in self._spans(passage)]
        return Selection(self.request.source, spans, self.describe_gap, thrift=1)

    def describe_gap(self, start: int, stop: int) -> str:
        source = self.request.source
        first, last = source.line_at(start - 1) + 1 if start else 0, source.line_at(stop)
        if last - first < _EXPLAINED_GAP_LINES:
            return ""
        if (start, stop) not in self._reasons:
            self._reasons[start, stop] = _gap_reason(self.log.signs[first : last + (stop == len(source.text))])
        return self._reasons[start, stop]

    def _passages(self) -> Iterator[list[int]]:
        """Neighbouring lines of like standing, which are shown together so that a block has no holes."""
        room, offered = self.request.max_tokens * REACH, set(self.tiers)
        for index in sorted(self.scores, key=self.scores.__getitem__, reverse=True):
            offered.add(index)
            if (room := room - self.cost(index)) < 0:
                break
        passage: list[int] = []
        size = 0.0
        for index in self._bridged(sorted(offered)):
            if passage and (size > PASSAGE_TOKENS or not self._continues(passage[-1], index)):
                yield passage
                passage, size = [], 0
            passage.append(index)
            size += self.cost(index)
        if passage:
            yield passage

    def _bridged(self, indexes: list[int]) -> Iterator[int]:
        """The indexes, and the lines between two of them that cost little more than their marker would."""
        for index, following in pairwise([*indexes, len(self.log.lines)]):
            yield index
            between = range(index + 1, following)
            if between and len(between) <= _MOST_BLANKS and sum(map(self.cost, between)) <= BRIDGE_TOKENS:
                yield from (at for at in between if not self.log.is_blank(at) and at not in self.taken)

    def _continues(self, above: int, index: int) -> bool:
        lines, signs = self.log.lines, self.log.signs
        return (
            index == above + 1
            and above not in self.tiers
            and index not in self.tiers
            and not signs[index] & (sign.FAILED | sign.ERROR | sign.DIAGNOSTIC)
            and not (signs[above] ^ signs[index]) & (sign.ROUTINE | sign.LIBRARY | sign.EPILOGUE)
            and max(len(lines[above]), len(lines[index])) <= LONG_LINE_CHARS
        )

    def _spans(self, passage: list[int]) -> list[Span]:
        first, lines, starts = passage[0], self.log.lines, self.request.source.starts
        tier = self.tiers.get(first, DETAIL)
        worth = sum(self.scores.get(index, 0) * self.cost(index) ** LENGTH_WORTH for index in passage)
        if len(lines[first]) > LONG_LINE_CHARS and (pieces := clipped(self.request, self.log, first, worth)):
            for piece in pieces:
                piece.tier = DETAIL if piece.tier else tier
            return pieces
        # Blank lines ride along, since their timestamps would otherwise make each one a gap.
        stop = passage[-1] + 1
        limit = min(stop + _MOST_BLANKS, len(lines))
        while stop < limit and self.log.is_blank(stop) and stop not in self.scores:
            stop += 1
        text = "\n".join(lines[first : passage[-1] + 1]) + "\n" * (stop - passage[-1] - 1)
        return [Span(starts[first], starts[stop], worth, tier, text)]


def asked_for(request: Request, log: Log) -> list[int]:
    """The lines that match the query, best first, with no line twice."""
    if not request.query.strip():
        return []
    places = {line: index for index, line in enumerate(log.lines)}
    scores = dict(zip(places.values(), relevance(request.query, [line[:20_000] for line in places]), strict=True))
    best = heapq.nlargest(request.max_tokens // 10, scores, key=scores.__getitem__)
    return [index for index in best if scores[index] > scores[best[0]] / 3]


def _gap_reason(signs: list[int]) -> str:
    """Say what a reader might go back for, or that there is nothing of the kind."""
    kinds = Counter(signs)

    def count(flags: int) -> int:
        return sum(number for found, number in kinds.items() if found & flags and not found & sign.EPILOGUE)

    if errors := count(sign.FAILED | sign.ERROR):
        return f"{errors} error line{'s' * (errors > 1)}"
    if (warnings := count(sign.WARNING)) > 1:
        return f"{warnings} warning lines"
    for flags, reason in ((sign.PASSED, "passing"), (sign.PROGRESS, "progress"), (sign.FRAME, "frames")):
        if count(flags) * 2 > len(signs):
            return reason
    return ""
