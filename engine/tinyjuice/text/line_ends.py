"""Tell a lone "\\r" that ends a line from one that redraws a progress bar.

A line that is taken for a frame would vanish unmarked, while a frame that is taken for a line only costs tokens. So a
"\\r" ends a line unless there is a sign of progress.
"""

import re
from itertools import pairwise

from tinyjuice.limits import MAX_LINES
from tinyjuice.text.failures import ERROR_LABELS, MILD_LEVELS, SEVERE_LEVELS, any_of
from tinyjuice.text.terminal import strip_colour, strip_fold_marks

_SAMPLED_FRAMES = 12
_FRAME_CHARS = 300
_MOST_FRAMES_PER_ERASURE = 4
_FEWEST_BAR_FRAMES = 5

_INNER_RETURN = re.compile(
    r"\r(?![\r\n]|\Z"
    r"|\x1b\[0K"  # CI runners hide their own marks so
    r"|(?>\x1b\[[0-?]*+[@-~])++\r*+\n)"  # only escapes follow
)
_DRAWN = re.compile(
    r"^(?:[^\W\d]+:? +)?[\d.]+ ?%$"  # "45%" or "Downloading: 45%", and no more
    r"|\d ?(?:it/s|fps)|ETA |--:--|\d:\d\d:\d\d +\d+:\d\d:\d\d"  # rates, and curl's clocks
    r"|[=#]{3}[> .-]|[\u2580-\u259f\u2501\u2800-\u28ff]"  # [===>  ], and bars and spinners of blocks or Braille
    r"|^[-\\|/]$|\.\.\. ?[-\\|/]?$"  # a spinner alone, or "Working..." with or without one
)
_PROGRESS = re.compile(
    r"\d ?%"  # 45%
    r"|\d ?[kKMG]?i?B\b"  # 1.2 MB
    r"|(?<![\w/])\d+(?:/| of )\d+(?![\w/])"  # 3/40 or 3 of 40, but no date or path
    rf"|{_DRAWN.pattern}"
)
_ERASURE = re.compile(r"\x1b\[(?<!m\x1b\[)[012]?K")  # not the one that gcc and grep write after each colour
_WIPE = re.compile(r"\r {16,}+(?=\r)")  # a frame of spaces, which blanks the one before
_RECORD = re.compile(
    r"^\W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:)"  # 2025-03-04, 09:00:00, Mar  4 09:
    rf"|\b{any_of(*MILD_LEVELS, 'PASSED', 'SKIPPED')}\b"
    r'|^\s*(?:[{"]|\|.*\|)|\S[,;\t]\S.*\S[,;\t]\S(?!\d\d\b)'  # JSON, a table's row, or a,b,c but not 1,234,567
)
_ALARM_CAPITALS = (*SEVERE_LEVELS, "FAIL", "FAILED", "Traceback")
_ALARM_WORDS = {word.lower() for word in (*_ALARM_CAPITALS, *ERROR_LABELS)}  # far quicker to look for than _ALARM
_ALARM = re.compile(
    rf"{any_of(*_ALARM_CAPITALS)}\b"
    rf"|(?i:{any_of(*ERROR_LABELS)}) ?:(?! ?[\d.]+(?!\w))"  # "error: disk full", but not the measure "error: 0.25"
    r"|(?<=[^\d,] )failed\b(?![:=]? ?\d)"  # "upload failed", but not the counts "3 failed" and "failed: 3"
)
_WORD = re.compile(r"(?<!\w)[^\W\d]\w{2,}")
_OPENING_WORD = re.compile(r"[^\W\d]+:? ")
_HUNK = re.compile(r"\n@@ -\d[^\r\n]*\r?\n")
_NO_DIFF_LINE = re.compile(r"\r(?![-+ @\\\r\n]|diff |index |new |old |deleted |rename |similarity |Binary |\Z)")


def with_line_feeds(text: str) -> str:
    """`text` with "\\n" for each lone "\\r" that ends a line. Every offset holds."""
    if "\r" not in text:
        return text
    if len(text) > MAX_LINES and text.count("\r") - text.count("\r\n") > MAX_LINES:
        return text.replace("\r", "\n")  # too many to judge, and as lines they are refused with a reason
    has_line_feeds = text.find("\n", 0, len(text) - 1) >= 0
    parts: list[str] = []
    copied = stop = 0
    while found := _INNER_RETURN.search(text, stop):
        start = text.rfind("\n", 0, found.start()) + 1
        stop = text.find("\n", found.start())
        if stop < 0:
            stop = len(text)
        elif text[stop - 1] == "\r":
            stop -= 1
        stretch = text[start:stop]
        is_led_by_return = not _plain(stretch.partition("\r")[0])
        may_be_bar = has_line_feeds or is_led_by_return
        if not (may_be_bar and _is_one_bar(stretch, is_led_by_return)):
            # A program ends its bar with "\n". Without one, a count or a percentage is more likely a log's.
            signs = _PROGRESS if may_be_bar or text[stop:] == "\n" else _DRAWN
            parts += [text[copied:start], _split(stretch, signs)]
            copied = stop
    # A diff shows the "\r" of the file that it compares inside its own lines.
    if not parts or (_HUNK.search(text) and _NO_DIFF_LINE.search(text)):
        return text
    return "".join([*parts, text[copied:]])


def _is_one_bar(stretch: str, is_led_by_return: bool) -> bool:
    """Judges all the text between two "\\n" by a sample, which is quick and allows for wording that changes."""
    if _has_alarm(stretch.rstrip("\r").rpartition("\r")[0]):
        return False
    erasures = len(_ERASURE.findall(stretch)) + len(_WIPE.findall(stretch))
    if erasures * _MOST_FRAMES_PER_ERASURE >= stretch.count("\r"):
        return True
    frames = [frame for frame in strip_fold_marks(stretch).split("\r") if frame.strip()]
    overwritten = [plain for plain in map(_plain, _sample(frames[:-1])) if plain]
    if not overwritten:
        return True
    if len(frames) < _FEWEST_BAR_FRAMES and not is_led_by_return:
        last_words = set(_WORD.findall(_plain(frames[-1])))
        return all(_is_progress(plain) and last_words.issuperset(_WORD.findall(plain)) for plain in overwritten)
    if all(map(_is_progress, overwritten)):
        return True
    # A counter with no unit, as in "Indexing 17".
    opening = _OPENING_WORD.match(overwritten[0])
    if opening is None or _RECORD.search(overwritten[0]):
        return False
    return all(plain.startswith(opening[0]) for plain in overwritten)


def _sample(frames: list[str]) -> list[str]:
    """Frames that differ only in their numbers count once, so that a message among them is not passed over."""
    if len(frames) > _SAMPLED_FRAMES:
        shapes = "\r".join(frames).encode(errors="replace").translate(None, b"0123456789 .=#>-").split(b"\r")
        frames = list(dict(zip(shapes, frames, strict=True)).values())
    return frames[:: len(frames) // _SAMPLED_FRAMES + 1]


def _split(stretch: str, signs: re.Pattern[str]) -> str:
    """Each frame becomes a line, unless the next one redraws it."""
    frames = stretch.split("\r")
    ends = ["\n"] * (len(frames) - 1) + [""]
    wordings = {frame: _bar_wording(frame, signs) for frame in set(frames) if frame.strip()}
    filled = (index for index, frame in enumerate(frames) if frame in wordings)
    for index, following in pairwise(filled):
        wording = wordings[frames[index]]
        if wording is not None and wording == wordings[frames[following]]:
            ends[index:following] = "\r" * (following - index)
    return "".join(map(str.__add__, frames, ends))


def _bar_wording(frame: str, signs: re.Pattern[str]) -> list[str] | None:
    """What the frames of one bar have in common, or None for a frame that is no progress."""
    is_erased = _ERASURE.search(frame)
    plain = _plain(frame)
    if not (is_erased or _is_progress(plain, signs)) or _has_alarm(frame):
        return None
    return [] if is_erased else _WORD.findall(plain)


def _plain(frame: str) -> str:
    return strip_colour(frame[:_FRAME_CHARS]).strip()


def _is_progress(plain: str, signs: re.Pattern[str] = _PROGRESS) -> bool:
    return bool(signs.search(plain)) and not _RECORD.search(plain)


def _has_alarm(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _ALARM_WORDS) and bool(_ALARM.search(text))
