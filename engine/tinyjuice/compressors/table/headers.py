"""Whether a line names columns. With no rule under it, that is told by how it differs from the lines below."""

import re
from collections.abc import Sequence

_MAX_NAME_WORDS = 4
_MAX_NAME_CHARS = 40
_NOT_IN_HEADER = re.compile(
    r"[\t={}<>\"]"  # settings and code
    r"|[:,;](?: |$)"  # error: no file
    r"|::|\d:\d|\w\.[a-z]"  # tests::adds, 12:30, main.go
    r"|(?:^| )(?:\d[\d.]*\w{0,2}|[^\w\s#%/]+)(?: |$)"  # 12, 0.3s, ... and ✓, but not 1K-blocks, # or a lone /
)
_DIGIT = re.compile(r"\d")


def may_be_header(line: str) -> bool:
    """Cheap, since it is asked of the first lines of all text."""
    return "  " in line.strip() and not _NOT_IN_HEADER.search(line)


def is_header(names: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    filled = [name for name in names if name]
    if not rows or len(set(filled)) < len(filled):
        return False
    if any(len(name) > _MAX_NAME_CHARS or len(name.split()) > _MAX_NAME_WORDS for name in filled):
        return False
    columns = list(zip(names, zip(*rows, strict=False), strict=False))
    # INFO or PASSED repeats so in the lines of a log. One letter may be chance, as top's column S has the state S.
    if any(len(name) > 1 and name in cells for name, cells in columns):
        return False
    if "".join(names).isupper() and not all("".join(row).isupper() for row in rows):
        return True
    heads_figures = any(
        name and not _DIGIT.search(name) and 2 * sum(bool(_DIGIT.search(cell)) for cell in cells) > len(cells)
        for name, cells in columns
    )
    return heads_figures and (len(names) > 2 or not any(name[0].islower() for name in filled))
