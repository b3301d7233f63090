"""Lines that belong together: a failed test's report, a traceback, a compiler's diagnostic, a diff."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.reading import Log

HEADS = sign.FAILED | sign.ERROR | sign.DIAGNOSTIC | sign.DIFF
TRACEBACK = "Traceback (most recent"

_TEST_START = re.compile(r"=== (?:RUN|CONT|NAME) |\[ RUN +\]|' started")
_NUMBERED = re.compile(r"\s*\d+\) ")  # 3) Cart
_TITLE_INDENT, _TITLE_STEP = 5, 2
_MOST_LINES = 400
_MOST_UNFRAMED_LINES = 40  # of a report that neither a banner nor an indent bounds
_MOST_LINES_ABOVE = 150
_MOST_LEAD_LINES = 6
_DIFF_CONTEXT = 3
_BOUNDARY = sign.FAILED | sign.SUMMARY | sign.PASSED | sign.STEP_FAILED | sign.STEP_START | sign.BANNER
_ALWAYS_INSIDE = sign.FRAME | sign.QUOTE | sign.POINTER


@dataclass(frozen=True, slots=True)
class Block:
    head: int
    """The line that names the test or states the error, which is usually the first."""
    lines: range
    title: range = range(0)
    """The head and the rest of its name, in a numbered report such as Mocha's."""


def find_blocks(log: Log, heads: Iterable[int]) -> list[Block]:
    """The blocks that `heads`, in order, open. A head inside an earlier block is part of that block."""
    blocks: list[Block] = []
    for head in heads:
        signs = log.signs[head]
        if signs & (sign.EPILOGUE | sign.STEP_FAILED | sign.SUMMARY) or (blocks and head in blocks[-1].lines):
            continue
        title = _title(log, head) if signs & sign.FAILED else range(0)
        if title:
            lines = range(head, _titled_stop(log, title))
        elif signs & sign.FAILED:
            lines = _report(log, head)
            while blocks and blocks[-1].head >= lines.start:
                blocks.pop()
        elif signs & sign.DIFF:
            lines = range(head, _diff_stop(log, head))
        else:
            lines = range(_error_start(log, head), _error_stop(log, head))
        blocks.append(Block(head, lines, title))
    return blocks


def _reach(log: Log, head: int) -> range:
    """The lines below `head`, as far as a block may go."""
    stop, signs = min(head + _MOST_LINES, len(log.lines)), log.signs
    return range(head + 1, next((index for index in range(head + 1, stop) if signs[index] & _BOUNDARY), stop))


def _title(log: Log, head: int) -> range:
    """A numbered name that ends with a colon. Each suite's name has a line, a step further in than the last."""
    if not _NUMBERED.match(log.body(head)):
        return range(0)
    stop, depth = head + 1, log.indent(head) + _TITLE_INDENT
    while stop < len(log.lines) and not log.is_blank(stop) and log.indent(stop) == depth:
        stop, depth = stop + 1, depth + _TITLE_STEP
    return range(head, stop) if log.lines[stop - 1].rstrip().endswith(":") else range(0)


def _titled_stop(log: Log, title: range) -> int:
    """Only the first line of the message is indented, so the report goes on at least as far as its stack."""
    below = _reach(log, title[-1])
    stack = next((index for index in below if log.signs[index] & sign.FRAME), below.start)
    return _dedent(log, range(stack, below.stop), log.indent(title.start))


def _report(log: Log, head: int) -> range:
    """A failed test's report lies under a banner, or is indented under its name, or came before its verdict."""
    below = _reach(log, head)
    first = next((index for index in log.non_blank(below) if not log.signs[index] & sign.ROUTINE), None)
    if first is not None and log.signs[head] & sign.BANNER:
        return range(head, below.stop)
    if first is not None and log.indent(first) > log.indent(head):
        return range(head, _dedent(log, below, log.indent(head)))
    start = _output_start(log, head)
    if first is None or (start < head and _TEST_START.search(log.lines[start - 1])):
        return range(start, head + 1)
    unframed = below[:_MOST_UNFRAMED_LINES]
    for index in unframed:
        if log.signs[index] & sign.PROGRESS:
            return range(head, index)
    return range(head, below.stop if unframed == below else _error_stop(log, unframed[-1]))


def _dedent(log: Log, lines: range, depth: int) -> int:
    for index in lines:
        stays_inside = log.signs[index] & (_ALWAYS_INSIDE | sign.CHANGE) or not log.body(index).strip()
        if not stays_inside and log.indent(index) <= depth:
            return index
    return lines.stop


def _output_start(log: Log, verdict: int) -> int:
    """Where the output of a test begins, if it lies between the line that starts the test and its verdict."""
    for index in range(verdict - 1, max(verdict - _MOST_LINES_ABOVE, -1), -1):
        if log.signs[index] & _BOUNDARY:
            return index + 1 if log.signs[index] & sign.PASSED else verdict
    return verdict


def _error_start(log: Log, head: int) -> int:
    """Node, Python and ShellCheck print a place, its source and a caret before the message."""
    if log.signs[head] & sign.LOCATION:
        # A compiler that fails inside a library's template names the user's own line just above.
        inside = head > 0 and log.signs[head] & sign.LIBRARY and log.signs[head - 1] & sign.FRAME
        return head - 1 if inside else head
    has_caret = False
    for index in range(head, max(head - _MOST_LEAD_LINES, -1), -1):
        if log.signs[index] & sign.LOCATION:
            return index if has_caret and not log.signs[index] & HEADS else head
        has_caret = has_caret or log.body(index).lstrip().startswith("^")
    return head


def _error_stop(log: Log, head: int) -> int:
    depth = log.indent(head)
    stop = head + 1
    in_traceback = TRACEBACK in log.lines[head]
    for index in range(head + 1, min(head + _MOST_LINES, len(log.lines))):
        signs = log.signs[index]
        if signs & (_BOUNDARY | sign.DIAGNOSTIC | sign.PROGRESS) and not signs & sign.QUOTE:
            break
        if not log.body(index).strip():
            continue
        if signs & _ALWAYS_INSIDE or log.indent(index) > depth or (not in_traceback and _goes_on(log, index)):
            stop = index + 1
        else:
            return index + 1 if in_traceback else stop  # Python ends with the message
    return stop


def _goes_on(log: Log, index: int) -> bool:
    """Whether an unindented line continues the error above it: a cause, a value, or the top of more detail."""
    if log.body(index).startswith("Caused by") or (log.signs[index] & sign.CHANGE and not log.is_blank(index - 1)):
        return True
    if index + 1 == len(log.lines) or log.signs[index] & (sign.ERROR | sign.WARNING):
        return False
    return bool(log.signs[index + 1] & sign.FRAME) or log.lines[index + 1].lstrip().startswith("^")


def _diff_stop(log: Log, head: int) -> int:
    changed = head
    below = _reach(log, head)
    for index in below:
        if log.signs[index] & (sign.CHANGE | sign.DIFF):
            changed = index
        elif log.body(index)[:1].strip() and not log.body(index).startswith(("index ", "+", "-", "\\")):
            return min(changed + 1 + _DIFF_CONTEXT, index)
    return min(changed + 1 + _DIFF_CONTEXT, below.stop)
