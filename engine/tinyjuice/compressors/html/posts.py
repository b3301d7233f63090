"""Rewrite a thread, so that each post is a heading and what its author wrote."""

from dataclasses import dataclass, replace
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html.messages import names_of
from tinyjuice.compressors.html.nodes import DIFF_TABLE, HEADINGS, POST_FURNITURE, lineage, rename, siblings
from tinyjuice.compressors.html.threads import Post
from tinyjuice.text.posts import POST_LEVEL, Opening, Role

_CONTENT_BESIDE = ":is(pre, table:has([class*=diff], [class*=blob]), [class*=attachments i], .attachbox, .poll)"
_ROW_TAGS = frozenset({"table", "tbody", "thead", "tfoot", "tr", "td", "th", "ul", "ol", "li", "dl", "dt", "dd"})
_DEEPEST = 6
_REVIEW_DEPTH, _REVIEW_PARTS = 5, 6


@dataclass(frozen=True, slots=True)
class Thread:
    posts: list[Post]
    """With their new elements, none of which holds another post."""
    furniture: list[LexborNode]
    """What is left of the old ones: user cards, signatures and buttons. Each is still in the page, in its post."""


def open_posts(tree: LexborHTMLParser, posts: list[Post]) -> Thread:
    """Call it before anything else replaces the elements of `posts`."""
    has_answers = any(post.is_answer for post in posts)
    around_posts = {node.mem_id for post in posts for node in lineage(post.message)}
    reviewed = [_reviewed_code(post.node, around_posts) for post in posts]
    opened: list[Post] = []
    for post in posts:
        section = tree.create_node("div")
        if post.depth and opened:
            opened[-1].node.insert_after(section, move=True)
        else:
            post.node.insert_before(section, move=True)
        opened.append(replace(post, node=section, message=tree.create_node("div")))
    furniture = [tree.create_node("div") for _ in posts]
    for old, new, rest, code in zip(posts, opened, furniture, reviewed, strict=True):
        rest.attrs[POST_FURNITURE] = ""
        rest.insert_child(old.node, move=True)
        for child in [*code, *old.message.iter(include_text=True)]:
            new.message.insert_child(child, move=True)
    for place, (post, rest) in enumerate(zip(opened, furniture, strict=True)):
        _fill(tree, post, _role(post, has_answers, is_first=not place), rest)
    _unfold_around(tree, [post.node for post in opened])
    return Thread(opened, furniture)


def _reviewed_code(post: LexborNode, around_posts: set[int]) -> list[LexborNode]:
    """A review's comment stands under the file's name and the diff that it is about."""
    above: list[LexborNode] = []
    for node in islice(lineage(post), _REVIEW_DEPTH):
        before = [each for each in islice(siblings(node, "prev"), _REVIEW_PARTS) if each.is_element_node]
        if any(each.mem_id in around_posts or each.css_first(HEADINGS) for each in before):
            break
        above += before
    return above[::-1] if any(each.css_first(f"[{DIFF_TABLE}]") for each in above) else []


def _role(post: Post, has_answers: bool, *, is_first: bool) -> Role:
    if post.is_answer:
        return "Answer"
    if is_first:
        return "Question" if has_answers else "Post"
    return "Comment" if post.depth or has_answers else "Post"


def _fill(tree: LexborHTMLParser, post: Post, role: Role, furniture: LexborNode) -> None:
    if title := furniture.css_first("h1"):
        post.node.insert_child(title, move=True)
    level = min(POST_LEVEL + max(post.depth, 1), _DEEPEST) if role == "Comment" else POST_LEVEL
    heading = tree.create_node(f"h{level}")
    heading.insert_child(str(Opening(role, post.author, post.date, post.votes or 0, post.is_accepted)))
    _lower_headings(tree, post.message, level + 1)
    moved: set[int] = set()
    for content in furniture.css(_CONTENT_BESIDE):
        if not any(node.mem_id in moved or "signature" in names_of(node) for node in lineage(content)):
            post.message.insert_child(content, move=True)
            moved.add(content.mem_id)
    for part in (heading, post.message, furniture):
        post.node.insert_child(part, move=True)
    # A table's row or a list's item is nothing out of its place.
    if furniture.child and furniture.child.tag in _ROW_TAGS:
        for part in furniture.css(f":is({', '.join(sorted(_ROW_TAGS))})"):
            rename(tree, part, "div")


def _lower_headings(tree: LexborHTMLParser, message: LexborNode, top: int) -> None:
    """An author's own headings stay inside the post."""
    headings = [(heading, int((heading.tag or "h1")[1])) for heading in message.css(HEADINGS)]
    drop = top - min((level for _, level in headings), default=top)
    for heading, level in headings if drop > 0 else []:
        rename(tree, heading, f"h{min(level + drop, _DEEPEST)}")


def _unfold_around(tree: LexborHTMLParser, sections: list[LexborNode]) -> None:
    """In a list a heading would be indented, and in a table it would be squeezed into a line."""
    around = {node.mem_id: node for section in sections for node in lineage(section.parent)}
    folded = {key: node for key, node in around.items() if node.tag in _ROW_TAGS}
    waiting = list(folded.values())
    for node in waiting:
        if node.tag not in ("td", "th", "li", "dd", "dt"):
            parts = [part for part in node.iter() if part.tag in _ROW_TAGS and part.mem_id not in folded]
            folded |= {part.mem_id: part for part in parts}
            waiting += parts
    for node in waiting:
        rename(tree, node, "div")
