"""The lie of a page: where its prose is, which heading is its title, and which boxes repeat."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from tinyjuice.compressors.html.boxes import Box, Layout
from tinyjuice.compressors.html.roles import roles

_MARGIN_ROLES = frozenset(
    {"<nav>", "<footer>", "<aside>", "<dialog>", "menu", "comments", "footer", "consent", "overlay"}
)
_MARGIN_WEIGHT = 0.2  # a long notice or comment must not pass for the article
_LABEL_CHARS = 30  # up to here, a run is a label and no prose
_LEAST_PROSE = 200  # or on a page of links, one stray sentence would be the core
_MOST = 50  # percent
_MAIN_SHARE = 25  # a <main> with less of the prose is a loading shell or a mistake
_OPENING_SHARE = 10  # after more of the prose, an <h1> is a section's
_MIN_CARDS = 3
_MIN_TITLE_FIT = 0.6
_WORD = re.compile(r"\w+")


class Survey:
    def __init__(self, layout: Layout, page_title: str, posts: list[Box]) -> None:
        self.runs, self.body, self.posts = layout.runs, layout.boxes[0], posts
        self.images = layout.images
        self.boxes = [box for box in layout.boxes if box.runs]
        """Those with text, in page order."""
        self.roles = {box: roles(box, self.runs[box.runs.start].text) for box in self.boxes}
        self._twins = Counter(box.kind for box in self.boxes)
        self._margins = self._find_margins()
        self._prose_before = [0.0, *accumulate(self._prose_of_runs())]
        self.prose = max(self._prose_before[-1], _LEAST_PROSE)
        """In characters."""
        self.core = self._find_core()
        self.mains = {box for box in self.boxes if box.is_main and self._is_filled(box)}
        self.title = self._find_title(page_title)
        """The run of the heading that is most like the page's <title>."""

    def release(self) -> None:
        """A box and its parent hold each other, and so the whole parsed page, until the collector runs."""
        waiting = [self.body]
        while waiting:
            box = waiting.pop()
            waiting += box.children
            box.children.clear()

    def share(self, runs: range) -> float:
        """Of the page's prose, in percent."""
        return 100 * (self._prose_before[runs.stop] - self._prose_before[runs.start]) / self.prose

    def is_trunk(self, box: Box) -> bool:
        """Whether it is the core or holds it."""
        return box.holds(self.core.runs.start) and box.holds(self.core.runs.stop - 1)

    def is_card(self, box: Box) -> bool:
        return self._twins[box.kind] >= _MIN_CARDS and len(box.runs) > 1

    def _is_filled(self, main: Box) -> bool:
        return self.share(main.runs) > _MAIN_SHARE or main.chars > self.body.chars / 2

    def _find_margins(self) -> set[Box]:
        content = self.posts + [box for box in self.boxes if box.is_main]
        frames = {outer for box in content for outer in box.lineage()}
        margins: set[Box] = set()
        for box in self.boxes:
            is_frame = box in frames or box.tag == "article" or box.chars == self.body.chars
            if box.parent in margins or (self.roles[box] & _MARGIN_ROLES and not is_frame):
                margins.add(box)
        return margins

    def _prose_of_runs(self) -> Iterator[float]:
        seen: set[str] = set()
        for run in self.runs:
            prose = 0 if run.text in seen else max(len(run.text) - 2 * run.link_chars - _LABEL_CHARS, 0)
            seen.add(run.text)
            yield prose * _MARGIN_WEIGHT if run.box in self._margins else prose

    def _find_core(self) -> Box:
        """The innermost box with most of the prose, unless that is one long part of a text."""
        core = next((box for box in reversed(self.boxes) if self.share(box.runs) > _MOST), self.body)
        if self.posts:
            core = next(box for box in self.posts[0].lineage() if box.holds(self.posts[-1].runs.start))
        for box in core.lineage():
            is_section = self._twins[box.kind] > 1 and box.runs and self.runs[box.runs.start].box.heading
            if box.parent and (box.is_text or (is_section and box.attributes.get("id")) or box in self.posts):
                core = box.parent
        return core

    def _find_title(self, page_title: str) -> int | None:
        title_words = set(_WORD.findall(page_title.lower()))
        best, best_fit = None, _MIN_TITLE_FIT
        for index, run in enumerate(self.runs[: self.posts[0].runs.stop] if self.posts else self.runs):
            if heading := run.box.heading:
                words = set(_WORD.findall(run.text.lower()))
                fit = 1 if words == title_words else len(words & title_words) / max(len(words), 4)
                fit += 0.7 * (heading == "h1") + 0.4 * page_title.startswith(run.text)  # the site's name comes last
                fit -= 0.2 * bool(run.link_chars) + 0.3 * (run.box in self._margins)
                fit -= 0.5 * (not words & title_words and self.share(range(index)) > _OPENING_SHARE)
                if fit > best_fit:
                    best, best_fit = index, fit
        return best
