"""Score lines from 0 to about 1 by how likely a reader needs them. The weights were fitted with benchmarks/logs.py."""

import heapq
from bisect import bisect_left
from collections import Counter
from collections.abc import Container
from itertools import compress, count
from math import inf

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.blocks import find_blocks
from tinyjuice.compressors.log.failures import Failure, gist
from tinyjuice.compressors.log.reading import Log, shape
from tinyjuice.text.source import indexes_in

Scores = dict[int, float]

FLOOR = 0.01  # a line under this is noise, and stays out even when there is room

# What a line's strongest sign is worth on its own, outside any block.
_STRENGTHS = (
    (sign.EPILOGUE | sign.STEP_FAILED, 0.08),  # only repeats that something failed
    (sign.BAD_COUNT, 0.6),  # runners print their reports beside their counts
    (sign.FAILED | sign.ERROR, 0.6),  # its block is scored apart; this raises the lines round it
    (sign.WARNING, 0.15),  # passing builds have them too
    (sign.DIAGNOSTIC | sign.DIFF, 0.5),
    (sign.RED, 0.5),  # the tool itself thought it bad
    (sign.ALARM, 0.45),
    (sign.TROUBLE, 0.25),
)
_SUSPECT = sum(signs for signs, _ in _STRENGTHS[1:])
_PLAIN_SPOKEN = _SUSPECT & ~(sign.ALARM | sign.TROUBLE)  # in a step that passed, a mere word of trouble is chance
_SHORTLIST = 4  # times the number of suspects wanted, so that enough are left once repeats are marked down

_OTHER_STEP = 0.15  # an error in a step that went on to pass
_FAR = 0.35  # a fatal error is seldom followed by much, so one far from the end keeps only this
_NEAR_LINES = 80  # the distance from the end at which half of the rest is lost
_REPEAT_POWER = 0.6  # the nth suspect of one shape is divided by n to this power

_DOWN = 0.88  # the share of a score that reaches the next line: an explanation follows its error
_UP = 0.65  # more often than it leads up to it
_ACROSS_BLANK = 0.95
_ACROSS_ROUTINE = 0.4  # passing tests and progress mean that the failure's output is over

_BLOCK_HALF_LINES = 150  # the distance from a block's nearest key line at which a score is halved
_LEAD_UP = 2.0  # lines above a key line count as this much further away
_LOOSE_LINE = 0.8  # of a block, beside a key line, a changed row or a frame of the project's own

_EDGE_HALF_LINES = 12
_EDGE_SCAN = 8  # blank and skipped lines may be this many times the rest

_STEP_EDGE = sign.STEP_START | sign.STEP_FAILED
_IN_LIBRARY = sign.FRAME | sign.LIBRARY
_NEVER_CHATTER = sign.FAILURE | sign.ALARM | sign.DIAGNOSTIC | sign.CHANGE | sign.RED | sign.FRAME
_ROUTINE = 0.03
_LIBRARY_FRAME = 0.6  # the fault is seldom there
_SAID_BEFORE = 0.1
_SAME_SHAPE_POWER = 0.4
_CHATTER_POWER = 2.5
_WARNING_BESIDE_FAILURE = 0.6
_SHORT_CHARS = 16  # brackets and labels repeat without being repetition


def within(indexes: list[int], scopes: list[range]) -> list[int]:
    """Those of the sorted `indexes` that are in each scope, in turn."""
    return [at for scope in scopes for at in indexes_in(indexes, scope)]


def nearness(index: int, steps: list[range]) -> float:
    """How well a line is placed to explain the failure of one of `steps`."""
    for step in steps:
        if index in step:
            return _FAR + (1 - _FAR) / (1 + (step.stop - index) / _NEAR_LINES)
    return _OTHER_STEP


def suspects(log: Log, steps: list[range], most: int) -> Scores:
    """The `most` lines likeliest to speak of a failure."""
    signs = log.signs
    marked = log.having(_SUSPECT)
    inside = set(within(marked, steps))
    marked = [at for at in marked if signs[at] & _PLAIN_SPOKEN or at in inside]
    distinct = {signs[at] for at in marked}
    strengths = {each: next(worth for wanted, worth in _STRENGTHS if each & wanted) for each in distinct}
    best = heapq.nlargest(most * _SHORTLIST, ((strengths[signs[at]] * nearness(at, steps), at) for at in marked))
    seen: Counter[str] = Counter()
    found: Scores = {}
    for score, index in best:
        key = shape(log.lines[index])
        seen[key] += 1
        found[index] = score / seen[key] ** _REPEAT_POWER
    return {index: found[index] for index in heapq.nlargest(most, found, key=found.__getitem__)}


def spread(log: Log, sources: Scores, floor: float) -> Scores:
    """Give the lines round each source a fading share of its score, as far as the edge of its CI step."""
    scores, lines, signs = dict(sources), log.lines, log.signs
    for direction, kept, end in ((1, _DOWN, len(lines)), (-1, _UP, -1)):
        reached: Scores = {}
        for source, score in sources.items():
            for index in range(source + direction, end, direction):
                if signs[index] & sign.ROUTINE:
                    score *= _ACROSS_ROUTINE
                else:
                    score *= kept if lines[index] else _ACROSS_BLANK
                if score < floor or reached.get(index, 0) >= score or signs[index] & _STEP_EDGE:
                    break
                reached[index] = score
        raise_to(scores, reached)
    return scores


def detail(log: Log, failure: Failure, weight: float) -> Scores:
    """Score a failure's block by nearness to its key lines: its head, its facts, errors, and source marked ">"."""
    lines = list(log.non_blank(failure.block.lines))
    essentials = set(failure.essentials)
    is_key = (at in essentials or log.signs[at] & sign.ERROR or log.lines[at][0] == ">" for at in lines)
    keys = [-inf, *compress(count(), is_key), inf]  # as positions in `lines`
    scores: Scores = {}
    for position, index in enumerate(lines):
        below = bisect_left(keys, position)
        distance = min(position - keys[below - 1], (keys[below] - position) * _LEAD_UP)
        is_telling = distance == 0 or log.signs[index] & sign.CHANGE or log.has_own_place(index)
        scores[index] = weight / (1 + distance / _BLOCK_HALF_LINES) * (1 if is_telling else _LOOSE_LINE)
    return scores


def edge(log: Log, indexes: range, weight: float, most: int) -> Scores:
    """Score the first `most` lines of `indexes` that say something, the earliest the most."""
    scores: Scores = {}
    distance = 0
    for index in log.non_blank(indexes[: most * _EDGE_SCAN]):
        scores[index] = weight / (1 + distance / _EDGE_HALF_LINES)
        if not log.signs[index] & (sign.EPILOGUE | sign.LIBRARY):
            distance += 1
        if distance >= most:
            break
    return scores


def raise_to(scores: Scores, others: Scores) -> None:
    scores.update({index: score for index, score in others.items() if score > scores.get(index, 0)})


def discounted(log: Log, scores: Scores, reports: Container[int] | None = None) -> Scores:
    """Lower what a reader would skip: routine lines, frames in libraries, and what a better line already says.

    `reports` holds the lines of the failures, if any were found. Repetition outside them is mere chatter.
    """
    said: set[str] = set()
    shapes: dict[str, int] = {}
    lowered: Scores = {}
    for index in sorted(scores, key=scores.__getitem__, reverse=True):
        score = scores[index]
        if score < FLOOR:
            break
        line, signs = log.lines[index].strip(), log.signs[index]
        if not line or (line in said and line == log.lines[index - 1].strip()):
            continue
        if signs & (sign.ROUTINE | sign.EPILOGUE):
            score *= _ROUTINE
        elif is_library_frame(log, index):
            score *= _LIBRARY_FRAME
        if line in said and len(line) > _SHORT_CHARS:
            lowered[index] = score * _SAID_BEFORE
            continue
        said.add(line)
        key = shape(line)
        shapes[key] = alike = shapes.get(key, 0) + 1
        is_chatter = reports is not None and index not in reports and not signs & _NEVER_CHATTER
        lowered[index] = score / alike ** (_CHATTER_POWER if is_chatter else _SAME_SHAPE_POWER)
    return lowered


def lower_repeated_warnings(log: Log, scores: Scores) -> None:
    """Beside a failure, a warning is worth showing once or twice, however many places it has."""
    heads = sorted(index for index in scores if log.signs[index] & (sign.WARNING | sign.FAILURE) == sign.WARNING)
    seen: Counter[str] = Counter()
    for block in reversed(find_blocks(log, heads)):
        key = gist(log.body(block.head))
        seen[key] += 1
        for index in filter(scores.__contains__, block.lines):
            scores[index] *= _WARNING_BESIDE_FAILURE / seen[key] ** _CHATTER_POWER


def is_library_frame(log: Log, index: int) -> bool:
    """A frame in someone else's code, or the source and carets that Python prints under one."""
    signs = log.signs
    if signs[index] & (sign.FRAME | sign.FAILURE):
        return signs[index] & _IN_LIBRARY == _IN_LIBRARY
    frame = index - 2 if signs[index] & sign.QUOTE else index - 1
    return frame >= 0 and signs[frame] & _IN_LIBRARY == _IN_LIBRARY and log.indent(index) > log.indent(frame)
