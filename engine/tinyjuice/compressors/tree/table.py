"""A run of like records as a table: a row for each, and a line of names for those that get no row."""

import re
from collections.abc import Collection

from tinyjuice.compressors.tables.choice import NOTABLE, STRUCTURE, URGENT
from tinyjuice.compressors.tables.spans import table_spans
from tinyjuice.compressors.tree.names import NAMES_PER_LINE, name_spans, short
from tinyjuice.compressors.tree.nodes import DOCUMENT, ITEM, Node, count_of
from tinyjuice.compressors.tree.rows import RunRows
from tinyjuice.compressors.tree.runs import Run
from tinyjuice.text.wording import join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Span

_NAMES_SHARE = 0.7  # names that would take more of the room say less than a few rows do
_DEEP_SHARE = 0.5  # rows of deep records are kept narrow, since each column has a long name too
_NAMES_SCORE = 0.4  # after the first rows with a rare value
_WORD = re.compile(r"\w+")


class Table:
    def __init__(self, text: str, run: Run, parent: Span | None, query: str, budget: Budget) -> None:
        self.text, self.run, self.budget = text, run, budget
        self.rows = RunRows(text, run)
        first = run.records[0]
        self.heading = Span(first.start, first.start, 0.0, STRUCTURE, self._title(), parent)
        if self.rows.is_deep:  # a match is shown on its own line, so the query only chooses columns
            names = " ".join(self.rows.names).lower()
            query = " ".join(word for word in query.split() if word.lower() in names)
            budget = budget.share(_DEEP_SHARE)
        spans, _, plan = table_spans(self.rows, self.heading, query, budget, self.rows.names, labels=self.rows.labels)
        if self.rows.is_deep:  # the list of the fields left out would be long, and lack those that were never offered
            self.heading.text = join_lines(self._title(), *plan.header())
        by_start = {span.start: span for span in spans if span is not self.heading}
        self.shown = {record: by_start.pop(record.start) for record in run.records if record.start in by_start}
        # At the start of other records, the summary would seem to be about those.
        self.summary = [] if _has_records_after(run) else list(by_start.values())
        self.columns = plan.buckets[0]
        self._places = {record: index for index, record in enumerate(run.records)}
        self._said = {*_WORD.findall(self.heading.text or ""), *(each.key for each in first.lineage()), "CDATA"}
        for record, row in self.shown.items():
            row.stop = self._stands_for(record, row)

    def _title(self) -> str:
        first, count = self.run.records[0], len(self.run.records)
        size = count_of(count, first.sort) if first.sort in (ITEM, DOCUMENT) else f"{count} <{first.key}>"
        rest = " of some fields; the rest are in the range after each" if self.rows.is_deep else ""
        return f"[{size}, as rows{rest}]"

    def says(self, record: Node, nodes: Collection[Node]) -> bool:
        """Whether the record has a row, with all the values of these nodes in it."""
        row = self.shown[record].text or "" if record in self.shown else ""
        return bool(row) and all(node.value in row for node in nodes)

    def says_all(self, record: Node) -> bool:
        return record in self.shown and self.shown[record].stop == record.end

    def opening(self, record: Node) -> Span:
        """The record's row with only its columns, for some of its own lines to go under."""
        cells = self.rows.cells(self._places[record])
        text = self.rows.delimiter.join(short(cells.get(name, "")) for name in self.columns)
        row = Span(record.start, record.start, 0.0, NOTABLE, text, self.heading)
        row.stop = self._stands_for(record, row)
        return row

    def notable_spans(self, without: Collection[Node]) -> list[Span]:
        """Only the rows that have something rare or asked for."""
        ends = (self.run.records[0], self.run.records[-1])
        rows = {record: row for record, row in self.shown.items() if record not in without and row.tier <= NOTABLE}
        notable = [row for record, row in rows.items() if record not in ends or row.score >= 1]
        return [self.heading, *notable] if notable else []

    def spans(self, without: Collection[Node], room: int) -> list[Span]:
        """`without` are the records that are shown in some other way. Rows give way until the names fit in `room`."""
        budget = self.budget
        shown = {record: row for record, row in self.shown.items() if record not in without}
        unnamed = [self.heading, *shown.values(), *self.summary]
        if not self.rows.labels or len(self.run.records) > budget.limit:
            return unnamed
        places = {record: place for record, place in self._places.items() if record not in without}
        names = {record: self.rows.name(place) for record, place in places.items()}
        sizes = dict(zip(names, budget.measure_each([f" {short(name)}," for name in names.values()]), strict=True))
        names_size = sum(sizes.values()) + (len(names) // NAMES_PER_LINE + 2) * 2 * budget.marker_size
        if names_size > _NAMES_SHARE * budget.limit:
            return unnamed
        room -= names_size + sum(budget.measure(span.text or "") for span in (self.heading, *self.summary))
        for record, row in sorted(shown.items(), key=lambda item: (item[1].tier, -item[1].score)):
            room -= budget.measure(row.text or "") + 1 - sizes[record] + (row.stop < record.end) * budget.marker_size
            if room < 0 and row.tier > URGENT and (row.tier > NOTABLE or row.score < _NAMES_SCORE):
                del shown[record]
            elif row.tier > NOTABLE:
                row.tier, row.score = NOTABLE, row.score / 100
        unshown = [(record, "" if record in shown else names.get(record, "")) for record in self.run.records]
        named = name_spans(unshown, self.heading, NOTABLE, _NAMES_SCORE)
        return [self.heading, *shown.values(), *self.summary, *named]

    def _stands_for(self, record: Node, row: Span) -> int:
        """A row stands for all of its record, or its opening, or nothing: whichever it shows every word of."""
        words = self._said.union(_WORD.findall(row.text or ""))
        for stop in (record.end, record.stop) if row.stop == record.end else (record.stop,):
            if words.issuperset(_WORD.findall(self.text, record.start, stop)):
                return stop
        return record.start


def _has_records_after(run: Run) -> bool:
    last = run.records[-1]
    return last.parent is not None and any(each.is_record and each.start == last.end for each in last.parent.children)
