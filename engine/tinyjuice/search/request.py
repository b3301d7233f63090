"""What a search was asked for, and how much it may show."""

from dataclasses import dataclass
from typing import Literal

from tinyjuice.limits import SEARCH_FILES, SEARCH_SNIPPETS, VIEW_TOKENS
from tinyjuice.views.budget import Budget

Match = Literal["auto", "literal", "regex", "references"]
Show = Literal["snippets", "lines", "definitions", "files"]

_MAX_SCALE = 3.0  # however large the budget, these are snippets


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    match: Match
    show: Show
    max_tokens: int
    max_files: int | None = None
    max_snippets: int | None = None
    """Both are None unless the caller set them, since their defaults hold only for snippets."""

    @property
    def budget(self) -> Budget:
        return Budget(self.max_tokens)

    @property
    def files(self) -> int:
        return self.max_files or SEARCH_FILES

    @property
    def snippets(self) -> int:
        return self.max_snippets or SEARCH_SNIPPETS

    def scaled(self, lines: int) -> int:
        """So many lines at the default budget, as a number for this one."""
        ratio = self.max_tokens / VIEW_TOKENS
        return max(round(lines * min(ratio, ratio**0.5, _MAX_SCALE)), 1)
