"""Whether JSON nests in its own image, as folders, replies and syntax trees do, and under which keys."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

_ALIKE = 0.5  # the share of their plain members that an object and one inside it have in common
_MIN_NESTED = 8
_MIN_PARENTS = 3  # one wrapper around a list of records is a table
_MIN_NESTED_SHARE = 0.25  # of all plain values
_MIN_CHAIN = 3  # one object in another is only a part of it, as an owner is of a repository
_TYPE_KEYS = frozenset({"type", "_type", "kind", "nodeType"})


@dataclass(slots=True)
class Branches:
    keys: dict[str, None] = field(default_factory=dict)
    """The members that hold objects of the tree, or lead to them."""
    maps: set[str] = field(default_factory=set)
    """Those of them that hold each object under its name."""


def find_branches(value: Any) -> Branches | None:
    survey = _Survey()
    survey.visit(value, frozenset(), 0)
    is_nested = survey.nested >= _MIN_NESTED and survey.nested_values >= _MIN_NESTED_SHARE * survey.values
    return survey.branches if is_nested and survey.is_tree and survey.parents >= _MIN_PARENTS else None


class _Survey:
    def __init__(self) -> None:
        self.branches = Branches()
        self.parents = self.nested = self.nested_values = self.values = 0
        self.is_tree = False

    def visit(self, value: Any, outer: Set[str], chain: int, *, is_listed: bool = False) -> bool:
        """Whether the value is, or holds, an object like the one around it, whose plain members are `outer`."""
        if type(value) is list:
            found = [self.visit(item, outer, chain, is_listed=True) for item in value if type(item) in (dict, list)]
            self.values += len(value) - len(found)
            return any(found)
        plain = {key for key, member in value.items() if type(member) not in (dict, list)}
        self.values += len(plain)
        shared = plain & outer
        is_alike = bool(shared) and len(shared) >= _ALIKE * len(plain | outer)
        is_like = is_alike or not _TYPE_KEYS.isdisjoint(shared)
        chain = chain + 1 if is_like else 0
        if is_like:
            self.nested += 1
            self.nested_values += len(plain)
            self.is_tree |= (is_alike and is_listed) or chain >= _MIN_CHAIN
        found = [self._visit_member(key, member, plain, chain) for key, member in value.items() if key not in plain]
        self.parents += bool(plain) and any(found)
        return is_like or any(found)

    def _visit_member(self, key: str, member: Any, outer: Set[str], chain: int) -> bool:
        is_map = type(member) is dict and all(type(each) is dict for each in member.values())
        if not self.visit(list(member.values()) if is_map else member, outer, chain):
            return False
        self.branches.keys[key] = None
        if is_map:
            self.branches.maps.add(key)
        return True
