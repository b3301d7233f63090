"""Write a stream of events as the run that it tells of, with each test's output together under its name."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tinyjuice.compressors.streams.forms import Form, Runner, filled, value_at, written_lines
from tinyjuice.text.json_text import loads


@dataclass(slots=True)
class _Section:
    """What one test printed, or a stretch of text that is no test's."""

    is_test: bool = False
    head: str = ""
    pieces: list[str] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    """Those of its events so far, since a test's name may be given only at its start."""

    def add(self, runner: Runner, form: Form, event: object) -> None:
        if form.head:
            if isinstance(event, dict):
                self.fields |= event
            self.head = filled(form.head, self.fields or event)
        self.pieces += written_lines(form.lines, event)
        if form.printed:
            printed = value_at(event, form.printed)
            if self.is_test and runner.printed_head and runner.printed_head.match(printed):
                self.head = printed.strip()
            else:
                self.pieces.append(printed)

    def lines(self, indent: str) -> list[str]:
        text = "".join(self.pieces)
        lines = text.removesuffix("\n").split("\n") if text else []
        if not self.head:
            return lines
        return [self.head, *(indent + line if line and line[0] != "\t" else line for line in lines)]


def event_of(line: str) -> object:
    """None for a line that is not JSON, such as one from stderr or one that was cut short."""
    if not line.startswith(("{", '["')):
        return None
    try:
        return loads(line)
    except ValueError:
        return None


def write_run(runner: Runner, lines: Iterable[str]) -> str:
    """Suites and their tests keep the order in which they began. A line that is no known event stays as it is."""
    stretches: list[list[_Section]] = []
    suites: dict[str, list[_Section]] = {}
    running: dict[tuple[str, str], _Section] = {}
    for line in lines:
        event = event_of(line)
        form = None if event is None else runner.form_of(event)
        if form is None:
            stretches.append([_Section(pieces=[line + "\n"])])
            continue
        suite, test = _name(event, runner.suite), _name(event, runner.test)
        section = running.get((suite, test))
        if section is None and not form.is_silent:
            sections = suites.get(suite)
            if sections is None:
                stretches.append(sections := [])
                if suite:
                    suites[suite] = sections
            if test or not sections or sections[-1].is_test:
                sections.append(_Section(is_test=bool(test)))
            section = sections[-1]
            if test:
                running[suite, test] = section
        if section:
            section.add(runner, form, event)
        if form.ends:
            running.pop((suite, test), None)
    return "".join(f"{line}\n" for sections in stretches for each in sections for line in each.lines(runner.indent))


def _name(event: object, paths: tuple[str, ...]) -> str:
    values = (value_at(event, path) for path in paths)
    return next((str(value) for value in values if value is not None), "")
