"""Text around structured output, such as stderr or a closing message. It may say why a command failed, so it leads."""

import re

from tinyjuice.compressors.transforms import Request
from tinyjuice.shell.echoes import complaints, echoed_lines
from tinyjuice.text.failures import failing
from tinyjuice.text.terminal import strip_colour
from tinyjuice.views.selection import Span

_LAST_TIER = 9
_BUDGET_SHARE = 0.5
_END_LINES = 4
_ECHO_CHARS = 200
_LOG_CHARS = 2000  # stderr past this, and longer than stdout, is the real output: a log
_PIECE = re.compile(r"[^\n]{1,400}\n?|\n")  # a line, or a part of a long one
_PARTICULARS = re.compile(r"[^\s/]*+/\S*|\d+")  # paths and numbers, in which lines of one kind differ


def stdout_stop(request: Request) -> int:
    """Where stdout ends, less any closing `echo`; 0 when stderr outweighs it, so that no structured kind claims it."""
    stop = len(request.text) if request.stderr_start is None else request.stderr_start
    if len(request.text) - stop > max(stop, _LOG_CHARS):
        return 0
    for index in reversed(request.shared(echoed_lines_of)):
        # A longer line is unfinished output, with the echo at its end.
        if request.source.starts[index + 1] == stop and len(request.source.lines[index]) <= _ECHO_CHARS:
            stop = request.source.starts[index]
    return stop


def echoed_lines_of(request: Request) -> list[int]:
    """What the command line printed itself, and any complaint of a step that should have been silent."""
    echoes, silent = request.chain.echoes, request.chain.silent
    if not echoes and not any(f"{name}: " in request.text for name in silent):
        return []
    return sorted({*echoed_lines(echoes, request.source.lines), *complaints(silent, request.source.lines)})


def text_start(text: str) -> int:
    return int(text.startswith("\ufeff"))


def aside_spans(request: Request, *ranges: tuple[int, int]) -> list[Span]:
    """All of a short aside in tier 0. Of a long one, the ends and one line of each kind, failures first."""
    text = request.text
    bounds = [piece.span() for start, stop in ranges for piece in _PIECE.finditer(text, start, stop)]
    lines = [text[start:stop] for start, stop in bounds]
    failures = set(failing(lines))
    room = request.budget.dense_chars * _BUDGET_SHARE
    short = sum(map(len, lines)) <= room
    seen: set[str] = set()
    spans = []
    for index, line in enumerate(lines):
        kind = _PARTICULARS.sub("", line[:120])
        at_end = index < 2 or index >= len(lines) - _END_LINES
        if short or at_end or kind not in seen:
            seen.add(kind)
            plain = strip_colour(line).rstrip("\r\n") if "\x1b" in line else None
            score = (2 if at_end else 1) + (1.5 if index in failures else 0) + index / len(lines)
            spans.append(Span(*bounds[index], score, text=plain))
    for span in sorted(spans, key=lambda span: -span.score):
        span.tier = 0 if room > 0 else _LAST_TIER
        room -= span.stop - span.start
    return spans
