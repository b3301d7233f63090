"""The posts of a thread: a forum's topic, a question with its answers, an issue with its comments."""

import re
from dataclasses import dataclass
from itertools import islice, takewhile
from statistics import median_low

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html import bylines
from tinyjuice.compressors.html.messages import find_messages, names_of
from tinyjuice.compressors.html.nodes import HEADINGS, lineage, text_size

_POST_NAME = re.compile(
    r"""(?:^|\s)(?:(?:js|forum|topic|crawler|timeline)-|c|block|item)?
        (?:post|message|comment|answer|question|reply)(?:[-_]?\d+)?(?:\s|$)  # answer, crawler-post, post_12
    """,
    re.VERBOSE,
)
_POST_TAG = re.compile(r"article|.*-(?:post|comment)")  # a custom element too
_POST_TYPE = re.compile(r"/(?:Answer|Comment|Question|DiscussionForumPosting)$")
_ANSWER_NAME = re.compile(r"(?:^|\s)answer(?:\s|$)")
_REVIEW_NAME = re.compile(r"(?<!p)review|testimonial|rating")
_SHARED_DEPTH = 3  # wrappers that a post's message may share with the comments under it
_CARD_DEPTH = 3  # wrappers between what is named as a post and what holds its author's card too
_REVIEW_DEPTH = 8
_SIGNED_SHARE = 0.5
_TITLED_SHARE = 0.5
_PARAGRAPH_CHARS = 80
_ARTICLE_CHARS = 1000  # of paragraphs before the first reply, and in no post like it
_VOTED_ARTICLE_CHARS = 5000  # comments with votes are more often a thread's


@dataclass(frozen=True, slots=True)
class Post:
    node: LexborNode
    """The whole post. It may hold other posts: the comments under an answer, or the replies to a comment."""
    message: LexborNode
    """What its author wrote."""
    author: str = ""
    date: str = ""
    votes: int | None = None
    is_accepted: bool = False
    is_answer: bool = False
    depth: int = 0
    """How many posts hold it."""


def find_posts(body: LexborNode) -> list[Post]:
    """In the page's order. Empty unless the page is a thread, which an article with readers' comments is not."""
    main, others = find_messages(body)
    if len(main) + len(others) < 2:
        return []
    order = {node.mem_id: place for place, node in enumerate(body.traverse())}
    messages = sorted(main + _companions(main, others, order), key=lambda node: order[node.mem_id])
    if len(messages) < 2:
        return []
    posts = _posts(messages)
    if not _is_conversation(posts) or _are_cards(posts) or _are_reviews(posts):
        return []
    return [] if _are_under_article(body, posts, order[main[0].mem_id], order) else posts


def _companions(main: list[LexborNode], others: list[LexborNode], order: dict[int, int]) -> list[LexborNode]:
    """The messages of other makes that belong to the thread: its opening post, and answers or comments."""
    first = order[main[0].mem_id]
    before = [node for node in others if order[node.mem_id] < first]
    opening = sorted(before, key=text_size)[-1:]
    later = [node for node in others if order[node.mem_id] > first]
    return opening + [node for node in later if re.search("answer|comment", names_of(node))]


def _posts(messages: list[LexborNode]) -> list[Post]:
    firsts: dict[int, int] = {}  # for each element, the first message in it
    shared: set[int] = set()  # the elements that hold several
    for message in messages:
        for node in takewhile(lambda node: node.mem_id not in shared, lineage(message)):
            if firsts.setdefault(node.mem_id, message.mem_id) != message.mem_id:
                shared.add(node.mem_id)
    opened = [[node for node in lineage(each) if firsts[node.mem_id] == each.mem_id] for each in messages]
    own = [[node for node in nodes if node.mem_id not in shared] for nodes in opened]
    height = median_low(map(len, own))  # the first post may have much of the page to itself
    whole_thread = {node.mem_id for node in lineage(messages[-1])}.intersection(node.mem_id for node in opened[0])
    message_ids = {message.mem_id for message in messages}
    nodes = []
    for around, alone in zip(opened, own, strict=True):
        with_comments = [node for node in around[len(alone) :][:_SHARED_DEPTH] if node.mem_id not in whole_thread]
        nodes.append(_whole_post(alone, with_comments, height, message_ids))
    node_ids = {node.mem_id for node in nodes}
    skipped = node_ids | message_ids
    posts = (_post(node, message, node_ids, skipped) for node, message in zip(nodes, messages, strict=True))
    return [post for post in posts if post.author or _is_named_as_post(post.node)]


def _whole_post(
    alone: list[LexborNode], with_comments: list[LexborNode], height: int, messages: set[int]
) -> LexborNode:
    """`alone` is a message and the elements that hold no other, and `with_comments` those next above them."""
    named = [place for place, node in enumerate(alone) if place and _is_named_as_post(node)]
    if not named and (holder := next(filter(_is_named_as_post, with_comments), None)):
        return holder
    place = named[-1] if named else min(height, len(alone)) - 1
    wider = alone[max(place, 1) : place + _CARD_DEPTH + 1]
    return next((node for node in wider if bylines.author_in(bylines.parts_of(node, messages))), alone[place])


def _post(node: LexborNode, message: LexborNode, posts: set[int], skipped: set[int]) -> Post:
    parts = bylines.parts_of(node, skipped) if node.mem_id != message.mem_id else [(node, names_of(node))]
    return Post(
        node,
        message,
        bylines.author_in(parts),
        bylines.date_in(parts),
        bylines.votes_in(parts),
        is_accepted=bylines.is_accepted(parts),
        is_answer=(node.attrs.get("itemtype") or "").endswith("/Answer") or bool(_ANSWER_NAME.search(names_of(node))),
        depth=sum(each.mem_id in posts for each in lineage(node.parent)),
    )


def _is_named_as_post(node: LexborNode) -> bool:
    if node.tag in ("body", "html", "main"):
        return False
    is_typed = _POST_TYPE.search(node.attrs.get("itemtype") or "")
    return bool(is_typed or _POST_TAG.fullmatch(node.tag or "") or _POST_NAME.search(names_of(node)))


def _is_conversation(posts: list[Post]) -> bool:
    authors = [post.author for post in posts if post.author]
    if len(authors) < max(2, len(posts) * _SIGNED_SHARE):
        return False
    return len(set(authors)) > 2 or all(_is_named_as_post(post.node) for post in posts[1:])


def _are_cards(posts: list[Post]) -> bool:
    """A card's title leads to a page of its own. A post's title leads to the post, or to its author."""
    titles = set()
    for post in posts:
        link = post.node.css_first(f"{HEADINGS} a[href], a[href]:has({HEADINGS})") if not post.depth else None
        title = " ".join(link.text().split()) if link else ""
        if link and " " in title and title != post.author and "#" not in (link.attrs.get("href") or ""):
            titles.add(title)
    return len(titles) > len(posts) * _TITLED_SHARE


def _are_reviews(posts: list[Post]) -> bool:
    around = islice(lineage(posts[-1].message), _REVIEW_DEPTH)
    return any(_REVIEW_NAME.search(names_of(node)) for node in around if node.tag not in ("body", "html"))


def _are_under_article(body: LexborNode, posts: list[Post], start: int, order: dict[int, int]) -> bool:
    """Comments after a long text that is not made as they are. They begin at `start` in `order`."""
    last = posts[-1]
    if "comment" not in f"{names_of(last.node)} {names_of(last.message)}":
        return False
    around = {node.mem_id for node in lineage(last.node)}
    before = list(takewhile(lambda node: order[node.mem_id] < start, body.css(":is(p, .entry-content)")))
    if any(node.tag != "p" and node.mem_id not in around for node in before):  # a blog's own name for an article
        return True
    sizes = (text_size(node) for node in before if node.tag == "p")
    longest = _VOTED_ARTICLE_CHARS if any(post.votes for post in posts) else _ARTICLE_CHARS
    return sum(size for size in sizes if size > _PARAGRAPH_CHARS) > longest
