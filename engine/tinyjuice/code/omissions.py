"""What a gap's marker says of the definitions that an outline had no room for: their names, or else their number."""

import re
from bisect import bisect_left
from functools import cached_property

from tinyjuice.code.model import Definition
from tinyjuice.code.spans import Part
from tinyjuice.text.tokens import count_each

_FRAME_TOKENS = 150  # the first line, the footer and a note
_NAMES_SHARE = 0.7  # a name costs a fifth of its signature and is enough to ask for it, so names may take this much
_FITS_A_MARKER = re.compile(r"[^\[\],\n\r]{1,60}")


class Omissions:
    def __init__(self, headers: list[Part], noun: str, room: int, last_named_tier: int) -> None:
        """`room` is the tokens that the outline may spend."""
        self.headers = sorted(headers, key=lambda header: header.start)
        self.starts = [header.start for header in self.headers]
        self.noun, self.last_named_tier = noun, last_named_tier
        self.name_tokens = int(max(room - _FRAME_TOKENS, 0) * _NAMES_SHARE)

    def describe(self, start: int, stop: int) -> str:
        first, end = bisect_left(self.starts, start), bisect_left(self.starts, stop)
        if first == end:
            return ""
        named = [each.definition for each in self.headers[first:end] if each.definition in self._named]
        names = ", ".join(dict.fromkeys(each.name for each in named if each))
        others = end - first - len(named)
        if not names:
            return f"{others} more {self.noun}{'s' * (others > 1)}"
        return f"holds {names} and {others} more" if others else f"holds {names}"

    @cached_property
    def _named(self) -> set[Definition]:
        wanted = [
            header.definition
            for header in sorted(self.headers, key=lambda header: header.tier)[: self.name_tokens]
            if header.tier <= self.last_named_tier
            and header.definition
            and header.definition.kind != "cell"
            and _FITS_A_MARKER.fullmatch(header.definition.name)
        ]
        named, room = set(), self.name_tokens
        for definition, cost in zip(wanted, count_each([f", {each.name}" for each in wanted]), strict=True):
            room -= cost
            if room < 0:
                break
            named.add(definition)
        return named
