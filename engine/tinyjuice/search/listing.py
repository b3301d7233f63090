"""A search's listing: first what is worth showing within the budget, then every other match.

A marker after each file would cost as much as a row. So the listing is put in an order in which a view has one gap,
at its end. The chooser still has the last word on what fits.
"""

from bisect import bisect_right
from collections.abc import Sequence

from tinyjuice.search.blocks import Block
from tinyjuice.search.listed import Found, ListedFile
from tinyjuice.search.planning import Plan, plan_for
from tinyjuice.search.request import Request
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span


def listing_of(found: Found, request: Request) -> Selection:
    plan = plan_for(found, request)
    writer = _Writer(plan)
    for rank, (file, blocks) in enumerate(plan.shown.items()):
        writer.write_shown(file, blocks, rank)
    for file, blocks in plan.shown.items():
        if lines := file.other_matches(blocks):
            writer.add([file.heading(), *map(file.single_row, lines)], sum(file.counts[line] for line in lines))
    for file in plan.unnamed:
        writer.add([file.heading(), *map(file.single_row, sorted(file.counts))], file.matches, files=1)
    text = Source(well_formed("".join(writer.texts)))
    return Selection(text, writer.spans, writer.describe, label=found.label, note="\n".join(plan.notes))


class _Writer:
    """The text so far and its spans, with running totals from which any gap can be described."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.texts: list[str] = []
        self.spans: list[Span] = []
        self.starts, self.matches, self.files = [0], [0], [0]
        order = sorted((block for blocks in plan.shown.values() for block in blocks), key=lambda block: block.priority)
        self.scores = {block: score for score, block in enumerate(order, 1)}

    def write_shown(self, file: ListedFile, blocks: Sequence[Block], rank: int) -> None:
        # The best block comes first, then every name, so a small budget still says where to look.
        name = label = Span(*self.add([self.plan.heading(file)], 0, files=1), score=-rank, tier=min(rank, 1))
        self.spans.append(name)
        for part in file.parts(blocks):
            score = self.scores[part.block]
            tier, parent = 0 if score == len(self.scores) else 2, label if part.role == "labelled" else name
            span = Span(*self.add(part.rows, part.matches), score, tier, parent=parent)
            if part.role in ("label", "own label"):
                label = span
            if part.role != "label":
                self.spans.append(span)

    def add(self, rows: Sequence[str], matches: int, *, files: int = 0) -> tuple[int, int]:
        """Gives the offsets at which the rows start and stop."""
        self.texts.append("\n".join(rows) + "\n")
        self.starts.append(self.starts[-1] + len(self.texts[-1]))
        self.matches.append(self.matches[-1] + matches)
        self.files.append(self.files[-1] + files)
        return self.starts[-2], self.starts[-1]

    def describe(self, start: int, stop: int) -> str:
        first, last = (bisect_right(self.starts, offset) - 1 for offset in (start, stop))
        matches, files = self.matches[last] - self.matches[first], self.files[last] - self.files[first]
        amounts = [counted(count, f"more {noun}") for count, noun in ((matches, "match"), (files, "file")) if count]
        return f"of the listing: {', '.join(amounts) or 'context'}"  # its lines must not be taken for the file's
