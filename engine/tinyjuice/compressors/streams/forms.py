"""How a runner's events are described, so that knowing a runner takes only the names of its fields.

A path such as "test.name" or "1.title" leads into an event, and the empty path is the value itself.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tinyjuice.text.json_text import dumps

_FIELD = re.compile(r"\{([^{}]*)\}")  # {test.name}


@dataclass(frozen=True, slots=True)
class Each:
    """Lines for each item of the list at `path`. Their own paths start at the item."""

    path: str
    lines: "Lines"


@dataclass(frozen=True, slots=True)
class Form:
    """One kind of event. With no more than `when`, it is bookkeeping that says nothing to a reader."""

    when: Mapping[str, object]
    """For each path: its value, a tuple of the values that it may have, or its type."""
    lines: "Lines" = ()
    printed: str = ""
    """The path of text as the program wrote it, which may stop in the middle of a line."""
    head: str = ""
    """A template for the line that names the test, in place of any before. It sees the test's earlier events too."""
    ends: bool = False
    """Later events of the same name belong to another run of the test."""

    @property
    def is_silent(self) -> bool:
        return not (self.lines or self.printed or self.head)

    def matches(self, event: object) -> bool:
        return all(_is_as_wanted(value_at(event, path), wanted) for path, wanted in self.when.items())


Lines = tuple[str | Each | Form, ...]
"""Templates such as "{passes} passing". One that names a field which the event lacks is left out, as is a form that
does not match it."""


@dataclass(frozen=True, slots=True)
class Runner:
    mark: str
    """Text that is in its stream, and is looked for before anything is parsed."""
    forms: tuple[Form, ...]
    """The first that matches an event is used."""
    test: tuple[str, ...] = ()
    """The paths at which an event may say which test it belongs to."""
    suite: tuple[str, ...] = ()
    """The same for a group of tests that runs beside other groups."""
    printed_head: re.Pattern[str] | None = None
    """Printed text that is a test's head."""
    indent: str = ""
    """Sets a test's lines under its head, where the head is no banner."""

    def form_of(self, event: object) -> Form | None:
        return next((form for form in self.forms if form.matches(event)), None)


def value_at(value: Any, path: str) -> Any:
    for key in path.split(".") if path else ():
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdigit() and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def filled(template: str, event: object) -> str:
    return _FIELD.sub(lambda field: _written(value_at(event, field[1])), template)


def written_lines(lines: Lines, event: object) -> Iterator[str]:
    for line in lines:
        if isinstance(line, Each):
            items = value_at(event, line.path)
            for item in items if isinstance(items, list) else ():
                yield from written_lines(line.lines, item)
        elif isinstance(line, Form):
            yield from written_lines(line.lines if line.matches(event) else (), event)
        elif all(value_at(event, path) is not None for path in _FIELD.findall(line)):
            margin = line.removesuffix(line.lstrip())
            yield filled(line, event).removesuffix("\n").replace("\n", f"\n{margin}") + "\n"


def _is_as_wanted(value: object, wanted: object) -> bool:
    if isinstance(wanted, type):
        return isinstance(value, wanted)
    return value in wanted if isinstance(wanted, tuple) else value == wanted


def _written(value: object) -> str:
    if value is None:
        return "?"
    return value if isinstance(value, str) else dumps(value)
