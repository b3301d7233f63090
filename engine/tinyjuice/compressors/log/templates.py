"""A lossless reformat: lines that share their wording become a numbered template and a row of values each.

    [templates: "§1 a b" is §1 with a and b in place of each <*>; "§+9" is the line above, 9 more times]
    §1=GET /orders/<*> took <*>ms and was served from the cache

    §1 17 250
    §1 18 31

Lines keep their order, and a failure's lines keep their own words.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, repeat

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.blocks import HEADS, find_blocks
from tinyjuice.compressors.log.reading import read
from tinyjuice.compressors.transforms import Request
from tinyjuice.errors import DeclinedError
from tinyjuice.text.terminal import strip_colour

_HEADER = '[templates: "§1 a b" is §1 with a and b in place of each <*>; "§+9" is the line above, 9 more times]'
_MARK, _SLOT, _AGAIN = "§", "<*>", "§+"
# A word with a digit or a path in it (17, /orders, v1.2) or with "::" (cart::add).
_VARIABLE = re.compile(r"(?<![\w./:-])((?=[^\W\d]*+[\d/]|[\w.-]*+::|[^\W\d]++(?>[.:-][^\W\d]*+)++[\d/])[\w./:-]++)")
_PIECE = re.compile(r"\d+|[^\W\d_]+|.")
_VERBATIM = sign.FAILURE | sign.FRAME | sign.SUMMARY | sign.QUOTE | sign.STEP_FAILED

_FEWEST_LINES = 4
_FEWEST_SAVED_CHARS = 16  # for each line: less would not pay for the reader's looking the template up
_LONGEST_CHARS = 1000
_TOKENS_PER_ROW = 4  # the mark, its number, a value and a line end
_LINES_PER_ROW = 4  # enough to sample
_SAMPLES = 3
_SAMPLE_CHARS = 3000


def bloat(request: Request) -> float:
    """The share of a few stretches of the text that colour and repeated wording take."""
    text = request.text
    stride = max(len(text) // _SAMPLES + 1, _SAMPLE_CHARS)
    sample = "\n".join(text[start : start + _SAMPLE_CHARS] for start in range(0, len(text), stride))
    lines = strip_colour(sample).split("\n")
    wordings = {_VARIABLE.sub("", line[:_LONGEST_CHARS]) + line[_LONGEST_CHARS:] for line in lines}
    return 1 - sum(map(len, wordings)) / max(len(sample), 1)


def could_fit(request: Request) -> bool:
    """Each distinct line takes a row."""
    most_rows = request.max_tokens // _TOKENS_PER_ROW
    return len(set(request.shared(read).lines[: most_rows * _LINES_PER_ROW])) <= most_rows


def apply(request: Request) -> str:
    log = request.shared(read)
    verbatim = set(log.having(_VERBATIM)).union(*(block.lines for block in find_blocks(log, log.having(HEADS))))
    return fold(strip_colour(request.text).split("\n"), verbatim)


def fold(lines: Sequence[str], verbatim: set[int]) -> str:
    """The text of `lines`, with templates for all but those at the indexes in `verbatim`."""
    if lines[0] == _HEADER or any(line.startswith(_MARK) for line in lines):
        raise DeclinedError("the text has the template mark")
    definitions: list[str] = []
    rows: dict[str, str] = {}
    free = (line for index, line in enumerate(lines) if index not in verbatim)
    for wording, members in _families(line for line, _ in groupby(free)).items():
        template, values = _hoisted(wording, [_VARIABLE.findall(line) for line in members])
        if len(template) - template.count(_SLOT) * len(_SLOT) >= _FEWEST_SAVED_CHARS:
            name = f"{_MARK}{len(definitions) + 1}"
            definitions.append(f"{name}={template}")
            rows.update((line, " ".join([name, *row])) for line, row in zip(members, values, strict=True))
    body = list(_body(lines, verbatim, rows))
    folded = bool(definitions) or len(body) < len(lines)
    return "\n".join([_HEADER, *definitions, "", *body] if folded else body)


def _families(lines: Iterable[str]) -> dict[str, list[str]]:
    """Lines by their wording, where enough share one."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for line in lines:
        if _FEWEST_SAVED_CHARS <= len(line) <= _LONGEST_CHARS and _SLOT not in line:
            families[_VARIABLE.sub(_SLOT, line)].append(line)
    return {wording: members for wording, members in families.items() if len(members) >= _FEWEST_LINES}


def _hoisted(wording: str, rows: list[list[str]]) -> tuple[str, list[list[str]]]:
    """Move into the template whatever all the values of a slot start or end with."""
    template, *rest = wording.split(_SLOT)
    columns = []
    for values, following in zip(zip(*rows, strict=True), rest, strict=True):
        distinct = set(values)
        if len(distinct) == 1:
            template += values[0] + following
            continue
        start = _shared(distinct)
        end = _shared({value[len(start) :][::-1] for value in distinct})[::-1]
        template += start + _SLOT + end + following
        columns.append([value[len(start) : len(value) - len(end)] for value in values])
    return template, [[column[row] for column in columns] for row in range(len(rows))]


def _shared(values: set[str]) -> str:
    """The whole numbers, words and signs that all `values` start with, short of the whole of any."""
    shared = ""
    for piece in _PIECE.findall(min(values))[:-1]:
        if not all(
            (found := _PIECE.match(value, len(shared))) and found[0] == piece and found.end() < len(value)
            for value in values
        ):
            break
        shared += piece
    return shared


def _body(lines: Sequence[str], verbatim: set[int], rows: dict[str, str]) -> Iterator[str]:
    for (line, is_verbatim), run in groupby((line, index in verbatim) for index, line in enumerate(lines)):
        times = sum(1 for _ in run)
        if is_verbatim or not line.strip():
            yield from repeat(line, times)
        elif times < _FEWEST_LINES:
            yield from repeat(rows.get(line, line), times)
        else:
            yield from (rows.get(line, line), f"{_AGAIN}{times - 1}")
