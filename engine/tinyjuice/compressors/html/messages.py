"""Find the elements that hold what a thread's authors wrote, by the names that forums give them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html.nodes import lineage, text_size

_NAMING_ATTRIBUTES = ("class", "id", "data-testid", "data-role", "slot")
_WORDS = ("post", "message", "msg", "comm", "reply", "answer", "question", "user", "markdown", "richtext", "cooked")
_PLAINLY_NAMED = "[itemprop=text], .postbody .content, .post > .inner[id], .toptext, [slot=comment], [slot=text-body]"
_MAY_BE_NAMED = ", ".join(
    [*(f"[class*={word} i]" for word in _WORDS), "[id*=message]", "[data-testid*=body]", "[data-role*=Content]"]
)
_MESSAGE_NAME = re.compile(
    r"""(?: (?:post|message|msg|comm(?:ent)?|reply|answer|question)
            [-_]{0,2}(?:body|content|text|message|msg)          # js-post-body, commtext, post_message_12
          | user(?:content|text-body)                           # userContent
          | markdown-body | richtext | cooked                   # what was rendered from an author's markup
        )(?=[-_\d]*(?:\s|$))""",
    re.VERBOSE,
)
_ABOUT_AUTHOR = re.compile(r"signature|\bbio\b")
_PLAIN = "plainly named"
_NEVER = frozenset({"a", "button", "meta", "input", "textarea", "label", "form", "body", "h1", "h2", "h3", "h4"})
_QUOTE_DEPTH = 4  # wrappers between a quotation and its text
_MAIN_SHARE = 0.2  # of the text of the largest group, which may take in user cards and signatures
_MIN_CHARS = 15  # less is a label, as in "Add a comment"

Group = list[LexborNode]


def names_of(node: LexborNode) -> str:
    attributes = node.attributes
    return " ".join(filter(None, map(attributes.get, _NAMING_ATTRIBUTES))).lower()


def find_messages(body: LexborNode) -> tuple[Group, Group]:
    """The messages of the page's commonest make, and those of other makes that stand apart from them."""
    groups = [group for nodes in _by_name(body) if (group := _outermost(nodes))]
    sized = [(group, sum(text_size(node) for node in group)) for group in groups]
    sized.sort(key=lambda each: (-len(each[0]), each[1]))  # of wrappers around the same messages, the innermost
    floor = max((size for group, size in sized if len(group) > 1), default=0) * _MAIN_SHARE
    main = next((group for group, size in sized if size >= floor), [])
    taken, around = {node.mem_id for node in main}, set[int]()
    for node in main:
        _add_lineage(node, around)
    others = []
    for node in (node for group, _ in sized for node in group):
        is_apart = node.mem_id not in around and not any(each.mem_id in taken for each in lineage(node))
        if is_apart and text_size(node) > _MIN_CHARS:
            others.append(node)
            taken.add(node.mem_id)
            _add_lineage(node, around)
    return main, others


def _by_name(body: LexborNode) -> Iterable[Group]:
    groups: defaultdict[str, Group] = defaultdict(list)
    groups[_PLAIN] = body.css(f":is({_PLAINLY_NAMED})")
    for node in body.css(f":is({_MAY_BE_NAMED})"):
        for name in dict.fromkeys(_MESSAGE_NAME.findall(names_of(node))):
            groups[name].append(node)
    return groups.values()


def _outermost(nodes: Group) -> Group:
    """Those that say something, and are neither quoted, about their author, nor inside another."""
    found: dict[int, LexborNode] = {}
    for node in nodes:
        if node.tag in _NEVER or any(each.mem_id in found for each in lineage(node)):
            continue
        is_aside = _is_quoted(node) or any(_ABOUT_AUTHOR.search(names_of(each)) for each in islice(lineage(node), 2))
        if not is_aside and (node.text(strip=True) or node.css_first("img, iframe, video")):
            found[node.mem_id] = node
    return list(found.values())


def _is_quoted(node: LexborNode) -> bool:
    """Some forums put each whole message in a <blockquote>, which then has a message's name itself."""
    around = islice(lineage(node.parent), _QUOTE_DEPTH)
    return any(each.tag == "blockquote" and not _MESSAGE_NAME.search(names_of(each)) for each in around)


def _add_lineage(node: LexborNode, ids: set[int]) -> None:
    for each in lineage(node):
        if each.mem_id in ids:
            return
        ids.add(each.mem_id)
