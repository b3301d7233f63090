"""The sections of Markdown text."""

import re
from collections.abc import Iterator

from tinyjuice.code.model import MAX_DEFINITIONS, Definition, adopt

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(\S.*)")
_HEADING_STARTS = ("#", "=", "-", " ")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})\s*")
_FENCE = re.compile(r"[ \t]{0,12}(?:[-*] |\d{1,3}\. )?(`{3,}+(?!.*`)|~{3,})(.*)")
_PROSE = re.compile(r" {0,3}(?:[*_`\"]{0,2}[^\W\d_]|\[\w)")
_MAX_NAME_CHARS = 200


def sections(lines: list[str]) -> list[Definition]:
    found: list[Definition] = []
    enclosing: list[tuple[int, Definition]] = []

    def close(level: int, stop: int) -> None:
        while enclosing and enclosing[-1][0] >= level:
            section = enclosing.pop()[1]
            section.last = next(line for line in range(stop - 1, -1, -1) if lines[line].strip())

    for index in _outside_code(lines):
        if lines[index].startswith(_HEADING_STARTS) and (heading := _heading(lines, index)):
            level, first, name = heading
            close(level, first)
            if len(found) >= MAX_DEFINITIONS:
                break
            if found and found[-1].doc == first:
                found[-1].doc = None
            found.append(Definition(name[:_MAX_NAME_CHARS].replace("\xa0", " "), "section", first, first, index, index))
            adopt(found[-1], enclosing[-1][1] if enclosing else None)
            enclosing.append((level, found[-1]))
        elif found and found[-1].doc is None and _PROSE.match(lines[index]):
            found[-1].doc = index
    close(0, len(lines))
    return found


def _heading(lines: list[str], index: int) -> tuple[int, int, str] | None:
    """The level, first line and text of the heading that ends on this line."""
    if match := _HEADING.match(lines[index]):
        name = match[2].strip()
        unclosed = name.rstrip("#")
        return len(match[1]), index, unclosed.strip() if unclosed.endswith(" ") else name
    underline = _UNDERLINE.fullmatch(lines[index]) if index else None
    title = lines[index - 1].strip() if underline else ""
    if underline and title and title[0] not in "#-*>|`~<=" and (index < 2 or not lines[index - 2].strip()):
        return 1 if underline[1] else 2, index - 1, title
    return None


def _outside_code(lines: list[str]) -> Iterator[int]:
    start = 0
    if lines and lines[0].rstrip() == "---":  # front matter
        start = next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() == "---"), 0)
    opening = ""
    for index in range(start, len(lines)):
        line = lines[index]
        fence = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence and not opening:
            opening = fence[1]
        elif fence and fence[1].startswith(opening) and not fence[2].strip():
            opening = ""
        elif not opening:
            yield index
