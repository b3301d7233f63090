"""The lines that place a line: what it is indented under, its section's title, and its record's identifying key."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, count
from operator import not_

from tinyjuice.text.indents import Indents, depth_of
from tinyjuice.text.markdown import Sections, enclosing
from tinyjuice.text.recurring import recurring_titles
from tinyjuice.text.source import Source, indexes_in
from tinyjuice.text.terminal import clean_lines
from tinyjuice.text.titles import Section, find_sections, may_be_title, starts_step

_WORD = re.compile(r"\w")
_DIGITS = re.compile(r"\d+")
_ROWS_UNDER_LABEL = 3
_LABEL_CHARS = 200
_NAME_CHARS = 4
_PATTERN_LINES = 200_000
_STEP_LINES = 400


class Headings:
    """Finds the headings of only those lines that it is asked about."""

    def __init__(self, source: Source, *, ends: Iterable[int] = ()) -> None:
        """A line in `ends`, such as a run's totals or the start of stderr, is in no section above it."""
        self.source = source
        self._ends = sorted(ends)
        self._sections: dict[int, list[Section]] = {}
        self._nearest: dict[int, list[int]] = {}
        self._labels: dict[int, bool] = {}

    @cached_property
    def lines(self) -> Sequence[str]:
        """As they are shown."""
        return clean_lines(self.source.text)

    def read(self, index: int) -> str:
        """The part of a line whose indentation counts."""
        return self.lines[index]

    def of(self, index: int) -> list[int]:
        """The nearest headings of a line. Each may have its own."""
        if index not in self._nearest:
            self._nearest[index] = self.find(index)
        return self._nearest[index]

    def find(self, index: int) -> list[int]:
        section = self._section_of(index)
        heading = None
        if not (section and section.is_diff):
            heading = self._indents.parent_of(index)
            heading = self._label_of(index) if heading is None else heading
        if heading is not None and (closed := self._section_of(heading + 1)) and closed.stop <= index:
            heading = None  # what it heads is over
        if section and (heading is None or heading < section.title):
            heading = section.title
        if heading is None:
            return []
        if (key := self._indents.key_of(heading)) is not None:
            return [heading, key]
        if self._names_itself(index, heading):
            return self.of(heading)
        return [heading]

    def with_all(self, indexes: Iterable[int]) -> list[int]:
        """These lines, and every heading that they need."""
        found = list(indexes)
        for index in found:
            found += [heading for heading in self.of(index) if heading not in found]
        return found

    def is_result(self, index: int) -> bool:
        """Whether the line says how something went. Such lines recur too, but title nothing."""
        return False

    def title_candidates(self) -> list[int]:
        return list(compress(count(), map(may_be_title, self.lines)))

    def find_sections(self, step: range) -> list[Section]:
        body = step[1:] if step and starts_step(self.read(step.start)) else step
        recurring = self._recurring_titles(body)
        if any(map(self.is_result, recurring)):
            recurring = {}
        # The command of a text's only step tells no line from another.
        candidates = indexes_in(self._candidates, step if len(self._steps) > 1 else body)
        return find_sections(self.read, step.stop, candidates, set(indexes_in(self._ends, step)), recurring)

    def _recurring_titles(self, lines: range) -> dict[int, int]:
        """One step of many is a mix of programs, whose commands and paths recur by chance."""
        is_one_of_many = len(self._steps) > 2
        if len(lines) > (_STEP_LINES if is_one_of_many else _PATTERN_LINES):
            return {}
        return dict(recurring_titles(self.lines, lines, needs_symbol=is_one_of_many))

    @property
    def sections(self) -> list[Section]:
        return [section for start in self._steps for section in self._sections_near(start)]

    @cached_property
    def _indents(self) -> Indents:
        return Indents(self.read, len(self.lines))

    @cached_property
    def _candidates(self) -> list[int]:
        return self.title_candidates()

    @cached_property
    def _steps(self) -> list[int]:
        """Where each step of a script or a CI job starts. No section reaches past one, so each is read on demand."""
        return sorted({0, *(index for index in self._candidates if starts_step(self.read(index)))})

    def _sections_near(self, index: int) -> list[Section]:
        place = bisect_right(self._steps, index)
        if place not in self._sections:
            stop = self._steps[place] if place < len(self._steps) else len(self.lines)
            self._sections[place] = self.find_sections(range(self._steps[place - 1], stop))
        return self._sections[place]

    def run_of(self, index: int) -> list[int]:
        """The title of the step or the loop's turn whose verdict a line is."""
        section = self._section_of(index)
        while section and not section.holds_runs:
            section = section.outer
        return [section.title] if section else []

    def _names_itself(self, index: int, heading: int) -> bool:
        """Whether it opens with its heading, as in "src/a.py:3: ..." under "src/a.py"."""
        name = self.read(heading).strip()
        return len(name) >= _NAME_CHARS and self.read(index).lstrip().startswith(f"{name}:")

    def _section_of(self, index: int) -> Section | None:
        sections = self._sections_near(index)
        place = bisect_right(sections, index, key=lambda section: section.title)
        section = sections[place - 1] if place else None
        while section and not section.title < index < section.stop:
            section = section.outer
        return section

    def _label_of(self, index: int) -> int | None:
        """The first line of a paragraph, if it labels the others."""
        place = bisect_left(self._blanks, index)
        first = self._blanks[place - 1] + 1 if place else 0
        if first not in self._labels:
            stop = self._blanks[place] if place < len(self._blanks) else len(self.lines)
            self._labels[first] = self._is_label(first, stop)
        is_labelled = self._labels[first] and first != index and not indexes_in(self._ends, range(index, index + 1))
        return first if is_labelled and depth_of(self.read(first)) == depth_of(self.read(index)) else None

    def _is_label(self, first: int, stop: int) -> bool:
        """It ends with a colon, or the others are all of one pattern, as a table's rows are under its header."""
        label = self.read(first)
        if stop - first <= _ROWS_UNDER_LABEL or len(label) > _LABEL_CHARS or not _WORD.search(label):
            return False
        if self.is_result(first) or starts_step(label):
            return False
        if label.rstrip().endswith(":") and depth_of(label) == depth_of(self.read(first + 1)):
            return True
        samples = (_outer_words(self.read(row)) for row in (first, first + 1, (first + stop) // 2, stop - 2))
        return any(len(set(rows)) == 1 and own not in rows for own, *rows in zip(*samples, strict=True))

    @cached_property
    def _blanks(self) -> list[int]:
        return list(compress(count(), map(not_, map(str.strip, self.lines))))


class MarkdownHeadings(Headings):
    """In a document, only its headings title a section: what looks like a banner is quoted output."""

    def title_candidates(self) -> list[int]:
        return []

    def find_sections(self, step: range) -> list[Section]:
        sections: list[Section] = []
        headings = Sections(self.source).headings
        for heading, index in zip(headings, enclosing(headings), strict=True):
            outer = None if index is None else sections[index]
            ended = sections[-1] if sections else None
            while ended is not None and ended is not outer:
                ended.stop, ended = heading.line, ended.outer
            sections.append(Section(heading.line, len(self.lines), outer))
        return sections


def _outer_words(line: str) -> tuple[str, str]:
    """A line's first and last words, less their numbers."""
    words = line[:_LABEL_CHARS].split() or [""]
    return _DIGITS.sub("", words[0]), _DIGITS.sub("", words[-1])
