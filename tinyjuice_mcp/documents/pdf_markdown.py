"""A PDF's lines as Markdown: headings, paragraphs, and code in fences with its indentation."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from tinyjuice.reading import page_line
from tinyjuice_mcp.documents.pdf_lines import Line

_LEADER = re.compile(r"(?: ?\.){5,} ?")  # Usage . . . . . 12
_MARKUP = re.compile(
    r"""^(\ *)(?=
      \#+\s             # a comment that would be a heading
    | [-=]+\s*$         # a rule that would make a heading of the line above
    | [>\ ]*(?:```|~~~) # a fence
    | \[page\ \d        # a page's line
    )""",
    re.VERBOSE,
)
_COMPOUND = re.compile(r"\b\w++-\w+")
_TICKS = re.compile(r"`{3,}")
# In the type's size.
_PITCH = 0.6
_LEADING, _WIDEST_LEADING = 1.2, 1.7

_NEW_PARAGRAPH = 1.15  # of the usual distance between baselines
_MOST_BLANK_LINES = 2
_MOST_LINES_BELOW = 5  # a listing that goes on may have footnotes under it
_MOST_COLUMNS = 200
_MOST_CARRIED_COLUMNS = 32
_OFF_GRID = 0.1  # of a column


def markdown_of(pages: list[list[Line]], labels: list[str], remarks: list[list[str]]) -> str:
    """`labels` are the numbers that are printed on the pages. A page's `remarks` go at its end."""
    pairs = (pair for lines in pages for pair in pairwise(lines) if not pair[1].words)
    leadings = Counter(round((above.y - line.y) / line.size, 2) for above, line in pairs if above.y > line.y)
    leading = max(leadings, key=leadings.__getitem__, default=_LEADING)
    compounds = {word for lines in pages for line in lines if "-" in line.text for word in _COMPOUND.findall(line.text)}
    blocks: list[str] = []
    margin = None
    for number, (lines, label, added) in enumerate(zip(pages, labels, remarks, strict=True), 1):
        blocks.append(page_line(number, label, has_text=bool(lines)))
        _mark_numbered_blanks(lines)
        _unmark_wrapped_names(lines, leading)
        carried, margin = margin, None
        for is_code, group in groupby(lines, key=lambda line: bool(line.words)):
            run = list(group)
            if not is_code:
                blocks += _paragraphs(run, leading, compounds)
                continue
            for column in _columns(run):
                # One line may come first, such as "(continued from previous page)".
                margin = _margin(column, carried if column[0] in lines[:2] else None)
                blocks.append(_fenced(column, margin))
        if added:
            blocks.append("\n".join(added))
        last = lines[-_MOST_LINES_BELOW:]
        if any(line.level for line in last) or not any(line.words for line in last):
            margin = None
    return "\n\n".join(blocks) + "\n"


def _is_next_line(above: Line, line: Line, leading: float) -> bool:
    return 0 <= above.y - line.y <= _NEW_PARAGRAPH * leading * max(above.size, line.size)


def _mark_numbered_blanks(lines: list[Line]) -> None:
    """A numbered listing's blank line has only its number, in another font."""
    for above, line in pairwise(lines):
        if line.text.isdigit() and above.words and above.words[0][1].isdigit():
            line.words = [(line.x, line.text)]


def _unmark_wrapped_names(lines: list[Line], leading: float) -> None:
    """A term, or a sentence's address or name, is no listing, though it may fill a line."""
    for index, (above, line) in enumerate(pairwise(lines), 1):
        is_alone = not above.words and not any(below.words for below in lines[index + 1 : index + 2])
        is_in_sentence = not above.level and not above.text.endswith(":") and _is_next_line(above, line, leading)
        if is_alone and (is_in_sentence or len(line.words) == 1):
            line.words = []


def _paragraphs(lines: list[Line], leading: float, compounds: set[str]) -> Iterator[str]:
    """`compounds` are the words that have a hyphen of their own, so not only where a line breaks them."""
    parts: list[str] = []
    for above, line in pairwise([None, *lines]):
        assert line
        text = _LEADER.sub(" … ", line.text)
        if above and above.is_hyphenated and not line.level:
            word = f"{above.text.rpartition(' ')[2]}-{text.lstrip().partition(' ')[0]}"
            keeps_hyphen = not above.text[-1].islower() or not compounds.isdisjoint(_COMPOUND.findall(word))
            parts.append(("-" if keeps_hyphen else "") + text.lstrip())
            continue
        if above and (above.level or line.level or not _is_next_line(above, line, leading)):
            yield "".join(parts)
            parts = []
        elif above:
            parts.append("\n")
        parts.append(f"{'#' * line.level} {text}" if line.level else _MARKUP.sub(r"\1\\", text))
    yield "".join(parts) + ("-" if lines[-1].is_hyphenated else "")


def _columns(lines: list[Line]) -> Iterator[list[Line]]:
    """A listing that goes on at the top of the next column has another margin there."""
    starts = [index for index in range(1, len(lines)) if lines[index].y > lines[index - 1].y + lines[index].size]
    for start, stop in pairwise([0, *starts, len(lines)]):
        yield lines[start:stop]


def _pitch(lines: list[Line]) -> float:
    return median([line.pitch for line in lines if line.pitch > 1] or [lines[0].size * _PITCH])


def _margin(lines: list[Line], carried: float | None) -> float:
    """`carried` is that of the listing which these may continue, from the page before."""
    own = min(line.x for line in lines)
    if all(line.words[0][1].isdigit() for line in lines):  # line numbers are off the code's own columns
        code = min((line.words[1][0] for line in lines if len(line.words) > 1), default=own)
        return code - round((code - own) / _pitch(lines)) * _pitch(lines)
    if carried is None:
        return own
    columns = (own - carried) / _pitch(lines)
    return carried if 0 < columns <= _MOST_CARRIED_COLUMNS and abs(columns - round(columns)) < _OFF_GRID else own


def _row(line: Line, margin: float, pitch: float) -> str:
    row, end = "", margin
    for x, word in line.words:
        column = min(round((x - margin) / pitch), _MOST_COLUMNS)
        is_next = round((x - end) / pitch) <= 1  # along a row, a slight error in the pitch would add up
        row += " " * (1 if row and is_next else max(column - len(row), 1 if row else 0)) + word
        end = x + len(word) * pitch
    return row + ("-" if line.is_hyphenated else "")


def _fenced(lines: list[Line], margin: float) -> str:
    pitch, size = _pitch(lines), lines[0].size
    gaps = [above.y - line.y for above, line in pairwise(lines)]
    leading = min((gap for gap in gaps if size * 0.9 < gap < size * _WIDEST_LEADING), default=size * _LEADING)
    rows = []
    for gap, line in zip([0, *gaps], lines, strict=True):
        rows += [""] * min(round(gap / leading) - 1, _MOST_BLANK_LINES)
        rows.append(_row(line, margin, pitch))
    code = "\n".join(rows)
    fence = max(_TICKS.findall(code), key=len, default="``") + "`"
    return f"{fence}\n{code}\n{fence}"
