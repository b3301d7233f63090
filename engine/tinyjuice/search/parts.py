"""An `auto` query that is no sentence: names and patterns with "|" between them, as for grep."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from tinyjuice.search.query import CODE_LIKE, Query, parse_query

_MAX_PARTS = 16
_MAX_CHARS = 1000
_REGEX_SIGN = re.compile(
    r"""\\[bswd](?![a-z]{2})          # \b, but not in App\services
    | \\[.(\[{$]                      # \.
    | \.[*+]                          # .*
    | \w\(\w+(?:\|\w+)+\)             # get_(url|host)
    | \[(?:[A-Z][a-z]\]|a-z|A-Z|0-9)  # [Tt]oo, [a-z]
    | ^\w+\*$                         # uv_fs_*
    | ^\(\?i\) | ^\^\S                # (?i), ^def
    """,
    re.VERBOSE,
)
_PIECE = re.compile(r"\\.|\[(?:\\.|[^]\\])*\]|.", re.DOTALL)  # an escape, a class or one character
_PREFIX = re.compile(r"\w+\*")  # uv_fs_*


@dataclass(frozen=True, slots=True)
class Parts:
    names: tuple[Query, ...]
    patterns: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names) + len(self.patterns)


def parts_of(text: str) -> Parts:
    """None of either for words, which may have a "|" in them too, as a pasted type error does."""
    text = text.strip()
    pieces = list(dict.fromkeys(_alternatives(text))) if len(text) <= _MAX_CHARS and "\n" not in text else []
    if len(pieces) == 1 and not _REGEX_SIGN.search(text):
        pieces = _listed_names(text)
    queries = {piece: parse_query(piece) for piece in pieces if piece.strip()}
    names = tuple(query for query in queries.values() if query.symbol)
    patterns = tuple(
        piece.removesuffix("*") if _PREFIX.fullmatch(piece) else piece
        for piece, query in queries.items()
        if not query.symbol
    )
    if len(queries) > _MAX_PARTS or "||" in text or (patterns and " | " in text):
        return Parts((), ())
    return Parts(names, patterns)


def _alternatives(text: str) -> Iterator[str]:
    """Split at each "|" outside brackets, unless one is left open. grep's spelling, with a backslash, counts too."""
    pieces = list(_PIECE.finditer(text))
    steps = [(piece[0] == "(") - (piece[0] == ")") for piece in pieces]
    start, is_balanced = 0, sum(steps) == 0
    for piece, depth in zip(pieces, accumulate(steps), strict=True):
        if piece[0] in ("|", r"\|") and (depth <= 0 or not is_balanced):
            yield text[start : piece.start()]
            start = piece.end()
    yield text[start:]


def _listed_names(text: str) -> list[str]:
    """One name, or several with commas between them. With only spaces, each must look like code."""
    if parse_query(text).symbol:
        return [text]
    pieces = re.split(r"\s*,\s*", text) if "," in text else text.split()
    is_code = all(CODE_LIKE.search(piece) or "." in piece.strip(".") or "::" in piece for piece in pieces)
    return pieces if is_code and all(parse_query(piece).symbol for piece in pieces) else []
