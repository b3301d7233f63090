"""What can be said of a name's mentions from the text alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from tinyjuice.code.languages import Language
from tinyjuice.code.model import MAX_REFERENCES, Role

Span = tuple[int, int]

_OPENS_ARGUMENTS = re.compile(rb"!?[ \t]*\(")
_COMMENT_OR_STRING = re.compile(
    rb"""
      //.*                        # // to the end of the line
    | /\*(?s:.*?)(?:\*/|\Z)       # /* to its close */
    | "(?>\\(?s:.)|[^"\\\n])*+"?  # "a string"
    | '(?>\\.|[^'\\\n])'          # 'c'
    """,
    re.VERBOSE,
)


def spelling(name: str, language: Language) -> str:
    """Less a mark that only some of its mentions carry: PHP declares `$port` and reads `$this->port`."""
    if language.name not in ("ruby", "elixir", "crystal", "julia"):  # elsewhere, as in `vec!`, it is not the name's own
        name = name.rstrip("?!")
    return name.removeprefix("$") if language.name in ("php", "bash") else name.removeprefix("r#")


def mentions(text: str, name: str) -> Iterator[int]:
    """Where `name` stands as a whole word."""
    word = re.escape(name)
    # The name comes first, and the look behind it second, since that is searched for many times faster.
    return (match.start() for match in re.finditer(rf"{word}(?<!\w{word})(?!\w)", text))


def places(text: str, name: str) -> Iterator[tuple[int, int, int, int]]:
    """Each mention's line and column, then its start and stop in bytes."""
    size = len(name.encode(errors="replace"))
    line = line_start = previous = start = 0
    for offset in islice(mentions(text, name), MAX_REFERENCES):
        passed = text[previous:offset]
        if "\n" in passed:
            line += passed.count("\n")
            line_start = previous + passed.rindex("\n") + 1
        start += len(passed.encode(errors="replace"))
        previous = offset
        yield line, offset - line_start, start, start + size


def role_by_text(data: bytes, stop: int) -> Role:
    """For a mention that ends at `stop`, in code that has no tree."""
    return "call" if _OPENS_ARGUMENTS.match(data, stop) else "use"


def is_within(spans: list[Span], offset: int) -> bool:
    """`spans` are in order."""
    place = bisect_right(spans, offset, key=lambda span: span[0])
    return place > 0 and offset < spans[place - 1][1]


def comments_and_strings(data: bytes, start: int, stop: int) -> list[Span]:
    """Their ranges, as C writes them, in a stretch of code that the grammar did not take apart."""
    return [match.span() for match in _COMMENT_OR_STRING.finditer(data, start, stop)]
