"""The spelling of a view's first line, gap markers and footer, and how to read a token back."""

import re
from dataclasses import dataclass
from typing import Literal

Unit = Literal["lines", "bytes"]

_HEADER = re.compile(r"^\[partial: [^\n]{0,400}?token ([0-9a-f]{16})\]", re.MULTILINE)
_FOOTER = re.compile(r'\[more: tokenjuice_retrieve\(token="([0-9a-f]{16})"')
_END_CHARS = 1000  # hosts may put a few lines of their own around a view


@dataclass(frozen=True, slots=True)
class Range:
    """1-based and inclusive, as every range that an agent sees or sends."""

    unit: Unit
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.first}-{self.last}"


def label(*facts: str) -> str:
    """Facts for a view's first line, as in "stub, exit 1". Empty ones are left out."""
    return ", ".join(filter(None, facts))


def header(extent: str, facts: str, token: str) -> str:
    return f"[partial: {label(extent, facts, f'token {token}')}]"


def gap_marker(gap: Range, reason: str = "") -> str:
    place = f"bytes {gap}" if gap.unit == "bytes" else str(gap)
    return f"[... {place} {reason}]" if reason else f"[... {place}]"


def retrieve_call(token: str, suggestion: Range | None = None) -> str:
    if suggestion is None:
        return f'tokenjuice_retrieve(token="{token}")'
    return f'tokenjuice_retrieve(token="{token}", {suggestion.unit}="{suggestion}")'


def footer(token: str, suggestion: Range | None = None) -> str:
    return f'[more: {retrieve_call(token, suggestion)}, or query="words"]'


def parse_footer(text: str) -> str | None:
    """The token of a partial view, even one cut to its head or its tail; None for other text."""
    if opening := _HEADER.match(text):
        return opening[1]
    tokens: list[str] = _FOOTER.findall(text[-_END_CHARS:]) or _HEADER.findall(text[:_END_CHARS])
    return tokens[-1] if tokens else None


def tokens_of_views(text: str) -> list[str]:
    """The token of each view in `text`, in order."""
    return _HEADER.findall(text)


def whole_view_token(text: str) -> str | None:
    """The token of text that both opens and closes as a view. Output that only quotes one end of a view has none."""
    closing: list[str] = _FOOTER.findall(text[-_END_CHARS:])
    return closing[-1] if closing and _HEADER.search(text[:_END_CHARS]) else None
