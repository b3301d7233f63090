"""How large a view may be. Only this module knows what a view's frame costs, and how long a token is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tinyjuice.text.tokens import count_each, count_tokens, fits

_CHARS_PER_TOKEN = 4  # in prose and source
_DENSE_CHARS_PER_TOKEN = 3  # in data, paths and logs
_FRAME_TOKENS = 70  # a view's first line and footer
_MARKER_TOKENS = 8  # "[... 120-480]" and its line end


@dataclass(frozen=True, slots=True)
class Budget:
    """`measure` and `fits` are exact. The properties are estimates, for deciding how much is worth offering."""

    limit: int
    unit: Literal["tokens", "chars"] = "tokens"

    def measure(self, text: str) -> int:
        return count_tokens(text) if self.unit == "tokens" else len(text)

    def measure_each(self, texts: Sequence[str]) -> list[int]:
        return count_each(texts) if self.unit == "tokens" else [len(text) for text in texts]

    def fits(self, text: str) -> bool:
        return fits(text, self.limit) if self.unit == "tokens" else len(text) <= self.limit

    def share(self, fraction: float) -> "Budget":
        return Budget(int(self.limit * fraction), self.unit)

    @property
    def inside_frame(self) -> "Budget":
        """What is left for a view's text and markers."""
        return Budget(max(self.limit - self._size_of(_FRAME_TOKENS), 0), self.unit)

    @property
    def marker_size(self) -> int:
        return self._size_of(_MARKER_TOKENS)

    @property
    def chars(self) -> int:
        """The characters of prose or source that would fill it."""
        return self.limit * _CHARS_PER_TOKEN if self.unit == "tokens" else self.limit

    @property
    def dense_chars(self) -> int:
        """The characters of data, paths or logs that would fill it."""
        return self.limit * _DENSE_CHARS_PER_TOKEN if self.unit == "tokens" else self.limit

    def _size_of(self, tokens: int) -> int:
        return tokens if self.unit == "tokens" else Budget(tokens).chars

    @staticmethod
    def tokens_in(chars: int, *, dense: bool = False) -> float:
        """Roughly how many tokens a text of this length has."""
        return chars / (_DENSE_CHARS_PER_TOKEN if dense else _CHARS_PER_TOKEN)
