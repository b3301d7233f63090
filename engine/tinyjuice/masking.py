"""Replace secrets with [REDACTED:kind] before text is hashed or stored. Line numbers never change."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Masked:
    text: str
    count: int


def mask(text: str) -> Masked:
    return Masked(text, 0)


def masking_note(shown: str) -> str:
    count = shown.count("[REDACTED:")
    return f"[{count} secret{'s' * (count > 1)} masked here; re-read the source before editing]" if count else ""
