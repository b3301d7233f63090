"""What is content, or is not, whatever its fitted chance.

The weights know what is usual on the web. A reference page is unusual: short lines, tables of names, lists of links.
"""

import re
from collections.abc import Iterator

from tinyjuice.compressors.html import anchors
from tinyjuice.compressors.html.boxes import Box
from tinyjuice.compressors.html.roles import AMBIGUOUS_ROLES, FURNITURE_ROLES
from tinyjuice.compressors.html.survey import Survey

_NEXT_PAGE = re.compile(r"(?:next|older)(?: page| posts| results)?\W*", re.IGNORECASE)
_PAGED_ADDRESS = re.compile(r"\b(?:page|paged|p|start|offset|after|cursor)[-=/]?\d|\b(?:after|cursor)=")  # ?page=2
_PAGER_CHARS = 200
_MIN_CONTENTS_ENTRIES = 3
_MOSTLY_LINKS, _ALL_LINKS = 0.5, 0.8
_MENU_ROLES = frozenset({"menu", "<nav>"})
_FOOTER_ROLES = frozenset({"footer", "<footer>"})
_NOTICE_ROLES = frozenset({"consent", "<dialog>"})


def certain_content(page: Survey) -> set[Box]:
    """The title, code, posts, the way to the next page, the fragment's element, and what the author wrote."""
    found = {*page.posts, *_written(page), *(box for box in page.boxes if box.tag == "pre")}
    found.update(run.box for run in page.runs[anchors.marked_among(run.text for run in page.runs)])
    found.update([run.box for run in page.runs if _leads_to_next_page(run.box)][-1:])
    return found if page.title is None else found | {page.runs[page.title].box}


def is_certain_furniture(page: Survey, box: Box) -> bool:
    """A table of contents, a link past the menus, a menu, a notice about cookies, the site's header or its footer."""
    if _repeats_headings(box):
        return True
    if page.is_trunk(box) or box.holds(page.title):
        return False
    roles, is_links = page.roles[box], box.link_share > _ALL_LINKS
    if is_links and not box.leads_away and box.runs.stop <= (page.title or 0):
        return True
    if roles & _MENU_ROLES and box.link_chars and (box.link_share > _MOSTLY_LINKS or box.chars <= _PAGER_CHARS):
        return True
    is_margin = roles & _FOOTER_ROLES or (is_links and box.parent and box.parent.tag == "header")
    return bool(roles & _NOTICE_ROLES or (is_margin and not _is_in_text(box)))


def _is_in_text(box: Box) -> bool:
    """There, a header or a footer holds a byline or notes."""
    return any(outer.tag in ("article", "section") or outer.is_text or outer.is_main for outer in box.lineage())


def _repeats_headings(box: Box) -> bool:
    """A table of contents for this page. One that leads to other pages is content."""
    is_list = box.tag in ("ul", "ol", "dl", "nav") and not (box.parent and box.parent.is_row)
    return is_list and len(box.runs) >= _MIN_CONTENTS_ENTRIES and box.link_share > _ALL_LINKS and not box.leads_away


def _leads_to_next_page(box: Box) -> bool:
    if not box.leads_away or box.chars > _PAGER_CHARS or box.children:
        return False
    return any(
        (link.attrs.get("rel") == "next" or _NEXT_PAGE.fullmatch(link.text(strip=True)))
        and _PAGED_ADDRESS.search(link.attrs.get("href") or "")
        for link in box.node.css("a[href]")
    )


def _written(page: Survey) -> Iterator[Box]:
    """From the title to the end of the box that has the core too, all text that shows no sign of a template."""
    if page.title is None or page.posts:
        return
    title = page.title
    around = list(page.runs[title].box.lineage())
    document = next(box for box in around if page.is_trunk(box) or (box.is_main and page.core is page.body))
    is_technical = document.has_code
    # In a reference, "signature", "comment" and "tags" name the parts of an entry.
    template_roles = FURNITURE_ROLES if is_technical else FURNITURE_ROLES | AMBIGUOUS_ROLES
    waiting = list(document.children)
    while waiting:
        box = waiting.pop()
        if box.runs.stop <= title or not box.runs or _repeats_headings(box):
            continue
        is_teaser = box.has_image and (not is_technical or box.link_share > _MOSTLY_LINKS)
        is_template = is_teaser or (page.roles[box] & template_roles and "note" not in page.roles[box])
        if not is_template or page.is_trunk(box) or box.holds(title):
            waiting += box.children
            if box.is_text or (is_technical and box.chars > sum(child.chars for child in box.children)):
                yield box
