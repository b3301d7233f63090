"""The lines that break the pattern of those round them. No word is known, so output in any language will do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, zip_longest

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.reading import Log, shape

_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]"  # these scripts put no spaces between their words
    r"|[^\W_\u3040-\u30ff\u3400-\u9fff]+"
    r"|[^\w\s.,:;/\\'\"()\[\]=-]"  # a sign such as ✗ or !, but no punctuation
)
_LINE_CHARS = 200
_MOST_LINES = 100_000
_SAMPLE_LINES = 60
_FEW = 2
_UNPATTERNED_SHARE = 0.3
_SAMPLE_ERROR = 3  # a sample may have this many times its share of the rare lines
_FEWEST_LINES = 8  # fewer make no pattern
_PATTERN_SHARE = 0.25  # a word on so many of a group's lines is part of their wording, and not a name
_RARE_SHARE = 0.05  # of the section
_EXCEPTIONS_SHARE = 0.2  # of a group; with more, it had no pattern to break
_MOST_SPLITS = 4

Words = dict[int, list[str]]


def rare_lines(log: Log, scopes: list[range], most: int) -> list[int]:
    """Those that are rare among them all, then those that are so only in their section. One of each kind is first.

    With more than `most`, the text is too mixed for any to stand out, and there are none.
    """
    indexes = [index for scope in scopes for index in log.non_blank(scope[-_MOST_LINES:])]
    if _unpatterned_share(log, indexes) > min(most / max(len(indexes), 1) * _SAMPLE_ERROR, _UNPATTERNED_SHARE):
        return []
    words = {index: _words(log.lines[index]) for index in indexes}
    odd = chain(_exceptions(words, indexes, len(indexes) * _RARE_SHARE), _odd_ends(words))
    overall = list(dict.fromkeys(in_turn(_by_wording(log, part) for part in odd)))
    if len(overall) > most:
        return []
    sections = [section for section in _sections(log, indexes) if len(section) < len(indexes)]
    parts = (part for section in sections for part in _exceptions(words, section, len(section) * _RARE_SHARE))
    local = _by_wording(log, chain.from_iterable(parts))
    found = dict.fromkeys(overall + local if len(local) <= most else overall)
    return [index for index in found if not log.signs[index] & (sign.ROUTINE | sign.TITLE)]


def _unpatterned_share(log: Log, indexes: list[int]) -> float:
    """Of a sample, the lines that have no word at either end that others have there too."""
    sample = [_words(log.lines[index]) for index in indexes[:: len(indexes) // _SAMPLE_LINES + 1]]
    ends = [{(0, words[0]), (1, words[:2][-1]), (-1, words[-1])} for words in sample]
    counts = Counter(chain.from_iterable(ends))
    return sum(all(counts[end] <= _FEW for end in line) for line in ends) / max(len(sample), 1)


def _odd_ends(words: Words) -> Iterator[list[int]]:
    """Lines whose first or last word is all but unique, where nearly all lines take theirs from a short list."""
    for end in (0, -1):
        lines: defaultdict[str, list[int]] = defaultdict(list)
        for index, line in words.items():
            lines[line[end]].append(index)
        odd = [indexes for indexes in lines.values() if len(indexes) <= _FEW]
        if sum(map(len, odd)) <= len(words) * _RARE_SHARE:
            yield from odd


def _words(line: str) -> list[str]:
    return _WORD.findall(line, 0, _LINE_CHARS) or [""]


def _sections(log: Log, indexes: list[int]) -> Iterator[list[int]]:
    """Runs of lines with one indentation, and no title or blank line among them."""
    untitled = (index for index in indexes if not log.signs[index] & sign.TITLE)
    for _, run in groupby(enumerate(untitled), lambda pair: (pair[1] - pair[0], log.indent(pair[1]))):
        yield [index for _, index in run]


def _exceptions(words: Words, group: list[int], most: float, splits: int = _MOST_SPLITS) -> Iterator[list[int]]:
    """Part a group by which of its common words each line has, and each part again by its own. Gives the small ones."""
    if len(group) < _FEWEST_LINES or not splits:
        return
    counts = Counter(chain.from_iterable(set(words[index]) for index in group))
    common = {word for word, count in counts.items() if count >= len(group) * _PATTERN_SHARE}
    parts: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for index in group:
        line = words[index]
        parts[frozenset(common.intersection(line)), line[0] in common, line[-1] in common].append(index)
    if len(parts) == 1:
        return
    small = [part for part in parts.values() if len(part) <= max(min(most, len(group) * _EXCEPTIONS_SHARE), 1)]
    if sum(map(len, small)) <= len(group) * _EXCEPTIONS_SHARE:
        yield from small
    for part in parts.values():
        yield from _exceptions(words, part, most, splits - 1)


def _by_wording(log: Log, indexes: Iterable[int]) -> list[int]:
    kinds: defaultdict[str, list[int]] = defaultdict(list)
    for index in indexes:
        kinds[shape(log.lines[index])].append(index)
    return in_turn(kinds.values())


def in_turn(kinds: Iterable[list[int]]) -> list[int]:
    """The first of each kind, the rarest first, before the second of any."""
    return [index for turn in zip_longest(*sorted(kinds, key=len)) for index in turn if index is not None]
