"""Score the lines of a run's output: signs of failure warm their block, and so does the end of the failing step."""

import heapq
from collections import Counter

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.reading import Log, Step, indent, shape

Scores = dict[int, float]

W_FAILED = 1.0
W_ERROR = 1.0
W_COUNT = 0.6
W_DIAG = 0.7
W_DIFF = 0.7
W_TROUBLE = 0.25
W_ALARM = 0.45
W_RED = 0.5
W_WARNING = 0.15
W_EPILOGUE = 0.08
OUTSIDE = 0.08
FAR = 0.35
NEAR_LINES = 80
SEED_REPEAT = 0.6
IN_BLOCK = 0.95
DOWN = 0.82
UP = 0.65
UP_BLOCK = 0.85
ACROSS_ROUTINE = 0.4
END = 0.5
END_LINES = 12
HEAD = 0.1
LIBRARY_FRAME = 0.25
FRAME_W = 0.7
ROUTINE_W = 0.1
DUPLICATE = 0.1
SAME_SHAPE = 0.5
FLOOR = 0.01

SUSPECT = sign.FAILURE | sign.DIAGNOSTIC | sign.DIFF | sign.TROUBLE | sign.WARNING | sign.ALARM | sign.RED


def strength(signs: int) -> float:
    if signs & (sign.EPILOGUE | sign.STEP_FAILED):
        return W_EPILOGUE
    if signs & sign.FAILED:
        return W_FAILED
    if signs & sign.ERROR:
        return W_ERROR
    if signs & sign.BAD_COUNT:
        return W_COUNT
    if signs & sign.WARNING:
        return W_WARNING * (2 if signs & sign.DIAGNOSTIC else 1)
    if signs & sign.DIAGNOSTIC:
        return W_DIAG
    if signs & sign.DIFF:
        return W_DIFF
    if signs & sign.RED:
        return W_RED
    return W_ALARM if signs & sign.ALARM else W_TROUBLE


def seeds(log: Log, steps: list[Step], most: int) -> Scores:
    """The `most` lines likeliest to be part of a failure."""
    found: Scores = {}
    seen: Counter[str] = Counter()
    ahead = iter(steps)
    step = next(ahead, None)
    suspects = log.having(SUSPECT)
    for index in suspects:
        while step and step.last < index:
            step = next(ahead, None)
        if step and index >= step.first:
            place = FAR + (1 - FAR) / (1 + (step.last - index) / NEAR_LINES)
        else:
            place = OUTSIDE
        found[index] = strength(log.signs[index]) * place
    best = heapq.nlargest(most * 8, found, key=found.__getitem__)
    for index in best:
        seen[key := shape(log.lines[index])] += 1
        found[index] /= seen[key] ** SEED_REPEAT
    return {index: found[index] for index in heapq.nlargest(most, best, key=found.__getitem__)}


def spread(log: Log, sources: Scores, floor: float) -> Scores:
    """Warm the lines round each source. Warmth fades slowly inside its block and quickly outside."""
    scores = dict(sources)
    for direction, outside, inside in ((1, DOWN, IN_BLOCK), (-1, UP, UP_BLOCK)):
        reached: Scores = {}
        for source, warmth in sources.items():
            depth = indent(log.lines[source])
            in_diff = direction > 0 and log.signs[source] & sign.DIFF
            for index in range(source + direction, len(log.lines) if direction > 0 else -1, direction):
                line, signs = log.lines[index], log.signs[index]
                if signs & sign.ROUTINE:
                    warmth *= ACROSS_ROUTINE
                elif not line or signs & sign.FRAME or indent(line) > depth or (in_diff and line[0] in "+-<> "):
                    warmth *= inside
                else:
                    warmth *= outside
                if warmth < floor or reached.get(index, 0) >= warmth or signs & (sign.STEP_FAILED | sign.STEP_START):
                    break
                reached[index] = warmth
        for index, warmth in reached.items():
            if warmth > scores.get(index, 0):
                scores[index] = warmth
    return scores


def add_edge(log: Log, scores: Scores, indexes: range, weight: float, most: int) -> None:
    """Raise the first `most` lines of `indexes` that say something, the earliest the most."""
    distance = 0
    for index in indexes[: most * 8]:
        if not log.is_blank(index):
            scores[index] = scores.get(index, 0) + weight / (1 + distance / END_LINES)
            distance += not log.signs[index] & (sign.EPILOGUE | sign.LIBRARY)
            if distance >= most:
                return


def discounted(log: Log, scores: Scores, floor: float = FLOOR) -> Scores:
    """Lower what a reader would skip: routine lines, frames in libraries, and what a better line already says."""
    said: set[str] = set()
    shapes: Counter[str] = Counter()
    kept: Scores = {}
    for index in sorted(scores, key=scores.__getitem__, reverse=True):
        score, signs, line = scores[index], log.signs[index], log.lines[index].strip()
        if not line:
            continue
        if signs & (sign.ROUTINE | sign.EPILOGUE):
            score *= ROUTINE_W
        elif signs & sign.FRAME:
            score *= LIBRARY_FRAME if signs & sign.LIBRARY else FRAME_W
        if line in said:
            score *= DUPLICATE
        else:
            said.add(line)
            shapes[key := shape(line)] += 1
            score /= shapes[key] ** SAME_SHAPE
        if score >= floor:
            kept[index] = score
    return kept
