"""Text of one language inside a file of another: a component's script, a notebook's cells."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tinyjuice.code.languages import Language
from tinyjuice.code.model import Definition, Structure
from tinyjuice.text.source import Source


class Region(NamedTuple):
    start: int
    stop: int
    """Offsets in characters."""
    language: Language
    holder: Definition
    """The element or cell that it is the content of."""


class Layout(NamedTuple):
    """A file's own structure, and the regions in it, in the order of the text."""

    outer: Structure
    regions: list[Region]


def isolated(source: Source, regions: Iterable[Region]) -> dict[Language, Source]:
    """For each language, the file with only its regions left. They keep their lines and columns, but not offsets."""
    text = source.text
    parts: dict[Language, list[str]] = {}
    reached: dict[Language, int] = {}
    for start, stop, language, _ in regions:
        previous = reached.get(language, 0)
        column = start - max(text.rfind("\n", previous, start) + 1, previous)
        gap = "\n" * text.count("\n", previous, start) + " " * column
        parts.setdefault(language, []).extend([gap, text[start:stop]])
        reached[language] = stop
    return {language: Source("".join(each)) for language, each in parts.items()}


def read_regions(source: Source, layout: Layout, read: Callable[[Source, Language], Structure]) -> Structure:
    """Regions of one language are read as one text, since they share their names and a parse has a fixed cost."""
    whole = layout.outer
    for language, text in isolated(source, layout.regions).items():
        inner = read(text, language)
        own = [region.holder for region in layout.regions if region.language == language]
        for definition in inner.definitions:
            definition.offsets = None
            holder = own[max(bisect_right(own, definition.first, key=lambda each: each.first) - 1, 0)]
            if definition.parent is None or definition.parent.first < holder.first:
                definition.parent = holder
            definition.is_outlined &= holder.name != "style"  # a component is read for its script
        whole.definitions += inner.definitions
        whole.imports += inner.imports
        whole.exports += inner.exports
        whole.landmarks += inner.landmarks
        whole.damage += inner.damage
        whole.caveat = whole.caveat or inner.caveat
    whole.definitions.sort(key=lambda definition: definition.first)
    return whole
