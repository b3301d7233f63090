"""Cut a long line into pieces, so that its start, its end and its telling parts can be shown without the rest."""

import re
from bisect import bisect_left
from itertools import islice

from tinyjuice.compressors.log.reading import Log
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.failures import ERROR_LABELS, SEVERE_LEVELS
from tinyjuice.text.terminal import clean_lines
from tinyjuice.views.selection import Span

LONG_LINE_CHARS = 400
_PIECE_CHARS = 240
_SMALL_PIECE_CHARS = 40
_SMALL_BUDGET = 600  # tokens; under it, pieces are cut finer so that dense scripts still fit
_WHOLE_COLOURED_CHARS = 1000
_LONGEST_ESCAPE = 24

# What each further piece of a line keeps of the worth of the one before it.
_FADE = 0.7
_MESSAGE_FADE = 0.97  # for a line that fits the budget and has the spaces of a sentence, or that is most of the text
_CHARS_PER_WORD = 25
_SENTENCE_SHARE = 0.6  # of the budget
_END_WEIGHT = 0.5  # messages often end with their cause
_LEAST_WEIGHT = 0.02

_ALARMS = (*SEVERE_LEVELS, "FAIL", *ERROR_LABELS, "failed", "Error", "Exception", "Failed")
_HITS = 3  # for each word
_QUERY_WORDS = 8
_AROUND_HIT = (-20, 40)
_LABEL = re.compile(r"\s*(?:E\s+)?(?:[-+<>]|(?:expected|received|actual|left|right|got|want)\w*:)\s*", re.IGNORECASE)


def clipped(request: Request, log: Log, index: int, score: float) -> list[Span]:
    """The pieces of a line, or none if it is best shown whole. Those of tier 0 share the line's tier."""
    text, line = request.text, log.lines[index]
    start, stop = request.source.starts[index], request.source.starts[index + 1]
    at = text.rfind(line, start, stop)
    if at < 0:
        return _coloured_ends(text, start, stop, score) if len(line) > _WHOLE_COLOURED_CHARS else []
    size = _PIECE_CHARS if request.max_tokens >= _SMALL_BUDGET else _SMALL_PIECE_CHARS
    last = len(line) // size - 1
    telling = {0, last} if index == log.last_non_blank(len(log.lines)) else {0}
    for offset in _telling_offsets(request, log, index):
        telling |= {min(max(offset + shift, 0) // size, last) for shift in _AROUND_HIT}
    hidden = Span(start, at, text="") if at > start else None  # a timestamp, colour or earlier frames
    end = at + len(line) if text[at + len(line) : stop].strip() else stop
    return [
        Span(
            at + piece * size,
            at + (piece + 1) * size if piece < last else end,
            score * weight,
            tier=0 if piece in telling else 1,
            parent=hidden if piece == 0 else None,
        )
        for piece, weight in (_weights(request, line, size) | dict.fromkeys(telling, 1.0)).items()
        if weight > _LEAST_WEIGHT
    ]


def _weights(request: Request, line: str, size: int) -> dict[int, float]:
    """The worth of the pieces near either end of a line."""
    count, budget = len(line) // size, request.budget
    has_spaces = line.count(" ") * _CHARS_PER_WORD > len(line)
    is_sentence = has_spaces and len(line) < budget.chars and budget.share(_SENTENCE_SHARE).fits(line)
    fade = _MESSAGE_FADE if is_sentence or len(line) * 2 > len(request.text) else _FADE
    reach = range(min(count, budget.chars // size + 1))
    weights = {count - 1 - piece: _END_WEIGHT * fade**piece for piece in reach}
    return weights | {piece: max(fade**piece, weights.get(piece, 0)) for piece in reach}


def _telling_offsets(request: Request, log: Log, index: int) -> list[int]:
    line = log.lines[index]
    offsets = [found for word in _ALARMS if (found := line.find(word)) >= 0][:_HITS]
    for word in request.query.split()[:_QUERY_WORDS]:
        if len(word) > 2:
            offsets += [hit.start() for hit in islice(re.finditer(re.escape(word), line, re.IGNORECASE), _HITS)]
    if label := _LABEL.match(line):
        for other in log.lines[max(index - 2, 0) : index] + log.lines[index + 1 : index + 3]:
            if len(other) > LONG_LINE_CHARS and (other_label := _LABEL.match(other)):
                offsets.append(label.end() + _first_difference(line[label.end() :], other[other_label.end() :]))
    return offsets


def _first_difference(one: str, other: str) -> int:
    return bisect_left(range(min(len(one), len(other))), True, key=lambda at: one[: at + 1] != other[: at + 1])


def _coloured_ends(text: str, start: int, stop: int, score: float) -> list[Span]:
    """Offsets in the clean line do not hold in a coloured one, so cut the stored text, between escapes."""

    def outside_escape(offset: int) -> int:
        escape = text.rfind("\x1b", max(offset - _LONGEST_ESCAPE, start), offset)
        return offset if escape < 0 else escape

    head_stop = outside_escape(start + LONG_LINE_CHARS)
    tail_start = outside_escape(stop - _PIECE_CHARS)
    return [
        Span(start, head_stop, score, text=clean_lines(text[start:head_stop])[0]),
        Span(tail_start, stop, score * _END_WEIGHT, tier=1, text=clean_lines(text[tail_start:stop])[0]),
    ]
