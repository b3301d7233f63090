"""Tell a page's content from its furniture: menus, sidebars, banners, teasers and footers.

Each run of text has a fitted chance of being content. What goes is a whole box, never a part of running text.
"""

import math
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files

from tinyjuice.compressors.html.boxes import Box, Image
from tinyjuice.compressors.html.certain import certain_content, is_certain_furniture
from tinyjuice.compressors.html.images import is_decoration
from tinyjuice.compressors.html.listings import find_listing
from tinyjuice.compressors.html.signs import read_signs
from tinyjuice.compressors.html.survey import Survey

_LEAST_CHANCE = 0.27  # lost content costs a turn, and furniture only its tokens
_LEAST_CHANCE_BESIDE_POSTS = 0.5  # there, the content is known already
_ADDRESS_COST = 0.1  # a link's text brings its address along
_LEAST_CHANCE_BESIDE_IMAGE = 0.6
_MAX_IMAGES_IN_A_ROW = 8
_SHORT_CHARS = 300


def drop_furniture(page: Survey) -> None:
    likely, certain = chances(read_signs(page), _weights()), certain_content(page)
    images = [image.node for image in _stray_images(page, likely, certain)]
    for node in images + [box.node for box in furniture(page, likely, certain)]:
        node.decompose(recursive=False)


@cache
def _weights() -> Mapping[str, float]:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text(encoding="utf-8"))


def chances(signs_of_runs: Iterable[Iterable[str]], weights: Mapping[str, float]) -> list[float]:
    return [1 / (1 + math.exp(-math.fsum(weights.get(sign, 0) for sign in signs))) for signs in signs_of_runs]


def furniture(page: Survey, likely: list[float], certain: set[Box]) -> list[Box]:
    """The outermost boxes that the page is better without."""
    loose, posts = _loose_boxes(page, likely, certain), set(page.posts)
    found, waiting = [], [page.body]
    while waiting:
        box = waiting.pop()
        if box in loose:
            found.append(box)
        elif box not in posts:
            waiting += box.children
    listing = find_listing(page, found)
    return [box for box in found if not (listing and box.overlaps(listing))]


def _loose_boxes(page: Survey, likely: list[float], certain: set[Box]) -> set[Box]:
    """Each box that is worth less than nothing, even without the loose boxes in it, and that can go alone."""
    worth = dict.fromkeys(page.boxes, 0.0)
    least = _LEAST_CHANCE_BESIDE_POSTS if page.posts else _LEAST_CHANCE
    for run, chance in zip(page.runs, likely, strict=True):
        worth[run.box] += len(run.text) * (chance - least) - run.link_chars * _ADDRESS_COST
    worth.update(dict.fromkeys(certain, math.inf))
    loose: set[Box] = set()
    for box in reversed(page.boxes):
        children = [child for child in box.children if child.runs]
        is_flow = box.is_row or any(child.tag in ("p", "pre") and worth[child] > 0 for child in children)
        for child in children:
            is_bound = child.is_row or child.heading or (is_flow and child.is_text)
            if (worth[child] < 0 and not is_bound) or (worth[child] < math.inf and is_certain_furniture(page, child)):
                loose.add(child)
            else:
                worth[box] += worth[child]
    return loose


def _stray_images(page: Survey, likely: list[float], certain: set[Box]) -> Iterator[Image]:
    """An image is content where it illustrates content: in a post, or among likely text and in no gallery."""
    posts, in_a_row = set(page.posts), Counter(image.run for image in page.images)
    is_short = page.body.chars <= _SHORT_CHARS
    holders_of_prose = {box.parent for box in certain if box.tag == "p"}
    is_content = [
        chance >= _LEAST_CHANCE_BESIDE_IMAGE or (page.core.has_code and run.box in certain)
        for run, chance in zip(page.runs, likely, strict=True)
    ]
    for image in page.images:
        if is_decoration(image.node):  # its alt text may be a word of its sentence
            continue
        is_in_prose = image.box.tag == "p" and image.box.parent in holders_of_prose
        is_likely = is_short or is_in_prose or any(is_content[max(image.run - 1, 0) : image.run + 1])
        if (not is_likely or in_a_row[image.run] > _MAX_IMAGES_IN_A_ROW) and posts.isdisjoint(image.box.lineage()):
            yield image
