"""Cut a long line into pieces, so that its start, its end and its telling parts can be shown without the rest."""

import re
from itertools import islice

from tinyjuice.compressors.log.reading import Log
from tinyjuice.selection import Span
from tinyjuice.terminal import clean_lines
from tinyjuice.transforms import Request

LONG_LINE_CHARS = 400
_PIECE_CHARS = 240
_SMALL_BUDGET = 600  # tokens; under it, pieces are cut finer so that dense scripts still fit
_WHOLE_COLOURED_CHARS = 1000
_FADE = 0.7  # each further piece of a line is less likely to matter
_END_WEIGHT = 0.5  # messages often end with their cause
_ALARMS = ("rror", "ERROR", "FAIL", "ailed", "xception", "FATAL", "fatal", "panic")
_HITS = 3  # for each word
_LABEL = re.compile(r"\s*(?:E\s+)?(?:[-+<>]|(?:expected|received|actual|left|right|got|want)\w*:)\s*", re.IGNORECASE)


def clipped(request: Request, log: Log, index: int, score: float) -> list[Span]:
    """The pieces of a line, or none if it is best shown whole. Those of tier 0 share the line's tier."""
    source, line = request.source, log.lines[index]
    start, stop = source.starts[index], source.starts[index + 1]
    at = source.text[start:stop].rfind(line)
    if at < 0:
        return _coloured_ends(source.text, start, stop, score) if len(line) > _WHOLE_COLOURED_CHARS else []
    size = _PIECE_CHARS if request.max_tokens >= _SMALL_BUDGET else _PIECE_CHARS // 6
    count = len(line) // size
    reach = min(count, request.max_tokens * 4 // size + 1)
    # A line that is most of the text has the budget to itself, so its pieces hardly fade.
    fade = 0.98 if len(line) * 2 > len(source.text) else _FADE
    weights = {count - 1 - piece: _END_WEIGHT * fade**piece for piece in range(reach)}
    weights |= {piece: max(fade**piece, weights.get(piece, 0)) for piece in range(reach)}
    telling = {0}
    for offset in _telling_offsets(request, log, index):
        telling |= {min(max(near, 0) // size, count - 1) for near in (offset - 20, offset + 40)}
    if index == len(log.lines) - 1:
        telling.add(count - 1)
    hidden = Span(start, start + at, text="") if at else None  # a timestamp, colour or earlier frames
    end = stop if not source.text[start + at + len(line) : stop].strip() else start + at + len(line)
    return [
        Span(
            start + at + piece * size,
            start + at + (piece + 1) * size if piece < count - 1 else end,
            score * weight,
            tier=piece not in telling,
            parent=hidden if piece == 0 else None,
        )
        for piece, weight in (weights | dict.fromkeys(telling, 1.0)).items()
        if weight > 0.02
    ]


def _telling_offsets(request: Request, log: Log, index: int) -> list[int]:
    line = log.lines[index]
    offsets = [found for word in _ALARMS if (found := line.find(word)) >= 0][:_HITS]
    for word in request.query.split()[:8]:
        if len(word) > 2:
            offsets += [hit.start() for hit in islice(re.finditer(re.escape(word), line, re.IGNORECASE), _HITS)]
    if label := _LABEL.match(line):
        for other in log.lines[max(index - 2, 0) : index] + log.lines[index + 1 : index + 3]:
            if len(other) > LONG_LINE_CHARS and (other_label := _LABEL.match(other)):
                offsets.append(label.end() + _first_difference(line[label.end() :], other[other_label.end() :]))
    return offsets


def _first_difference(one: str, other: str) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _coloured_ends(text: str, start: int, stop: int, score: float) -> list[Span]:
    """Offsets in the clean line do not hold in a coloured one, so cut the stored text, between escapes."""

    def outside_escape(offset: int) -> int:
        escape = text.rfind("\x1b", offset - 24, offset)
        return offset if escape < 0 else escape

    head_stop, tail_start = outside_escape(start + LONG_LINE_CHARS), outside_escape(stop - _PIECE_CHARS)
    return [
        Span(start, head_stop, score, text=clean_lines(text[start:head_stop])[0]),
        Span(tail_start, stop, score * _END_WEIGHT, tier=1, text=clean_lines(text[tail_start:stop])[0]),
    ]
