"""Which of the files' blocks go at the front of a listing, where a view shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from tinyjuice.search.blocks import Block, line_block, with_fallbacks
from tinyjuice.search.listed import BETWEEN_BLOCKS, Found, ListedFile
from tinyjuice.search.request import Request
from tinyjuice.views.budget import Budget

_OVER_GREP = 1.3  # labels may bring a list of hits to this many times the tokens of grep's bare rows
_FREE_LABEL_TOKENS = 150  # or add this much to a short one, outside tests
_GAP_MARKERS = 2  # the one marker has a long reason
_NAMES_SHARE = 0.75  # of the budget, what names get when there are too many files to name them all
_LONG_NAMES_SHARE = 0.5  # past this, a file that is only named goes without its length
_CUT_NOTE = "[not every definition fits: read those that are only named, or narrow path]"


@dataclass(frozen=True, slots=True)
class Plan:
    request: Request
    shown: dict[ListedFile, list[Block]]
    notes: Sequence[str]
    unnamed: Sequence[ListedFile] = ()
    with_lengths: bool = True

    def heading(self, file: ListedFile) -> str:
        """Hits that are all there, one under another, need no count."""
        blocks = self.shown[file]
        is_by_hit = self.request.show in ("lines", "definitions")
        is_evident = is_by_hit and not file.other_matches(blocks) and sum(file.counts.values()) == file.matches
        return file.heading(with_count=not is_evident, with_length=self.with_lengths or bool(blocks))

    def rows(self) -> list[str]:
        return [row for file, blocks in self.shown.items() for row in (self.heading(file), *_rows(file, blocks))]


def plan_for(found: Found, request: Request) -> Plan:
    budget = request.budget.less("\n".join([f"[{found.label}]", *found.notes, ""]))
    if request.show == "lines":  # a hit matters more than its label, so whether all fit is judged without labels
        files = {_unlabelled(file): file for file in found.files}
        if bare := _everything(replace(found, files=list(files)), request, budget):
            return _labelled(bare, files, budget)
    elif whole := _everything(found, request, budget):
        return whole
    return _best(found, request, budget)


def _everything(found: Found, request: Request, budget: Budget) -> Plan | None:
    """Every block and every other match, if they fit and the others cost less than saying that they are left out."""
    spare = _GAP_MARKERS * budget.marker_size
    if not request.max_files and not request.max_snippets:
        spare += budget.limit - budget.inside_frame.limit  # a partial view's first line and footer
    shown: dict[ListedFile, list[Block]] = {}
    rows = 0
    for rank, file in enumerate(found.files):
        blocks = list(file.blocks) if rank < found.named else []
        others = file.other_matches(blocks)
        rows += 1 + len(others) + sum(len(block.lines) for block in blocks)
        if rows > budget.limit:  # each takes a token at least, so a long listing need not be measured
            return None
        spare -= _size(budget, [*([file.heading()] if rank >= found.named else []), *map(file.single_row, others)])
        if spare < 0:
            return None
        blocks += [line_block(line, ()) for line in others]
        has_best_first = any(block.style == "snippet" for block in blocks)
        shown[file] = blocks if has_best_first else sorted(blocks, key=lambda block: block.lines[0])
    plan = Plan(request, shown, found.notes)
    return plan if _size(budget, plan.rows()) <= budget.limit else None


def _labelled(bare: Plan, with_labels: dict[ListedFile, ListedFile], budget: Budget) -> Plan:
    """The best files get their labels back, as far as the budget and the comparison with grep allow."""
    grep = _size(budget, (row for file in bare.shown for row in file.as_grep()))
    first_line = bare.request.max_tokens - budget.limit
    size, shown = _size(budget, bare.rows()), {}
    for file, blocks in bare.shown.items():
        allowed = max(int(grep * _OVER_GREP), 0 if file.is_sunk else grep + _FREE_LABEL_TOKENS) - first_line
        spare = min(allowed, budget.limit) - size
        labelled = with_labels[file] if spare > 0 else file  # labels need a parse
        cost = _size(budget, _rows(labelled, blocks)) - _size(budget, _rows(file, blocks))
        if cost <= spare:
            size += cost
        shown[labelled if cost <= spare else file] = blocks
    return replace(bare, shown=shown)


def _best(found: Found, request: Request, budget: Budget) -> Plan:
    """Every file's name, and the best blocks that fit beside them."""
    named = found.files[: found.named]
    if request.show == "lines":
        named = [_unlabelled(file) if file.is_sunk else file for file in named]
    if request.show == "definitions":
        budget = budget.less(f"{_CUT_NOTE}\n")
        if not all(file.is_sunk for file in named):  # tests would only fill what the code leaves
            named = [replace(file, blocks=()) if file.is_sunk else file for file in named]
    room = max(budget.inside_frame.limit - _GAP_MARKERS * budget.marker_size, 0)
    with_lengths = _size(budget, (file.heading() for file in islice(named, room))) <= room * _LONG_NAMES_SHARE
    headings = [f"{file.heading(with_length=with_lengths)}\n" for file in named[: room + 1]]
    totals = list(accumulate(budget.measure_each(headings)))
    if totals[-1] > room:
        share = _NAMES_SHARE if any(file.blocks for file in named) else 1
        totals = [total for total in totals if total <= room * share] or totals[:1]
        named = named[: len(totals)]
    shown = _Filler(budget, room - totals[-1], with_lengths).fill(named)
    taken = {block for blocks in shown.values() for block in blocks}
    is_cut = any(block.style == "definition" and block not in taken for file in found.files for block in file.blocks)
    notes = [_CUT_NOTE, *found.notes] if is_cut else found.notes
    return Plan(request, shown, notes, found.files[len(named) :], with_lengths)


class _Filler:
    def __init__(self, budget: Budget, room: int, with_lengths: bool) -> None:
        self.budget, self.room, self.with_lengths = budget, room, with_lengths
        self.taken: set[Block] = set()
        self.lines: dict[ListedFile, set[int]] = {}
        self.labels: set[tuple[ListedFile, str]] = set()

    def fill(self, files: Sequence[ListedFile]) -> dict[ListedFile, list[Block]]:
        offers = [(file, block) for file in files for block in file.blocks]
        offers.sort(key=lambda offer: offer[1].priority, reverse=True)
        for file, block in offers:
            self._offer(file, block)
        if offers and not self.taken:  # these sizes are cautious, so the chooser may yet find room for its least form
            self.taken.add(with_fallbacks([offers[0][1]])[-1])
        return {file: [block for block in with_fallbacks(file.blocks) if block in self.taken] for file in files}

    def _offer(self, file: ListedFile, block: Block) -> None:
        if self.room > 0 and not self._take(file, block):
            for smaller in block.instead:
                self._offer(file, smaller)

    def _take(self, file: ListedFile, block: Block) -> bool:
        fresh = [line for line in block.lines if line not in self.lines.get(file, ())]
        separator = [BETWEEN_BLOCKS] if block.style == "snippet" else []
        cost = _size(self.budget, [*file.rows(block, fresh), *separator])
        if file not in self.lines and not self.with_lengths:
            cost += self.budget.measure(file.heading()) - self.budget.measure(file.heading(with_length=False))
        owner = file.owner(fresh[0]) if block.style == "line" and fresh and cost <= self.room else None
        label = file.label(owner) if owner else ""
        if label and (file, label) not in self.labels:
            cost += _size(self.budget, [label])
        if cost > self.room:
            return False
        self.room -= cost
        self.taken.add(block)
        self.lines.setdefault(file, set()).update(fresh)
        self.labels.add((file, label))
        return True


def _unlabelled(file: ListedFile) -> ListedFile:
    return replace(file, outline=None)


def _rows(file: ListedFile, blocks: Sequence[Block]) -> list[str]:
    return [row for part in file.parts(blocks) for row in part.rows]


def _size(budget: Budget, rows: Iterable[str]) -> int:
    return budget.measure("".join(f"{row}\n" for row in rows))
