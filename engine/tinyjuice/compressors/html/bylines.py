"""What the furniture around a message says of it: who wrote it and when, its votes, and whether it was accepted."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html.messages import names_of

Part = tuple[LexborNode, str]
"""An element of a post's furniture, and its names."""

_AUTHOR_ATTRIBUTES = ("data-author", "data-username", "author")
_USER_NAME = re.compile(
    r"""(?:user|author|member|nick|display)[-_]{0,2}name(?:\s|$)   # username, PostUser-name
      | (?:^|\s)(?:hn|comment-)?(?:user|author|creator)(?:\s|$)     # author, comment-user
    """,
    re.VERBOSE,
)
_AUTHOR_CARD = re.compile(r"author|poster|postleft|byline|user-?(?:info|details)|(?:^|\s)(?:by|name)(?:\s|$)")
_PROFILE = re.compile(
    r"""(?:^|/)(?:u|users?|members?|profiles?|people)(?:/|\.php|\?)  # /u/dev-a, member.php?u=7
      | /~\w                                                       # /~dev-a
      | =(?:view)?profile                                          # ?action=profile
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIGN_IN = re.compile("login|register|sign_?(?:in|up)")
_NAME_CHARS = 40
_WORD = re.compile(r"\w\w")
_CLOCK = re.compile(r"\d:\d\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_VOTES_NAME = re.compile(
    r"""(?:vote|like|react|reaction|kudos)s?[-_]{0,2}count(?:\s|$)  # js-vote-count, like_count
      | (?:^|\s)(?:(?:post|comment)[-_])?(?:score|likes|votes|upvoter)(?:\s|$)  # score, post-likes
    """,
    re.VERBOSE,
)
_NOT_THE_SCORE = re.compile(r"score (?:dis)?likes")  # what the score would be after the reader's own vote
_COUNT = re.compile(r"(-?\d{1,7}(?:[.,]\d{1,3})?)(k\b)?", re.IGNORECASE)  # 12, -3, 1,024, 1.2k
_COUNT_CHARS = 40
_ACCEPTED_NAME = re.compile(
    r"""(?:^|\s)(?:is-?)?(?:accepted|best|chosen)[-_]?(?:answer|solution|reply|response)(?:\s|$)  # accepted-answer
      | (?:--|\bis-)(?:solution|solved|accepted)(?:\s|$)                                        # message--solution
    """,
    re.VERBOSE,
)
_ACCEPTED_LABELS = frozenset({"solution", "accepted answer", "accepted solution", "best answer", "marked as answer"})


def author_in(parts: list[Part]) -> str:
    return next(filter(None, map(_as_name, _possible_authors(parts))), "")


def _possible_authors(parts: list[Part]) -> Iterator[str]:
    """The surest first."""
    for node, _ in parts:
        if node.attrs.get("itemprop") == "author":
            for name in (*node.css("[itemprop=name]"), *node.css("a"), node):
                yield _value(name)
    for attribute in _AUTHOR_ATTRIBUTES:
        yield parts[0][0].attrs.get(attribute) or ""
    yield from (_value(node) for node, names in parts if node.tag == "a" and _USER_NAME.search(names))
    yield from (_value(node) for node, _ in parts if _leads_to_profile(node))
    for pattern in (_USER_NAME, _AUTHOR_CARD):
        for node, names in parts:
            if pattern.search(names):
                yield _value(node.css_first("a:not(:has(img)), strong, b") or node)


def _leads_to_profile(node: LexborNode) -> bool:
    address = (node.attrs.get("href") or "") if node.tag == "a" else ""
    return bool(_PROFILE.search(address)) and not _SIGN_IN.search(address)


def _as_name(text: str) -> str:
    return text if len(text) <= _NAME_CHARS and _WORD.search(text) and not _CLOCK.search(text) else ""


def date_in(parts: list[Part]) -> str:
    for node, _ in parts:
        attributes = node.attributes
        is_dated = attributes.get("itemprop") in ("dateCreated", "datePublished") or "datetime" in attributes
        if is_dated and (date := _DATE.match(attributes.get("datetime") or _value(node))):
            return date[0]
    titles = (node.attrs.get("title") or "" for node, names in parts if "time" in names or "age" in names.split())
    return min((date[0] for title in titles if (date := _DATE.match(title))), default="")  # a later one is an edit's


def votes_in(parts: list[Part]) -> int | None:
    counts = (_count(text) for text in _possible_votes(parts))
    return next((count for count in counts if count is not None), None)


def _possible_votes(parts: list[Part]) -> Iterator[str]:
    yield from (_value(node) for node, _ in parts if node.attrs.get("itemprop") == "upvoteCount")
    yield parts[0][0].attrs.get("score") or parts[0][0].attrs.get("data-score") or ""
    yield from (_value(node) for node, names in parts if _VOTES_NAME.search(names) and not _NOT_THE_SCORE.search(names))


def _count(text: str) -> int | None:
    found = _COUNT.search(text.replace("\N{MINUS SIGN}", "-")) if len(text) <= _COUNT_CHARS else None
    if found is None:
        return None
    return round(float(found[1].replace(",", ".")) * 1000) if found[2] else int(re.sub("[.,]", "", found[1]))


def is_accepted(parts: list[Part]) -> bool:
    """Only the post's own names count, since a hidden tick with such a name may stand in every answer."""
    post, names = parts[0]
    if "acceptedAnswer" in (post.attrs.get("itemprop") or "") or _ACCEPTED_NAME.search(names):
        return True
    labels = (node.text(deep=False, strip=True).lower() for node, _ in parts if node.tag in ("span", "div", "strong"))
    return not _ACCEPTED_LABELS.isdisjoint(labels)


def parts_of(post: LexborNode, skipped: set[int]) -> list[Part]:
    """The post and the elements in it, in order, but for the `skipped` ones and all that they hold."""
    parts, waiting = [], [post]
    while waiting:
        node = waiting.pop()
        parts.append((node, names_of(node)))
        waiting += reversed([child for child in node.iter() if child.is_element_node and child.mem_id not in skipped])
    return parts


def _value(node: LexborNode) -> str:
    return " ".join((node.attrs.get("content") or node.text()).split())
