"""How a caller points into a file: "app.py:10-40" or "app.py#Class.method"."""

import re
from dataclasses import dataclass
from itertools import islice

_SEPARATOR = re.compile(
    r"""
      \#+                       # app.py#main, README.md## Usage
    | (?<!:) :{1,2} (?![/\\])   # app.py:16, test_app.py::test_main; not the drive in C:\app.py
    """,
    re.VERBOSE,
)
_POSITION = re.compile(r"(\d+):.*", re.DOTALL)  # a compiler's "16:5", or grep's "16:text"
_LINKED_LINES = re.compile(r"L\d[LC\d,\s-]*")  # "L10-L40", "L10C5-L40C9"
_LINK_LETTERS = re.compile(r"L|C\d+")
_MAX_SEPARATORS = 20


@dataclass(frozen=True, slots=True)
class Target:
    path: str
    lines: str = ""
    symbols: tuple[str, ...] = ()


def readings_of(spelling: str) -> list[Target]:
    """Each way to read it, the longest path first, since a file's own name may hold ":" or "#"."""
    separators = islice(_SEPARATOR.finditer(spelling, 1), _MAX_SEPARATORS)
    splits = [_target(spelling[: each.start()], each[0], spelling[each.end() :].strip()) for each in separators]
    return [Target(spelling), *reversed(splits)]


def _target(path: str, separator: str, place: str) -> Target:
    if _LINKED_LINES.fullmatch(place):
        return Target(path, lines=_LINK_LETTERS.sub("", place))
    if separator == ":" and (position := _POSITION.fullmatch(place)):
        return Target(path, lines=position[1])
    if separator == ":" and place[:1].isdigit():
        return Target(path, lines=place.removesuffix(":"))
    return Target(path, symbols=(place,) if place else ())
