"""What a compaction returns: the view, and a report on it that holds no content."""

import math
from dataclasses import dataclass

from tinyjuice.text.source import count_bytes
from tinyjuice.text.tokens import count_tokens
from tinyjuice.text.wording import join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.view import PartialView, WholeView

# Text this short passes unchanged, and is not worth loading the vocabulary for.
SHORT_BYTES = 600


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    applied: bool
    reason: str = ""
    failed: bool = False
    """The store or the transform broke, as opposed to having nothing to offer."""


@dataclass(frozen=True, slots=True)
class Report:
    """Token figures are o200k counts, except that text under 600 bytes is estimated from its size."""

    kind: str
    steps: tuple[Step, ...]
    bytes_in: int
    bytes_out: int
    tokens_in: int
    tokens_out: int
    lossy: bool
    has_token: bool
    secrets_masked: int = 0
    rule: str = ""

    @property
    def compressor(self) -> str:
        """The last step applied, or "" when the text passed unchanged."""
        return next((step.name for step in reversed(self.steps) if step.applied), "")

    @property
    def skip_reason(self) -> str:
        """Why the text passed unchanged, or "" when it did not."""
        return self.steps[-1].reason if self.steps and not self.compressor else ""

    @property
    def warning(self) -> str:
        """A note for the reader when a fault left the text unchanged, otherwise ""."""
        reason = next((step.reason for step in self.steps if step.failed), "")
        return f"[not compacted: {reason}]" if reason and not self.compressor else ""


@dataclass(frozen=True, slots=True)
class Result:
    view: WholeView | PartialView
    report: Report

    @property
    def body(self) -> str:
        return self.view.body

    @property
    def footer(self) -> str:
        return self.view.footer

    @property
    def text(self) -> str:
        return join_lines(self.body, self.footer)

    @property
    def token(self) -> str | None:
        return self.view.receipt.token if isinstance(self.view, PartialView) else None

    @property
    def lossy(self) -> bool:
        return isinstance(self.view, PartialView)


def result_of(
    original: str,
    view: WholeView | PartialView,
    *,
    kind: str,
    steps: tuple[Step, ...] = (),
    secrets_masked: int = 0,
) -> Result:
    shown, lossy = join_lines(view.body, view.footer), isinstance(view, PartialView)
    size = count_bytes(original)
    tokens_in = math.ceil(Budget.tokens_in(size)) if size < SHORT_BYTES else count_tokens(original)
    tokens_out = tokens_in if shown == original else count_tokens(shown)
    report = Report(kind, steps, size, count_bytes(shown), tokens_in, tokens_out, lossy, lossy, secrets_masked)
    return Result(view, report)


def unchanged(text: str, kind: str, *steps: Step) -> Result:
    return result_of(text, WholeView(text), kind=kind, steps=steps)
