"""Which nodes are worth showing wherever they lie: failures, rare values, outliers, and matches for the query.

Nodes with one path from the root are cousins, such as the containers of all pods or the cases of all suites. The field
analysis compares them as rows, whose fields are their attributes and children.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from tinyjuice.compressors.tables.choice import NOTABLE, REPEAT, STRUCTURE, URGENT, choose_rows
from tinyjuice.compressors.tables.fields import KIND_FIELD, Field, analyse
from tinyjuice.compressors.tables.rows import MISSING, VALUE, Columns
from tinyjuice.compressors.transforms import Request
from tinyjuice.compressors.tree.matches import matching_nodes
from tinyjuice.compressors.tree.nodes import COMMENT, TEXT, Node, Tree
from tinyjuice.compressors.tree.runs import is_bookkeeping, numbers_in, value_of
from tinyjuice.compressors.tree.traces import telling_lines
from tinyjuice.text.failures import FAILURE, failing

_MAX_MEMBERS = 60
_MAX_COLUMNS = 12  # so few siblings with one role are the cells of a row, and each place is a field
_BEST_MATCHES = 10
_WHOLE_MATCHES = 3
_NEAR_NODES = 120
_FAILING_LINES = 3
_URGENT_TRACE_LINES = 4
_NUMBER = re.compile(r"\d[\d.,]*")
_PRESENT = "present"  # the value of a field that only has members

Fields = dict[str, tuple[Node, str]]
"""By name, the node that holds a field, and its value."""


class Priority(NamedTuple):
    """The least is the best."""

    tier: int
    rank: float
    """Its score, negated."""


class Marks:
    def __init__(self, tree: Tree, request: Request) -> None:
        self.tree = tree
        self.of: dict[Node, Priority] = {}
        self.best_below: dict[Node, Priority] = {}
        """Of each node, the best mark that it or a descendant has."""
        self.reports: set[Node] = set()
        """Nodes that exist to report a failure, such as a test's <failure>."""
        for cousins in _cousins(tree):
            self._compare(cousins)
        nodes = [node for node in tree.root.walk() if node.start < node.stop]
        self._mark_failing_text([node for node in nodes if node.key == TEXT])
        if request.rule:
            failed = (node for node in nodes if request.rule.is_failure(tree.text[node.start : node.stop].rstrip()))
            for rank, node in enumerate(failed):
                self.add(node, NOTABLE, 1 / (rank + 1))
        if request.query:
            self._mark_matches(request.query, nodes)
        for node, score in tree.ranks.items():
            self.add(node, STRUCTURE, 1 + score)

    def add(self, node: Node, tier: int, score: float) -> None:
        mark = Priority(tier, -score)
        self.of[node] = min(self.of.get(node, mark), mark)
        for holder in node.lineage():
            if holder in self.best_below and self.best_below[holder] <= mark:
                break
            self.best_below[holder] = mark

    def _compare(self, cousins: list[Node]) -> None:
        rows = _CousinRows(self.tree, cousins)
        fields = analyse(rows)
        for row, pick in choose_rows(fields, len(cousins), [], 0).items():
            for name in pick.fields:
                holder, _ = rows.members[row].get(name, (None, ""))
                alike = next((failed for failed in fields[name].failures.values() if row in failed), None)
                if alike and holder:
                    self._mark_failure(holder, fields[name], pick.tier, pick.score, is_first=row == alike[0])
                elif holder:  # that a field is absent is seldom news
                    self._mark_field(holder, name, max(pick.tier, NOTABLE), min(pick.score, 0.9))
        for name, found in fields.items():
            if found.failures and found.is_constant(len(cousins)):
                holder, value = rows.members[0][name]
                is_setting = " " not in value and FAILURE.search(value)  # failurePolicy: Fail
                if found.holds_failures or KIND_FIELD.search(name) or not is_setting:
                    self._mark_failure(holder, found, NOTABLE, 0.5, is_first=True)

    def _mark_failure(self, node: Node, found: Field, tier: int, score: float, *, is_first: bool) -> None:
        """Of reports, the first of each kind comes first, then the best lines of those, and then their repeats."""
        if found.holds_failures and node.key == found.name:
            if node.attributes or node.holds_text:
                self.reports.add(node)
            tier, score = URGENT, (1 + score) / 2 if is_first else score / tier / (2 * _URGENT_TRACE_LINES)
        self._mark_field(node, found.name, tier, score)
        for place, line in enumerate(telling_lines(node) if node.holds_text else ()):
            is_urgent = tier == URGENT and is_first and place < _URGENT_TRACE_LINES
            self.add(line, URGENT if is_urgent else NOTABLE, 0.5 / (place + 1))
        if node.parent and node.key == found.name:  # a count or a code beside a failure explains it
            for sibling in node.parent.children[:_MAX_COLUMNS]:
                if not sibling.children and not sibling.is_record:
                    self.add(sibling, REPEAT, score)

    def _mark_field(self, node: Node, name: str, tier: int, score: float) -> None:
        self.add(node, tier, score)
        if node.cell and node.parent:  # where its row begins is not known, so both sides come with it
            siblings, reach = node.parent.children, node.cell.width - 1
            place = bisect_left(siblings, node.start, key=lambda each: each.start)
            for sibling in siblings[max(place - reach, 0) : place + reach + 1]:
                self.add(sibling, tier, score)
        if node.key == name and not node.holds_text:
            for member in islice(node.walk(), 1, _MAX_COLUMNS):
                self.add(member, max(tier, NOTABLE), score / 2)

    def _mark_failing_text(self, lines: list[Node]) -> None:
        seen: Counter[Node | None] = Counter()
        for index in failing([line.value for line in lines]):
            holder = lines[index].parent
            seen[holder] += 1
            if seen[holder] <= _FAILING_LINES:
                self.add(lines[index], NOTABLE if len(seen) <= _BEST_MATCHES else REPEAT, 0.5 / seen[holder])

    def _mark_matches(self, query: str, nodes: list[Node]) -> None:
        for rank, node in enumerate(matching_nodes(query, self.tree, nodes)):
            self.add(node, URGENT if rank < _BEST_MATCHES else NOTABLE, 1 + 1 / (rank + 1))
            if rank < _WHOLE_MATCHES:
                record = next((each for each in node.lineage() if each.is_record and each.children), node)
                for place, member in enumerate(islice(_telling(node if node.children else record), _NEAR_NODES)):
                    self.add(member, NOTABLE, 1 + 1 / (rank + 1) - place / (10 * _NEAR_NODES))


def _telling(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        if not is_bookkeeping(child):
            yield from _telling(child)


def _cousins(tree: Tree) -> Iterator[list[Node]]:
    """Groups of nodes with one path. A leaf is only a field of its parent, unless it is a record."""
    if tree.entries:
        yield [node for node in tree.root.walk() if node.parent]
        return
    waiting = [[tree.root]]
    while waiting:
        cousins = waiting.pop()
        yield cousins
        groups: defaultdict[tuple[str, int], list[Node]] = defaultdict(list)
        for node in cousins:
            columns = _columns(tree, node)
            for child in node.children:
                is_row = child.children or child.attributes or (child.is_record and child not in columns)
                if is_row and not is_bookkeeping(child):
                    groups[columns.get(child, child.sort), child.cell.column if child.cell else -1].append(child)
        waiting += groups.values()


def _columns(tree: Tree, node: Node) -> dict[Node, str]:
    """The children that are its fields, each with the field's name."""
    members = [child for child in node.children[:_MAX_MEMBERS] if child.key not in (TEXT, COMMENT)]
    if tree.entries:
        return {}
    if tree.has_fields or len(node.children) > _MAX_COLUMNS or not node.is_record:
        return {child: child.key for child in members if not child.is_record}
    return {child: f"{child.key} {place}" for place, child in enumerate(members)}


class _CousinRows:
    delimiter = ","
    spell = staticmethod(str)

    def __init__(self, tree: Tree, cousins: list[Node]) -> None:
        self.text = tree.text
        self.starts: Sequence[int] = range(len(cousins) + 1)  # they are parsed already, so batches may be long
        self.members = [self._members(tree, node) for node in cousins]

    @staticmethod
    def _members(tree: Tree, node: Node) -> Fields:
        members = {name: (node, value) for name, value in node.attributes.items()}
        if node.is_record or tree.entries:
            members[VALUE] = node, node.value
        for child, name in _columns(tree, node).items():
            value = value_of(child) or next(iter(child.attributes.values()), _PRESENT if child.children else "")
            members[name] = child, child.attributes.get("message") or value
        if tree.has_fields:
            return members
        # On a page, a number is part of a name, as in "Order 1042".
        return {name: (holder, _NUMBER.sub("0", value)) for name, (holder, value) in members.items()}

    def columns(self, first: int, stop: int) -> Columns:
        rows = self.members[first:stop]
        names = [name for name, _ in Counter(chain.from_iterable(rows)).most_common(2 * _MAX_MEMBERS)]
        return {name: [row[name][1] if name in row else MISSING for row in rows] for name in names}

    def numbers(self, values: Sequence[Any], types: set[type]) -> list[float] | None:
        return numbers_in(values)

    def cells(self, index: int) -> dict[str, str]:
        return {name: value for name, (_, value) in self.members[index].items()}
