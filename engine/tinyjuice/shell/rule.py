"""What the catalogue knows about one command's output."""

from collections.abc import Callable
from dataclasses import dataclass

LineTest = Callable[[str], bool]


@dataclass(frozen=True, slots=True)
class Rule:
    """Each test takes one line, with colour and CI timestamps already removed."""

    name: str
    is_summary: LineTest
    is_failure: LineTest
    is_warning: LineTest
    is_noise: LineTest
    """Never outweighs a sign of failure, so no rule can hide one."""
    is_destructive: LineTest
    """The line names something that a plan would destroy or replace."""
    kind: str = ""
    """The compressor to try first."""
    quiet_on_success: bool = False
    """A passing run shrinks to its summary and warnings."""
    head_first: bool = False
    """The start matters more than the end, as in a history that lists the newest first."""
