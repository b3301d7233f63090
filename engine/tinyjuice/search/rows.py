"""A file's lines as a search prints them: masked, and cut to a window at their match if they are long."""

import re
from collections.abc import Container, Mapping, Sequence

from tinyjuice.search.corpus import Matches, source_language
from tinyjuice.secrets import mask
from tinyjuice.text.source import Source

ROW_CHARS = 200
_WHOLE_ROW_CHARS = 1000  # in a definition that is shown whole, only minified code is cut
_NAME_CHARS = 60
_BEFORE_MATCH_CHARS = 60
_ANCHOR_CHARS = 12  # enough of a match to find it again once its line is masked
_NEARBY_LINES = 4  # from a name to its value, or from BEGIN to the empty line after a key's headers
_LINE_BREAKS = re.compile("[\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def printed_lines(path: str, matches: Matches, lines: Sequence[int], whole: Container[int]) -> dict[int, str]:
    """`lines` are in order. Those in `whole` belong to a definition that is shown whole."""
    masked = _masked_lines(path, matches.source, lines)
    printed = {}
    for line in lines:
        text = masked[line]
        if len(text) > (_WHOLE_ROW_CHARS if line in whole else ROW_CHARS):
            text = _clipped(text, matches.source.lines[line], matches.columns.get(line, 0))
        printed[line] = _LINE_BREAKS.sub(" ", text.removesuffix("\r"))
    return printed


def printed_name(name: str) -> str:
    """A test's name is a sentence, which may hold anything."""
    text = _LINE_BREAKS.sub(" ", mask(name).text)
    return text if len(text) <= _NAME_CHARS else f"{text[:_NAME_CHARS]}\u2026"


def _masked_lines(path: str, source: Source, lines: Sequence[int]) -> Mapping[int, str] | Sequence[str]:
    """A line may be a secret only by a name, a table's header or a BEGIN line that is not among those shown.

    In code these are in the same paragraph, which is far cheaper to mask than the file. A table may have empty rows.
    """
    if not source_language(path):
        return Source(mask(source.text).text).lines
    needed: list[int] = []
    for line in lines:
        floor = needed[-1] + 1 if needed else 0
        first = line
        while first > floor and source.lines[first].strip():
            first -= 1
        needed += range(max(first - _NEARBY_LINES, floor), min(line + _NEARBY_LINES + 1, len(source.lines)))
    masked = mask("\n".join(source.lines[line] for line in needed)).text
    return dict(zip(needed, masked.split("\n"), strict=False))


def _clipped(masked: str, original: str, column: int) -> str:
    if masked != original:
        column = max(masked.find(original[column : column + _ANCHOR_CHARS]), 0)
    start = 0 if column < ROW_CHARS - _BEFORE_MATCH_CHARS else column - _BEFORE_MATCH_CHARS
    shown = masked[start : start + ROW_CHARS]
    if start + ROW_CHARS < len(masked):
        shown += "\u2026"
    return f"\u2026{shown}" if start else shown
