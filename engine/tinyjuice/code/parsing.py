"""Run a language's grammar and query over text. This is native code, which bad input can hang or crash."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import get_data

import tree_sitter
from tree_sitter import Node, Query, QueryCursor

from tinyjuice.code.languages import Language
from tinyjuice.code.misread import MASK
from tinyjuice.limits import MAX_NESTING

_MAX_OPEN_MATCHES = 512

Captures = dict[str, list[Node]]
Parsed = tuple[Node, list[tuple[int, Captures]]]
"""The root of the tree, and each match of the query with the index of its pattern."""
Run = Callable[[bytes, tree_sitter.Language, QueryCursor], Parsed]
"""Makes the two native calls, the parse and then the query, under whatever limit its process can enforce."""


def parse(data: bytes, language: Language, run: Run) -> Parsed:
    """`data` is UTF-8."""
    data = re.sub(MASK, lambda mask: b"x" * len(mask[0]), data)
    for pattern in language.ignored:
        data = blanked(pattern, data)
    if language.unterminated:
        data = re.sub(language.unterminated.encode(), lambda match: match[0][:-1] + b";", data)
    grammar, query = load(language)
    cursor = QueryCursor(query, match_limit=_MAX_OPEN_MATCHES)
    cursor.set_max_start_depth(MAX_NESTING)
    return run(data, grammar, cursor)


def blanked(pattern: str, data: bytes) -> bytes:
    """With spaces in place of each match, so that every line and offset stays."""
    return re.sub(pattern.encode(), lambda match: re.sub(rb"[^\n]", b" ", match[0]), data)


@cache
def load(language: Language) -> tuple[tree_sitter.Language, Query]:
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(f"tree_sitter_{module}"), function or "language")())
    names = (language.queries or language.name).split()
    queries = [get_data(__package__, f"queries/{name}.scm") or b"" for name in names]
    return grammar, Query(grammar, b"\n".join(queries).decode())
