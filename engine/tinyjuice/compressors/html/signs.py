"""What speaks for a run of text being content, or against it. `weights.toml` says how much."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tinyjuice.compressors.html.boxes import Box, Run
from tinyjuice.compressors.html.roles import section_role
from tinyjuice.compressors.html.survey import Survey

_OUTSIDE_MAIN = "outside <main>"
_NEIGHBOURS = 3
_SHORT_TITLE_CHARS = 60
_LENGTHS = (12, 25, 50, 100, 200, 400)
_LINK_SHARES = (1, 10, 30, 70)
_PAGE_SIZES = (300, 1000, 2500, 8000)
_TITLE_DISTANCES = (1, 3, 8, 20, 60)


@dataclass(frozen=True, slots=True)
class _Place:
    """What a box takes over from those around it."""

    signs: frozenset[str]
    trunk: Box
    """The innermost box that holds the page's core too."""
    branch: Box
    """The outermost that does not."""
    depth: int
    """Below the trunk, without mere wrappers."""
    group: Box
    """The innermost with a few runs."""


def read_signs(page: Survey) -> Iterator[set[str]]:
    """For each run of the page."""
    places: dict[Box, _Place] = {}
    for box in page.boxes:
        places[box] = _place(page, box, places[box.parent] if box.parent else None)
    copies = Counter(run.text for run in page.runs)
    seen: set[str] = set()
    for index, (run, section) in enumerate(zip(page.runs, _sections(page), strict=True)):
        place = places[run.box]
        signs = {*place.signs, *_text_signs(run), *_position_signs(page, index, place)}
        if run.text in seen:
            signs.add(_step("repeat of length", len(run.text), _LENGTHS[:3]))
        elif copies[run.text] > 1:
            signs.add("repeated later")
        seen.add(run.text)
        if section:
            signs.add(f"section titled {section}")
        yield signs


def _place(page: Survey, box: Box, outer: _Place | None) -> _Place:
    if outer is None:
        return _Place(frozenset({_OUTSIDE_MAIN} if page.mains else ()), box, box, 0, box)
    group = box if len(box.runs) >= _NEIGHBOURS else outer.group
    inherited = outer.signs - {_OUTSIDE_MAIN} if box in page.mains else outer.signs
    if page.is_trunk(box):  # whatever it is called, this is no mere menu
        return _Place(inherited | {f"core in {role}" for role in page.roles[box]}, box, box, 0, group)
    signs = {f"in {role}" for role in page.roles[box]}
    if page.is_card(box):
        signs.add(_step("in a card, links", 100 * box.link_share, _LINK_SHARES))
    branch = box if box.parent is outer.trunk else outer.branch
    depth = outer.depth + (box.parent is not None and box.chars < box.parent.chars)
    return _Place(inherited | signs if signs else inherited, outer.trunk, branch, depth, group)


def _sections(page: Survey) -> Iterator[str]:
    """For each run, the role of the section that it is in, by the section's title."""
    role, level, stop = "", "", 0
    for index, run in enumerate(page.runs):
        if index >= stop:
            role = ""
        if run.box.heading and (not role or run.box.heading <= level):
            is_label = index != page.title and len(run.text) <= _SHORT_TITLE_CHARS
            role, level = section_role(run.text) if is_label else "", run.box.heading
            stop = next((box.runs.stop for box in run.box.lineage() if box.holds(index + 2)), 0)
        yield role


def _text_signs(run: Run) -> Iterator[str]:
    yield _step("length", len(run.text), _LENGTHS)
    if run.box.is_text:
        yield f"text of <{run.box.tag}>"
    if run.text.endswith(("...", "…")):
        yield "ends cut short"
    elif run.text.endswith((".", "。")):
        yield "ends a sentence"
    elif run.text.endswith((":", "?", "!")):
        yield f"ends in {run.text[-1]}"


def _position_signs(page: Survey, index: int, place: _Place) -> Iterator[str]:
    run, core = page.runs[index], page.core.runs
    side = "in core" if index in core else "before core" if index < core.start else "after core"
    links = _step("links", 100 * run.link_chars / len(run.text), _LINK_SHARES)
    yield f"{side}, {links}"
    yield f"{_step('prose', page.prose, _PAGE_SIZES)}, {links}"
    yield _step(f"{side}, depth", place.depth, (1, 2, 3, 4, 5))
    yield _step(f"{side}, branch's prose", page.share(place.branch.runs), (0.1, 2, 6, 15, 30))
    if index not in core:
        yield _step(f"{side}, prose shared with it", page.share(place.trunk.runs), (70, 85, 95, 99))
    yield _step("branch's links", 100 * place.branch.link_share, _LINK_SHARES)
    yield _step("neighbours' length", place.group.chars / len(place.group.runs), (15, 30, 60, 120))
    yield _step("prose so far", page.share(range(index + 1)), (0.1, 3, 15, 50, 75, 90, 97))
    if page.title is not None and index < page.title:
        yield "before the title"
    elif page.title is not None:
        yield _step("after the title", index - page.title, _TITLE_DISTANCES)
    if page.posts and index < page.posts[0].runs.start:
        yield _step("before the first post, length", len(run.text), _LENGTHS[2:3])
    elif page.posts:
        yield "after the first post"


def _step(name: str, value: float, steps: tuple[float, ...]) -> str:
    """Names the step that `value` has reached, so that a weight need not grow evenly with it."""
    return f"{name} {(0, *steps)[bisect_right(steps, value)]}+"
