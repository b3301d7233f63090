"""Changes that a reader of a diff would skip, each with the reason that its gap gives."""

import re
from dataclasses import dataclass

from tinyjuice.compressors.diff.parse import File
from tinyjuice.text.paths import has_role

_GENERATED_BANNER = re.compile(r"^[ +-]\s*(?://|#|/?\*|--|<!--).{0,200}(?:@generated|DO NOT EDIT)", re.MULTILINE)
_FROM_THE_TOP = re.compile(r"@@ -[01][, ]")
_BANNER_CHARS = 600
_MINIFIED_LINE_CHARS = 2000
_SHORT_DELETION_LINES = 30
_SIDES = [re.compile(rf"^[{signs}](.*)", re.MULTILINE) for signs in (" <-", " >+")]


@dataclass(slots=True)
class Reasons:
    files: list[str]
    """Why each file's changes are skipped, or ""."""
    hunks: set[int]
    """The starts of whitespace-only hunks."""


def skip_reason(text: str, file: File) -> str:
    if not file.hunks:
        return ""
    if has_role(file.path, "lock"):
        return "lock file"
    top = _FROM_THE_TOP.match(text, file.body) and text[file.body : min(file.body + _BANNER_CHARS, file.stop)]
    if has_role(file.path, "built") or (top and _GENERATED_BANNER.search(top)):
        return "generated"
    minified = file.stop - file.body > _MINIFIED_LINE_CHARS * (file.added + file.removed)
    if minified and file.path.endswith((".js", ".mjs", ".cjs", ".css", ".svg")):
        return "minified"
    return "deleted file" if "deleted" in file.facts and file.removed > _SHORT_DELETION_LINES else ""


def changes_only_whitespace(text: str, start: int, stop: int) -> bool:
    body = text[text.index("\n", start) + 1 : stop].replace("\n---\n", "\n" if text[start].isdigit() else "\n---\n")
    old, new = ("".join("".join(side.findall(body)).split()) for side in _SIDES)
    return old == new
