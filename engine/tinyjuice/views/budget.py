"""How large a view may be. Only this module knows what a view's frame costs, and how long a token is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tinyjuice.errors import DeclinedError
from tinyjuice.text.tokens import count_each, count_tokens, fits, longest_prefix, longest_suffix

MIN_SAVING = 0.15  # below this, a view is not worth the agent's doubt about what it lost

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

    def less(self, text: str) -> "Budget":
        return Budget(max(self.limit - self.measure(text), 0), self.unit)

    def saving_on(self, text: str) -> "Budget":
        """Lowered for a text that is only a little over it, so that a view still saves MIN_SAVING."""
        if not Budget(int(self.limit / (1 - MIN_SAVING)), self.unit).fits(text):
            return self
        return Budget(min(self.limit, int(self.measure(text) * (1 - MIN_SAVING))), self.unit)

    def start_of(self, text: str) -> str:
        """As much as fits, in whole lines unless that would waste half the room."""
        start = longest_prefix(text, self.limit) if self.unit == "tokens" else text[: self.limit]
        lines = start[: start.rfind("\n") + 1]
        return lines if start != text and len(lines) > len(start) // 2 else start

    def end_of(self, text: str) -> str:
        end = longest_suffix(text, self.limit) if self.unit == "tokens" else text[max(len(text) - self.limit, 0) :]
        lines = end.partition("\n")[2]
        return lines if end != text and len(lines) > len(end) // 2 else end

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


def require_saving(view: str, text: str, share: float) -> None:
    """Raises DeclinedError unless `view` is shorter than `text`, and has fewer tokens by at least `share`."""
    tokens = count_tokens(view)
    is_close = fits(text, 2 * tokens)  # a far longer text need not be counted
    if len(view) >= len(text) or (is_close and tokens > count_tokens(text) * (1 - share)):
        raise DeclinedError(f"saves under {share:.0%}" if share else "the view would be no shorter than the text")
