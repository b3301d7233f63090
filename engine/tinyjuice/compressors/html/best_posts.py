"""What to show of a long thread, from its Markdown alone: the question and the best answers."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, pairwise

from tinyjuice.compressors.html.runs import run, steps
from tinyjuice.text.markdown import Extent, Heading, Sections
from tinyjuice.text.posts import POST_LEVEL, Opening, read_opening
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Span

# The chooser's tiers.
_OPENING, _BEST, _REST_OF_QUESTION, _SECOND, _OTHERS, _COMMENTS, _LAST = range(7)

_QUESTION_SHARE = 0.3  # of the view, before the best answer has had its room
_LONG_QUESTION_SHARE = 0.5  # and before the other answers have
_PREAMBLE_SHARE = 0.2  # what stands above the first post may be the question, in markup of its own
_REPLY_SHARE = 0.3  # a long reply in a discussion is often a pasted log
_DOCUMENT_CHARS = 5000  # so long a text above the posts is what the page is for, and they only remark on it
_WEAK = 0.1  # of the top answer's votes
_FEW_BEST = 3
_MARKER_CHARS = Budget(0, "chars").marker_size


@dataclass(slots=True, eq=False)
class MarkdownPost:
    opening: Opening
    heading: Heading
    stop: int
    comments: list["MarkdownPost"] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.stop - self.heading.start


def read_posts(sections: Sections) -> list[MarkdownPost]:
    """Empty unless the text is a thread. A post ends at the next, or at a heading of the page's own."""
    openings = ((each, read_opening(each.title) if each.level >= POST_LEVEL else None) for each in sections.headings)
    marks = [
        (heading, opening if opening and (heading.level == POST_LEVEL or opening.role == "Comment") else None)
        for heading, opening in openings
        if heading.level <= POST_LEVEL or (opening and opening.role == "Comment")
    ]
    starts = pairwise([*(heading.start for heading, _ in marks), len(sections.source.text)])
    posts = [
        MarkdownPost(opening, heading, stop)
        for (heading, opening), (_, stop) in zip(marks, starts, strict=True)
        if opening
    ]
    bylines = {(post.opening.author, post.opening.date) for post in posts if post.opening.author}
    return posts if len(bylines) > 1 or (len(posts) > 1 and posts[0].opening.date) else []


def best_posts(sections: Sections, posts: list[MarkdownPost], chars: int) -> tuple[list[Span], int | None]:
    """The spans, and where the best reply without any starts, unless one of those with some will be cut short.

    Nothing is offered that is not worth its room, so a view of a few good answers stays under its limit.
    """
    first, *replies = _with_comments(posts)
    if not replies:
        replies, first.comments = first.comments, []
    title, spans = _preamble(sections, first, chars)
    ends: dict[MarkdownPost, Span] = {}

    def offer_from_start(post: MarkdownPost, tier: int) -> list[Span]:
        heading = Span(post.heading.start, post.heading.stop, tier=tier, parent=title)
        offered = run(_parts(sections, (heading.stop, post.stop), chars), tier=tier, parent=heading) or [heading]
        spans.extend(offered)
        ends[post] = offered[-1]
        return offered

    if first.opening.role == "Answer":  # the question is in the preamble, or on an earlier page
        replies.insert(0, first)
    else:
        for span in offer_from_start(first, _OPENING):
            span.tier = _question_tier((span.stop - first.heading.start) / chars)
    room = chars - sum(span.stop - span.start for span in spans if span.tier < _LAST)
    ranked = _ranked(replies)
    for rank, post in enumerate(ranked):
        if rank < 2:
            offered = offer_from_start(post, _SECOND if rank else _BEST)
            is_endorsed = post.opening.is_accepted or post.opening.role == "Answer"
            for span in offered:
                if is_endorsed or span.stop - post.heading.start <= chars * _REPLY_SHARE:
                    room -= span.stop - span.start
                else:
                    span.tier = _LAST
        elif post.size <= room:
            ends[post] = Span(post.heading.start, post.stop, -rank, _OTHERS, parent=title)
            spans.append(ends[post])
            room -= post.size
        elif post.size < chars // 4:  # the view is full, and what would still fit is only short, not good
            break
    for rank, (post, end) in enumerate(ends.items()):
        spans += _comment_spans(post, end, rank) if post.size <= chars else []
    # More of a post that can never be whole would only fill the view.
    endless = [range(post.heading.start, post.stop) for post in ends if post.size > chars]
    spans = [span for span in spans if span.tier < _LAST or not any(span.start in post for post in endless)]
    unoffered = (post.heading.start for post in chain(ranked, replies) if post not in ends)
    return spans, next(unoffered, None) if room >= 0 else None


def count_by_role(posts: list[MarkdownPost]) -> str:
    """As in "3 answers, 5 comments"."""
    roles = Counter(post.opening.role.lower() for post in posts)
    return ", ".join(counted(count, role) for role, count in sorted(roles.items()))


def _with_comments(posts: list[MarkdownPost]) -> list[MarkdownPost]:
    """The posts that are not comments, each given those that follow it."""
    owners: list[MarkdownPost] = []
    for post in posts:
        if post.opening.role == "Comment" and owners:
            owners[-1].comments.append(post)
        else:
            owners.append(post)
    return owners


def _preamble(sections: Sections, first: MarkdownPost, chars: int) -> tuple[Span | None, list[Span]]:
    """The title's span, and the spans from it to the first post."""
    stop = first.heading.start
    heading = next((each for each in sections.headings if each.level == 1 and each.start < stop), None)
    title = Span(heading.start, heading.stop) if heading else None
    start = title.stop if title else 0
    spans = run(_parts(sections, (start, stop), chars), parent=title)
    is_document = first.opening.role == "Post" and stop - start > _DOCUMENT_CHARS
    for span in spans:
        if is_document:
            span.tier = min(_question_tier((span.stop - start) / chars), _REST_OF_QUESTION)
        elif first.opening.role == "Answer":
            span.tier = _question_tier((span.stop - start) / chars)
        elif span.stop - start > chars * _PREAMBLE_SHARE:
            span.tier = _LAST
    if title and 0 < title.start < _MARKER_CHARS:
        spans.append(Span(0, title.start))
    return title, spans


def _parts(sections: Sections, extent: Extent, chars: int) -> list[Extent]:
    """A post is cut between its blocks, and within one only if that would crowd the view."""
    start, stop = extent[0], min(extent[1], extent[0] + chars)
    cuts = [start, *(cut for cut, _ in sections.blocks if start < cut < stop)]
    parts: list[Extent] = []
    for first, last in pairwise([*cuts, extent[1]] if start < stop else []):
        is_long = last - first > chars // 8
        parts += steps(sections.source.text, first, min(last, stop), chars) if is_long else [(first, last)]
    return parts


def _question_tier(share: float) -> int:
    if share <= _QUESTION_SHARE:
        return _OPENING
    return _REST_OF_QUESTION if share <= _LONG_QUESTION_SHARE else _LAST


def _ranked(replies: list[MarkdownPost]) -> list[MarkdownPost]:
    """The best first. Votes rank answers, but in a discussion they are only a hint beside a reply's place."""
    accepted = [post for post in replies if post.opening.is_accepted]
    voted = sorted((post for post in replies if post.opening.votes > 0), key=lambda post: -post.opening.votes)
    is_ranked_by_readers = any(post.opening.votes < 0 for post in replies)
    if is_ranked_by_readers or any(post.opening.role == "Answer" for post in replies):
        by_votes = sorted(replies, key=lambda post: -post.opening.votes)
        floor = max(by_votes[0].opening.votes, 0) * _WEAK
        few = [post for post in by_votes[:_FEW_BEST] if post.opening.votes >= 0]
        ranked = accepted + few + [post for post in by_votes if post.opening.votes >= floor] or by_votes[:1]
    else:
        # The first replies answer the question, and the last say how it ended.
        from_ends = list(chain.from_iterable(zip(replies, reversed(replies), strict=True)))
        ranked = accepted + voted[:_FEW_BEST] + from_ends[:2] + voted + from_ends
    return list(dict.fromkeys(ranked))


def _comment_spans(post: MarkdownPost, end: Span, rank: int) -> list[Span]:
    """A comment is shown only under the whole of its post, and a reply to a comment only under that."""
    has_votes = any(comment.opening.votes for comment in post.comments)
    owners = {POST_LEVEL: end}
    spans = []
    for comment in post.comments:
        level, votes = comment.heading.level, comment.opening.votes
        parent = owners.get(level - 1, end)
        owners[level] = Span(comment.heading.start, comment.stop, (votes + 1) / (rank + 1), _COMMENTS, parent=parent)
        if votes > 0 or not has_votes:
            spans.append(owners[level])
    return spans
