"""A page whose content is a list of links: an index, a front page, search results. Elsewhere those are furniture."""

from collections import Counter
from collections.abc import Iterator

from tinyjuice.compressors.html.boxes import Box
from tinyjuice.compressors.html.certain import is_certain_furniture
from tinyjuice.compressors.html.roles import AMBIGUOUS_ROLES, FURNITURE_ROLES
from tinyjuice.compressors.html.survey import Survey

_MIN_ENTRIES = 8
_INTRODUCTION_CHARS = 2500  # a longer text is what the page is for
_CAPTION_CHARS = 300  # under a heading and a sentence, even a menu is


def find_listing(page: Survey, furniture: list[Box]) -> Box | None:
    """The longest list of entries with links, if more of it is among `furniture` than the page would keep in all."""
    kept = page.body.chars - sum(box.chars for box in furniture)
    if page.posts or not furniture or kept > _INTRODUCTION_CHARS:
        return None
    listing = max(_lists(page, menus_too=kept <= _CAPTION_CHARS), key=lambda box: box.chars, default=None)
    lost = sum(min(box.chars, listing.chars) for box in furniture if box.overlaps(listing)) if listing else 0
    return listing if lost > kept else None


def _lists(page: Survey, *, menus_too: bool) -> Iterator[Box]:
    around_title = () if page.title is None else page.runs[page.title].box.lineage()
    frame = next((box for box in around_title if box.is_main or (box.tag == "article" and page.is_trunk(box))), None)
    waiting = [frame or page.body]
    while waiting:
        box = waiting.pop()
        is_named = page.roles[box] & (FURNITURE_ROLES | AMBIGUOUS_ROLES) or is_certain_furniture(page, box)
        is_under_title = page.title is not None and box.runs.start > page.title
        if is_named and not page.is_trunk(box) and not (menus_too and is_under_title and frame):
            continue
        children = [child for child in box.children if child.runs]
        entries = Counter(child.kind for child in children if child.leads_away)
        if max(entries.values(), default=0) >= _MIN_ENTRIES:
            yield box
        waiting += children
