"""The lines that a reader of a run skips. A view that is sized by its content leaves them out, room or no room."""

import re
from collections.abc import Iterator
from itertools import groupby

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.reading import Log, asks_for_report, read
from tinyjuice.compressors.transforms import Request

_INNER_FRAMES = 12  # where it went wrong; agents do read this far up
_OUTER_FRAMES = 2  # how it got there
_SOURCE_LINES_ABOVE = 6
_PREAMBLE_LINES = 100
_FEWEST_CHARS = 120  # less is hardly longer than its marker
_MOST_LINES = 5000  # of a longer log the budget keeps only the best lines anyway
_INNERMOST_LAST = re.compile(r"\s*File \"|\S+:\d+: in ")  # Python's order; most languages print the innermost first
_PREAMBLE = re.compile(r"=+ test session starts =+$")
_COLLECTED = re.compile(r"collect(?:ed|ing) |\d+ workers? \[")


def find_filler(request: Request) -> set[int]:
    log = request.shared(read)
    is_plain_run = request.is_sized_by_content and request.command and not (request.query or request.chain.picked)
    if not is_plain_run or len(log.lines) > _MOST_LINES or log.having(sign.STEP_FAILED):
        return set()
    if not log.having(sign.FAILURE if asks_for_report(request) else sign.FAILURE | sign.SUMMARY):
        return set()
    found = {*log.having(sign.ROUTINE), *_lesser_frames(log), *_source_that_ran(log), *_preamble(log)}
    found -= set(log.having(sign.FAILURE | sign.SUMMARY))
    stretches = groupby(log.non_blank(range(len(log.lines))), found.__contains__)
    long = (list(stretch) for is_filler, stretch in stretches if is_filler)
    return {index for each in long if sum(len(log.lines[index]) for index in each) >= _FEWEST_CHARS for index in each}


def _lesser_frames(log: Log) -> Iterator[int]:
    """The middle of a deep trace, frames in libraries, and those that an earlier trace has. Never the innermost."""
    seen: set[str] = set()
    for trace in _traces(log):
        inner_first = trace[::-1] if _INNERMOST_LAST.match(log.body(trace[0].start)) else trace
        own = [frame for frame in inner_first if not scoring.is_library_frame(log, frame.start)]
        telling = [frame for frame in own[:_INNER_FRAMES] + own[-_OUTER_FRAMES:] if log.lines[frame.start] not in seen]
        for frame in inner_first[1:]:
            if frame not in telling and frame not in own[:1]:
                yield from frame
        seen.update(log.lines[frame.start] for frame in telling)


def _traces(log: Log) -> list[list[range]]:
    """Each frame has the source that is quoted under it."""
    traces: list[list[range]] = []
    for start in log.having(sign.FRAME):
        stop = start + 1
        while stop < len(log.lines) and not log.signs[stop] & sign.FRAME and log.indent(stop) > log.indent(start):
            stop += 1
        if not traces or traces[-1][-1].stop != start:
            traces.append([])
        traces[-1].append(range(start, stop))
    return traces


def _source_that_ran(log: Log) -> Iterator[int]:
    """pytest quotes a function from its first line down to the one that failed, which it marks with ">"."""
    for failing, line in enumerate(log.lines):
        if line.startswith(">   "):
            first = failing
            while first and log.lines[first - 1].startswith("    "):
                first -= 1
            yield from range(first + 1, failing - _SOURCE_LINES_ABOVE)


def _preamble(log: Log) -> Iterator[int]:
    """What pytest and its plugins say of the machine before any test runs."""
    for start in log.having(sign.BANNER):
        if _PREAMBLE.match(log.lines[start]):
            below = range(start, min(start + _PREAMBLE_LINES, len(log.lines)))
            yield from range(start, next((index for index in below if _COLLECTED.match(log.lines[index])), start))
