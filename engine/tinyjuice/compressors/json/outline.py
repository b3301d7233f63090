"""The offload for JSON: an outline of the document, with its arrays as tables and its long strings in pieces.

Spans tile the text: each reaches to the start of the next, over any commas and closing brackets.
"""

import heapq
import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from tinyjuice.compressors.json.document import Container, Document, Reader, embedded_document, split_member
from tinyjuice.compressors.json.records import EMBEDDED, JsonRows, cell, child_name, has_records
from tinyjuice.compressors.json.reformat import MIN_ROWS, heading
from tinyjuice.compressors.query_hits import matching, term_patterns
from tinyjuice.compressors.tables.choice import NOTABLE, ORDINARY, STRUCTURE, URGENT
from tinyjuice.compressors.tables.fields import reports_failure
from tinyjuice.compressors.tables.rows import batches, rows_within
from tinyjuice.compressors.tables.spans import table_spans
from tinyjuice.text.failures import failing
from tinyjuice.text.json_text import EXACT, QUICK, compact
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Span

_INLINE_CHARS = 240
_MAX_LISTED_KEYS = 300
_MAX_LISTED_ITEMS = 12
_MIN_KEYED_ROWS = 6
_PROMINENT = 1 / 40  # the weight of a member of the wrapper, as against one deep in the detail
_MAX_WRAPPER_KEYS = 60  # a root with more is a map of data
_FACT_CHARS = 40  # a wrapper's short values, such as a total or a cursor, outrank all but the best rows
_URGENT_LINES = 12
_HEAD_PIECES = 4
_TOKENS_PER_HEAD_PIECE = 200
_CHARACTER = r"[^\\]|\\u[dD][89abAB]..\\u....|\\u....|\\[^nu]"  # plain, a surrogate pair, or any escape but \n
_STRING_PIECE = re.compile(rf"(?>{_CHARACTER}){{1,200}}+(?>\\n)*+|(?>\\n)++", re.DOTALL)  # a line, or part of one
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|.)")  # a surrogate pair, \u00e9 or \n
_IN_STRING = "(a string of JSON)"
_INDENT_CHARS = 2 * _INLINE_CHARS


@dataclass(slots=True)
class _Node:
    label: str
    path: str
    start: int
    """Where the node's spans start; `stop` is where they end."""
    stop: int
    weight: float
    """A share of the reader's attention, which a node divides among its members."""
    parent: Span | None = None
    indent: str = ""

    def span(self, stop: int, text: str) -> Span:
        tier = STRUCTURE if self.weight >= _PROMINENT else ORDINARY
        line = f"{self.label}: {text}" if self.label else text
        return Span(self.start, stop, self.weight, tier, self.indent + line, self.parent)


class Outline:
    def __init__(self, document: Document, query: str, budget: Budget, root: _Node | None = None) -> None:
        self.text, self.query, self.budget = document.text, query, budget
        self.size = document.stop - document.start
        self.reader = Reader(self.text)
        self.wanted = term_patterns(query)
        self.spans: list[Span] = []
        self.abridged = False
        self._lines: list[tuple[str, Span]] = []
        self._failures: list[Span] = []
        self._groups: list[tuple[Sequence[int], str]] = []  # members' bounds and their noun, to describe gaps
        self._queue: list[tuple[float, int, _Node, Container, int]] = []
        self._order = count()
        self._open(root or _Node("", "", document.start, document.stop, 1.0), document.root)
        # A line for each token is several times more than could be shown, so that a query has some to choose from.
        while self._queue and len(self.spans) < budget.limit + _MAX_LISTED_KEYS:
            *_, node, parent, start = heapq.heappop(self._queue)
            self._open(node, self.reader.child(parent, start))
        self._promote()
        self._groups.sort(key=lambda group: group[0][0])

    def describe_gap(self, start: int, stop: int) -> str:
        """Counts the members of each container that the gap starts inside, from the innermost out."""
        held = self._groups[: bisect_right(self._groups, start, key=lambda group: group[0][0])]
        counts = [(rows_within(starts, start, stop), noun) for starts, noun in reversed(held) if start < starts[-1]]
        described = ", then ".join(counted(number, noun) for number, noun in counts if number)
        if not described:
            return ""
        innermost = held[-1][0]
        starts_midway = start < innermost[-1] and not rows_within(innermost, start, start + 1)
        return f"+{described}" if starts_midway else described  # the rest of a member, plus whole ones

    def _open(self, node: _Node, container: Container) -> None:
        text = self.text
        while len(container.starts) == 1:  # a chain of wrappers is one line
            key, start, _ = split_member(text, container, 0)
            if text[start] not in "[{":
                break
            node = replace(node, label=child_name(node.label, key), path=child_name(node.path, key))
            container = self.reader.child(container, start)
        if not container.starts:
            self.spans.append(node.span(node.stop, "{}" if container.opener == "{" else "[]"))
            return
        starts = self._bounds(container, node)
        is_table = self._is_table(container)
        noun = "row" if is_table else container.noun
        title = node.span(starts[0], heading(container, noun))
        self._groups.append((starts, noun))
        self._lines.append((node.path, title))
        if is_table:
            self._add_table(node, JsonRows(text, container, starts), title)
            return
        self.spans.append(title)
        for index in range(len(container.starts)):
            key, start, stop = split_member(text, container, index)
            # Small members describe the large ones, so size earns only part of the weight.
            share = (1 / len(container.starts) + (stop - start) / (node.stop - node.start)) / 2
            if node.weight == 1 and len(container.starts) <= _MAX_WRAPPER_KEYS:
                share = max(share, _PROMINENT)
            label, path = child_name("", key), child_name(node.path, key)
            member = _Node(label, path, starts[index], starts[index + 1], node.weight * share, title, node.indent + " ")
            self._add_member(member, container, start, stop)

    def _bounds(self, container: Container, node: _Node) -> "array[int]":
        """A member that opens its line starts with that line, so that gaps are whole lines."""
        text, starts = self.text, array("I", container.starts)
        if text.find("\n", node.start, container.close) >= 0:
            floor = node.start
            for index, start in enumerate(container.starts):
                line = text.rfind("\n", max(floor, start - _INDENT_CHARS), start) + 1
                if line and not text[line:start].strip(" \t,}]"):
                    starts[index] = line
                floor = start
        if not container.opener:
            starts[0] = node.start
        starts.append(node.stop)
        return starts

    def _is_table(self, container: Container) -> bool:
        members = len(container.starts)
        if members > (_MAX_LISTED_KEYS if container.opener == "{" else _MAX_LISTED_ITEMS):
            return True
        few = _MIN_KEYED_ROWS if container.opener == "{" else MIN_ROWS
        return members >= few and not container.large and has_records(self.text, container)

    def _add_table(self, node: _Node, rows: JsonRows, title: Span) -> None:
        share = min(max(1.5 * (node.stop - node.start) / self.size, 0.3), 1)
        spans, abridged, _ = table_spans(rows, title, self.query, self.budget.share(share))
        for span in spans[1:]:
            if span.tier == ORDINARY:
                span.score *= node.weight
            elif node.weight < _PROMINENT and span.score < 1:  # the ends of a minor table are no news
                span.tier, span.score = ORDINARY, span.score * node.weight
        self.spans += spans
        self.abridged |= abridged

    def _add_member(self, node: _Node, parent: Container, start: int, stop: int) -> None:
        text = self.text
        if stop - start <= 4 * _INLINE_CHARS or text[start] not in '[{"':
            value = EXACT.raw_decode(text, start)[0]
            shown = cell(value) if isinstance(value, str) and cell(value).startswith(EMBEDDED + "{") else compact(value)
            if len(shown) <= _INLINE_CHARS or text[start] not in '[{"':
                span = node.span(node.stop, shown)
                self.spans.append(span)
                self._lines.append((f"{node.path} {shown}", span))
                if reports_failure(node.path, QUICK.raw_decode(text, start)[0]):
                    self._failures.append(span)
                elif span.tier == STRUCTURE and len(shown) <= _FACT_CHARS:
                    span.tier, span.score = URGENT, 0.7
                return
        if text[start] == '"':
            if not self._add_embedded(node, start):
                self._add_string(node, start, stop)
        else:
            asked = sum(bool(term.search(text, node.start, stop) or term.search(node.path)) for term in self.wanted)
            heapq.heappush(self._queue, (-asked - node.weight, next(self._order), node, parent, start))

    def _add_embedded(self, node: _Node, start: int) -> bool:
        """Outline a string that holds JSON as that JSON, with its spans placed back among the escapes."""
        if not self.text.startswith(("{", "["), start + 1) or _IN_STRING in node.path:
            return False
        value, stop = EXACT.raw_decode(self.text, start)
        document = embedded_document(well_formed(value))
        if document is None:
            return False
        root = replace(node, label=f"{node.label} {_IN_STRING}", path=node.path + _IN_STRING, start=0, stop=len(value))
        inner = Outline(document, self.query, self.budget, root)
        offsets, shifts = _escape_shifts(self.text, start + 1, stop - 1)
        ends = {0: node.start, len(value): node.stop}

        def place(offset: int) -> int:
            return ends[offset] if offset in ends else offset + shifts[bisect_right(offsets, offset) - 1]

        for span in inner.spans:
            span.start, span.stop = place(span.start), place(span.stop)
        self.spans += inner.spans
        self._groups += [(array("I", map(place, starts)), noun) for starts, noun in inner._groups]
        self.abridged |= inner.abridged
        return True

    def _add_string(self, node: _Node, start: int, stop: int) -> None:
        """The ends of a long string, and the pieces that report a failure or match the query, as they are written."""
        text = self.text
        close = text.rindex('"', start, stop)
        starts = array("I", map(re.Match.start, _STRING_PIECE.finditer(text, start + 1, close)))
        starts.append(close)
        last = len(starts) - 2

        def piece(index: int) -> str:
            return text[starts[index] : starts[index + 1]]

        first = node.span(starts[1], f'"{piece(0)}') if last else node.span(node.stop, f'"{piece(0)}"')
        self.spans.append(first)
        self._lines.append((f"{node.path} {piece(0)}", first))
        if reports_failure(node.path, piece(0)):
            self._failures.append(first)
        nearly_fits = close - start < 2 * self.budget.dense_chars
        shown = last if nearly_fits else min(last, max(_HEAD_PIECES, self.budget.limit // _TOKENS_PER_HEAD_PIECE))
        picks = {index: (ORDINARY, node.weight / (index + 1)) for index in range(1, shown + 1)}
        picks[last] = (NOTABLE if first.tier == STRUCTURE else ORDINARY, node.weight / 2)
        failures: list[int] = []
        if first.tier == STRUCTURE:
            for begin, end in batches(starts):
                failures += [begin + index for index in failing([piece(index) for index in range(begin, end)])]
        for rank, index in enumerate(dict.fromkeys(failures[:3] + failures[::-1][:_URGENT_LINES])):
            picks[index] = (NOTABLE, 1 / (rank + 1))
        for rank, index in enumerate(matching(self.query, text, starts, piece)[:_URGENT_LINES]):
            picks[index] = (URGENT, 1 + 1 / (rank + 1))
        picks.pop(0, None)
        for index, (tier, score) in picks.items():
            end, quote = (node.stop, '"') if index == last else (starts[index + 1], "")
            self.spans.append(Span(starts[index], end, score, tier, piece(index) + quote, first))

    def _promote(self) -> None:
        """Move failures, and lines that match the query, to earlier tiers."""
        for span in heapq.nlargest(_URGENT_LINES, self._failures, key=lambda span: span.score):
            span.tier, span.score = (URGENT, 1.0) if span.tier == STRUCTURE else (NOTABLE, span.score)
        scores = relevance(self.query, [line for line, _ in self._lines])
        best = max(scores, default=0)
        matched = {span: score for (_, span), score in zip(self._lines, scores, strict=True) if score > best / 2}
        # When the query names a container its members follow it in order, since a gap costs as much as a line.
        members = {span: matched[span.parent] for _, span in self._lines if span.parent in matched}
        matched |= {span: max(score, matched.get(span, 0)) for span, score in members.items()}
        for rank, span in enumerate(sorted(matched, key=lambda span: (-matched[span], span.start))):
            tier = URGENT if rank < _URGENT_LINES or span in members else NOTABLE
            span.tier, span.score = min(tier, span.tier), 1 + 1 / (rank + 1)


def _escape_shifts(text: str, start: int, stop: int) -> tuple[Sequence[int], Sequence[int]]:
    """Offsets in the value of the string written from `start` to `stop`, and how much later `text` is from each on."""
    offsets, shifts = array("I", [0]), array("I", [start])
    for escape in _ESCAPE.finditer(text, start, stop):
        offsets.append(escape.start() - shifts[-1] + 1)
        shifts.append(escape.end() - offsets[-1])
    return offsets, shifts
