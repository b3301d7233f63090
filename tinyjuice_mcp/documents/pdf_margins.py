"""Running headers, footers and page numbers: what stands apart at a page's edge, and recurs there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from tinyjuice_mcp.documents.pdf_lines import Line

_NUMBER = re.compile(r"\b\d{1,5}\b")
_PAGE_NUMBER = re.compile(
    r"""
      ^\W*\d+\W*$                   # - 3 -
    | \d\ ?(?:/|of)\ ?\d+\W*$       # 3/12
    | (?:page|p\.)\ \d+\W*$        # Handbook, page 3
    | [-–—|·]\ \d+$ | ^\d+\ [-–—|·]  # Handbook | 3
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ROMAN = re.compile(r"(?:^|\s)[ivxl]{1,6}$|^[ivxl]{1,6}\s")  # of the front matter
_APART = 1.7  # between baselines, in the type's size
_LARGER = 1.15  # than the body, as a slide's title is
_MARGIN = 0.19  # of the page's height, since LaTeX's page number stands that high
_SPREAD = 0.55  # a title at one end and a number at the other
_MOST_ROWS = 2
_MOST_FRONT_PAGES = 60  # a number further from its page's is as likely an invoice's
_LEAST_SHARE = 0.3  # of the pages, since left and right ones may differ, and a chapter's first has none


def without_running_lines(pages: list[list[Line]], heights: list[float], body_size: float) -> list[list[Line]]:
    """The first page keeps its words, so that what every page says is still said once."""
    by_height: dict[int, list[tuple[int, Line]]] = defaultdict(list)
    for number, (lines, height) in enumerate(zip(pages, heights, strict=True), 1):
        downwards = sorted(lines, key=lambda line: -line.y)
        for line in {*_edge(downwards), *_edge(downwards[::-1])}:
            is_in_margin = not height * _MARGIN < abs(line.y) < height * (1 - _MARGIN)
            if is_in_margin and line.size <= body_size * _LARGER:
                by_height[round(line.y)].append((number, line))
    running: set[Line] = set()
    for placed in by_height.values():
        recurring = list(_recurring(placed))
        if len({number for number, _ in recurring}) >= max(len(pages) * _LEAST_SHARE, 2):
            running.update(line for number, line in recurring if number > 1 or line.text.isdigit())
    return [[line for line in lines if line not in running] for lines in pages]


def _edge(inwards: list[Line]) -> list[Line]:
    """The first row or two, if a gap sets them apart from the rest."""
    rows = 1
    for index in range(1, len(inwards)):
        gap = abs(inwards[index].y - inwards[index - 1].y)
        if gap > _APART * inwards[index - 1].size:
            return inwards[:index]
        rows += gap > 1
        if rows > _MOST_ROWS:
            break
    return []


def _recurring(placed: list[tuple[int, Line]]) -> Iterator[tuple[int, Line]]:
    """Those whose words come again, or that have a number which keeps step with the pages."""
    texts = Counter(line.text for _, line in placed)
    offsets = Counter(offset for number, line in placed for offset in _offsets(number, line))
    for number, line in placed:
        is_numbered = any(offsets[offset] > 1 for offset in _offsets(number, line))
        is_numbered = is_numbered or (number < _MOST_FRONT_PAGES and bool(_ROMAN.search(line.text)))
        # "Step 3" may well open page 3, and "}" close two pages.
        is_like_a_number = line.spread > _SPREAD or _PAGE_NUMBER.search(line.text) or _ROMAN.fullmatch(line.text)
        if (is_numbered and is_like_a_number) or (texts[line.text] > 1 and any(map(str.isalpha, line.text))):
            yield number, line


def _offsets(page: int, line: Line) -> set[int]:
    offsets = {page - int(number) for number in _NUMBER.findall(line.text)}
    return offsets if line.text.isdigit() else {offset for offset in offsets if 0 <= offset <= _MOST_FRONT_PAGES}
