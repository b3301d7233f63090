"""The sections of program output: the lines that title them other than by indentation, and how far each reaches."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress, takewhile

_STEP, TEST = "step", "test"

_RULE = r"[-=_*#~+─━═⎯]"
_STYLES = {
    _STEP: (
        r"##\[group\]Run |##\[section\]Starting: |\$ \S|\[Pipeline\] (?:sh|bat) *$",  # a CI job's or a script's command
    ),
    "commit": (r"commit [0-9a-f]{7,64}(?: |$)", r"From [0-9a-f]{40} "),
    "commit_end": (r"-- $",),  # signs a patch, with git's version under it
    "diff": (r"diff \S+ \S", r"Index: \S"),
    "file": (r"\+\+\+ \S", r"--- [^\s\d]\S*\t"),
    "hunk": (r"@@+ -\d", r"\d+(?:,\d+)?[acd]\d+(?:,\d+)? *$", r"\*{15}(?: |$)"),  # unified, normal and context
    TEST: (r"=== (?:RUN|CONT|NAME) ", r"\[ RUN +\] "),
    "test_end": (r"--- (?:PASS|FAIL|SKIP): ", r"\[ +(?:OK|FAILED|SKIPPED) +\] "),
    "ruled": (
        rf"{_RULE}{{2,}}[<\[]? ?[^\s\-=_*#~+─━═⎯].*{_RULE}{{2}} *$",  # === FAILURES ===, ==> a.log <==
        r"_ [^\s_].* _ *$",  # _ a name as wide as the terminal _
        rf"{_RULE}{{8,}} \S|==> \S",  # ************* Module cart
        r"-\[ .* \]",  # -[ RECORD 1 ]---
    ),
    "trailed": (r"[A-Z]{4,} .*[\]A-Z] \*{3,} *$",),  # TASK [install] ***
    "stage": (
        r"Step \d+/\d+ : |STEP \d+/\d+: |#\d+ \[",  # of a container's build
        r"> Task :|> \S+@\d\S* \S|##\[group\]",  # Gradle's task, and npm's "> shop@1.0.0 test"
        r"g?make(?:\[\d+\])?: Entering directory",
    ),
    "stage_end": (r"##\[endgroup\]", r"g?make(?:\[\d+\])?: Leaving directory"),
    "bracketed": (r"\[[A-Za-z][^\[\]]{0,80}\] *$",),  # [database]
    "hashed": (r"#{1,6} \S",),  # ## Results
    "caption": (r" {1,4}# \S",),  # a comment over a block, as in "  # db.main will be destroyed"
    "stanza": (r"(?:Name|Package|ID|Id): +\S",),  # the first line of a record that has no indentation
    "document": (r"--- *$",),
    "underline": (r"(?:={4,}|-{4,}[-+ ]*) *$",),
}
OPENINGS = "|".join(f"(?:{pattern})" for patterns in _STYLES.values() for pattern in patterns)
"""Matches the start of every line that `find_sections` has a use for."""
_STYLE = re.compile("|".join(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in _STYLES.items()))
_FILE_HEADER = re.compile(
    r"diff |index |={20,}$"  # the last is under Subversion's "Index:"
    r"|(?:old|new|deleted) (?:mode|file)|(?:dis)?similarity |(?:rename|copy) (?:from|to) |Binary files "
)
_IN_DIFF = re.compile(
    r"(?!--- (?:PASS|FAIL|SKIP)|-{4,} \w|diff )"  # a test's verdict, a banner and the next file are not
    rf"(?:[-+ <>!\\*@]|$|\d[\d,]*[acd]\d|{_FILE_HEADER.pattern})"  # a row of any format, or a hunk's head
)
_NEEDS_BLANK_ABOVE = ("hashed", "caption", "stanza", "bracketed")  # or else they are comments, a field and a tag
_DIFF_STYLES = ("diff", "hunk")
_RECURRING, _RULED_BRIEFLY = "recurring", "ruled"
_TITLE_CHARS = 300
_BANNER_CHARS = 70
_DEEPEST = 6


@dataclass(slots=True)
class Section:
    title: int
    stop: int
    outer: "Section | None" = None
    style: str = ""

    @property
    def is_diff(self) -> bool:
        return self.style in _DIFF_STYLES

    @property
    def holds_runs(self) -> bool:
        """Whether a run's verdict may be its own, as in a CI step or one turn of a loop over packages."""
        return self.style in (_STEP, _RECURRING)


def may_be_title(line: str) -> bool:
    return _STYLE.match(line, 0, _TITLE_CHARS) is not None


def find_sections(
    read: Callable[[int], str], count: int, candidates: Iterable[int], ends: set[int], recurring: Mapping[int, int]
) -> list[Section]:
    """Of `count` lines, in order. `recurring` has titles that were told by other means, each with its furthest stop.

    Styles nest in the order in which they are met, so a title closes the open section of its own style. A line in
    `ends`, such as a run's totals, closes every section that does not hold a whole run.
    """
    sections: list[Section] = []
    enclosing: list[Section] = []

    def close(depth: int, stop: int) -> None:
        for section in enclosing[depth:]:
            section.stop = min(section.stop, stop)
        del enclosing[depth:]

    for index in sorted({*candidates, *ends, *recurring}):
        while enclosing and enclosing[-1].stop <= index:
            enclosing.pop()
        if index in ends:
            close(sum(1 for _ in takewhile(lambda section: section.holds_runs, enclosing)), index)
            continue
        diff_stop = max((section.stop for section in enclosing if section.is_diff), default=0)
        title, style = _title_at(read, index, is_in_diff=bool(diff_stop))
        if index in recurring and not diff_stop and (not style or style.startswith(_RULED_BRIEFLY)):
            title, style = index, _RECURRING
        if not style:
            continue
        styles, own = [section.style for section in enclosing], style.removesuffix("_end")
        if style == _STEP:
            close(0, title)
        elif own in styles:
            close(styles.index(own), title)
        elif style == own:
            close(_DEEPEST, title)
        if style == own:
            stop = recurring[index] if style == _RECURRING else _stop(read, title, style, count, diff_stop)
            sections.append(Section(title, stop, enclosing[-1] if enclosing else None, style))
            enclosing.append(sections[-1])
    return sections


def starts_step(line: str) -> bool:
    found = _STYLE.match(line, 0, _TITLE_CHARS)
    return found is not None and found.lastgroup == _STEP


def _stop(read: Callable[[int], str], title: int, style: str, count: int, diff_stop: int) -> int:
    """Where a section ends if no other title closes it first."""
    if style in _DIFF_STYLES:
        return diff_stop or _diff_stop(read, title, count)
    return _caption_stop(read, title, count) if style == "caption" else count


def _title_at(read: Callable[[int], str], index: int, *, is_in_diff: bool) -> tuple[int, str]:
    """The line that titles a section, which is the one above an underline, and its style. No style is no title."""
    line = read(index)
    found = _STYLE.match(line, 0, _TITLE_CHARS)
    style = (found.lastgroup or "") if found else ""
    above = read(index - 1).strip() if index else ""
    if style == "file":
        return _file_title(read, index, is_in_diff)
    if is_in_diff:
        return index, style if style in _DIFF_STYLES else ""
    if style == "underline":
        is_alone = index < 2 or not any(map(str.isalnum, read(index - 2)))
        return index - 1, f"underline {line[0]}" if is_alone and any(map(str.isalnum, above)) else ""
    if style in _NEEDS_BLANK_ABOVE and above and not (above.startswith("#") and style == "hashed"):
        return index, ""
    if style == "ruled":  # "== a ==" and "-- b --" differ, and a banner as wide as the terminal from both
        return index, f"{'banner' if len(line) >= _BANNER_CHARS else _RULED_BRIEFLY} {line[0]}"
    if style in ("trailed", "hashed"):  # as do "PLAY ***" and "TASK ***", and "#" and "##"
        return index, f"{style} {line.split()[0]}"
    return index, style


def _file_title(read: Callable[[int], str], index: int, is_in_diff: bool) -> tuple[int, str]:
    """A file with no "diff" line is named by the second of a pair, "---" and "+++" or "***" and "---"."""
    line = read(index)
    if not index or not read(index - 1).startswith("--- " if line[0] == "+" else "*** "):
        return index, ""
    if is_in_diff and _FILE_HEADER.match(read(index - 2)):
        return index, ""
    return (index - 1 if line[4:].startswith("/dev/null") else index), "diff"


def _caption_stop(read: Callable[[int], str], title: int, count: int) -> int:
    """The block may have blank lines in it, and a sign in its margin."""
    depth = read(title).index("#")
    is_next = (not read(index - 1).strip() and read(index)[: depth + 1].strip() for index in range(title + 1, count))
    return next(compress(range(title + 1, count), is_next), count)


def _diff_stop(read: Callable[[int], str], title: int, count: int) -> int:
    """Two blank lines end a diff; one may be a row of context that lost its space."""
    for index in range(title + 1, count):
        line = read(index)
        is_signature = line == "-- " and index + 1 < count and read(index + 1)[:1].isdigit()
        if is_signature or not _IN_DIFF.match(line) or not (line or read(index - 1)):
            return index
    return count
