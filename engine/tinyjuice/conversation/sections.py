"""Titled lists, the form of summaries and reports: written within a budget, and read back to be updated."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tinyjuice.text.tokens import count_each, fits

_TITLE = re.compile(r"([A-Z][^:\n]*?)(?: \(\d+ of \d+\))?:")
_TITLE_TOKENS = 12
_MOST_ITEMS = 200  # of one section; more would fit no budget worth reading


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    items: Sequence[str]
    weight: float
    """Its share of the room, against the others, when not everything fits."""
    newest_first: bool = False
    """The last items are the ones to keep."""


def write_sections(sections: Sequence[Section], max_tokens: int) -> str:
    """Sections take turns by weight, so that no long list crowds out a short one. A cut list says so in its title."""
    queue = sorted(entry for number, section in enumerate(sections) for entry in _entries(number, section))
    chosen: list[tuple[int, int]] = []
    opened: set[int] = set()
    room = max_tokens
    for _, number, position, cost in queue:
        if number not in opened:
            cost += _TITLE_TOKENS
        if cost <= room:
            room -= cost
            opened.add(number)
            chosen.append((number, position))
    while not fits(text := _written(sections, chosen), max(max_tokens, 0)):
        chosen.pop()
    return text


def read_sections(text: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    items: list[str] = []
    for line in text.split("\n"):
        if line.startswith("- "):
            items.append(line[2:])
        elif line.startswith("  ") and items:
            items[-1] += "\n" + line[2:]
        elif title := _TITLE.fullmatch(line):
            items = sections.setdefault(title[1], [])
    return sections


def _entries(number: int, section: Section) -> Iterator[tuple[float, int, int, int]]:
    """Each item's turn is the room that its section would have used before it, by weight."""
    positions = range(len(section.items))[:: -1 if section.newest_first else 1][:_MOST_ITEMS]
    costs = count_each([_bullet(section.items[position]) + "\n" for position in positions])
    used = 0
    for position, cost in zip(positions, costs, strict=True):
        yield used / section.weight, number, position, cost
        used += cost


def _written(sections: Sequence[Section], chosen: list[tuple[int, int]]) -> str:
    lines = []
    for number, section in enumerate(sections):
        if kept := sorted(position for owner, position in chosen if owner == number):
            cut = f" ({len(kept)} of {len(section.items)})" if len(kept) < len(section.items) else ""
            lines += [f"{section.title}{cut}:", *(_bullet(section.items[position]) for position in kept)]
    return "\n".join(lines)


def _bullet(item: str) -> str:
    """Further lines are indented, so that quoted text can never stand where a title or a marker would."""
    return "- " + "\n  ".join(item.splitlines())
