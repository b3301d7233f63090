"""The sections of Markdown text."""

import re

from tinyjuice.code.model import MAX_DEFINITIONS, Definition, adopt
from tinyjuice.text.markdown import FENCE, block_lines, heading_at

_PROSE = re.compile(r" {0,3}(?:[*_`\"]{0,2}[^\W\d_]|\[\w)")  # Words, **bold words** or [a link], but no list or table
_MAX_NAME_CHARS = 200


def sections(lines: list[str]) -> list[Definition]:
    found: list[Definition] = []
    enclosing: list[tuple[int, Definition]] = []

    def close(level: int, stop: int) -> None:
        while enclosing and enclosing[-1][0] >= level:
            section = enclosing.pop()[1]
            section.last = next(line for line in range(stop - 1, -1, -1) if lines[line].strip())

    for first, stop in block_lines(lines):
        if heading := heading_at(lines, first):
            level, text, last = heading
            close(level, first)
            if len(found) >= MAX_DEFINITIONS:
                break
            found.append(Definition(text[:_MAX_NAME_CHARS], "section", first, first, last, last))
            adopt(found[-1], enclosing[-1][1] if enclosing else None)
            enclosing.append((level, found[-1]))
        elif found and found[-1].doc is None and not FENCE.match(lines[first]):
            found[-1].doc = next((line for line in range(first, stop) if _PROSE.match(lines[line])), None)
    close(0, len(lines))
    return found
