"""What can be said of a name's mentions from the text alone."""

import re
from collections.abc import Iterator

from tinyjuice.code.languages import Language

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
    return name.removeprefix("$") if language.name in ("php", "bash") else name.removeprefix("r#")


def mentions(text: str, name: str) -> Iterator[int]:
    """Where `name` stands as a whole word."""
    word = re.escape(name)
    # The name comes first, and the look behind it second, since that is searched for many times faster.
    return (match.start() for match in re.finditer(rf"{word}(?<!\w{word})(?!\w)", text))


def comments_and_strings(data: bytes, start: int, stop: int) -> list[tuple[int, int]]:
    """Their ranges, as C writes them, in a stretch of code that the grammar did not take apart."""
    return [match.span() for match in _COMMENT_OR_STRING.finditer(data, start, stop)]
