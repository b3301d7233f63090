"""What a gap's marker says of the definitions that an outline had no room for: their names, or else their number."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate

from tinyjuice.code.languages import Language
from tinyjuice.code.model import Definition
from tinyjuice.code.spans import Part
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget

_MARKERS = 10  # names must leave room for about this many markers to hold them
_NAMES_SHARE = 0.7  # a name costs a fifth of its signature and is enough to ask for it, so names may take this much
_FITS_A_MARKER = re.compile(r"[^\[\],\n\r]{1,60}")


def noun_for(language: Language) -> str:
    if language.family == "config":
        return "key"
    return "section" if language.name == "markdown" else "definition"


def _short_name(definition: Definition) -> str:
    """A marker can hold no brackets, and "junit" is enough to ask for dependency[junit]."""
    if definition.has_identity:
        return definition.name[:-1].partition("[")[2]
    return definition.name


class Omissions:
    def __init__(self, parts: list[Part], noun: str, budget: Budget, last_named_tier: int) -> None:
        self.headers = sorted((part for part in parts if part.heads), key=lambda header: header.start)
        self.starts = [header.start for header in self.headers]
        self.noun = noun
        self.last_named_tier = last_named_tier
        self.budget = Budget(max(budget.inside_frame.limit - _MARKERS * budget.marker_size, 0)).share(_NAMES_SHARE)

    def describe(self, start: int, stop: int) -> str:
        first, end = bisect_left(self.starts, start), bisect_left(self.starts, stop)
        if first == end:
            return ""
        held = (header.heads for header in self.headers[first:end])
        named = [_short_name(each) for each in held if each and each in self._named]
        names = ", ".join(dict.fromkeys(named))
        others = end - first - len(named)
        if not names:
            return counted(others, f"more {self.noun}")
        return f"holds {names} and {others} more" if others else f"holds {names}"

    @cached_property
    def _named(self) -> set[Definition]:
        best = sorted(self.headers, key=lambda header: header.tier)[: self.budget.limit]
        listed = (header.heads for header in best if header.heads and header.tier <= self.last_named_tier)
        wanted = [each for each in listed if each.kind != "cell" and _FITS_A_MARKER.fullmatch(_short_name(each))]
        totals = accumulate(self.budget.measure_each([f", {_short_name(each)}" for each in wanted]))
        return {each for each, total in zip(wanted, totals, strict=True) if total <= self.budget.limit}
