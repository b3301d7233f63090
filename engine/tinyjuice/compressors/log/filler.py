"""The lines that a reader of a run skips. A view that is sized by its content leaves them out, room or no room.

Any view leaves out the source that ran before a failure.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.duplicates import Printings, find_duplicates, later_copies
from tinyjuice.compressors.log.headings import log_headings
from tinyjuice.compressors.log.quoted import PYTHON_FRAME, Listing, find_listings
from tinyjuice.compressors.log.reading import Log, asks_for_report, read
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.titles import TEST

_INNER_FRAMES = 12  # where it went wrong; agents do read this far up
_OUTER_FRAMES = 2  # how it got there
_FEW_TESTS = 5
_PREAMBLE_LINES = 100
_FEWEST_CHARS = 120  # less is hardly longer than its marker
_MOST_LINES = 5000  # of a longer log the budget keeps only the best lines anyway
_PASSED_TEST = re.compile(r"\s*--- PASS: (\S+)")
_PREAMBLE = re.compile(r"=+ test session starts =+$")
_COLLECTED = re.compile(r"collect(?:ed|ing) |\d+ workers? \[")
_REPORTS = re.compile(r"=+ (?:FAILURES|ERRORS) =+$")
_TALLY = re.compile(
    r"collected \d+ items?$"  # collected 6 items
    r"|(?:\S+ )?[.FEsxX]+ +\[ *\d+%\]$"  # test_cart.py .F.s [ 40%]
)


def find_filler(request: Request) -> set[int]:
    log = request.shared(read)
    if request.query or request.chain.picked:
        return set()
    listings = request.shared(listings_of)
    if not (listings or request.is_sized_by_content):
        return set()
    if log.having(sign.STEP_FAILED):  # whoever reads a CI job's log may not have its source at hand
        return _long_stretches(log, {index for listing in listings for index in listing.harmless(log.lines)})
    found = {index for listing in listings for index in listing.ran}
    if len(log.lines) > _MOST_LINES:
        return _long_stretches(log, found)
    copies = later_copies(log, request.shared(duplicates_of)) if request.is_sized_by_content else {}
    is_run = (request.is_sized_by_content and request.command) or _long_stretches(log, found.union(copies))
    is_report = asks_for_report(request)
    logged = list(_logged_by_passing_tests(request, log)) if request.is_sized_by_content and not is_report else []
    if is_run and (logged or log.having(sign.FAILURE if is_report else sign.FAILURE | sign.SUMMARY)):
        found.update(log.having(sign.ROUTINE), _preamble(log), logged)
        if request.is_sized_by_content:
            found.update(_lesser_frames(log))
        found.difference_update(log.having(sign.FAILURE | sign.SUMMARY))
        found.update(log.having(sign.EPILOGUE))
    return _long_stretches(log, found.union(copies))


def duplicates_of(request: Request) -> list[Printings]:
    log = request.shared(read)
    return find_duplicates(log, [range(len(log.lines))])


def listings_of(request: Request) -> list[Listing]:
    log = request.shared(read)
    return list(find_listings(log.lines, log.having(sign.STOPPED_AT)))


def _long_stretches(log: Log, found: set[int]) -> set[int]:
    """Those of the lines that stand together in stretches that are longer than a marker."""
    stretches: list[list[int]] = []
    for index in sorted(found):
        if not stretches or next(log.non_blank(range(stretches[-1][-1] + 1, index)), None) is not None:
            stretches.append([])
        stretches[-1].append(index)
    long = (each for each in stretches if sum(len(log.lines[index]) for index in each) >= _FEWEST_CHARS)
    return {index for each in long for index in each}


def _logged_by_passing_tests(request: Request, log: Log) -> Iterator[int]:
    """What a test printed between its start and its verdict. A few tests that all pass may be run to read just that."""
    passed = {name[1] for index in log.having(sign.PASSED) if (name := _PASSED_TEST.match(log.body(index)))}
    if len(passed) > (0 if log.having(sign.FAILED) else _FEW_TESTS):
        for section in request.shared(log_headings).sections:
            if section.style == TEST and log.body(section.title).split()[-1] in passed:
                yield from takewhile(log.indent, range(section.title + 1, section.stop))


def _lesser_frames(log: Log) -> Iterator[int]:
    """The middle of a deep trace, frames in libraries, and those that an earlier trace has. Never the innermost."""
    seen: set[str] = set()
    for trace in _traces(log):
        # Python prints the innermost frame last; most languages print it first.
        inner_first = trace[::-1] if PYTHON_FRAME.match(log.body(trace[0].start)) else trace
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


def _preamble(log: Log) -> Iterator[int]:
    """What pytest and its plugins say of the machine before any test runs, and the tally that its reports repeat."""
    for start, stop in pairwise([*log.having(sign.BANNER), len(log.lines)]):
        if _PREAMBLE.match(log.lines[start]):
            below = range(start, min(start + _PREAMBLE_LINES, len(log.lines)))
            yield from range(start, next((index for index in below if _COLLECTED.match(log.lines[index])), start))
            if stop < len(log.lines) and _REPORTS.match(log.lines[stop]):
                yield from (index for index in range(start, stop) if _TALLY.match(log.lines[index]))
