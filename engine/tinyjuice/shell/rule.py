"""What the catalogue knows about one command's output."""

from collections.abc import Callable
from dataclasses import dataclass

LineTest = Callable[[str], bool]


def _never(_: str) -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Rule:
    """Each test takes one line, with colour and CI timestamps already removed."""

    name: str
    kind: str = ""
    """The compressor to try first."""
    is_summary: LineTest = _never
    is_failure: LineTest = _never
    is_warning: LineTest = _never
    is_noise: LineTest = _never
    """Never outweighs a sign of failure, so no rule can hide one."""
    quiet_on_success: bool = False
    """A passing run shrinks to its summary and warnings."""
    head_first: bool = False
    """The start matters more than the end, as in a history that lists the newest first."""
