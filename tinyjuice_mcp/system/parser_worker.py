"""The process that runs grammars for parser.py: one pickled request in, one Structure out, until its input ends."""

import faulthandler
import os
import pickle
import signal
import sys

from tree_sitter import Language, Parser, QueryCursor

from tinyjuice.code import Parsed, read_structure
from tinyjuice.limits import PARSE_SECONDS


def serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a grammar prints must not land in a reply
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash should leave no copy of the text in the project
    while True:
        try:
            text, language, name = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(read_structure(text, language, _run_or_die, name), replies)
        replies.flush()


def _run_or_die(data: bytes, grammar: Language, cursor: QueryCursor) -> Parsed:
    _end_after(PARSE_SECONDS)
    root = Parser(grammar).parse(data).root_node
    matches = cursor.matches(root)
    _end_after(0)
    return root, matches


def _end_after(processor_seconds: float) -> None:
    """0 means never. No Python code has to run, so this works inside a native loop, and when the host is gone."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, processor_seconds)
    elif processor_seconds:
        # Windows has only this timer, which goes by the clock. It waits long enough for a living host to act first.
        faulthandler.dump_traceback_later(4 * processor_seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    serve()
