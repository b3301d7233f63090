"""Which rows are worth showing when some must go, and in what order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tinyjuice.compressors.tables.fields import KIND_FIELD, MAX_CATEGORIES, Field, Tally
from tinyjuice.compressors.tables.rows import MISSING, Missing

# Tiers, filled in this order. Tier 0 is for asides, such as stderr; STRUCTURE is for headers and a document's top keys.
URGENT, STRUCTURE, NOTABLE, REPEAT, ORDINARY = 1, 2, 3, 4, 5

_BEST_MATCHES = 10
_EXAMPLED_CATEGORIES = 10  # a field with this few values shows a row of each
_ROWS_PER_LATE_ROW = 4  # the first rows show the pattern; the last are often the newest
_RARE_SHARE = 0.05
MIN_ROWS_FOR_STATISTICS = 12
_URGENT_FAILURE_KINDS = 12  # with more, a field may be prose or code that only mentions failures
_URGENT_MENTIONS = 2  # so the rest of those share the budget with the other notable rows


@dataclass(slots=True)
class Pick:
    tier: int
    score: float
    fields: list[str] = field(default_factory=list)
    """The fields that make the row notable."""


class Mark(NamedTuple):
    """A reason to show a row that no one field's analysis gives."""

    row: int
    tier: int
    score: float
    name: str
    """The field that it concerns, or ""."""


def choose_rows(
    fields: dict[str, Field], count: int, matches: list[int], ordinary: int, marks: Iterable[Mark] = ()
) -> dict[int, Pick]:
    """Query matches, failures, the ends, outliers and rare values, then `ordinary` rows from both ends."""
    picks: dict[int, Pick] = {}

    def pick(row: int, tier: int, score: float, name: str = "") -> None:
        held = picks.setdefault(row, Pick(tier, score))
        if (tier, -score) < (held.tier, -held.score):
            held.tier, held.score = tier, score
        if name and name not in held.fields:
            held.fields.append(name)

    for rank, row in enumerate(matches):
        pick(row, URGENT if rank < _BEST_MATCHES else NOTABLE, 1 + 1 / (rank + 1))
    for found in fields.values():
        if not found.is_constant(count):
            for row, tier, score in _failures(found):
                pick(row, tier, score, found.name)
    for found in fields.values() if count >= MIN_ROWS_FOR_STATISTICS else ():
        for row, tier, score in _oddities(found, count):
            pick(row, tier, score, found.name if tier == NOTABLE else "")
    for mark in marks:
        pick(*mark)
    # The ends come before all but the best of these, however many there are.
    pick(0, URGENT, 0.9)
    pick(count - 1, URGENT, 0.9)
    for turn in range(min(ordinary, count)):
        from_end, is_early = divmod(turn + 1, _ROWS_PER_LATE_ROW)
        pick(turn - from_end if is_early else count - from_end, ORDINARY, 1 / (turn + 1))
    return picks


def _failures(found: Field) -> Iterator[tuple[int, int, float]]:
    """One row of each kind, the rarest kind first, before a second row of any."""
    is_sure = found.holds_failures or len(found.failures) <= _URGENT_FAILURE_KINDS
    urgent = _URGENT_FAILURE_KINDS if is_sure else _URGENT_MENTIONS
    for rank, rows in enumerate(sorted(found.failures.values(), key=len)):
        yield rows[0], URGENT if rank < urgent else NOTABLE, 1 / (rank + 1)
        for repeat, row in enumerate(rows[1:], 2):
            yield row, NOTABLE if repeat <= 4 and rank < urgent else REPEAT, 1 / repeat


def _oddities(found: Field, count: int) -> Iterator[tuple[int, int, float]]:
    yield from _rare(found.types, count)
    if found.values and found.is_categorical and not found.spread.rounds_to_zero:
        counts = found.values.counts
        if len(counts) <= MAX_CATEGORIES:
            yield from _rare(found.values, count)
        if len(counts) <= _EXAMPLED_CATEGORIES:
            yield from ((rows[0], REPEAT, 0.3) for rows in found.values.rows.values())
        elif KIND_FIELD.search(found.name):  # the summary counts the commonest kinds, and a row says what each is
            common = [value for value, _ in counts.most_common(_EXAMPLED_CATEGORIES) if value is not MISSING]
            yield from ((found.values.rows[value][0], NOTABLE, 2 / (rank + 2)) for rank, value in enumerate(common))
    if found.spread.quantiles:
        for rank, row in enumerate(found.spread.outliers()):
            yield row, NOTABLE if rank < 4 else REPEAT, 1 / (rank + 1)


def _rare(tally: Tally, count: int) -> Iterator[tuple[int, int, float]]:
    # Against the share that an even split would give, so that forty equal categories are not all rare.
    ceiling = max(count * min(_RARE_SHARE, 0.25 / len(tally.counts)), 1)
    rare = sorted((thing for thing, seen in tally.counts.items() if seen <= ceiling), key=tally.counts.__getitem__)
    for rank, thing in enumerate(rare):
        for repeat, row in enumerate(tally.rows[thing], 1):
            # An absent field says less than an unexpected one.
            yield row, NOTABLE if repeat <= 2 else REPEAT, (0.7 if thing is Missing else 0.9) / (repeat + rank)
