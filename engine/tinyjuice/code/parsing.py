"""Run a language's grammar and query over text, within a time limit."""

import re
import threading
import time
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor

from tinyjuice.code.languages import Language
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_NESTING

PARSE_SECONDS = 3.0  # of this thread's own time, so that a busy machine gives the same outline
_CHUNK_BYTES = 2**14
_WORD_BYTES = 64
_MAX_OPEN_MATCHES = 512

_loading = threading.Lock()

Captures = dict[str, list[Node]]


@dataclass(frozen=True, slots=True)
class Parsed:
    root: Node
    matches: list[tuple[int, Captures]]


def parse(data: bytes, language: Language) -> Parsed:
    """`data` is UTF-8. Raises DeclinedError with the reason when there is no tree to be had."""
    if not language.grammar:
        raise DeclinedError("no grammar")
    if language.too_deep and _linear(language.too_deep).search(b"\n" + data):
        raise DeclinedError("too deeply nested to parse")
    for pattern in language.ignored:
        data = blanked(pattern, data)
    if language.unterminated:
        data = re.sub(language.unterminated.encode(), lambda match: match[0][:-1] + b";", data)
    with _loading:
        grammar, query = load(language)
    earliest, deadline = time.monotonic() + PARSE_SECONDS, time.thread_time() + PARSE_SECONDS

    def is_late(*_: object) -> bool:
        return time.monotonic() > earliest and time.thread_time() > deadline  # the first clock is far cheaper

    chunk_bytes = _CHUNK_BYTES

    def read(offset: int, _: object) -> bytes:
        return b"" if is_late() else data[offset : offset + chunk_bytes]

    try:
        root = Parser(grammar).parse(read, progress_callback=is_late).root_node
    except ValueError as error:
        raise DeclinedError("parse timed out" if is_late() else "parse failed") from error
    chunk_bytes = _WORD_BYTES  # a predicate gets its node's text from `read`, and scans all that it is given
    cursor = QueryCursor(query, match_limit=_MAX_OPEN_MATCHES)
    cursor.set_max_start_depth(MAX_NESTING)
    matches = [] if is_late() else cursor.matches(root, progress_callback=is_late)
    if is_late():
        raise DeclinedError("parse timed out")
    return Parsed(root, matches)


def blanked(pattern: str, data: bytes) -> bytes:
    """With spaces in place of each match, so that every line and offset stays."""
    return re.sub(pattern.encode(), lambda match: re.sub(rb"[^\n]", b" ", match[0]), data)


@cache
def _linear(pattern: str) -> Any:
    import re2

    return re2.compile(pattern.encode())


@cache
def load(language: Language) -> tuple[tree_sitter.Language, Query]:
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(f"tree_sitter_{module}"), function or "language")())
    folder = files(__package__) / "queries"
    names = (language.queries or language.name).split()
    return grammar, Query(grammar, "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in names))
