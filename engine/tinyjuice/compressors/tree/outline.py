"""A tree as spans: its shape breadth-first, runs of like records as tables, and each marked node under its owners."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from math import sqrt

from tinyjuice.compressors.tables.choice import NOTABLE, ORDINARY, REPEAT, STRUCTURE, URGENT
from tinyjuice.compressors.transforms import Request
from tinyjuice.compressors.tree.marks import Marks
from tinyjuice.compressors.tree.names import name_of, name_spans, title_note
from tinyjuice.compressors.tree.nodes import COMMENT, TEXT, Node, Tree
from tinyjuice.compressors.tree.rows import holds_lists
from tinyjuice.compressors.tree.runs import MIN_RECORDS, Run, are_alike, find_records, is_bookkeeping, runs_in
from tinyjuice.compressors.tree.table import Table
from tinyjuice.views.selection import Span

_SHORT_CHARS = 60  # a subtree this short costs no more than a marker for part of it would
_SMALL_CHARS = 200  # the members of one this short are shown all together, or not at all
_LINE_CHARS = 400
_REPEAT_CHARS = 2000
_PROMINENT = 1 / 12  # the weight of a line near the top
_DEEPER = 0.7
_MINOR = 0.1  # what is left of the weight of a comment, or of what was said before
_MIN_TABLE_ROWS = 6
_MIN_TABLE_SHARE = 0.15  # of the document
_TABLES_SHARE = 0.92  # of the budget; the rest is for the lines around them
_FLAT_NODES = 16  # a row says all that a record with no more nodes does
_ROW_NODES = 24
_NEARLY_FITS = 2  # of a document that is longer than this many budgets, more records that repeat add little
_TOKENS_PER_SAMPLE = 200
_TOKENS_PER_OPENED = 250
_TOKENS_PER_TITLE = 35
_OPENED_AMONG_NAMES = 2
_MAX_INDENT = 12


@dataclass(frozen=True, slots=True)
class _Place:
    parent: Span | None
    weight: float
    """A share of the reader's attention. With none, only what is marked is shown."""
    is_crowded: bool = False
    """It has too many siblings for all of them to come before a rare value."""

    def span(self, start: int, stop: int, text: str) -> Span:
        tier = STRUCTURE if self.weight >= _PROMINENT and not self.is_crowded else ORDINARY
        return Span(start, stop, self.weight, tier, text, self.parent)

    def lighter(self, share: float) -> "_Place":
        return _Place(self.parent, self.weight * share, self.is_crowded)


class Outline:
    def __init__(self, tree: Tree, request: Request, legend: Span | None = None) -> None:
        find_records(tree)
        self.tree, self.text = tree, tree.text
        self.query, self.budget = request.query, request.budget
        self.size = tree.root.end - tree.root.start
        self.samples = max(self.budget.limit // _TOKENS_PER_SAMPLE, 3)
        self.is_long = self.size > _NEARLY_FITS * self.budget.chars
        self.marks = Marks(tree, request)
        self.spans: list[Span] = []
        self._first_with: dict[str, Node] = {}
        self._add_children(tree.root, _Place(legend, 1.0))

    def _add(self, node: Node, place: _Place) -> None:
        size = node.end - node.start
        if place.weight and is_bookkeeping(node):
            place = place.lighter(0)
        elif (node.key == COMMENT and size > _SHORT_CHARS) or (place.weight and self._was_said(node)):
            place = place.lighter(_MINOR)
        if not place.weight and node not in self.marks.best_below:
            return
        if node.start == node.stop and place.parent:  # it is on its parent's line
            self._promote(place.parent, [node])
            self._add_children(node, place)
        elif self.tree.entries or not node.children or size > _SMALL_CHARS:
            span = self._offer(self._opening(node, place), [node], place, is_telling=self._is_telling(node))
            self._add_children(node, replace(place, parent=span))
        elif size <= _SHORT_CHARS or not self.tree.has_fields or (node.is_record and not node.is_keyed):
            self._offer(place.span(node.start, node.end, self._source(node, node.end)), node.walk(), place)
        else:
            self._add_small(node, place)

    def _add_small(self, node: Node, place: _Place) -> None:
        opening = place.span(node.start, node.stop, self._source(node, node.stop))
        inner = replace(place.lighter(_DEEPER / 2), parent=self._offer(opening, [node], place))
        self._offer(inner.span(node.stop, node.end, self.text[node.stop : node.end].rstrip()), node.walk(), inner)

    def _was_said(self, node: Node) -> bool:
        """Whether an earlier block has just the same lines, as the labels of a chart's resources do."""
        if not self.tree.has_fields or not _SHORT_CHARS < node.end - node.start <= _REPEAT_CHARS:
            return False
        lines = " ".join(self.text[node.start : node.end].split())
        return self._first_with.setdefault(lines, node) is not node

    def _is_telling(self, node: Node) -> bool:
        """On a page, a box without a name says nothing, and so only comes with what is in it."""
        return bool(node.value or self.tree.has_fields or self.tree.entries or not node.children)

    def _offer(self, span: Span, nodes: Iterable[Node], place: _Place, *, is_telling: bool = True) -> Span:
        self._promote(span, nodes)
        if (place.weight and is_telling) or span.tier < ORDINARY:
            self.spans.append(span)
        return span

    def _promote(self, span: Span, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if mark := self.marks.of.get(node):
                span.tier, rank = min((span.tier, -span.score), mark)
                span.score = -rank

    def _opening(self, node: Node, place: _Place) -> Span:
        """The node's own line. One that is cut stands for no text, so that its marker covers all of it."""
        if node.line is not None:
            return place.span(node.start, node.stop, node.line)
        shown, stop = self._source(node, node.stop), node.stop
        if len(shown) > _LINE_CHARS:
            shown, stop = shown[:_LINE_CHARS] + "…", node.start
        if node.children and node.is_record and self.tree.has_fields:
            shown += title_note(node, shown)
        return place.span(node.start, stop, shown)

    def _source(self, node: Node, stop: int) -> str:
        source = self.text[node.start : stop].rstrip()
        if not node.start or self.text[node.start - 1] == "\n":
            return source
        return " " * min(len(list(node.lineage())) - 2, _MAX_INDENT) + source.lstrip()  # XML on one line

    def _add_children(self, node: Node, place: _Place) -> None:
        count = len(node.children)
        is_crowded = count > self.budget.limit // _TOKENS_PER_TITLE
        inner = _Place(place.parent, place.weight * min(1 / sqrt(count or 1), _DEEPER), place.is_crowded or is_crowded)
        unlike = []
        for index, run in enumerate(runs_in(node)):
            first = run.records[0]
            if first.key == TEXT:
                self._add(first, _Place(place.parent, place.weight / (index + 4), is_crowded=True))
            elif not place.weight or not self._repeats(run):
                unlike += run.records
            elif self._is_table(run):
                self._add_table(run, place)
            else:
                self._add_repeated(run, inner)
        if is_crowded and place.weight and self.tree.has_fields:
            unlike = self._add_names(unlike, inner)
        for child in unlike:
            is_surplus = self.is_long and child.cell is not None and child.cell.row >= self.samples
            self._add(child, inner.lighter(0) if is_surplus else inner)

    def _add_names(self, nodes: list[Node], place: _Place) -> list[Node]:
        """Too many subtrees for a line and a marker each are only named. Returns those that still need their lines."""
        subtrees = [node for node in nodes if node.children and node.end - node.start > _SHORT_CHARS]
        if len(subtrees) <= self.budget.limit // _TOKENS_PER_TITLE:
            return nodes
        marks = self.marks.best_below
        marked = sorted((node for node in subtrees if node in marks), key=marks.__getitem__)
        opened = {*subtrees[:_OPENED_AMONG_NAMES], *marked[: self.samples]}
        opened.update(node for node in marked if marks[node].tier == URGENT)
        names = {node: name for node in subtrees if node not in opened and (name := name_of(node))}
        siblings = nodes[0].parent.children if nodes[0].parent else nodes
        self.spans += name_spans([(node, names.get(node, "")) for node in siblings], place.parent, REPEAT, 1.0)
        return [node for node in nodes if node not in names]

    def _add_repeated(self, run: Run, place: _Place) -> None:
        """The first records show the pattern, and the last where it ends. An odd row is shown with all of its cells."""
        for index, record in enumerate(run.records):
            turn = 1 if index == len(run.records) - 1 else index
            weight = 0 if self.is_long and turn >= self.samples else place.weight / (turn + 1)
            mark = self.marks.best_below.get(record)
            if mark and mark.tier <= NOTABLE and not self.tree.has_fields:
                for node in islice(record.walk(), _ROW_NODES):
                    self.marks.add(node, NOTABLE, min(-mark.rank, 1) / 2)
            self._add(record, _Place(place.parent, weight, is_crowded=True))

    def _repeats(self, run: Run) -> bool:
        """Bare lines on a page are its text, and not rows, unless they are a control's options."""
        first = run.records[0]
        has_rows = self.tree.has_fields or first.children or first.parent in self.tree.ranks
        return len(run.records) >= MIN_RECORDS and bool(has_rows) and not self.tree.entries and are_alike(run.records)

    def _is_table(self, run: Run) -> bool:
        is_large = len(run.records) >= _MIN_TABLE_ROWS and run.size >= _MIN_TABLE_SHARE * self.size
        has_fields = self.tree.has_fields and bool(run.records[0].children or run.records[0].attributes)
        return has_fields and is_large and not holds_lists(run)

    def _add_table(self, run: Run, place: _Place) -> None:
        """A record whose news a row would cut or bury is shown as its own lines."""
        budget = self.budget.share(min(1.2 * run.size / self.size, 1))
        table = Table(self.text, run, place.parent, self.query, budget)
        marks = self.marks.best_below
        marked = [record for record in run.records if record in marks and marks[record].tier <= NOTABLE]
        reporting = [record for record in marked if not self.marks.reports.isdisjoint(record.walk())]
        buried = [record for record in sorted(marked, key=marks.__getitem__) if self._is_buried(record, table)]
        opened = dict.fromkeys(reporting + buried[: self.budget.limit // _TOKENS_PER_OPENED + 1])
        before = len(self.spans)
        for record in opened:
            if reporting or not table.rows.labels:
                self._add(record, place.lighter(0))
            else:
                self._add_children(record, _Place(self._offer(table.opening(record), [record], place), 0))
        for record in buried:
            if record not in opened and record not in table.shown:
                table.shown[record] = table.opening(record)
                self._promote(table.shown[record], record.walk())
        spent = sum(budget.measure(span.text or "") + budget.marker_size for span in self.spans[before:])
        room = int(self.budget.inside_frame.limit * _TABLES_SHARE * run.size / self.size) - spent
        # Beside the reports of failures, all that passed is no news.
        self.spans[before:before] = table.notable_spans(opened) if reporting else table.spans(opened, room)

    def _is_buried(self, record: Node, table: Table) -> bool:
        nodes = list(record.walk())
        if len(nodes) <= _FLAT_NODES or table.says_all(record):
            return False
        news = [node for node in nodes if node in self.marks.of and self.marks.of[node].tier <= NOTABLE]
        return self.marks.best_below[record].tier == URGENT or not table.says(record, news)
