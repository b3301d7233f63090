"""Which definitions are part of a file's public API."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque

from tinyjuice.code.languages import Language
from tinyjuice.code.model import CALLABLES, GROUPS, Definition

Label = tuple[int, bool]
"""The offset of a `public:` or `private` that governs the members after it, and whether it is public."""


def mark_public(
    definitions: list[Definition], marks: list[str], labels: list[Label], exported: set[str], language: Language
) -> None:
    """`marks` has each definition's text up to its name, and `exported` the names in lists such as `__all__`."""
    public, private = re.compile(language.public), re.compile(language.private)
    open_kinds = language.open_kinds.split()
    closed = _closed_by_labels(definitions, labels) if labels else set()
    for definition, mark in zip(definitions, marks, strict=True):
        parent = definition.parent
        is_listed = parent is None and definition.qualified_name.partition(".")[0] in exported
        is_hidden = definition.is_local or definition.kind == "test" or definition in closed
        if is_hidden or (parent and not parent.is_public):
            definition.is_public = False
        elif definition.kind in GROUPS or definition.kind == "conformance" or is_listed:
            definition.is_public = True
        elif language.private and private.search(mark):
            definition.is_public = False
        elif language.public:
            is_implied = definition.kind == "variant" or (parent is not None and parent.kind in open_kinds)
            definition.is_public = is_implied or bool(public.search(mark))
        else:
            definition.is_public = parent is not None or not exported
    holders = set()
    for definition in reversed(definitions):
        if definition.kind in GROUPS:
            definition.is_public = definition in holders
        if definition.is_public:
            holders.add(definition.parent)


def mark_returned(definitions: list[Definition], returns: list[tuple[int, int]], names: list[tuple[int, str]]) -> None:
    """Inner functions are as public as the factory that returns them. Both lists are by line, and in order."""
    inner: defaultdict[Definition, list[Definition]] = defaultdict(list)
    for each in definitions if returns else ():
        if each.kind in CALLABLES and each.parent and not each.parent.is_local and each.parent.kind != "class":
            inner[each.parent].append(each)
    for factory, functions in inner.items():
        place = bisect_right(returns, factory.last, key=lambda lines: lines[0])
        statements = returns[bisect_left(returns, (factory.header_first, 0)) : place]
        starts = [each.header_first for each in functions]
        for first, last in reversed(statements):
            before = bisect_right(starts, first)
            if before and functions[before - 1].last >= last and functions[before - 1].header_first < first:
                continue  # an inner function's own
            members = names[bisect_left(names, (first, "")) : bisect_left(names, (last + 1, ""))]
            words = {name for _, name in members}
            if given := [each for each in functions if each.name in words]:
                factory.returned = tuple(sorted({first, *(line for line, _ in members)}))
                for each in given:
                    each.is_public = factory.is_public
            break


def _closed_by_labels(definitions: list[Definition], labels: list[Label]) -> set[Definition]:
    closed: set[Definition] = set()
    waiting = deque(labels)
    is_open: dict[Definition | None, bool] = {}
    previous: Definition | None = None
    for definition in definitions:
        while waiting and definition.offsets and waiting[0][0] < definition.offsets[0]:
            offset, is_public = waiting.popleft()
            holder = previous
            while holder and holder.offsets and holder.offsets[2] <= offset:
                holder = holder.parent
            is_open[holder] = is_public
        if not is_open.get(definition.parent, True):
            closed.add(definition)
        previous = definition
    return closed
