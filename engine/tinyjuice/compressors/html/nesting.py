"""Markup too deep to parse, and its text. An HTML parser takes time in the square of the depth."""

import re
from collections import defaultdict
from html import unescape

from tinyjuice.limits import MAX_NESTING

# Every alternative takes an unclosed construct to the end of the text, so no position is scanned twice.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)"  # <!-- a comment -->
    r"|<(?P<raw>script|style|textarea)\b.*?(?:</(?P=raw)\s*>|\Z)"  # <script>a < b</script>
    r"|<[!?][^>]*+>?"  # <!doctype html>
    r"""|<(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)(?>=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+>?""",  # <a title="1 > 0">, </a>
    re.IGNORECASE | re.DOTALL,
)
# Most of a page is elements that close at once, such as <span class="k">if</span>. A run of them is one match.
_LEAVES = r"""(?:<(?P<leaf>a|span|code|em|strong|h[1-6]|pre)(?> [\w-]++="[^"]*+")*+>[^<]*+</(?P=leaf)>[^<]*+)+"""
_MARKUP_BY_RUNS = re.compile(f"{_LEAVES}|{_MARKUP.pattern}", _MARKUP.flags)
# Void elements, and those that end by themselves.
_NEVER_DEEP = frozenset(
    "a area base br col dd dt embed hr img input li link meta option p param source td th tr track wbr".split()  # noqa: SIM905
)
# The parser opens these again in every later paragraph until they are closed.
_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())  # noqa: SIM905
_ENDED_BY_PARENT = _FORMATTING | {"span", "center", "label", "tbody", "thead", "colgroup", "path"}
_ITEMS = frozenset({"td", "th", "tr", "li", "dd", "dt", "p"})  # each ends the one before it
_MAX_ESTIMATE = 5 * MAX_NESTING  # sloppy markup looks deeper here than it is; the parsed tree has the last word
_MAX_REOPENED = 30
_INLINE = _ENDED_BY_PARENT | {"a"}


def is_too_deep_to_parse(html: str) -> bool:
    stack: list[str] = []
    reopened: defaultdict[str, set[str]] = defaultdict(set)
    for tag in _MARKUP_BY_RUNS.finditer(html):
        name = (tag["name"] or "").lower()
        if name and name not in _INLINE and (tag["slash"] or name in _ITEMS):
            while stack and stack[-1] in _ENDED_BY_PARENT:
                stack.pop()
        if not name or name in _NEVER_DEEP:
            continue
        if tag["slash"]:
            if stack and stack[-1] == name:
                stack.pop()
            if reopened.get(name):
                reopened[name].pop()
            continue
        if not (tag[0].endswith("/>") and "svg" in stack[-8:]):
            stack.append(name)
        if name in _FORMATTING:
            reopened[name].add(tag[0])
        if len(stack) > _MAX_ESTIMATE or len(reopened.get(name, ())) > _MAX_REOPENED:
            return True
    return False


def bare_text(html: str) -> str:
    text = _MARKUP.sub(lambda tag: "" if (tag["name"] or "").lower() in _INLINE else "\n", html)
    return "".join(f"{line.strip()}\n" for line in unescape(text).split("\n") if line.strip())
