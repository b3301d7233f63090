"""The structure of Markdown or plain text: its headings, its sections, and passages of a bounded size."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from tinyjuice.text.source import Source

Extent = tuple[int, int]
"""Start and stop offsets."""

_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}\.) )?(`{3,}+(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*")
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


class Structure:
    """`blocks` are the paragraphs, lists, tables and fenced code between headings. Each takes in the blank lines
    after it, so headings and blocks together cover the text."""

    def __init__(self, source: Source, *, has_headings: bool = True) -> None:
        self.source = source
        self.headings: list[Heading] = []
        self.blocks: list[Extent] = []
        firsts = list(_block_starts(source.lines))
        for first, following in zip(firsts, [*firsts[1:], len(source.lines)], strict=False):
            start, stop = source.starts[first], source.starts[following]
            if has_headings and (found := _heading(source.lines[first : min(following, first + 2)])):
                self.headings.append(Heading(first, *found, start, stop))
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


def _block_starts(lines: list[str]) -> Iterator[int]:
    fence, is_over, first = "", True, 0
    for index, line in enumerate(lines):
        mark = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if mark and mark[1].startswith(fence) and not mark[2].strip():
                fence, is_over = "", True
        elif line.strip():
            is_heading = bool(_HEADING.match(line))
            if is_over or is_heading or mark:
                first = index
                yield index
            fence = mark[1] if mark else ""
            is_over = is_heading or (index == first + 1 and bool(_UNDERLINE.fullmatch(line)))
        else:
            is_over = True


def _heading(lines: list[str]) -> tuple[int, str] | None:
    if marked := _HEADING.match(lines[0]):
        return len(marked[1]), without_links(marked[2]).strip()
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]) and not _FENCE.match(lines[0]):
        return 1 if lines[1][0] == "=" else 2, without_links(lines[0]).strip()
    return None


def pieces(text: str, extent: Extent, size: int, longest: int) -> Iterator[Extent]:
    """Runs of whole lines of about `size`. Only a line over `longest` is cut, after a sentence or else a word."""
    start, stop = extent
    while start < stop:
        reach = start + size
        if reach >= stop:
            cut = stop
        elif not (cut := text.rfind("\n", start, reach) + 1):
            is_whole_line = start == 0 or text[start - 1] == "\n"
            cut = (text.find("\n", reach, min(start + longest, stop)) + 1) * is_whole_line
            if not cut:
                cut = stop if is_whole_line and stop - start <= longest else _cut_in_line(text, start, reach)
        yield start, cut
        start = cut


def _cut_in_line(text: str, start: int, reach: int) -> int:
    sentence_ends = [match.end() for match in _SENTENCE_END.finditer(text, start, reach)]
    return sentence_ends[-1] if sentence_ends else text.rfind(" ", start, reach) + 1 or reach
