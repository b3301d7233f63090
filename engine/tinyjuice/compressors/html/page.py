"""What to show of a long page: one section, the sections that answer a query, its best posts, or its two ends."""

import re
from bisect import bisect_left
from collections.abc import Callable

from tinyjuice.compressors.html.best_posts import MarkdownPost, best_posts, count_by_role, read_posts
from tinyjuice.compressors.html.runs import run, steps
from tinyjuice.text.markdown import Extent, Heading, Sections, enclosing, pieces, without_links
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import Source
from tinyjuice.text.wording import counted
from tinyjuice.views.markers import label
from tinyjuice.views.selection import Selection, Span

_HEAD_SHARE = 0.75
_HEADINGS_SHARE = 0.1
_TITLE_CHARS = 70
_PASSAGE_CHARS = 700  # about a definition with its example
_TITLE_WEIGHT = 1.0  # a heading says what all of its section is about
_SECTION_WEIGHT = 0.5  # the rest of a matching section is its context, and fades with distance
_FADE = 0.8
_WEAK = 0.3  # below this share of the best score, a passage has only the query's common words


def select_page(
    source: Source, chars: int, *, query: str = "", section: Extent | None = None, has_headings: bool = True
) -> Selection:
    """`chars` is about the size of the view. A query ranks within `section` when that is too long to show whole."""
    sections = Sections(source, has_headings=has_headings)
    selection = Selection(source, [])
    extent = section or (0, len(source.text))
    if query and (section is None or extent[1] - extent[0] > chars):
        selection.spans = _best_sections(sections, extent, query, chars)
        selection.label = "best sections" if selection.spans else "no match for the query"
    has_one_gap = not selection.spans and not section
    # Beside a short section, a long list of other headings would be most of the view.
    room = int(min(chars, 2 * (extent[1] - extent[0])) * _HEADINGS_SHARE)
    selection.describe_gap = _heading_lister(sections, room, has_one_gap)
    if not selection.spans and section:
        selection.spans = run(steps(source.text, extent[0], min(extent[1], extent[0] + chars), chars))
        selection.label = "one section"
    elif not selection.spans and (posts := read_posts(sections)):
        selection.spans, selection.focus = best_posts(sections, posts, chars)
        selection.describe_gap = _post_counter(posts)
        selection.label = label(selection.label, "best posts")
    elif not selection.spans:
        selection.spans = _head_and_tail(source.text, chars)
    return selection


def named_section(source: Source, fragment: str) -> Extent | None:
    """The section whose heading spells `fragment`, as Markdown sites make anchors."""
    sections = Sections(source)
    wanted = _letters(fragment)
    for index, heading in enumerate(sections.headings):
        if wanted and _letters(heading.title) == wanted:
            return heading.start, sections.section_stop(index)
    return None


def anchored_section(source: Source, first_line: int, last_line: int) -> Extent:
    """The section of an anchor that covers these lines. One within a line stands for all up to the next heading."""
    sections = Sections(source)
    start, stop = source.starts[first_line], source.starts[last_line + 1]
    index = sections.heading_index(start)
    if index >= 0 and sections.headings[index].start == start:
        return start, max(stop, sections.section_stop(index))
    if last_line > first_line:
        return start, stop
    return start, next((heading.start for heading in sections.headings if heading.start > start), len(source.text))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _head_and_tail(text: str, chars: int) -> list[Span]:
    reach = len(text) - min(chars // 3, int(len(text) * (1 - _HEAD_SHARE)))
    next_line = text.find("\n", reach, len(text.rstrip())) + 1
    is_short_line = next_line - text.rfind("\n", 0, reach) <= chars // 3
    tail_start = next_line if next_line and is_short_line else reach
    head = run(steps(text, 0, min(tail_start, chars + chars // 3), chars), _HEAD_SHARE)
    tail = run(reversed(steps(text, tail_start, len(text), chars)), 1 - _HEAD_SHARE)
    return head + tail


def _best_sections(sections: Sections, extent: Extent, query: str, chars: int) -> list[Span]:
    text = sections.source.text
    passages = [each for each in _passages(sections, chars) if extent[0] <= each[0] < extent[1]]
    owners = [sections.heading_index(start) for start, _ in passages]
    titles = [*(heading.title for heading in sections.headings), ""]
    # Titles are ranked with the passages, so that both weigh a word by the same rarity.
    found = relevance(query, [*(without_links(text[start:stop]) for start, stop in passages), *titles])
    own, of_title = found[: len(passages)], found[len(passages) :]
    scores = [
        score + _SECTION_WEIGHT * context + _TITLE_WEIGHT * of_title[owner]
        for score, context, owner in zip(own, _context(own, owners), owners, strict=True)
    ]
    floor = max(scores, default=0) * _WEAK
    headings = _heading_spans(sections.headings)
    return [
        Span(start, stop, score, parent=headings[owner] if owner >= 0 else None)
        for (start, stop), score, owner in zip(passages, scores, owners, strict=True)
        if score > floor
    ]


def _passages(sections: Sections, chars: int) -> list[Extent]:
    """Neighbouring blocks joined up to a passage's size. A block is cut only when it would crowd the view."""
    size, longest = min(_PASSAGE_CHARS, chars // 5), chars // 4
    passages: list[Extent] = []
    for block in _with_lead_ins(sections, longest):
        is_long = block[1] - block[0] > longest
        for start, stop in pieces(sections.source.text, block, size, longest) if is_long else [block]:
            if passages and passages[-1][1] == start and stop - passages[-1][0] <= size:
                start = passages.pop()[0]
            passages.append((start, stop))
    return passages


def _with_lead_ins(sections: Sections, longest: int) -> list[Extent]:
    """A term, a signature or a sentence that ends in a colon belongs with the block after it."""
    blocks: list[Extent] = []
    leads_in = False
    for start, stop in sections.blocks:
        block = sections.source.text[start:stop].rstrip()
        joins = leads_in and blocks[-1][1] == start and stop - blocks[-1][0] <= longest
        blocks.append((blocks.pop()[0] if joins else start, stop))
        leads_in = block.endswith(":") or ("\n" not in block and not block.endswith((".", "。", "!", "?")))
    return blocks


def _context(scores: list[float], owners: list[int]) -> list[float]:
    """For each passage, the best score nearby in its section, faded by distance."""
    context = list(scores)
    for order in (range(1, len(scores)), range(len(scores) - 2, -1, -1)):
        for index in order:
            if owners[index] == owners[index - order.step]:
                context[index] = max(context[index], context[index - order.step] * _FADE)
    return context


def _heading_spans(headings: list[Heading]) -> list[Span]:
    spans: list[Span] = []
    for heading, outer in zip(headings, enclosing(headings), strict=True):
        spans.append(Span(heading.start, heading.stop, parent=None if outer is None else spans[outer]))
    return spans


def _heading_lister(sections: Sections, room: int, has_one_gap: bool) -> Callable[[int, int], str]:
    """Each gap lists its headings, outermost first, in its share of `room`, and counts the rest."""
    size = len(sections.source.text)

    def describe(start: int, stop: int) -> str:
        inside = sections.headings[sections.heading_index(start - 1) + 1 : sections.heading_index(stop - 1) + 1]
        left = (room if has_one_gap else room * (stop - start) // size) - len(f"headings: ; {len(inside)} more")
        listed = []
        for heading in sorted(inside, key=lambda heading: heading.level):
            left -= len(_entry(heading)) + len("; ")
            if left < 0:
                break
            listed.append(heading)
        if not listed:
            return counted(len(inside), "heading") if inside else ""
        entries = [_entry(heading) for heading in sorted(listed, key=lambda heading: heading.line)]
        if rest := len(inside) - len(listed):
            entries.append(f"{rest} more")
        return "headings: " + "; ".join(entries)

    return describe


def _post_counter(posts: list[MarkdownPost]) -> Callable[[int, int], str]:
    """Each gap counts its posts, and names the one with the most votes: the next that is worth reading."""
    starts = [post.heading.start for post in posts]

    def describe(start: int, stop: int) -> str:
        inside = posts[bisect_left(starts, start) : bisect_left(starts, stop)]
        voted = (post for post in inside if post.opening.role != "Comment" and post.opening.votes > 0)
        best = max(voted, key=lambda post: post.opening.votes, default=None)
        return count_by_role(inside) + (f"; the best: {_entry(best.heading)}" if best else "")

    return describe


def _entry(heading: Heading) -> str:
    title = heading.title if len(heading.title) <= _TITLE_CHARS else heading.title[: _TITLE_CHARS - 1] + "…"
    return f"{heading.line + 1} {'#' * heading.level} {title}"
