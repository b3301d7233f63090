"""Decide from a command line whether its output may be compacted."""

from dataclasses import dataclass
from typing import Literal

ShellPolicy = Literal["allow-safe-inventory", "compact-all", "skip-all", "skip-file-content"]


@dataclass(frozen=True, slots=True)
class Decision:
    compact: bool
    reason: str = ""
    """Why not. It goes in reports, so it quotes nothing of the command."""
    argv: tuple[str, ...] = ()


def decide(command: str, policy: ShellPolicy) -> Decision:
    return Decision(policy != "skip-all", "policy skip-all", tuple(command.split()))
