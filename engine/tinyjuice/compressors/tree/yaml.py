"""YAML by its indentation alone, and reports in its image such as `kubectl describe`. No value is interpreted."""

import re
from collections import Counter
from itertools import islice

from tinyjuice.compressors.plain import sample_lines
from tinyjuice.compressors.transforms import Request
from tinyjuice.compressors.tree.nodes import COMMENT, DOCUMENT, ITEM, TEXT, Node, Tree, close
from tinyjuice.limits import MAX_NESTING
from tinyjuice.text.indents import depth_of

_KEY = re.compile(
    r"""(?P<key>"[^"]{0,300}+"|'[^']{0,300}+'"""  # "200"
    r"|k:\{\S{0,300}\}"  # k:{"name":"web"}
    r"|(?:<<|[\w./$@])(?>[\w./$@{}*+-]|:(?=[^\s\d])){0,300}+"  # example.test/name, f:spec; not a.go:12
    r"(?> [^\W\d][\w-]*+){0,3}+)"  # Last Transition Time
    r":(?:\s++(?P<value>.*)|$)"
)
_DASH = re.compile(r"-(?: +|$)")
_DOCUMENT_MARK = re.compile(r"(?:---|\.\.\.)(?: +#.*)? *$")
_OPENS_BLOCK = re.compile(r"(?>[&!]\S*+ *+)*+(?:#.*)?$")  # nothing but an anchor, a tag or a comment
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}$")
_ALIGNED = re.compile(r"[A-Z][\w -]{0,40}: {2,}\S")  # Namespace:    shop
_MIN_LINES = 8
_MAX_ASIDE_LINES = 6  # at either end
_MIN_KEYS = 3
_MIN_KEYED_SHARE = 0.3
_MAX_CODE_SHARE = 0.2
_MAX_STRAY_SHARE = 0.02
_MAX_REPORT_STRAY_SHARE = 0.4  # a report has tables and lists without dashes
_MAX_REPEATED_SHARE = 0.02
_MIN_NESTED_SHARE = 0.1


def looks_like_yaml(request: Request) -> bool:
    lines = request.shared(sample_lines)
    opening = list(islice((line for line in lines if not line.startswith("#")), _MAX_ASIDE_LINES + _MIN_LINES))
    if len(lines) < _MIN_LINES or not any(_KEY.match(line.lstrip(" -")) for line in opening):
        return False
    return not any(map(_is_message, opening[_MAX_ASIDE_LINES:])) and read_yaml("\n".join(lines) + "\n") is not None


def read_yaml(text: str) -> Tree | None:
    lines = text.split("\n")[:-1]
    first, stop = _body(lines)
    is_report = sum(bool(_ALIGNED.match(line)) for line in lines[first : first + _MIN_LINES]) >= _MIN_LINES / 2
    reader = _Reader(sum(len(line) + 1 for line in lines[:first]), is_report)
    for line in lines[first:stop]:
        reader.add(line)
        if len(reader.open) > MAX_NESTING:
            return None
    root = reader.root
    if not reader.is_sound():
        return None
    if len(root.children) == 1 and root.children[0].children:  # a lone document is no record
        _unwrap(root)
    close(root, reader.offset)
    return Tree(text, root, "" if is_report else "YAML")


def _body(lines: list[str]) -> tuple[int, int]:
    """The lines between any messages at either end, such as a warning or stderr."""
    count = len(lines)
    ends = min(_MAX_ASIDE_LINES, count // 2)
    first = max((index + 1 for index in range(ends) if _is_message(lines[index])), default=0)
    return first, min((index for index in range(count - ends, count) if _is_message(lines[index])), default=count)


def _is_message(line: str) -> bool:
    if not line.strip() or line[0] in " \t#" or any(each.match(line) for each in (_DASH, _DOCUMENT_MARK, _ALIGNED)):
        return False
    found = _KEY.match(line)
    return not found or (line[0].isupper() and (found["value"] or "").count(" ") > 2)  # Warning: it is too old


def _unwrap(root: Node) -> None:
    document = root.children.pop()
    if document.children[0].start == document.children[0].stop:
        document.children[0].start = document.start
    else:
        root.adopt(Node(COMMENT, "", document.start, document.stop))
    for child in document.children:
        root.adopt(child)


class _Reader:
    def __init__(self, offset: int, is_report: bool) -> None:
        self.offset, self.is_report = offset, is_report
        self.root = Node("", "", offset, offset)
        self.open: list[tuple[int, Node]] = []  # the document and the nodes that the last line is in, by depth
        self.latest: list[Node] = []  # the nodes of the last line
        self.scalar: Node | None = None  # the open node whose deeper lines are text
        self.keys: set[tuple[Node, str]] = set()
        self.counts: Counter[str] = Counter()

    def is_sound(self) -> bool:
        """Logs have `key: value` lines too, but among other lines, or with no nesting, or with one key many times."""
        counts, lines = self.counts, self.counts["lines"]
        return (
            counts["keyed"] >= max(_MIN_KEYED_SHARE * lines, _MIN_KEYS)
            and counts["top"] > 0
            and counts["continued"] <= 2 * lines
            and counts["code"] <= _MAX_CODE_SHARE * lines
            and counts["nested"] >= _MIN_NESTED_SHARE * lines
            and counts["stray"] <= (_MAX_REPORT_STRAY_SHARE if self.is_report else _MAX_STRAY_SHARE) * lines
            and counts["outside"] + counts["repeated"] <= _MAX_REPEATED_SHARE * lines
        )

    def add(self, line: str) -> None:
        start, self.offset = self.offset, self.offset + len(line) + 1
        content = line.strip()
        continues_comment = content.startswith("#") and self.latest and self.latest[-1].key == COMMENT
        if not content or continues_comment:
            for node in self.latest:
                node.start, node.stop = node.start if node.start < node.stop else self.offset, self.offset
            return
        depth = depth_of(line)
        if self.scalar and depth > self.open[-1][0] + 1 and not (self.is_report and _ALIGNED.match(content)):
            self.counts["continued"] += bool(self.scalar.value)
            self.latest = [self.scalar.adopt(Node(TEXT, content, start, self.offset))]
            return
        self.scalar, self.latest = None, []
        is_mark = _DOCUMENT_MARK.match(line)
        if is_mark or not self.open or self._opens_report(line):
            self.open = [(-1, self.root)]
            self._open(DOCUMENT, start, -1)
        if content.startswith("#"):
            # A comment's indentation closes no block, so it joins the innermost.
            while self.open[-1][1].value:
                self.open.pop()
            self.latest.append(self.open[-1][1].adopt(self._node(COMMENT, content.lstrip("# "), start)))
        elif not is_mark:
            self._add_content(content, start, depth)

    def _opens_report(self, line: str) -> bool:
        """Reports on several things follow one another, each from the same key."""
        members = self.root.children[0].children
        return self.is_report and bool(members) and line.startswith(f"{members[0].key}:")

    def _add_content(self, content: str, start: int, depth: int) -> None:
        while self.open[-1][0] >= depth:
            self.open.pop()
        self.counts["top"] += not self.counts["lines"] and (depth <= 1 or depth % 2)
        self.counts["lines"] += 1
        self.counts["code"] += content.endswith((",", ";", "{"))
        self.counts["nested"] += depth > 0 or len(self.root.children) > 1
        while dash := _DASH.match(content):
            self._open(ITEM, start, depth)
            content = content[dash.end() :]
            depth += 2 * dash.end() - 1 + bool(_DASH.match(content))
        if found := _KEY.match(content):
            place = (self.open[-1][1], found["key"])
            self.counts["keyed"] += 1
            self.counts["repeated"] += place in self.keys and not (self.is_report and depth)
            self.keys.add(place)
            self._set_value(self._open(found["key"].strip("\"'"), start, depth), found["value"] or "")
        elif self.latest and self.latest[-1].key == ITEM:
            self._set_value(self.latest[-1], content)
        else:
            self.counts["stray" if depth else "outside"] += 1
            self.latest.append(self.open[-1][1].adopt(self._node(TEXT, content, start)))

    def _set_value(self, node: Node, value: str) -> None:
        if not _OPENS_BLOCK.match(value):
            self.scalar = node
            is_quoted = len(value) > 2 and value[0] == value[-1] and value[0] in "\"'"
            node.value = "" if _BLOCK_SCALAR.match(value) else value[1:-1] if is_quoted else value

    def _open(self, key: str, start: int, depth: int) -> Node:
        node = self.open[-1][1].adopt(self._node(key, "", start))
        self.open.append((depth, node))
        self.latest.append(node)
        return node

    def _node(self, key: str, value: str, start: int) -> Node:
        """The first node of a line has its text."""
        return Node(key, value, self.offset if self.latest else start, self.offset)
