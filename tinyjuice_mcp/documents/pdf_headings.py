"""Which of a PDF's lines are headings: those that its bookmarks name, or else those in larger or bolder type."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from tinyjuice_mcp.documents.pdf_lines import Bookmark, Line

_PAGE_NAME = re.compile(r"(?:page|slide)?\W*\d*", re.IGNORECASE)  # a scanner's bookmarks, which say nothing
_DIVISION = re.compile(r"(?:chapter|appendix|part|section)\s+")
_NUMBERING = re.compile(rf"(?:{_DIVISION.pattern})?(?:\d+|[a-z]|[ivx]+)(?:\.\d+)*[.:)]?\s+")  # chapter 3., a.1, iv)
_NO_TITLE = re.compile(
    r"""
      (?:\.\ ?){4}          # Usage . . . . 12
    | [,;]$ | \w\w\.$       # a part of a sentence
    | ^\W*[a-z]+\ [a-z]     # or its end
    """,
    re.VERBOSE,
)
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_MOST_LINES = 3
_MOST_CHARS, _MOST_BOLD_CHARS = 160, 70
_LARGER = 1.12  # than the body
_WRAPPED = 1.5  # between baselines, in the type's size
_SPREAD = 0.7  # a table's first row is bold too
_DEEPEST = 6


def mark_headings(pages: list[list[Line]], bookmarks: list[Bookmark], body_size: float) -> None:
    """Gives each heading its `level`, and makes it one line."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        if not _PAGE_NAME.fullmatch(bookmark.title):
            by_page[bookmark.page].append(bookmark)
    if sum(map(len, by_page.values())) < 2:  # one alone is the document's own title
        _mark_by_type(pages, body_size)
        return
    following: list[Bookmark] = []
    for number, lines in enumerate(pages):
        titles = _titles(lines) if following or number in by_page else {}
        # A bookmark may point to the foot of the page before its heading.
        next_titles = _titles(pages[number + 1][:_MOST_LINES]) if number in by_page and pages[number + 1 :] else {}
        waiting, following = [*following, *by_page.get(number, [])], []
        for bookmark in waiting:
            key = _letters(bookmark.title)
            if bookmark.page == number and key not in titles and key in next_titles:
                following.append(bookmark)
            else:
                _mark(lines, bookmark, titles.get(key, []))
        lines[:] = [line for line in lines if line.text]


def _letters(title: str) -> str:
    return "".join(filter(str.isalnum, title.casefold()))


def _titles(lines: list[Line]) -> dict[str, list[list[Line]]]:
    """Each few lines by their letters, with and without a section's number."""
    titles = defaultdict(list)
    for first in range(len(lines)):
        for stop in range(first + 1, min(first + _MOST_LINES, len(lines)) + 1):
            text = " ".join(line.text for line in lines[first:stop]).casefold().lstrip()
            if len(text) > _MOST_CHARS or lines[stop - 1].size != lines[first].size:
                break
            starts = {0, *(found.end() for prefix in (_DIVISION, _NUMBERING) if (found := prefix.match(text)))}
            for start in starts:
                titles[_letters(text[start:])].append(lines[first:stop])
    return titles


def _mark(lines: list[Line], bookmark: Bookmark, candidates: list[list[Line]]) -> None:
    """Where the page does not spell the title, it is put in."""
    top, level = bookmark.y or math.inf, min(bookmark.level, _DEEPEST)
    free = [run for run in candidates if all(line.text and not line.level for line in run)]
    if free:
        best = max(free, key=lambda run: (run[0].size, run[0].is_bold, -abs(run[0].y - top)))
        _join(best).level = level
    else:
        index = next((index for index, line in enumerate(lines) if line.y <= top and not line.level), len(lines))
        lines.insert(index, Line(bookmark.title, 0, top, 1, 0, level=level))


def _join(run: list[Line]) -> Line:
    """Leaves all but the first empty."""
    text = "".join(line.text.strip() + ("" if line.is_hyphenated else " ") for line in run)
    for line in run:
        line.text, line.words, line.is_hyphenated = "", [], False
    run[0].text = " ".join(text.split())
    return run[0]


def _mark_by_type(pages: list[list[Line]], body_size: float) -> None:
    headings = [_join(run) for lines in pages for run in _runs(lines) if _is_title(run, body_size)]
    counts = Counter(round(line.size) for line in headings)
    # The sizes that only a title page has would otherwise use up the levels.
    ranked = [size for size, count in counts.items() if count > 1 or size == max(counts)]
    for line in headings:
        line.level = min(1 + sum(size > round(line.size) for size in ranked), _DEEPEST)
    for lines in pages:
        lines[:] = [line for line in lines if line.text]


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    """Lines of one style that follow each other closely."""
    run: list[Line] = []
    for line in lines:
        is_alike = run and (line.size, line.is_bold) == (run[-1].size, run[-1].is_bold)
        if run and not (is_alike and 0 < run[-1].y - line.y < _WRAPPED * line.size):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _is_title(run: list[Line], body_size: float) -> bool:
    first, text = run[0], " ".join(line.text for line in run)
    if len(run) > _MOST_LINES or len(text) > _MOST_CHARS or _NO_TITLE.search(text) or not _TWO_LETTERS.search(text):
        return False
    if first.size >= body_size * _LARGER:
        return not first.words or first.is_bold
    is_spread = text.isascii() and first.spread > _SPREAD
    is_short = len(text) <= _MOST_BOLD_CHARS
    return first.is_bold and first.size >= body_size and is_short and not is_spread and not first.words
