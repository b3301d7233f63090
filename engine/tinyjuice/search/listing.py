"""A search's listing: first what is worth showing within the budget, then every other match.

A marker after each file would cost as much as a row. So the listing is put in an order in which a view has one gap,
at its end. The chooser still has the last word on what fits.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tinyjuice.search.blocks import Block
from tinyjuice.search.listed import ListedFile
from tinyjuice.search.request import Request
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, Span

_FIRST_SHARE = 0.25  # of the budget, what the best rows keep when there are too many files to name them all
_LONG_NAMES_SHARE = 0.5  # past this, a file that is only named goes without its length
_OVER_GREP = 1.3  # past this many times the tokens of grep's bare rows, hits in tests go without their labels
_CUT_NOTE = "[not every definition fits: the others have only their matching lines]"
_GAP_MARKERS = 2  # the one marker has a long reason

_Shown = dict[ListedFile, list[Block]]


@dataclass(slots=True)
class Found:
    files: list[ListedFile]
    """Best first."""
    named: int
    """How many of them a view should name."""
    label: str
    notes: list[str] = field(default_factory=list)
    is_miss: bool = False
    """The files, if there are any, hold only the nearest things."""


def listing_of(found: Found, request: Request) -> Selection:
    notes = found.notes
    budget = request.budget.less("\n".join([f"[{found.label}]", *notes, ""]))
    writer = _all_of(found, request, budget)
    if request.show == "lines" and not (writer and _is_cheap(writer, found, budget)):
        found = replace(found, files=[replace(file, outline=None) if file.is_sunk else file for file in found.files])
        writer = _all_of(found, request, budget)
    if writer is None:
        if request.show == "definitions":
            budget = budget.less(_CUT_NOTE)
        writer = _best_of(found, request, budget)
        offered = (block for file in found.files for block in file.blocks if block.style == "definition")
        notes = [_CUT_NOTE, *notes] if any(block not in writer.scores for block in offered) else notes
    text = Source(well_formed("".join(writer.texts)))
    return Selection(text, writer.spans, writer.describe, label=found.label, note="\n".join(notes))


def _is_cheap(writer: "_Writer", found: Found, budget: Budget) -> bool:
    bare = []
    for file in found.files:
        bare += [
            file.heading(with_count=False, with_length=False),
            *(f"{line + 1}:{file.texts[line]}" for line in sorted(file.counts)),
            "",
        ]
    return budget.measure("".join([f"[{found.label}]\n", *writer.texts])) <= _OVER_GREP * _size(budget, bare)


def _best_of(found: Found, request: Request, budget: Budget) -> "_Writer":
    named = found.files[: found.named]
    if request.show == "definitions" and not all(file.is_sunk for file in named):
        named = [replace(file, blocks=()) if file.is_sunk else file for file in named]  # the budget is no target
    room = max(budget.inside_frame.limit - _GAP_MARKERS * budget.marker_size, 0)
    with_lengths = _size(budget, [file.heading() for file in named[:room]]) <= room * _LONG_NAMES_SHARE
    writer = _Writer(request, _chosen(named, Budget(room), with_lengths), with_lengths)
    writer.write_rest(found.files[found.named :])
    return writer


def _all_of(found: Found, request: Request, budget: Budget) -> "_Writer | None":
    """Every block and every other match, if they fit and the others cost less than saying that they are left out."""
    allowance = budget.limit - budget.inside_frame.limit  # a partial view's first line and footer
    if request.max_files or request.max_snippets:
        allowance = 0
    allowance += _GAP_MARKERS * budget.marker_size
    shown: _Shown = {}
    room = budget.limit
    for rank, file in enumerate(found.files):
        offered = {line for block in file.blocks for line in block.lines}
        rest = [Block("line", (line,), ()) for line in sorted(file.counts) if line not in offered][: allowance + 1]
        unnamed = [file.heading()] if rank >= found.named else []
        allowance -= _size(budget, [*unnamed, *(file.single_row(block.lines[0]) for block in rest)])
        room -= len(offered) + 1  # far too low, but it rules out a long listing without parsing its files
        if allowance < 0 or room < 0:
            return None
        is_by_line = all(block.style != "snippet" for block in file.blocks)
        shown[file] = sorted([*file.blocks, *rest], key=_first_line) if is_by_line else [*file.blocks, *rest]
    writer = _Writer(request, shown, with_lengths=True)
    return writer if budget.fits("".join(writer.texts)) else None


def _chosen(files: Sequence[ListedFile], budget: Budget, with_lengths: bool) -> _Shown:
    """The blocks that fit beside every file's name."""
    names = _size(budget, [file.heading(with_length=with_lengths) for file in files[: budget.limit]])
    room = budget.limit - names if names <= budget.limit else budget.share(_FIRST_SHARE).limit
    taken: set[Block] = set()
    lines: dict[ListedFile, set[int]] = {file: set() for file in files}
    labels: dict[ListedFile, set[str]] = {file: set() for file in files}

    def take(file: ListedFile, block: Block) -> bool:
        nonlocal room
        fresh = [line for line in block.lines if line not in lines[file]]
        cost = _size(budget, file.rows(block, fresh)) + (block.style == "snippet")
        if not lines[file] and not with_lengths:
            cost += budget.measure(file.heading()) - budget.measure(file.heading(with_length=False))
        owner = file.owner(fresh[0]) if block.style == "line" and fresh and cost <= room else None
        label = {file.label(owner)} - labels[file] if owner else set()
        cost += _size(budget, list(label))
        if cost > room:
            return False
        room -= cost
        taken.add(block)
        lines[file].update(fresh)
        labels[file] |= label
        return True

    offers = sorted(((file, block) for file in files for block in file.blocks), key=_priority, reverse=True)
    for file, block in offers:
        if room > 0 and not take(file, block):
            for smaller in block.instead:
                take(file, smaller)
    if not taken and offers:  # the chooser may yet find room for it
        taken.add((offers[0][1].instead or [offers[0][1]])[0])
    return {
        file: [each for block in file.blocks for each in (block, *block.instead) if each in taken] for file in files
    }


def _priority(offer: tuple[ListedFile, Block]) -> tuple[float, ...]:
    return offer[1].priority


def _first_line(block: Block) -> int:
    return block.lines[0]


def _size(budget: Budget, rows: Sequence[str]) -> int:
    return budget.measure("".join(f"{row}\n" for row in rows))


class _Writer:
    """The text so far and its spans, with running totals from which any gap can be described."""

    def __init__(self, request: Request, shown: _Shown, with_lengths: bool) -> None:
        self.request, self.shown = request, shown
        self.texts: list[str] = []
        self.spans: list[Span] = []
        self.starts, self.matches, self.files = [0], [0], [0]
        order = sorted((block for blocks in shown.values() for block in blocks), key=lambda block: block.priority)
        self.scores = {block: score for score, block in enumerate(order, 1)}
        for rank, (file, blocks) in enumerate(shown.items()):
            self._write_file(file, blocks, rank, with_lengths)

    def write_rest(self, unnamed: Sequence[ListedFile]) -> None:
        for file, lines in self._hidden():
            self._add([file.heading(), *map(file.single_row, lines)], sum(file.counts[line] for line in lines))
        for file in unnamed:
            self._add([file.heading(), *map(file.single_row, sorted(file.counts))], file.matches, files=1)

    def describe(self, start: int, stop: int) -> str:
        first, last = (bisect_right(self.starts, offset) - 1 for offset in (start, stop))
        matches, files = self.matches[last] - self.matches[first], self.files[last] - self.files[first]
        amounts = [counted(count, f"more {noun}") for count, noun in ((matches, "match"), (files, "file")) if count]
        return f"of the listing: {', '.join(amounts)}"  # its lines must not be taken for the file's

    def _write_file(self, file: ListedFile, blocks: list[Block], rank: int, with_lengths: bool) -> None:
        parts = list(file.parts(blocks))
        # Hits that are all there, one under another, need no count.
        is_evident = (
            self.request.show in ("lines", "definitions") and sum(part.matches for part in parts) == file.matches
        )
        heading = file.heading(with_count=not is_evident, with_length=with_lengths or bool(parts))
        # The best block comes first, then every name, so a small budget still says where to look.
        name = label = Span(*self._add([heading], 0, files=1), score=-rank, tier=min(rank, 1))
        self.spans.append(name)
        for part in parts:
            score = self.scores[part.block]
            tier, parent = 0 if score == len(self.scores) else 2, label if part.role == "labelled" else name
            span = Span(*self._add(part.rows, part.matches), score, tier, parent=parent)
            label = span if part.role in ("label", "own label") else label
            if part.role != "label":
                self.spans.append(span)

    def _hidden(self) -> Iterator[tuple[ListedFile, list[int]]]:
        for file, blocks in self.shown.items():
            shown = {line for block in blocks for line in block.lines}
            if lines := sorted(line for line in file.counts if line not in shown):
                yield file, lines

    def _add(self, rows: Sequence[str], matches: int, *, files: int = 0) -> tuple[int, int]:
        """Gives the offsets at which the rows start and stop."""
        self.texts.append("\n".join(rows) + "\n")
        self.starts.append(self.starts[-1] + len(self.texts[-1]))
        self.matches.append(self.matches[-1] + matches)
        self.files.append(self.files[-1] + files)
        return self.starts[-2], self.starts[-1]
