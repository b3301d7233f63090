"""Split a diff into commits, files and hunks by offset, as git, diff, Mercurial and Subversion print it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tinyjuice.text.commits import NODE, ONE_LINE_ENTRY
from tinyjuice.text.hunks import NORMAL_HEADER, Hunk, read_hunk

_MAX_PREAMBLE_LINES = 6
_MAX_ASIDE_LINES = 40
_MAX_MIXED_LINES = 5000
_MAX_ASIDE_SHARE = 0.2  # with more other text than this, the diff is part of a log

_OPENING = re.compile(
    rf"diff \S|--- \S|Index: |Only in |Binary files |{NORMAL_HEADER}$"
    r"|commit [0-9a-f]{7}|From [0-9a-f]{40} |[0-9a-f]{7,64} \S|tag \S+$"  # git log, format-patch, --oneline, show
    r"|changeset: +\d+:|# HG changeset patch|r\d+ \| "  # hg log, hg export, svn log
    r"| \S.{0,300} \| +(?:\d|Bin)"  # " a.py | 12 ++--", from --stat
)
_GIT_FILE = re.compile(r"^(?:\x1b\[\d*m)?diff --git ", re.MULTILINE)
_FILE = re.compile(
    r"(?:Index: (?P<index>.+)\n=+\n)?(?:diff (?P<names>.+)\n"  # diff --git a/x b/x
    r"(?P<extended>(?>(?:index|old mode|new mode|new file|deleted file|(?:dis)?similarity|rename|copy|mode) .*\n)*+))?"
    r"(?:(?:---|\*\*\*) (?P<old>.+)\n(?:\+\+\+|---) (?P<new>.+)\n(?=@@|\*{15}|diff |Index: |\nProperty |\Z))?"
    r"(?P<binary>Binary files? .+ (?:differ|has changed)\n|GIT binary patch\n|Cannot display: .+\nsvn:mime-type .+\n)?"
    r"(?:\n?Property changes on: (?P<properties>.+)\n_+\n)?"
)
_BINARY_DATA = re.compile(r"(?>(?:literal|delta) \d+\n(?>\S+\n)*+\n?)*+")
_LONE = re.compile(r"(?:Only in .+: .+|Files .+ differ|Common subdirectories: .+|Submodule \S+ .+)\n")
_ABOUT_FILES = (
    r" (?![MADRT] [^ |]).*\n|\n|---\n"  # a message and --stat, but not " M a.py" from a `git status` after it
    r"|:+\d{6} .*\n"  # --raw
    r"|[\d-]+\t[\d-]+\t.*\n"  # --numstat
)
_UP_TO_A_FILE = (
    r"(?>(?!diff (?:--git|--cc|-r) |Index: |From [0-9a-f]{40} |changeset: |# HG changeset|-{72}\nr\d).*\n)*+"
)
_COMMIT = re.compile(
    rf"\n*+{NODE}(?:commit (?:[-<>=+] )?[0-9a-f]{{7}}.*\n"
    rf"(?>[A-Z][\w-]*(?: \(.*\))?:.*\n|(?:tree|parent|author|committer|gpgsig|gpg:) .*\n|{_ABOUT_FILES})*+"  # git log
    rf"|(?:-- \n.*\n+)?From [0-9a-f]{{40}} .*\n{_UP_TO_A_FILE}"  # format-patch, after the last one's signature
    rf"|(?:changeset: +\d+:|# HG changeset patch|-{{72}}\nr\d+ \| ).*\n{_UP_TO_A_FILE}"  # hg log, hg export, svn log
    rf"|[0-9a-f]{{7,64}} .*\n(?>{_ABOUT_FILES})*+(?=diff -|{NODE}[0-9a-f]{{7,64}} |\Z))"  # git log --oneline
)
_FULL_HEADER = re.compile(rf"\n*+{NODE}commit [0-9a-f]{{7}}.*\n(?:Merge: .*\n)?Author: ")
_GIT_FILES = ("diff --git ", "diff --cc ", "diff --combined ")
_GIT_REMARKS = ("warning: ", "* Unmerged path ")
_STAT = re.compile(r"(?> \S.* \| +(?:\d|Bin).*\n)++ \d+ files? changed.*\n\n*")  # all that --stat prints
_BLANK_LINES = re.compile(r"\n+")
_MOVED = re.compile(r"^(rename|copy) from (.+)\n\1 to (.+)", re.MULTILINE)
_MODE = re.compile(r"^old mode (\d+)\nnew mode (\d+)", re.MULTILINE)
_PREFIX = re.compile(r'^("?)[abciow12]/')  # b/, or i/ and w/ under diff.mnemonicPrefix
_OPERAND = re.compile(r'"(?>[^"\\]|\\.)*+"|\S+')
_HG_NAME = re.compile(r"(?:-r [0-9a-f]{12} )+(.+)")  # diff -r b4899f8eb319 a.py
_NO_FILE = re.compile(r"/dev/null(?:\t.*)?|.*\t\(nonexistent\)")


@dataclass(slots=True)
class File:
    path: str
    start: int
    body: int
    stop: int
    commit: int | None
    facts: str = ""
    """What happened to it beyond changed lines, such as "renamed from a.py"."""
    old_path: str = ""
    """If it had another."""
    hunks: list[Hunk] = field(default_factory=list)
    added: int = 0
    removed: int = 0

    @property
    def counts(self) -> str:
        return f"+{self.added} -{self.removed} {self.facts}".removesuffix(" ") if self.hunks else self.facts


@dataclass(slots=True)
class Parts:
    files: list[File] = field(default_factory=list)
    commits: list[tuple[int, int]] = field(default_factory=list)
    """Each one's header and message."""
    asides: list[tuple[int, int]] = field(default_factory=list)
    """The lines that are no part of the diff."""


def opens_as_diff(first_lines: Sequence[str]) -> bool:
    return any(map(_OPENING.match, first_lines[:_MAX_PREAMBLE_LINES]))


def holds_git_diff(text: str) -> bool:
    return "diff --git " in text and _GIT_FILE.search(text) is not None


def split_diff(text: str, *, is_mixed: bool, entry: re.Pattern[str] | None = None) -> Parts | None:
    """`text` has no colour or CRLF, and ends with a line end. Unless it `is_mixed`, most of it must be a diff.

    `entry` matches the start of a commit, in a log whose format is its caller's own.
    """
    parts, at = Parts(), 0
    owner = None
    while at < len(text):
        if (file := _read_file(text, at, owner)) is not None:
            parts.files.append(file)
            at = file.stop
        elif stop := _commit_stop(text, at, entry):
            owner = None if _is_followed_by_another_diff(text, at, stop) else len(parts.commits)
            parts.commits.append((at, stop))
            at = stop
        elif not parts.files and not parts.asides and (stat := _STAT.match(text, at)):
            at = stat.end()  # the files' own lines repeat it
        elif blank := _BLANK_LINES.match(text, at):
            at = blank.end()
        elif len(parts.asides) < (_MAX_MIXED_LINES if is_mixed else _MAX_ASIDE_LINES):
            start, at = at, text.index("\n", at) + 1
            parts.asides.append((start, at))
            if not text.startswith(_GIT_REMARKS, start):
                owner = None  # the line may be another command's, or head a commit in an unknown format
        else:
            return None
    is_most = is_mixed or sum(stop - start for start, stop in parts.asides) <= _MAX_ASIDE_SHARE * len(text)
    _set_aside_a_list(text, parts)
    return parts if is_most and any(file.hunks or file.facts for file in parts.files) else None


def _commit_stop(text: str, start: int, entry: re.Pattern[str] | None) -> int | None:
    """Where the header and message of a commit end, if one starts here."""
    if entry and (head := entry.match(text, start)):
        stop = head.end()
        while stop < len(text) and not text.startswith(_GIT_FILES, stop) and not entry.match(text, stop):
            stop = text.index("\n", stop) + 1
        return stop
    return commit.end() if (commit := _COMMIT.match(text, start)) else None


def _is_followed_by_another_diff(text: str, start: int, stop: int) -> bool:
    """As in `git log -1; git diff`. Git leaves a blank line between a message and its own patch."""
    return _FULL_HEADER.match(text, start) is not None and not text.endswith("\n\n", start, stop)


def _set_aside_a_list(text: str, parts: Parts) -> None:
    """In `git log --oneline; git diff`, only the last commit seems to have changed anything. They are no part of it."""
    last = len(parts.commits) - 1
    is_list = last > 0 and ONE_LINE_ENTRY.match(text, parts.commits[last][0])
    if is_list and all(file.commit in (None, last) for file in parts.files):
        parts.asides, parts.commits = sorted(parts.asides + parts.commits), []
        for file in parts.files:
            file.commit = None


def _read_file(text: str, start: int, commit: int | None) -> File | None:
    if lone := _LONE.match(text, start):
        return File(lone[0].rstrip(), start, lone.end(), lone.end(), commit)
    header = _FILE.match(text, start)
    assert header
    file = File("", start, header.end(), header.end(), commit)
    if header["binary"] and (data := _BINARY_DATA.match(text, file.stop)):
        file.stop = data.end()
    while hunk := read_hunk(text, file.stop):
        file.hunks.append(hunk)
        file.stop = hunk.stop
        added, removed = hunk.style.count(text, hunk.body, hunk.stop)
        file.added += added
        file.removed += removed
    if file.stop == start:
        return None
    file.old_path, file.path = _paths(header)
    file.facts = ", ".join(_facts(header, file))
    return file if file.hunks or file.facts else None


def _facts(header: re.Match[str], file: File) -> list[str]:
    extended = header["extended"] or ""
    facts = []
    if moved := _MOVED.search(extended):
        facts.append(f"{'renamed' if moved[1] == 'rename' else 'copied'} from {file.old_path}")
    if "new file" in extended or _NO_FILE.fullmatch(header["old"] or ""):
        facts.append("new file")
    if "deleted file" in extended or _NO_FILE.fullmatch(header["new"] or ""):
        facts.append("deleted")
    if mode := _MODE.search(extended):
        facts.append(f"mode {mode[1]} to {mode[2]}")
    if header["binary"]:
        facts.append("binary")
    if header["properties"]:
        facts.append("properties")
    old, new = file.old_path, file.path
    if old and not moved and (old.partition("/")[2] or old) != new.partition("/")[2]:  # more than old/x and new/x
        facts.append(f"against {old}")
    return facts


def _paths(header: re.Match[str]) -> tuple[str, str]:
    """The old path, or "" if it is the same, and the path."""
    names = header["names"] or ""
    if moved := _MOVED.search(header["extended"] or ""):
        return _unquoted(moved[2]), _unquoted(moved[3])
    if named := header["index"] or header["properties"]:
        return "", named
    if names.startswith(("--cc ", "--combined ")):
        return "", _unquoted(names.partition(" ")[2])
    if in_hg := _HG_NAME.fullmatch(names):
        return "", in_hg[1]
    sides = [side.partition("\t")[0] for side in header.group("old", "new") if side and not _NO_FILE.fullmatch(side)]
    if names.startswith("--git "):
        both = names.removeprefix("--git ")
        half = len(both) // 2
        path = sides[-1] if sides else both[half + 1 :]
        return "", _unquoted(path if both[:half] == both[half + 1 :] else _PREFIX.sub(r"\1", path))
    sides = [_unquoted(side) for side in sides or _OPERAND.findall(names)[-2:]]
    if not sides:
        return "", (header["binary"] or "").rstrip()
    old, new = sides[0], sides[-1]
    if (old[:2], new[:2]) == ("a/", "b/") or (len(sides) == 1 and new[:2] in ("a/", "b/")):
        old, new = old[2:], new[2:]
    return old if old != new else "", new


def _unquoted(path: str) -> str:
    """Tools quote a name that has a space or an accent, as in "caf\\303\\251.py"."""
    if len(path) > 2 and path[0] == path[-1] == '"':
        with suppress(UnicodeError):
            data = re.sub(rb"\\([0-3][0-7]{2})", lambda code: bytes([int(code[1], 8)]), path[1:-1].encode())
            if (name := data.decode()).isprintable() and "\\" not in name:
                return name
    return path
