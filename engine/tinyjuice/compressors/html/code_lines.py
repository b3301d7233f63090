"""The text that a reader would copy from a block of code: its lines, without their numbers."""

import re
from itertools import pairwise

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html import anchors
from tinyjuice.compressors.html.nodes import siblings

BLOCK_TAGS = frozenset({"div", "p", "pre", "ol", "ul", "li", "table", "tbody", "tr"})

_MAY_HAVE_LAYOUT = (
    "br, div, p, li, tr, pre pre, code + code, [class*=line i], [data-line], [style*=padding], [style*=display]"
)
_LINE_CLASS = re.compile(
    r"(?:^|[\s_-])line(?:\s|$|__)"  # line, code-line, line__x7Fq
    r"|[a-z]Line(?:\s|$|_)"  # codeLine_x7Fq
)
_LINE_STYLE = re.compile(r"display: ?(?:block|flex)")
_GUTTER_CLASS = re.compile(
    r"line[-_]?(?:no|num|number)s?(?![a-z])"  # linenos, js-line-number
    r"|(?<![a-z])(?:gutters?|nums)(?![a-z])"  # rouge-gutter, crayon-nums
    r"|(?<!\S)lnt?(?!\S)",  # ln, but not hljs-ln-code
    re.IGNORECASE,
)
_PADDED = re.compile(r"padding-right: ?[1-9]")
_LITERAL_CLASS = re.compile(
    r"\btoken\b"  # Prism's, which has "token line-number" for the numbers in a stack trace
    r"|\b(?:m[a-z]?|nl|dv|lit)\b"  # mi for an integer and nl for a label in Pygments, dv in Pandoc, lit in Prettify
    r"|num|constant"  # hljs-number
)
_NUMBERS = re.compile(r"[\d\s]*+[.:|]?\s*+")  # " 7", "7: ", or a whole column
_NUMBER = re.compile(r"\s*+(\d{1,9})\s*+")
_SEPARATORS = " \t\xa0\n.,:;)|"
_ALIGNMENT = re.compile(r"^[ \t\xa0]++|[ \xa0]{2,}", re.MULTILINE)
_FILLER_LINE = re.compile(r"^[\xa0\u200b]$", re.MULTILINE)  # it gives an empty line its height


def code_text(block: LexborNode) -> str:
    code = block.text()
    is_numbered = code.lstrip()[:1].isdecimal()
    if is_numbered or block.css_first(_MAY_HAVE_LAYOUT):
        lines = _Lines(block, skips_bare_numbers=is_numbered)
        if lines.bare_numbers and not lines.were_line_numbers():
            lines = _Lines(block, skips_bare_numbers=False)
        code = lines.text()
    return _with_plain_spaces(_FILLER_LINE.sub("", code)) if "\xa0" in code or "\u200b" in code else code


def _with_plain_spaces(code: str) -> str:
    """A page writes &nbsp; to keep its spaces from collapsing. One alone, among plain spaces, is the code's own."""
    if " " not in code:
        return code.replace("\xa0", " ")
    return _ALIGNMENT.sub(lambda spaces: spaces[0].replace("\xa0", " "), code)


def is_marked_gutter(node: LexborNode) -> bool:
    """Whether its markup sets it apart from the code beside it."""
    attributes = node.attributes
    return (
        _is_named_gutter(node)
        or attributes.get("aria-hidden") == "true"
        or ("data-line-number" in attributes and node.text().strip() in ("", attributes["data-line-number"]))
        or "select-none" in (attributes.get("class") or "")
        or "user-select:none" in (attributes.get("style") or "").replace(" ", "")
    )


def counts_up(numbers: list[str]) -> bool:
    are_numbers = bool(numbers) and all(_NUMBER.fullmatch(number) for number in numbers)
    return are_numbers and all(int(after) == int(before) + 1 for before, after in pairwise(numbers))


def _is_named_gutter(node: LexborNode) -> bool:
    names = node.attrs.get("class") or ""
    return _GUTTER_CLASS.search(names) is not None and "token" not in names.split()


def _is_line(node: LexborNode) -> bool:
    """Whether a stylesheet gives this inline element a line of its own."""
    attributes = node.attributes
    names, style = attributes.get("class") or "", attributes.get("style") or ""
    if node.tag == "td":
        return False
    if node.tag == "code":
        return "language-" in names and any(each.tag == "code" for each in _next_to(node))
    return "data-line" in attributes or bool(_LINE_CLASS.search(names) or _LINE_STYLE.search(style))


def _next_to(node: LexborNode) -> list[LexborNode]:
    return [each for each in (next(siblings(node, "prev"), None), next(siblings(node, "next"), None)) if each]


def _is_blank_line(empty: LexborNode) -> bool:
    """An empty block is a line when it is one of a run, and otherwise a decoration."""
    if empty.tag in ("li", "tr", "pre") or _is_line(empty):
        return True
    names = empty.attrs.get("class")
    return any(each.tag == empty.tag and each.attrs.get("class") == names for each in _next_to(empty))


class _Lines:
    """Lays a block out as a browser does. A bare number is one that starts a line, with no mark of a gutter."""

    def __init__(self, block: LexborNode, *, skips_bare_numbers: bool) -> None:
        self.bare_numbers: list[tuple[str, int]] = []  # each with the index of the piece that follows it
        self._skips_bare_numbers = skips_bare_numbers
        self._pieces: list[str] = []
        self._ended: LexborNode | None = None  # a line whose break is not yet written, since the text may have it
        self._anchor_marks = ""
        self._add_children(block)

    def text(self) -> str:
        return "".join(self._pieces) + self._anchor_marks

    def were_line_numbers(self) -> bool:
        """Numbers that are the code, as in BASIC or a listing of data, are set off from the rest of each line."""
        following = [self._pieces[index][0] for _, index in self.bare_numbers if index < len(self._pieces)]
        return (
            len(self.bare_numbers) > max(self.text().rstrip().count("\n"), 1)
            and counts_up([number for number, _ in self.bare_numbers])
            and any(character not in _SEPARATORS for character in following)
        )

    def _add_children(self, parent: LexborNode) -> None:
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                self._write(node.text_content or "")
            elif node.tag == "br":
                if self._ended and self._ended.tag in BLOCK_TAGS:
                    self._break_line()
                self._write("\n")
            elif node.is_element_node:
                self._add_element(node)

    def _add_element(self, node: LexborNode) -> None:
        is_block = node.tag in BLOCK_TAGS
        is_line = is_block or _is_line(node)
        if (self._ended or self._is_at_line_start()) and self._skip_gutter(node):
            return
        if is_line and (self._ended or (is_block and not self._is_at_line_start())):
            self._break_line()
        start = len(self._pieces)
        if tab := node.attrs.get("cm-text"):  # CodeMirror draws a tab as spaces
            self._write(tab)
        else:
            self._add_children(node)
        if not is_line:
            return
        if self._pieces[start : start + 2] == [" "] and (node.tag == "tr" or "data-line" in node.attrs):
            self._pieces.pop()  # it gives an empty line its height
        is_empty = len(self._pieces) == start
        if (not is_block or _is_blank_line(node)) if is_empty else not self._is_at_line_start():
            self._ended = node

    def _skip_gutter(self, node: LexborNode) -> bool:
        marked = node.text()
        text = anchors.unmarked(marked)
        if node.tag in ("tr", "li") or not text or not _NUMBERS.fullmatch(text) or _is_line(node):
            return False
        style = node.attrs.get("style") or ""
        is_gutter = _is_named_gutter(node) or (_PADDED.search(style) is not None and node.tag not in BLOCK_TAGS)
        if node.tag == "code" and not any(each.text().strip() for each in _next_to(node)):
            return False  # all of the code
        if not is_gutter and not (text.strip() and is_marked_gutter(node)):
            is_literal = "color" in style or _LITERAL_CLASS.search(node.attrs.get("class") or "")
            is_bare = _NUMBER.fullmatch(text) and node.child and node.child.is_text_node and not is_literal
            if not (self._skips_bare_numbers and is_bare) or self._has_number():
                return False
            self.bare_numbers.append((text, len(self._pieces)))
        self._anchor_marks += _NUMBERS.sub("", marked)
        return True

    def _has_number(self) -> bool:
        return bool(self.bare_numbers) and self.bare_numbers[-1][1] == len(self._pieces) and not self._ended

    def _is_at_line_start(self) -> bool:
        return not self._pieces or self._pieces[-1].endswith("\n")

    def _break_line(self) -> None:
        self._pieces.append("\n")
        self._ended = None

    def _write(self, text: str) -> None:
        if not text:
            return
        if self._ended and not text.startswith("\n"):
            self._break_line()
        self._pieces.append(self._anchor_marks + text)
        self._ended, self._anchor_marks = None, ""
