"""One hunk of a diff, in any style, and how that style marks the lines that it adds and removes."""

import re
from functools import cache
from typing import NamedTuple


class Style:
    def __init__(self, added: str, removed: str, columns: int) -> None:
        """The patterns match at the start of a line. `columns` is the width of the sign before a line's own text."""
        self.added, self.removed, self.columns = added, removed, columns
        self._at_start = re.compile(added), re.compile(removed)
        self._after_line_end = re.compile(rf"\n(?={added})"), re.compile(rf"\n(?={removed})")

    def sign(self, text: str, start: int) -> str:
        """Of the line at `start`: "+" if it adds, "-" if it only removes, else " "."""
        added, removed = self._at_start
        return "+" if added.match(text, start) else "-" if removed.match(text, start) else " "

    def count(self, text: str, start: int, stop: int) -> tuple[int, int]:
        """The lines added and removed from `start`, which follows a line end, to `stop`."""
        added, removed = self._after_line_end
        return len(added.findall(text, start - 1, stop)), len(removed.findall(text, start - 1, stop))


UNIFIED = Style(r"\+", "-", 1)
NORMAL = Style(">", "<", 2)
WORDS = Style(r".*?\{\+", r".*?\[-", 0)  # git diff --word-diff: "limit = [-1-]{+2+}"
# `diff -c` prints a hunk's old lines and then its new ones. Each half is a hunk here, since "!" needs its own header.
_OLD_HALF = Style("(?!)", "[-!]", 2)
_NEW_HALF = Style("[+!]", "(?!)", 2)

NORMAL_HEADER = r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?"  # 3,5c3
_REMOVED = (
    r"-(?!-- .+\n\+\+\+ .+\n@@"  # not the next file's "--- a/x"
    r"|- \n\d"  # nor the "-- " that signs a patch
    r"|-{71}\n(?:r\d+ \||\Z)).*\n"  # nor the rule between svn's revisions
)
_SIGNED_LINES = rf"(?>[ +\\].*\n|{_REMOVED}|~\n|\n(?=[ +-]))*+"  # "~" ends a line in --word-diff=porcelain
_HALF_LINES = r"(?>[-+! \\] .*\n)*+"
_UNIFIED = re.compile(rf"((?P<ats>@@+) -\d+(?:,(?P<old>\d{{1,9}}))?.*\n){_SIGNED_LINES}")
_OTHERS = [
    (NORMAL, re.compile(rf"({NORMAL_HEADER}\n)(?>[<>\\].*\n|---\n)++")),
    (_OLD_HALF, re.compile(rf"(\*{{15}}.*\n\*\*\* [\d,]+ \*{{4}}\n){_HALF_LINES}")),
    (_NEW_HALF, re.compile(rf"(--- [\d,]+ ----\n){_HALF_LINES}")),
    (UNIFIED, re.compile(rf"((?:Added|Modified|Deleted): \S+\n## .*\n){_SIGNED_LINES}")),  # an svn property
]
_AFTER_HUNK = (
    r"@@ -\d"  # the next hunk
    r"|diff -|Index: |--- .+\n\+\+\+ "  # or file
    r"|\n?commit [0-9a-f]{7}|(?:-- \n.*\n+)?From [0-9a-f]{40} |[0-9a-f]{7,64} .*\n\n?diff --git "  # or commit
)
_UNSIGNED_LINES = re.compile(rf"(?>(?!{_AFTER_HUNK}).*\n)*+")
_SAMPLE_CHARS = 2**16
_CHANGED_WORDS = re.compile(r"\[-.{1,400}?-\]|\{\+.{1,400}?\+\}")


class Hunk(NamedTuple):
    start: int
    body: int
    stop: int
    style: Style


def read_hunk(text: str, start: int) -> Hunk | None:
    if found := _UNIFIED.match(text, start):
        if (parents := len(found["ats"]) - 1) > 1:
            return Hunk(start, found.end(1), found.end(), _merge_style(parents))
        signed = Hunk(start, found.end(1), found.end(), UNIFIED)
        return _as_words(text, signed, int(found["old"] or 1)) or signed
    for style, pattern in _OTHERS:
        if found := pattern.match(text, start):
            return Hunk(start, found.end(1), found.end(), style)
    return None


@cache
def _merge_style(parents: int) -> Style:
    """A merge has a column for each parent."""
    return Style(rf" {{0,{parents - 1}}}\+", rf" {{0,{parents - 1}}}-", parents)


def _as_words(text: str, signed: Hunk, old_lines: int) -> Hunk | None:
    """A word diff has the same header, but its lines have no signs, so they do not add up to what the header says."""
    added, removed, context = (text.count(f"\n{sign}", signed.body - 1, signed.stop) for sign in "+- ")
    if (added or removed) and removed + context == old_lines:
        return None
    lines = _UNSIGNED_LINES.match(text, signed.body)
    assert lines
    is_all_signed = (added or removed) and signed.stop >= lines.end()  # cut short, or --word-diff=porcelain
    if is_all_signed or not _CHANGED_WORDS.search(text, signed.body, min(lines.end(), signed.body + _SAMPLE_CHARS)):
        return None
    return Hunk(signed.start, signed.body, lines.end(), WORDS)
