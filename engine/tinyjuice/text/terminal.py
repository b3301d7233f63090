"""What a terminal or a CI page would show of raw output: no colour, no runner timestamps, the last progress frame."""

import re
from collections.abc import Iterator
from itertools import repeat

from tinyjuice.text.failures import ERROR_LABELS, any_of

_PIECE_CHARS = 2**17  # each cleaning step copies its text, so it works on this much at a time
_OPENING_CHARS = 20_000  # a runner shows itself this early

# No alternative crosses a line end or another escape, so line numbers hold and matching stays linear.
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]"  # colour and cursor movement
    r"|[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles, links and Buildkite's timestamps
    r"|[()][0-9A-B]|[=>78M])"  # character sets and keypad modes
)
_CARET_COLOUR = re.compile(r"\^\[\[[0-9;]*[mK]")  # as `gh run view --log` and `cat -v` spell it
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"
# A service's own timestamps are evidence, so only the exact shapes that CI runners add are removed:
# seven decimals on GitHub Actions and Azure Pipelines, six and a stream number on GitLab.
_RUNNER_STAMP = re.compile(rf"\n\ufeff?{_TIME}\.\d{{6}}(?:\dZ ?|Z \d\d[OE][ +]?)")
_JENKINS_STAMP = re.compile(rf"\n\[{_TIME}\.\d{{3}}Z\] ")
_GH_CLI_STAMP = re.compile(rf"\t\ufeff?{_TIME}\.\d{{7}}Z ?")  # after the job and step columns
_TRAVIS_STAMP = re.compile(r"travis_(?:time|fold):(?:start|end):[^\r\n]{0,300}\r")
_GITLAB_SECTION = re.compile(r"section_(?:start|end):\d+:[^\r\n]{0,300}\r")
_ERROR = re.compile(rf"\b{any_of(*ERROR_LABELS)} ?:|\wError:", re.IGNORECASE)  # "fatal: ", "KeyError: "
_KEPT_FRAMES = 6


def strip_colour(text: str) -> str:
    """Remove terminal escape sequences. Every line end stays."""
    return _ESCAPE.sub("", text) if "\x1b" in text else text


def strip_fold_marks(text: str) -> str:
    """Remove the marks that Travis and GitLab write and then hide with a "\\r", which stays."""
    text = _TRAVIS_STAMP.sub("\r", text) if "travis_" in text else text
    return _GITLAB_SECTION.sub("\r", text) if "section_" in text else text


def clean_lines(text: str) -> list[str]:
    """One entry for each of `split_lines(text)`, with no "\\r" left in it."""
    stamps = [(_RUNNER_STAMP, "\n")]
    if _GH_CLI_STAMP.search(text, 0, _OPENING_CHARS):
        stamps.append((_GH_CLI_STAMP, "\t"))
    if "[Pipeline] " in text[:_OPENING_CHARS]:
        stamps.append((_JENKINS_STAMP, "\n"))
    lines: list[str] = []
    for piece in _pieces(text):
        plain = strip_colour(piece)
        if "^[[" in plain:
            plain = _CARET_COLOUR.sub("", plain)
        if "\r" in plain:
            plain = strip_fold_marks(plain)
        for stamp, replacement in stamps:
            plain = stamp.sub(replacement, plain)
        found = plain.split("\n")[1:-1]
        if "\r" in plain:
            found = [_last_frame(line) if "\r" in line else line for line in map(str.rstrip, found, repeat("\r"))]
        one_copy: dict[str, str] = {}  # equal lines share their memory
        lines += map(one_copy.setdefault, found, found)
    return lines


def _pieces(text: str) -> Iterator[str]:
    """The text in pieces of whole lines, each with a "\\n" at both ends.

    The stamps' patterns need one before the first line. One after the last keeps that line when cleaning empties it.
    """
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _PIECE_CHARS) + 1 or len(text)
        piece = text[start:stop] if start else text[:stop].removeprefix("\ufeff")
        yield "\n" + piece.removesuffix("\n") + "\n"
        start = stop


def _last_frame(line: str) -> str:
    """The last frame that says anything. An error is not progress, so one shortly before that stays too."""
    frames = [frame for frame in line.rstrip().rsplit("\r", _KEPT_FRAMES)[-_KEPT_FRAMES:] if frame.strip()]
    first = next((index for index, frame in enumerate(frames[:-1]) if _ERROR.search(frame)), -1)
    return " ".join(frames[first:])
