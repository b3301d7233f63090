"""What an agent would have had to ask for: names and lines that it wrote, and that only omitted text could tell it."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from tinyjuice.text import count_tokens

Origin = TypeVar("Origin")

_LINES_AROUND = 20  # a follow-up fetches this many on each side of what was missing
_CONTEXT_CHARS = 4_000_000  # about a million tokens, which is the most that a context holds

# Anything shorter, and any plain word, the agent could have thought of by itself.
_SHORTEST_LINE = 20
_WORD = re.compile(r"\w{6,}")
_SIGN_OF_A_NAME = re.compile(r"[_\d]|[a-z][A-Z]")  # free_shipping, 3f9a2c, applyDiscount
_LINE_PREFIX = re.compile(
    r"""^(?: \S{1,300}? [:-]\d+[:-]   # src/cart.py:12: from grep
           | \s*\d+ [:\t-]            # 12: from grep in one file, or nl
           | [+-]                     # a diff or a patch
         )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class _Omission(Generic[Origin]):
    origin: Origin
    lines: list[str]
    places: dict[str, int]
    """For each fact in the lines that were left out, the index of its first line."""


@dataclass(frozen=True, slots=True)
class Fetch(Generic[Origin]):
    origin: Origin
    facts: tuple[str, ...]
    tokens: int


class Knowledge(Generic[Origin]):
    """What one agent would have had in its context, and what would have been kept from it."""

    def __init__(self) -> None:
        self._told: deque[str] = deque()
        self._told_chars = 0
        self._omissions: deque[_Omission[Origin]] = deque()
        self._omitted_chars = 0

    def tell(self, text: str) -> None:
        self._told.append(_without_space(text))
        self._told_chars += len(self._told[-1])
        while self._told_chars > _CONTEXT_CHARS:
            self._told_chars -= len(self._told.popleft())

    def show(self, view: str, original: str, origin: Origin) -> None:
        """`origin` comes back with any fetch from `original`."""
        self.tell(view)
        if view == original:
            return
        lines, kept = original.split("\n"), set(view.split("\n"))
        places: dict[str, int] = {}
        for index, line in enumerate(lines):
            if line not in kept:
                for fact in _facts_in(line):
                    places.setdefault(fact, index)
        self._omissions.append(_Omission(origin, lines, places))
        self._omitted_chars += sum(map(len, lines))
        while self._omitted_chars > _CONTEXT_CHARS and len(self._omissions) > 1:
            self._omitted_chars -= sum(map(len, self._omissions.popleft().lines))

    def write(self, text: str) -> list[Fetch[Origin]]:
        """The agent wrote `text`. Returns what it must have fetched first, each fact from its latest result."""
        wanted = {fact for line in text.split("\n") for fact in _facts_in(line)} if self._omissions else set()
        fetches = []
        for omission in reversed(self._omissions):
            held = omission.places.keys() & wanted
            wanted -= held
            if missing := sorted(fact for fact in held if not self._knows(fact)):
                fetched = _around(omission.lines, [omission.places[fact] for fact in missing])
                self.tell(fetched)
                fetches.append(Fetch(omission.origin, tuple(missing), count_tokens(fetched)))
        self.tell(text)
        return fetches

    def _knows(self, fact: str) -> bool:
        return any(fact in text for text in reversed(self._told))


def _facts_in(line: str) -> list[str]:
    names = [word for word in _WORD.findall(line) if _SIGN_OF_A_NAME.search(word)]
    whole = _without_space(_LINE_PREFIX.sub("", line))
    return [*names, whole] if len(whole) >= _SHORTEST_LINE else names


def _without_space(text: str) -> str:
    """A view may lay text out anew, and an agent may indent it anew."""
    return "".join(text.split())


def _around(lines: list[str], places: Iterable[int]) -> str:
    near = {index for place in places for index in range(place - _LINES_AROUND, place + _LINES_AROUND + 1)}
    return "\n".join(lines[index] for index in sorted(near) if 0 <= index < len(lines))
