"""A browser's accessibility tree, as Playwright and Chrome DevTools print it: a role and a name on each line."""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from tinyjuice.code.languages import indent_of
from tinyjuice.compressors.transforms import Request
from tinyjuice.compressors.tree.indented import nest
from tinyjuice.compressors.tree.nodes import Cell, Node, Tree

_NODE = re.compile(
    r" *+(?:- ['\"]?|uid=\S++ )(?P<role>/?[A-Za-z]++)"  # - button, - /url, uid=1_5 button
    r"(?P<rest>$|:.*| [\"/\[].*|(?<=[A-Za-z]) [a-z]+(?:[= ].*)?)"  # : Total, "Save" [ref=e4], focusable
)
_REFERENCE = re.compile(r" ?\[(?:ref|cursor)=[^\]]*+\]")
_SIGN = re.compile(r" *+(?:uid=\d+_\d+ \w|- .*\[ref=\w+\]|- (?:link|button|heading|cell|textbox) \")")
_PREAMBLE = "- Page "  # - Page Title: Orders
_DIGITS = re.compile(r"\d+")
_HINTS = ("[ref=", "uid=", '- link "', '- button "')
_MAX_PREAMBLE_CHARS = 30_000
_SAMPLE_CHARS = 4000
_MIN_SIGNS = 4
_MIN_SHARE = 0.3  # of the text

_NOTICES = frozenset({"alert", "alertdialog", "dialog", "status"})
_CONTROLS = frozenset(
    "textbox searchbox combobox listbox checkbox radio switch slider spinbutton button tab menuitem".split()  # noqa: SIM905
)
_ROLE_SCORES = dict.fromkeys(_NOTICES, 1.0) | dict.fromkeys(_CONTROLS, 0.9) | {"heading": 0.8}
_STATE = re.compile(r"\b(?:active|focused|selected|invalid)\b(?![^\"]*\")")  # outside the quoted name
_MAX_REPEATS = 6  # a control that there are more of belongs to a row
_MAX_TITLES = 30
_MAX_NOTICE_NODES = 30
_MIN_FLAT_ROWS = 12
_MAX_FLAT_COLUMNS = 16


def looks_like_snapshot(request: Request) -> bool:
    """Console messages may come first, at some length."""
    text = request.text
    hints = [place for hint in _HINTS if (place := text.find(hint, 0, _MAX_PREAMBLE_CHARS)) >= 0]
    if not hints:
        return False
    start = text.rfind("\n", 0, min(hints)) + 1
    return sum(bool(_SIGN.match(line)) for line in text[start : start + _SAMPLE_CHARS].split("\n")) >= _MIN_SIGNS


def read_snapshot(text: str) -> Tree | None:
    root = nest(text, _SIGN, _node)
    if root is None or root.end - root.start < _MIN_SHARE * len(text):
        return None
    for node in root.walk():
        if len(node.children) >= 2 * _MIN_FLAT_ROWS:
            _place_cells(node.children)
    return Tree(text, root, "page snapshot", has_fields=False, ranks=_ranks(root))


def _node(line: str) -> tuple[int, str, str] | None:
    found = _NODE.match(line)
    if not found or line.startswith(_PREAMBLE):
        return None
    return indent_of(line), found["role"], _REFERENCE.sub("", found["rest"]).strip(" :'")


def _place_cells(siblings: list[Node]) -> None:
    """DevTools leaves out a table's rows, but its commonest line, such as each row's button, marks them."""
    lines = [(node.key, _DIGITS.sub("0", node.value)) for node in siblings]
    commonest, count = Counter(lines).most_common(1)[0]
    if count < _MIN_FLAT_ROWS:
        return
    places = [place for place, line in enumerate(lines) if line == commonest]
    width = Counter(later - earlier for earlier, later in pairwise(places)).most_common(1)[0][0]
    if not 1 < width <= _MAX_FLAT_COLUMNS:
        return
    for row, (first, stop) in enumerate(pairwise(places)):
        if (stop - first) % width == 0 or stop - first < 2 * width:  # and not some other part of the page
            for column, node in enumerate(siblings[first:stop]):
                node.cell = Cell(row, column % width, width)


def _ranks(root: Node) -> dict[Node, float]:
    """What an agent acts on or must notice, unless every row has one like it."""

    places: defaultdict[tuple[str, ...], list[Node]] = defaultdict(list)
    for node in root.walk():
        if node.key in _ROLE_SCORES or _STATE.search(node.value):
            places[tuple(each.key for each in node.lineage())].append(node)
    ranks: dict[Node, float] = {}
    for nodes in places.values():
        words = [_DIGITS.sub("", node.value.partition(" ")[0]) for node in nodes]
        repeats = Counter(words)
        # Many headings or buttons that all differ are the titles of rows. Many inputs that all differ are a form.
        are_titles = len(nodes) > _MAX_TITLES and max(repeats.values()) < len(nodes) / 2
        if are_titles and nodes[0].key in ("heading", "button"):
            continue
        for node, word in zip(nodes, words, strict=True):
            if repeats[word] <= _MAX_REPEATS:
                ranks.setdefault(node, _ROLE_SCORES.get(node.key, 0.7) / repeats[word])
                if node.key in _NOTICES:
                    ranks |= dict.fromkeys(islice(node.walk(), _MAX_NOTICE_NODES), 1.0)
    return ranks
