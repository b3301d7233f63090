"""How large a result a host shows whole, and the search for a budget at which ours is no larger."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from tinyjuice.limits import MIN_TOKENS
from tinyjuice.text import count_tokens
from tinyjuice.views import Budget

T = TypeVar("T")

_AIM = 0.95  # of the limit, since the part that is kept may be denser than the whole


@dataclass(frozen=True, slots=True)
class ResultLimit:
    """For all the text of one result, notes included. Bytes also bound a limit that a host counts in characters."""

    bytes: int
    tokens: int | None = None
    as_json: bool = False
    """The host counts the text as a JSON string, where a line end or a quote takes two bytes."""

    def size_of(self, text: str) -> int:
        return len((json.dumps(text, ensure_ascii=False) if self.as_json else text).encode(errors="replace"))

    def holds(self, text: str) -> bool:
        if self.size_of(text) > self.bytes:
            return False
        return self.tokens is None or self.size_of(text) <= self.tokens or Budget(self.tokens).fits(text)

    def share(self, fraction: float) -> "ResultLimit":
        fraction = max(fraction, 0)
        return replace(self, bytes=int(self.bytes * fraction), tokens=self.tokens and int(self.tokens * fraction))

    def less(self, text: str) -> "ResultLimit":
        return self.share(1 - self.load(text)) if text else self

    def load(self, text: str) -> float:
        """How much of the limit the text takes: over 1 if it does not fit."""
        by_size = self.size_of(text) / max(self.bytes, 1)
        return max(by_size, count_tokens(text) / self.tokens) if self.tokens else by_size


def shrunk(
    limit: ResultLimit | None,
    first: T,
    within: Callable[[int], T],
    text_of: Callable[[T], str],
    *,
    measure: Callable[[str], int] = count_tokens,
    least: int = MIN_TOKENS,
) -> T:
    """`first` if it fits, or else `within(budget)` for a budget at which that fits. `measure` gives a budget's unit.

    What is too large even at the `least` budget is left for the host to cut.
    """
    result, budget = first, None
    while limit and budget != least and not limit.holds(text := text_of(result)):
        used = measure(text) if budget is None else min(measure(text), budget)
        budget = max(int(used * _AIM / max(limit.load(text), 1)), least)
        result = within(budget)
    return result
