"""The parser of a library caller who gives the engine none. It runs in that caller's process, so it must take care.

It refuses the text that is known to crash a grammar, and stops at a deadline wherever a grammar checks for one.
A scanner that loops checks for none. The server and the commands parse in a worker, and use none of this.
"""

import time

import re2
from tree_sitter import Language as Grammar
from tree_sitter import Parser, QueryCursor

from tinyjuice.code.captures import read_structure
from tinyjuice.code.languages import Language
from tinyjuice.code.model import Structure
from tinyjuice.code.parsing import Parsed
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_NESTING, PARSE_SECONDS

_CHUNK_BYTES = 2**14
_WORD_BYTES = 64
_PYTHON_SPACE = r"(?: |\\\r?\n)"
# Each of these scanners writes its state to a buffer of 1 KiB, and does not check that it fits.
_OVERFLOWS = {
    # 200 columns of indentation, or 24 tabs
    "python": rf"[\n\r\f](?:(?:\t|{_PYTHON_SPACE}){{{MAX_NESTING}}}|(?:{_PYTHON_SPACE}*\t){{24}})",
    # <<AAAA..., a heredoc with a very long name
    "ruby": r"<<[~-]?(?:\w{250}|['\"`][^'\"`\n]{900})",
    # 120 columns of indentation or of "- - -", each of which can open two levels
    "yaml": r"[\n\r](?:[ \t?:-][ \t]|[ \t][?:-]){60}",
}


def parse_in_process(text: str, language: Language, name: str = "") -> Structure:
    if language.name in _OVERFLOWS and re2.search(_OVERFLOWS[language.name], "\n" + text):
        raise DeclinedError("too deeply nested to parse")
    return read_structure(text, language, _run_until_late, name)


def _run_until_late(data: bytes, grammar: Grammar, cursor: QueryCursor) -> Parsed:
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
    matches = [] if is_late() else cursor.matches(root, progress_callback=is_late)
    if is_late():
        raise DeclinedError("parse timed out")
    return root, matches
