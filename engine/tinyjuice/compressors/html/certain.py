"""What is content, or is not, whatever its fitted chance.

The weights know what is usual on the web. A reference page is unusual: short lines, tables of names, lists of links.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from tinyjuice.compressors.html import anchors
from tinyjuice.compressors.html.boxes import Box
from tinyjuice.compressors.html.roles import AMBIGUOUS_ROLES, FURNITURE_ROLES, roles, section_role
from tinyjuice.compressors.html.survey import Survey

_NEXT_PAGE = re.compile(r"(?:next|older)(?: page| posts| results)?\W*", re.IGNORECASE)
_PAGED_ADDRESS = re.compile(r"\b(?:page|paged|p|start|offset|after|cursor)[-=/]?\d|\b(?:after|cursor)=")  # ?page=2
_DOWNLOAD = re.compile(r"\w\.(?:tar|tgz|zip|whl|jar|deb|rpm|dmg|msi|exe)\b")  # tide-2.1.tar.gz
_STATE = re.compile(r"(?:Open|Closed|Merged|Draft|Solved|Resolved)(?: as\b| into\b|$)")  # Closed as not planned
_EVENT = re.compile(r"\b(?:closed|reopened|merged|mentioned|referenced|marked) (?:this|commit)\b")
_LIKE_CODE = re.compile(
    r"[a-z]\((?:\)|\w+[:,] )"  # rise(), rise(hours: int)
    r"|[a-z]_[a-z]|\w::\w|\w = \w"  # high_tide, sea::rise, hours = 6
    r"|\b(?:string|boolean|integer)\b"  # a parameter's type
    r"|\b\d+\.\d+\.\d\b"  # 2.4.1, but no date
)
_LIKE_CODE_SHARE = 0.05  # of a document's runs
_PAGER_CHARS = 200
_FACTS_CHARS = 200
_LEAD_IN_CHARS = 30  # "Contents:" is a label
_MIN_CONTENTS_ENTRIES = 3
_MOSTLY_LINKS, _ALL_LINKS = 0.5, 0.8
_MENU_ROLES = frozenset({"menu", "<nav>"})
_FOOTER_ROLES = frozenset({"footer", "<footer>"})
_ASIDE_ROLES = frozenset({"sidebar", "<aside>"})
_NOTICE_ROLES = frozenset({"consent", "<dialog>"})


def certain_content(page: Survey) -> set[Box]:
    """The title, code, posts, downloads, the next page, the fragment's element, and what the author wrote."""
    found = {*page.posts, *_written(page), *(box for box in page.boxes if box.tag == "pre")}
    found.update(run.box for run in page.runs[anchors.marked_among(run.text for run in page.runs)])
    found.update(_outcome(page))
    downloads = (run.box for run in page.runs if run.link_chars and run.box.leads_away and _DOWNLOAD.search(run.text))
    found.update(filter(_is_in_text, downloads))
    found.update([run.box for run in page.runs if _leads_to_next_page(run.box)][-1:])
    return found if page.title is None else found | {page.runs[page.title].box}


def is_certain_furniture(page: Survey, box: Box) -> bool:
    """A table of contents, a link past the menus, a menu, a notice about cookies, the site's header or its footer."""
    if _repeats_headings(page, box):
        return True
    if box.heading and page.posts and box.runs.start > page.posts[0].runs.start:  # "Your answer"
        return True
    if page.is_trunk(box) or box.holds(page.title):
        return False
    named, is_links = page.roles[box], box.link_share > _ALL_LINKS
    if is_links and not box.leads_away and box.runs.stop <= (1 if page.title is None else page.title):
        return True
    if named & _MENU_ROLES and box.link_chars and (box.link_share > _MOSTLY_LINKS or box.chars <= _PAGER_CHARS):
        return True
    is_margin = named & _FOOTER_ROLES or (is_links and box.parent and box.parent.tag == "header")
    return bool(named & _NOTICE_ROLES or (is_margin and not _is_in_text(box)))


def _is_in_text(box: Box) -> bool:
    """There, a header or a footer holds a byline or notes."""
    return any(outer.tag in ("article", "section") or outer.is_text or outer.is_main for outer in box.lineage())


def _repeats_headings(page: Survey, box: Box) -> bool:
    """A table of contents for this page, with its label. One that leads to other pages is content."""
    if box.leads_away or len(box.runs) < _MIN_CONTENTS_ENTRIES or box.link_share <= _MOSTLY_LINKS:
        return False
    if box.tag in ("ul", "ol", "dl", "nav") and box.link_share > _ALL_LINKS:
        before = page.runs[box.runs.start - 1].text if box.runs.start else ""
        ends_sentence = before.endswith(":") and len(before) > _LEAD_IN_CHARS
        return not ends_sentence and not (box.parent and box.parent.is_row)
    label, *entries = page.runs[box.runs.start : box.runs.stop]
    is_labelled = not box.holds(page.title) and section_role(label.text) == "contents"
    return is_labelled and all(entry.link_chars for entry in entries)


def _leads_to_next_page(box: Box) -> bool:
    if not box.leads_away or box.chars > _PAGER_CHARS or box.children:
        return False
    return any(
        (link.attrs.get("rel") == "next" or _NEXT_PAGE.fullmatch(link.text(strip=True)))
        and _PAGED_ADDRESS.search(link.attrs.get("href") or "")
        for link in box.node.css("a[href]")
    )


def _outcome(page: Survey) -> Iterator[Box]:
    """What became of an issue is in no post: its state is above them, and what closed it is among them."""
    if page.posts:
        first = page.posts[0].runs.start
        yield from (run.box for run in page.runs[page.title : first] if _STATE.match(run.text))
        yield from (run.box for run in page.runs[first:] if run.link_chars and _EVENT.search(run.text))


def _written(page: Survey) -> Iterator[Box]:
    """From the title to the end of the document, all text that shows no sign of a template."""
    if page.posts:
        return
    document = _document(page)
    is_technical = document.has_code or _reads_like_code(page, document)
    if page.title is None and not is_technical:
        return
    title = page.title or 0
    if is_technical:
        yield from (box for box in page.boxes if box.runs.stop <= title and _is_warning(page, box))
    waiting = list(document.children)
    while waiting:
        box = waiting.pop()
        if box.runs.stop <= title or not box.runs or _repeats_headings(page, box):
            continue
        if page.is_trunk(box) or box.holds(page.title) or not _is_template(page, box, is_technical=is_technical):
            waiting += box.children
            has_own_text = box.chars > sum(child.chars for child in box.children)
            if box.is_text or (has_own_text and (is_technical or _follows_heading(page, box))):
                yield box


def _document(page: Survey) -> Box:
    """The box that has both the title and the core. With no title, the widest around the core that has no menu."""
    if page.title is None:
        inside = takewhile(lambda box: box.parent and not _has_margin(page, box), page.core.lineage())
        return [page.core, *inside][-1]
    around = page.runs[page.title].box.lineage()
    document = next(box for box in around if page.is_trunk(box) or (box.is_main and page.core is page.body))
    # A long first section may have both, and the others are as much the author's.
    return document.parent if document.tag == "section" and document.parent and document.parent.is_main else document


def _has_margin(page: Survey, box: Box) -> bool:
    return any(child.runs and page.roles[child] & (_MENU_ROLES | _FOOTER_ROLES) for child in box.children)


def _reads_like_code(page: Survey, document: Box) -> bool:
    """Some references mark no code as such."""
    count = sum(_LIKE_CODE.search(page.runs[index].text) is not None for index in document.runs)
    return count > len(document.runs) * _LIKE_CODE_SHARE


def _is_warning(page: Survey, box: Box) -> bool:
    """Above the title, it says that this version is old, or the feature unstable."""
    named = page.roles[box]
    return "note" in named and not named & FURNITURE_ROLES and box.link_share < _MOSTLY_LINKS


def _is_template(page: Survey, box: Box, *, is_technical: bool) -> bool:
    is_links = box.link_share > _MOSTLY_LINKS
    if box.has_image and (not is_technical or (is_links and page.runs[box.runs.start].link_chars)):
        return True  # a teaser
    # In a reference, "signature", "comment" and "tags" name the parts of an entry.
    template_roles = FURNITURE_ROLES if is_technical else FURNITURE_ROLES | AMBIGUOUS_ROLES
    named = page.roles[box]
    if named & template_roles and box.parent and _is_in_text(box.parent):
        if is_technical or box.is_text:  # its id is an entry's anchor, as next-1 or about-cookies is
            named = roles(box, opening=box.attributes.get("id") or "")
        if is_technical and (not is_links or box.chars <= _FACTS_CHARS):  # the author's remark, or a package's facts
            named -= _ASIDE_ROLES
    return bool(named & template_roles) and "note" not in named


def _follows_heading(page: Survey, box: Box) -> bool:
    """Without it, the heading would stand over nothing, or over what is not its own."""
    return bool(page.runs[box.runs.start - 1].box.heading) and _is_in_text(box)
