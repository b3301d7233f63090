"""The offload for JSON: an outline of the document, with its arrays as tables and its long strings in pieces.

Spans tile the text: each reaches to the start of the next, over any commas and closing brackets.
"""

import heapq
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from tinyjuice.compressors.json.document import Container, Document, Reader, embedded_document, split_member
from tinyjuice.compressors.json.records import JsonRows, has_records
from tinyjuice.compressors.json.reformat import MIN_ROWS, heading
from tinyjuice.compressors.json.values import EMBEDDED, cell, key_name, locator
from tinyjuice.compressors.query_hits import matching, term_patterns
from tinyjuice.compressors.tables.choice import FRAME, NOTABLE, ORDINARY, URGENT
from tinyjuice.compressors.tables.fields import reports_failure
from tinyjuice.compressors.tables.rows import batches
from tinyjuice.compressors.tables.spans import rows_within, table_spans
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
_LINES_PER_TOKEN = 1.0  # several times more lines than could be shown, so that a query has some to choose from
_HEAD_PIECES = 4
_STRING_PIECE = re.compile(r"(?>[^\\]|\\u[dD][89abAB]..\\u....|\\u....|\\[^nu]){1,200}+(?>\\n)*+|(?>\\n)++", re.DOTALL)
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

    def line(self, text: str) -> str:
        return f"{self.indent}{self.label}{': ' * bool(self.label)}{text}"

    def span(self, stop: int, text: str) -> Span:
        tier = FRAME if self.weight >= _PROMINENT else ORDINARY
        return Span(self.start, stop, self.weight, tier, self.line(text), self.parent)


class Outline:
    def __init__(self, document: Document, query: str, max_tokens: int, root: _Node | None = None) -> None:
        self.text, self.query, self.max_tokens = document.text, query, max_tokens
        self.size = document.stop - document.start
        self.reader, self.wanted = Reader(self.text), term_patterns(query)
        self.spans: list[Span] = []
        self.abridged = False
        self._lines: list[tuple[str, Span]] = []
        self._failures: list[Span] = []
        self._groups: list[tuple[Sequence[int], str]] = []  # members' bounds and their noun, to describe gaps
        self._queue: list[tuple[float, int, _Node, Container, int]] = []
        self._order = count()
        self._open(root or _Node("", "", document.start, document.stop, 1.0), document.root)
        while self._queue and len(self.spans) < max_tokens * _LINES_PER_TOKEN + _MAX_LISTED_KEYS:
            *_, node, parent, start = heapq.heappop(self._queue)
            self._open(node, parent.large.get(start) or self.reader.members(start))
        self._promote()
        self._groups.sort(key=lambda group: group[0][0])

    def describe_gap(self, start: int, stop: int) -> str:
        """Counts the members of each container that the gap starts inside, from the innermost out."""
        held = self._groups[: bisect_right(self._groups, start, key=lambda group: group[0][0])]
        counts = [(rows_within(starts, start, stop), noun) for starts, noun in reversed(held) if start < starts[-1]]
        more = bool(held) and held[-1][0][min(bisect_left(held[-1][0], start), len(held[-1][0]) - 1)] > start
        return "+" * (more and any(n for n, _ in counts)) + ", then ".join(counted(n, noun) for n, noun in counts if n)

    def _open(self, node: _Node, container: Container) -> None:
        text = self.text
        while len(container.starts) == 1:  # a chain of wrappers is one line
            key, start, _ = split_member(text, container, 0)
            if text[start] not in "[{":
                break
            name = key_name(EXACT.decode(key)) if key else "[0]"
            node = replace(node, label=_joined(node.label, name), path=_joined(node.path, name))
            container = container.large.get(start) or self.reader.members(start)
        if not container.starts:
            self.spans.append(node.span(node.stop, "{}" if container.opener == "{" else "[]"))
            return
        starts = self._bounds(container, node)
        noun = "row" if self._is_table(container) else "key" if container.opener == "{" else "item"
        title = node.span(starts[0], heading(container, noun))
        self._groups.append((starts, noun))
        self._lines.append((node.path, title))
        if noun == "row":
            self._add_table(node, JsonRows(text, container, starts), title)
            return
        self.spans.append(title)
        for index in range(len(container.starts)):
            key, start, stop = split_member(text, container, index)
            name = key_name(EXACT.decode(key)) if key else f"[{index}]"
            # Small members describe the large ones, so size earns only part of the weight.
            share = (1 / len(container.starts) + (stop - start) / (node.stop - node.start)) / 2
            if node.weight == 1 and len(container.starts) <= _MAX_WRAPPER_KEYS:
                share = max(share, _PROMINENT)
            bounds = starts[index], starts[index + 1]
            member = _Node(name, _joined(node.path, name), *bounds, node.weight * share, title, node.indent + " ")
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
        table = table_spans(rows, title, self.query, int(self.max_tokens * share))
        for span in table.spans[1:]:
            if span.tier == ORDINARY:
                span.score *= node.weight
            elif node.weight < _PROMINENT and span.score < 1:  # the ends of a minor table are no news
                span.tier, span.score = ORDINARY, span.score * node.weight
        self.spans += table.spans
        self.abridged |= table.abridged

    def _add_member(self, node: _Node, parent: Container, start: int, stop: int) -> None:
        text = self.text
        if stop - start <= 4 * _INLINE_CHARS or text[start] not in '[{"':
            value = EXACT.raw_decode(text, start)[0]
            shown = cell(value) if isinstance(value, str) and cell(value).startswith(EMBEDDED + "{") else compact(value)
            if len(shown) <= _INLINE_CHARS or text[start] not in '[{"':
                self.spans.append(span := node.span(node.stop, shown))
                self._lines.append((f"{node.path} {shown}", span))
                if reports_failure(node.path, QUICK.raw_decode(text, start)[0]):
                    self._failures.append(span)
                elif span.tier == FRAME and len(shown) <= _FACT_CHARS:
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
        inner, locate = Outline(document, self.query, self.max_tokens, root), locator(self.text, start + 1, stop - 1)

        def place(offset: int) -> int:
            return node.start if not offset else node.stop if offset == len(value) else locate(offset)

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

        first = node.span(starts[1] if last else node.stop, '"' + piece(0) + '"' * (not last))
        self.spans.append(first)
        self._lines.append((f"{node.path} {piece(0)}", first))
        if reports_failure(node.path, piece(0)):
            self._failures.append(first)
        room = Budget(self.max_tokens).dense_chars
        shown = last if close - start < 2 * room else min(last, max(_HEAD_PIECES, self.max_tokens // 200))
        picks = {index: (ORDINARY, node.weight / (index + 1)) for index in range(1, shown + 1)}
        picks[last] = (NOTABLE if first.tier == FRAME else ORDINARY, node.weight / 2)
        failures = [
            begin + index
            for begin, end in (batches(starts) if first.tier == FRAME else ())
            for index in failing([piece(index) for index in range(begin, end)])
        ]
        for rank, index in enumerate(dict.fromkeys(failures[:3] + failures[::-1][:_URGENT_LINES])):
            picks[index] = (NOTABLE, 1 / (rank + 1))
        for rank, index in enumerate(matching(self.query, text, starts, piece)[:_URGENT_LINES]):
            picks[index] = (URGENT, 1 + 1 / (rank + 1))
        for index, (tier, score) in picks.items():
            if index:
                end, shown_text = (
                    (node.stop, piece(index) + '"') if index == last else (starts[index + 1], piece(index))
                )
                self.spans.append(Span(starts[index], end, score, tier, shown_text, first))

    def _promote(self) -> None:
        for span in heapq.nlargest(_URGENT_LINES, self._failures, key=lambda span: span.score):
            span.tier, span.score = (URGENT, 1.0) if span.tier == FRAME else (NOTABLE, span.score)
        scores = relevance(self.query, [line for line, _ in self._lines]) if self.query else []
        best = max(scores, default=0)
        matched = {span: score for (_, span), score in zip(self._lines, scores, strict=False) if score > best / 2}
        # When the query names a container its members follow it in order, since a gap costs as much as a line.
        members = {span: matched[span.parent] for _, span in self._lines if span.parent in matched}
        matched |= {span: max(score, matched.get(span, 0)) for span, score in members.items()}
        for rank, span in enumerate(sorted(matched, key=lambda span: (-matched[span], span.start))):
            tier = URGENT if rank < _URGENT_LINES or span in members else NOTABLE
            span.tier, span.score = min(tier, span.tier), 1 + 1 / (rank + 1)


def _joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path and not name.startswith("[") else path + name
