"""Split a diff into commits, files and hunks by offset: git's format, plain unified, and the normal format."""

import re
from dataclasses import dataclass, field

from tinyjuice.compressors.plain import Plain, sample_lines
from tinyjuice.compressors.transforms import Request

_MAX_PREAMBLE_LINES = 6
_MAX_ASIDE_LINES = 40
_MAX_CHAINED_LINES = 5000
_MAX_ASIDE_SHARE = 0.2  # with more other text than this, the diff is part of a log

_NORMAL = r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?"  # 3,5c3
_OPENING = re.compile(
    rf"diff \S|--- \S|Index: |Only in |Binary files |{_NORMAL}$"
    r"|commit [0-9a-f]{7}|From [0-9a-f]{40} |[0-9a-f]{7,64} \S|tag \S+$"  # git log, format-patch, --oneline, show
    r"| \S.{0,300} \| +(?:\d|Bin)"  # " a.py | 12 ++--", from --stat
)
_FILE = re.compile(
    r"(?:Index: .+\n=+\n)?(?:diff (?P<names>.+)\n"  # diff --git a/x b/x
    r"(?P<extended>(?>(?:index|old mode|new mode|new file|deleted file|(?:dis)?similarity|rename|copy|mode) .*\n)*+))?"
    r"(?:--- (?P<old>.+)\n\+\+\+ (?P<new>.+)\n(?=@@|diff |\Z))?"
    r"(?P<binary>Binary files .+ differ\n|GIT binary patch\n)?"
)
_BINARY_DATA = re.compile(r"(?>(?:literal|delta) \d+\n(?>\S+\n)*+\n?)*+")
_LONE = re.compile(r"(?:Only in .+: .+|Files .+ differ|Common subdirectories: .+|Submodule \S+ .+)\n")
_REMOVED = r"-(?!-- .+\n\+\+\+ .+\n@@|- \n\d).*\n"  # not the next file's "--- a/x", nor the "-- " that signs a patch
_HUNK = re.compile(rf"@@+ -\d.*\n(?>[ +\\].*\n|{_REMOVED}|\n(?=[ +-]))*+|{_NORMAL}\n(?>[<>\\].*\n|---\n)++")
_COMMIT = re.compile(
    r"\n*+(?:commit [0-9a-f]{7}.*\n(?>[A-Z][\w-]*:.*\n| .*\n|\n|---\n)*+"  # git log: "Author: ", then the message
    r"|(?:-- \n.*\n+)?From [0-9a-f]{40} .*\n(?>(?!diff -).*\n)*+"  # format-patch, after the last one's signature
    r"|[0-9a-f]{7,64} .*\n(?=diff -|[0-9a-f]{7,64} |\Z))"  # git log --oneline
)
_STAT = re.compile(r"(?> \S.* \| +(?:\d|Bin).*\n)++ \d+ files? changed.*\n\n*")  # all that --stat prints
_GIT_FILE = re.compile(r"^(?:\x1b\[\d*m)?diff --git ", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n+")
_MOVED = re.compile(r"^(rename|copy) from (.+)\n\1 to (.+)", re.MULTILINE)
_MODE = re.compile(r"^old mode (\d+)\nnew mode (\d+)", re.MULTILINE)
_PREFIX = re.compile(r'^("?)[abciow]/')  # b/, or i/ and w/ under diff.mnemonicPrefix


@dataclass(slots=True)
class File:
    path: str
    facts: str
    """What happened to it beyond changed lines, such as "renamed from a.py"."""
    start: int
    body: int
    stop: int
    commit: int | None
    hunks: list[tuple[int, int]] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    skipped: str = ""
    """Why a reader would skip its changes, such as "lock file"."""

    @property
    def counts(self) -> str:
        return f"+{self.added} -{self.removed} {self.facts}".removesuffix(" ") if self.hunks else self.facts


@dataclass(slots=True)
class Diff:
    plain: Plain
    files: list[File] = field(default_factory=list)
    commits: list[tuple[int, int]] = field(default_factory=list)
    asides: list[tuple[int, int]] = field(default_factory=list)
    whitespace_hunks: set[int] = field(default_factory=set)
    """The starts of the hunks that change only white space, if the caller ignores it."""


def read_diff(request: Request) -> Diff | None:
    is_chained = _is_part_of_a_chain(request)
    if not is_chained and not any(map(_OPENING.match, sample_lines(request)[:_MAX_PREAMBLE_LINES])):
        return None
    diff = Diff(Plain(request))
    text, at = diff.plain.text, 0
    while at < len(text):
        if (file := _read_file(text, at, len(diff.commits) - 1 if diff.commits else None)) is not None:
            diff.files.append(file)
            at = file.stop
        elif commit := _COMMIT.match(text, at):
            diff.commits.append(commit.span())
            at = commit.end()
        elif not diff.files and not diff.asides and (stat := _STAT.match(text, at)):
            at = stat.end()  # the files' own lines repeat it
        elif blank := _BLANK_LINES.match(text, at):
            at = blank.end()
        elif len(diff.asides) < (_MAX_CHAINED_LINES if is_chained else _MAX_ASIDE_LINES):
            start, at = at, text.index("\n", at) + 1
            diff.asides.append((start, at))
        else:
            return None
    is_most = is_chained or sum(stop - start for start, stop in diff.asides) <= _MAX_ASIDE_SHARE * len(text)
    return diff if is_most and any(file.hunks or file.facts for file in diff.files) else None


def _is_part_of_a_chain(request: Request) -> bool:
    """In `git status && git diff`, the other text is another command's, however much of it there is."""
    is_all_logs = request.rule is not None and request.rule.kind == "log"
    return len(request.chain.parts) > 1 and not is_all_logs and _GIT_FILE.search(request.text) is not None


def _read_file(text: str, start: int, commit: int | None) -> File | None:
    if lone := _LONE.match(text, start):
        return File(lone[0].rstrip(), "", start, lone.end(), lone.end(), commit)
    header = _FILE.match(text, start)
    assert header
    file = File(*_path_and_facts(header), start, header.end(), header.end(), commit)
    if header["binary"] and (data := _BINARY_DATA.match(text, file.stop)):
        file.stop = data.end()
    while hunk := _HUNK.match(text, file.stop):
        file.hunks.append(hunk.span())
        file.stop = hunk.end()
        added, removed = changed_lines(text, *hunk.span(), hunk.start())
        file.added += added
        file.removed += removed
    return file if file.hunks or file.facts else None


def changed_lines(text: str, start: int, stop: int, hunk: int) -> tuple[int, int]:
    """Lines added and removed that begin after `start` and before `stop`, in the hunk that opens at `hunk`."""
    if text[hunk].isdigit():
        return text.count("\n>", start, stop), text.count("\n<", start, stop)
    added, removed = text.count("\n+", start, stop), text.count("\n-", start, stop)
    if text.startswith("@@@", hunk):  # a merge has a column for each parent
        return added + text.count("\n +", start, stop), removed + text.count("\n -", start, stop)
    return added, removed


def _path_and_facts(header: re.Match[str]) -> tuple[str, str]:
    names, extended = header["names"] or "", header["extended"] or ""
    old, new = ((header[side] or "").partition("\t")[0] for side in ("old", "new"))
    facts = []
    if "new file" in extended or old == "/dev/null":
        facts.append("new file")
    if "deleted file" in extended or new == "/dev/null":
        facts.append("deleted")
    if mode := _MODE.search(extended):
        facts.append(f"mode {mode[1]} to {mode[2]}")
    if header["binary"]:
        facts.append("binary")
    if moved := _MOVED.search(extended):
        return moved[3], ", ".join([f"{'renamed' if moved[1] == 'rename' else 'copied'} from {moved[2]}", *facts])
    path = old if new == "/dev/null" else new
    if names.startswith("--git "):
        both = names.removeprefix("--git ")
        half = len(both) // 2
        path = path or both[half + 1 :]
        path = path if both[:half] == both[half + 1 :] else _PREFIX.sub(r"\1", path)
    elif names.startswith(("--cc ", "--combined ")):
        path = names.partition(" ")[2]
    elif old != new and "/dev/null" not in (old, new) and (old.partition("/")[2] or old) != new.partition("/")[2]:
        facts.append(f"against {old}")
    return path or (f"diff {names}" if names else (header["binary"] or "").rstrip()), ", ".join(facts)
