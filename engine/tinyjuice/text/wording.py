"""Small turns of phrase that labels and notes share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 file", "2 files" and "3 matches". Give `plural` for a noun that takes neither "s" nor "es"."""
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("ch") else "s"
    return f"{count} {plural or noun + ending}"


def join_lines(*lines: str) -> str:
    """One under another, without those that are empty."""
    return "\n".join(filter(None, lines))


def describe_problems(error: "ValidationError", noun: str) -> str:
    """Each problem by its place, without the value, which may be a secret. `noun` is what an unknown name is not."""

    def describe(name: str, kind: str, message: str) -> str:
        return f"unknown {noun} {name}" if kind == "extra_forbidden" else f"{name}: {message}"

    problems = error.errors(include_input=False)
    return "; ".join(describe(".".join(map(str, each["loc"])), each["type"], each["msg"]) for each in problems)
