"""The structure of Markdown or plain text: its headings, its sections, and passages of a bounded size."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from tinyjuice.text.source import Source

Extent = tuple[int, int]
"""Start and stop offsets."""

FENCE = re.compile(
    r"(?P<margin>[ \t>]*+)(?:(?:[-*+]|\d{1,9}\.) )?"  # in a quote, or as a list's item
    r"(?P<mark>`{3,}+(?=[^`]*$)|~{3,})(?P<info>.*)"  # ```python or ~~~, but not ```inline```
)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(\S.*)")  # ## Usage
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})\s*")
_NO_TITLE = re.compile(r"\s*+(?:[-*+] |[>|]|<.*>\s*$|[-*=~_\s]*+$)")  # a list's item, a quote, a row, a tag or a rule
_FIELD = re.compile(r"[^:]{1,60}:|\{|---")  # title: Usage, or JSON, or the end of front matter that has only comments
_LINK_TARGET = re.compile(r"\]\((?>[^()\s]++|\([^()\s]*+\))*+\)")
_SENTENCE_END = re.compile(r"[.!?][\"')\]]? +|[。！？]")


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    title: str
    start: int
    stop: int


def without_links(markdown: str) -> str:
    """The words that a reader sees, since an address repeats words without being about them."""
    return _LINK_TARGET.sub("]", markdown).replace("[", "").replace("]", "")


def enclosing(headings: list[Heading]) -> list[int | None]:
    """For each heading, the index of the one that it is directly under."""
    outer: list[int | None] = []
    unclosed: list[int] = []
    for index, heading in enumerate(headings):
        while unclosed and headings[unclosed[-1]].level >= heading.level:
            unclosed.pop()
        outer.append(unclosed[-1] if unclosed else None)
        unclosed.append(index)
    return outer


class Sections:
    """`blocks` are the paragraphs, lists, tables and fenced code between headings. Each takes in the blank lines
    after it, so headings and blocks together cover the text."""

    def __init__(self, source: Source, *, has_headings: bool = True) -> None:
        self.source = source
        self.headings: list[Heading] = []
        self.blocks: list[Extent] = []
        for first, following in block_lines(source.lines):
            start, stop = source.starts[first], source.starts[following]
            if has_headings and (found := heading_at(source.lines, first)):
                level, text, _ = found
                self.headings.append(Heading(first, level, without_links(text).strip(), start, stop))
            else:
                self.blocks.append((start, stop))
        self._heading_starts = [heading.start for heading in self.headings]

    def heading_index(self, offset: int) -> int:
        """The index of the last heading that starts at or before `offset`, or -1."""
        return bisect_right(self._heading_starts, offset) - 1

    def section_stop(self, index: int) -> int:
        level = self.headings[index].level
        peers = (heading.start for heading in self.headings[index + 1 :] if heading.level <= level)
        return next(peers, len(self.source.text))


def block_lines(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The first line of each heading or block, and the first of the next. Front matter is one block."""
    body = _front_matter_stop(lines)
    return pairwise(chain([0] if body else [], _block_starts(lines, body), [len(lines)]))


def heading_at(lines: list[str], first: int) -> tuple[int, str, int] | None:
    """The level, text and last line of a heading. `first` is a line that `block_lines` gave."""
    if marked := _HEADING.match(lines[first]):
        level, text, last = len(marked[1]), marked[2].strip(), first
        if text.rstrip("#").endswith(" "):  # "Usage ##", but not "C#"
            text = text.rstrip("#")
    elif first + 1 < len(lines) and _UNDERLINE.fullmatch(lines[first + 1]):
        if _NO_TITLE.match(lines[first]) or FENCE.match(lines[first]):
            return None
        level, text, last = 1 if "=" in lines[first + 1] else 2, lines[first], first + 1
    else:
        return None
    return level, text.strip().replace("\xa0", " "), last


def _front_matter_stop(lines: list[str]) -> int:
    """0 if there is none: a text may also open with a rule."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    stop = next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() == "---"), 0)
    opening = next((line for line in lines[1:stop] if line.strip() and not line.startswith("#")), "")
    return stop if _FIELD.match(opening) else 0


def _block_starts(lines: list[str], start: int) -> Iterator[int]:
    fence, is_quoted, is_over, first = "", False, True, 0
    for index, line in enumerate(lines[start:], start):
        found = FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if found and found["mark"].startswith(fence) and not found["info"].strip():
                is_over = is_quoted or ">" not in found["margin"]
            else:
                is_over = is_quoted and not line.strip()  # a fence ends with the quote that holds it
            if is_over:
                fence = ""
        elif not line.strip():
            is_over = True
        elif found:
            fence, is_quoted = found["mark"], ">" in found["margin"]
            yield index
        elif "#" in line and _HEADING.match(line):
            is_over = True
            yield index
        elif is_over:
            is_over, first = False, index
            yield index
        elif index == first + 1 and _UNDERLINE.fullmatch(line):
            is_over = True


def pieces(text: str, extent: Extent, size: int, longest: int) -> Iterator[Extent]:
    """Runs of whole lines of about `size`. Only a line over `longest` is cut, after a sentence or else a word."""
    start, stop = extent
    while start < stop:
        reach = start + size
        if reach >= stop:
            cut = stop
        else:
            cut = text.rfind("\n", start, reach) + 1 or _cut_long_line(text, (start, stop), reach, longest)
        yield start, cut
        start = cut


def _cut_long_line(text: str, extent: Extent, reach: int, longest: int) -> int:
    start, stop = extent
    if start == 0 or text[start - 1] == "\n":
        if line_stop := text.find("\n", reach, min(start + longest, stop)) + 1:
            return line_stop
        if stop - start <= longest:
            return stop
    sentence_ends = [match.end() for match in _SENTENCE_END.finditer(text, start, reach)]
    return sentence_ends[-1] if sentence_ends else text.rfind(" ", start, reach) + 1 or reach
