"""The tree that a package manager draws: npm ls, pnpm list, cargo tree, uv tree."""

import re

from tinyjuice.compressors.plain import sample_lines
from tinyjuice.compressors.transforms import Request
from tinyjuice.compressors.tree.indented import nest
from tinyjuice.compressors.tree.nodes import Tree

_BRANCH = re.compile(r"(?P<indent>[│| ]*+)(?:[├└]─[─┬]|[+`|]--) (?P<rest>\S.*)")  # │ ├─┬ ajv@8.1.0, +-- ajv@8.1.0
_PACKAGE = re.compile(
    r"\S+@\S+"  # ajv@8.1.0
    r"|\S+ v?\d+\.\d\S*"  # serde v1.0.2
)
_HEADING = re.compile(r"[│| ]*+\[[\w-]+\]$")  # [dev-dependencies]
_MIN_LINES = 8
_MIN_SHARE = 0.8
_MAX_PREAMBLE_LINES = 12
_MAX_ASIDE_LINES = 40
_LINE_CHARS = 300


def looks_like_dependencies(request: Request) -> bool:
    lines = request.shared(sample_lines)
    if not any(map(_BRANCH.match, lines[:_MAX_PREAMBLE_LINES])):
        return False
    branches = [line[:_LINE_CHARS] for line in lines if _BRANCH.match(line)]
    least = max(_MIN_SHARE * len(lines), _MIN_LINES)
    return len(branches) >= least and sum(bool(_PACKAGE.search(line)) for line in branches) >= least


def read_dependencies(text: str) -> Tree | None:
    root = nest(text, _BRANCH, _node)
    if root is None or text.count("\n", root.end) > _MAX_ASIDE_LINES:
        return None
    starts = [node.start for node in root.walk() if node.key == "package"]
    return Tree(text, root, "", has_fields=False, entries=[*starts, root.end], entry_nouns=("package", "packages"))


def _node(line: str) -> tuple[int, str, str] | None:
    """The value is what is said of the package, such as "deduped" or "invalid", so that a rare remark stands out."""
    if branch := _BRANCH.match(line):
        return len(branch["indent"]) + 2, "package", _PACKAGE.sub("", branch["rest"][:_LINE_CHARS]).strip()
    if _HEADING.match(line):
        return line.index("[") + 1, "group", ""
    return (0, "package", "") if _PACKAGE.match(line[:_LINE_CHARS]) else None
