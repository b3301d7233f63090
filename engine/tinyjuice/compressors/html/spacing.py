"""Read inline elements as a stylesheet shows them: some hidden, and some apart though no space is between them."""

import re
from itertools import islice
from typing import Literal

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html import anchors
from tinyjuice.compressors.html.nodes import lineage, siblings, text_size

_INLINE = ":is(span, a, b, i, em, strong, small, label, time, sup)"
_UNSHOWN = f"{_INLINE}:is(.hidden, .d-none, .is-hidden)"
_SHOWN_SOMETIMES = re.compile(
    r":!?(?:inline|block|flex|grid|table|contents)"  # md:block, group-hover:inline
    r"|\bd-\w+-(?:inline|block|flex|grid|table)"  # d-md-inline
)
_SPOKEN_ONLY = (
    ":is(.sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .show-for-sr, "
    "[class*=offscreen], [class*=visible-sr])"
)
_MAX_HIDDEN_CHARS = 80  # a longer text is the rest of a passage, behind "read more"

_CONTROL_TAGS = frozenset({"button", "label", "time", "output"})
_STYLE_TAGS = frozenset({"b", "i", "em", "strong", "u", "font", "mark", "s", "del", "ins", "abbr"})
_PART_TAGS = _CONTROL_TAGS | _STYLE_TAGS | {"span", "a", "small", "code"}
_BADGE = re.compile(r"(?<![a-z])(?:badge|label|tag|chip|pill|btn|button)(?![a-z])", re.IGNORECASE)
_CODE_TAGS = frozenset({"pre", "code", "kbd", "samp", "tt", "var", "math"})
_CODE_CLASS = re.compile(r"(?<![a-z])(?:sig|signature|code|mono|highlight|katex|mathjax)(?![a-z])", re.IGNORECASE)
_CODE_DEPTH = 3
# Scripts from Thai on are left alone: many put no space between words, and none of those has capitals to go by.
_LETTER = r"[^\W_\u0e00-\u1cff\u2e80-\U0010ffff]"
_LAST_WORD = re.compile(rf"{_LETTER}++(?:[:!?%)])?\Z")
_FIRST_WORD = re.compile(rf"[$€£]?{_LETTER}++")
_EDGE_CHARS = 40
_SPLIT_NUMBER = re.compile(  # a NUL stands where the two elements meet
    r"\d\x00[^\W\d]{1,2}\b"  # 10|px
    r"|\d:\x00\d"  # 10:|30
    r"|\.\d\x00\d\b"  # 4.5|0
)


def hide_unseen(body: LexborNode) -> None:
    """Give the `hidden` attribute to short inline text that is not shown, or that says again what is beside it."""
    spoken = body.css(f"{_INLINE}{_SPOKEN_ONLY}")
    spoken_ids = {node.mem_id for node in spoken}
    unseen = [node for node in body.css(_UNSHOWN) if not _SHOWN_SOMETIMES.search(node.attrs.get("class") or "")]
    unseen += [node for node in body.css(f"{_INLINE}[aria-hidden=true]") if _is_echo(node, spoken_ids)]
    unseen += filter(_is_spoken_suffix, spoken)
    for node in unseen:
        names_link = node.parent is not None and node.parent.tag == "a" and not _beside(node)
        if 0 < text_size(node) <= _MAX_HIDDEN_CHARS and not names_link:
            node.attrs["hidden"] = ""


def _is_spoken_suffix(node: LexborNode) -> bool:
    """Other text for a screen reader says what an icon or a style shows, such as "Deprecated" or "Sale price"."""
    before = _neighbour(node, "prev")
    return before is not None and before.text()[-1].isalnum() and not any(map(_is_unspoken, _beside(node)))


def _is_echo(node: LexborNode, spoken_ids: set[int]) -> bool:
    text = node.text().strip()
    for other in _beside(node) if text else ():
        if not _is_unspoken(other) and (other.mem_id in spoken_ids or other.text().strip() == text):
            return True
    before = _neighbour(node, "prev")
    return text.isdecimal() and before is not None and not _is_unspoken(before) and before.text()[-1:].isdecimal()


def _is_unspoken(node: LexborNode) -> bool:
    return node.is_element_node and node.attrs.get("aria-hidden") == "true"


def _beside(node: LexborNode) -> list[LexborNode]:
    """The text or element on each side, past one space or icon."""
    sides = (islice(siblings(node, "prev"), 2), islice(siblings(node, "next"), 2))
    nearest = (next((each for each in side if each.text().strip()), None) for side in sides)
    return [each for each in nearest if each]


def _neighbour(node: LexborNode, direction: Literal["prev", "next"]) -> LexborNode | None:
    """What touches it, past one icon."""
    for each in islice(siblings(node, direction), 2):
        if each.text():
            return each
    return None


def space_words(body: LexborNode) -> None:
    for node in body.traverse():
        if not _is_part(node):
            continue
        before = _neighbour(node, "prev") if node.prev else None
        if before and (_is_part(before) or (before.is_text_node and _is_control(node))) and _are_apart(before, node):
            _space_before(node)
        after = node.next
        if after and after.is_text_node and _is_control(node) and _are_apart(node, after):
            node.insert_after(" ")


def _space_before(node: LexborNode) -> None:
    """Inside a span, so that the space goes too if the span is hidden."""
    (node.child if node.tag == "span" and node.child else node).insert_before(" ")


def _is_part(node: LexborNode) -> bool:
    tag = node.tag or ""
    return tag in _PART_TAGS or "-" in tag[1:]


def _is_control(node: LexborNode) -> bool:
    """A control, a badge or a custom element is never a piece of a word."""
    if node.is_text_node:
        return False
    tag = node.tag or ""
    return tag in _CONTROL_TAGS or "-" in tag or _BADGE.search(node.attrs.get("class") or "") is not None


def _are_apart(left: LexborNode, right: LexborNode) -> bool:
    before = anchors.unmarked(left.text())
    last = _LAST_WORD.search(before[-_EDGE_CHARS:]) if before[-1:].strip() else None
    if not last:
        return False
    after = anchors.unmarked(right.text())
    first = _FIRST_WORD.match(after)
    if not first or _is_in_code(right):
        return False
    if left.tag == right.tag == "a":
        return left.attrs.get("href") != right.attrs.get("href")
    if len(before) == len(after) == 1:
        return False  # an element for each letter or digit
    if _SPLIT_NUMBER.search(f"{before[-_EDGE_CHARS:]}\0{after[:_EDGE_CHARS]}"):
        return False
    if _is_control(left) or _is_control(right):
        return right.is_element_node or first[0] != "s"  # a plural
    return _is_new_word(last[0], first[0], is_labelled=_are_labels(left, right))


def _is_new_word(last: str, first: str, *, is_labelled: bool) -> bool:
    if not last[-1].isalpha():
        return True
    if len(last) == 1 or (len(first) == 1 and first.isalpha()):
        return False  # a drop cap, or a shortcut's letter
    if first[0].isalpha() and last[-1].islower() != first[0].islower():
        return last[-1].islower() or is_labelled
    return is_labelled or first.istitle()


def _are_labels(left: LexborNode, right: LexborNode) -> bool:
    """An editor cuts a paragraph into runs anywhere, and emphasis may cover part of a word."""
    if left.tag in _STYLE_TAGS or right.tag in _STYLE_TAGS or ("style" in left.attrs and "style" in right.attrs):
        return False
    are_alike = left.tag == right.tag and left.attrs.get("class") == right.attrs.get("class")
    are_phrases = " " in left.text().strip() and " " in right.text().strip()
    if any(node.tag == "p" for node in islice(lineage(right.parent), _CODE_DEPTH)):
        return not are_alike and not are_phrases
    return not (are_alike and are_phrases)


def _is_in_code(node: LexborNode) -> bool:
    above = list(lineage(node.parent))
    names = " ".join(each.attrs.get("class") or "" for each in above[:_CODE_DEPTH])
    return any(each.tag in _CODE_TAGS for each in above) or _CODE_CLASS.search(names) is not None
