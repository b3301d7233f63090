"""Runs of sibling records, and the values in them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from math import isfinite, nan
from operator import attrgetter
from typing import Any

from tinyjuice.compressors.tables.rows import MISSING, sample
from tinyjuice.compressors.tree.nodes import COMMENT, DOCUMENT, ITEM, TEXT, Node, Tree, identity, kind_of

MIN_RECORDS = 4

_SAMPLE_RECORDS = 24
_ALIKE = 0.6  # the mean share of the common keys that a record has
_KEYED_SHARE = 0.9
_MIN_HOLLOW_NODES = 5
_COMMON_SHARE = 0.5


@dataclass(slots=True)
class Run:
    records: list[Node]

    @property
    def size(self) -> int:
        return self.records[-1].end - self.records[0].start


def find_records(tree: Tree) -> None:
    """Siblings with one key are records, and so are the members of a map that have much the same keys."""
    for node in filter(attrgetter("children"), tree.root.walk()):
        members = [child for child in node.children if child.key not in (TEXT, COMMENT)]
        keys = Counter(member.key for member in members)
        is_map = tree.has_fields and len(keys) == len(members) >= MIN_RECORDS
        is_keyed = is_map and sum(bool(each.children) for each in members) >= _KEYED_SHARE * len(members)
        is_keyed = is_keyed and are_alike(members)
        for member in members:
            member.is_keyed = is_keyed
            member.is_record = is_keyed or keys[member.key] > 1 or member.key in (ITEM, DOCUMENT)


def runs_in(node: Node) -> list[Run]:
    """Its children, with neighbouring records of one sort together and each other child alone."""
    return [Run(list(group)) for _, group in groupby(node.children, lambda each: each.sort if each.is_record else each)]


def are_alike(records: list[Node]) -> bool:
    """Whether most are of one kind, and have much the same members."""
    sampled = [records[index] for index in sample(len(records), _SAMPLE_RECORDS)]
    if max(Counter(map(kind_of, sampled)).values()) < _ALIKE * len(sampled):
        return False
    shapes = [{*each.attributes, *(member.key for member in each.children[:_SAMPLE_RECORDS])} for each in sampled]
    seen = Counter(chain.from_iterable(shapes))
    common = {name for name, count in seen.items() if count > _COMMON_SHARE * len(shapes)}
    likeness = sum(len(shape & common) / len(shape | common) if shape or common else 1 for shape in shapes)
    return likeness >= _ALIKE * len(shapes)


def is_bookkeeping(node: Node) -> bool:
    """An unnamed item that holds many keys and no value for any, as Kubernetes' managedFields do."""
    return node.key == ITEM and any(map(_is_hollow, node.children)) and identity(node) is None


def _is_hollow(node: Node) -> bool:
    count = 0
    for each in node.walk():
        if each.attributes or each.value not in ("", "{}"):
            return False
        count += 1
    return count >= _MIN_HOLLOW_NODES


def value_of(node: Node) -> str:
    """Its value, with any text that goes on below it."""
    if not node.holds_text:
        return node.value
    return " ".join([node.value, *(line.value for line in node.children[:_SAMPLE_RECORDS])]).strip()


def numbers_in(values: Sequence[Any]) -> list[float] | None:
    try:
        numbers = [nan if value is MISSING else float(value) for value in values]
    except ValueError:
        return None
    return numbers if sum(map(isfinite, numbers)) == len(values) - values.count(MISSING) > 0 else None
