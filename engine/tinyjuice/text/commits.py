"""A commit's header, as git, Mercurial and Subversion print it, and the one line that stands for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

_SHORT_ID_CHARS = 8
_SHOWN_CHARS = 160  # of a subject, an author or a list of branches
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

GRAPH = r"[ |/\\*_.<>=-]{0,200}"
"""What `git log --graph` draws before a line."""
NODE = r"(?:(?! )[ |/\\_]{0,200}+[*<>=][ |/\\_.-]{1,200}+)?"
"""What it draws before a commit's first line: "| * ", but not a message's "|     * "."""
_NODE = rf"(?P<graph>{NODE})"
_GIT_COMMIT = rf"{_NODE}commit (?:[-<>=+] )?(?P<id>[0-9a-f]{{7,64}})\b(?P<refs>.*)\n"
_ONE_LINE = rf"{_NODE}(?P<id>[0-9a-f]{{7,64}}) (?P<subject>.*)\n"
_SIGNATURE = rf"(?>{GRAPH}(?:gpg:|Good |Primary key).*\n)*+"
LOG_ENTRY = re.compile(
    rf"^{_GIT_COMMIT}(?={_SIGNATURE}{GRAPH}(?:Author: |Merge: |Reflog: |tree [0-9a-f]))", re.MULTILINE
)
"""The first line of a commit in `git log`. A message that quotes one is indented."""
ONE_LINE_ENTRY = re.compile(rf"^{_ONE_LINE}", re.MULTILINE)
"""A commit in `git log --oneline`."""
_HEADS = [
    # "commit 1ec7050 (HEAD -> main)", "Author: dev", a blank line, and the subject
    rf"{_GIT_COMMIT}(?>{GRAPH}[A-Za-z].*\n)*+"
    rf"(?:{GRAPH}\n(?:[ |]*    (?P<subject>.*)\n)?)?",
    # format-patch, after the last one's signature. A long subject is folded.
    r"(?:-- \n.*\n+)?From (?P<id>[0-9a-f]{40,64}) .*\n(?>Subject: (?P<subject>.*(?:\n .*)*)\n|[A-Z][\w-]*:.*\n| .*\n)*",
    # hg log, whose -v has "description:" above the subject
    r"changeset: +\d+:(?P<id>[0-9a-f]+)\n(?>(?:summary: +|description:\n)(?P<subject>.*)\n|[a-z]+: .*\n)*",
    r"# HG changeset patch\n(?>#(?: Node ID (?P<id>\w+)|.*)\n)*(?P<subject>.*)\n",
    # svn log: "r12 | dev | 2026-01-05 10:00:00 +0000 (Mon, 05 Jan 2026) | 1 line"
    r"-{72}\n(?P<id>r\d+) \| (?P<author>.*?) \| (?P<date>.*)\n(?>.+\n)*+(?:\n(?P<subject>.*)\n)?",
    _ONE_LINE,
]
_HEAD_PATTERNS = [re.compile(rf"\n*+{head}") for head in _HEADS]
_AUTHOR = re.compile(rf"^{GRAPH}(?:Author:|author|From:|user:|# User) +([^<\n]*)", re.MULTILINE)
_DATE = re.compile(rf"^{GRAPH}(?:(?:Author)?Date:|date:|#  ) +(.*)", re.MULTILINE)
_MERGE = re.compile(rf"^{GRAPH}Merge: ", re.MULTILINE)
_DAYS = [
    re.compile(r"\w{3} (?P<month>\w{3}) +(?P<day>\d\d?) [\d:]{8} (?P<year>\d{4})"),  # Mon Jan 5 10:00:00 2026
    re.compile(r"\w{3}, (?P<day>\d\d?) (?P<month>\w{3}) (?P<year>\d{4})"),  # Mon, 5 Jan 2026
]
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DRAWN_COMMIT = re.compile(
    r"(?P<left>(?! )[ |/\\_]{0,200}+)[*<>=][ |/\\_.-]{1,200}+(?=(?:commit )?[0-9a-f]{7,64}\b)"  # | * commit 1ec7050
)
_STROKES = " |/\\_"


@dataclass(frozen=True, slots=True)
class Head:
    """A commit's first lines, as far as its subject. What they do not say is ""."""

    stop: int
    id: str
    graph: str
    refs: str
    author: str
    day: str
    subject: str
    is_merge: bool

    @property
    def short_id(self) -> str:
        return self.id[:_SHORT_ID_CHARS]


def read_head(text: str, start: int, stop: int, custom: re.Pattern[str] | None = None) -> Head:
    """Of the commit that lies between two offsets, which are at the starts of lines. `custom` is a `custom_entry`."""
    if custom and (entry := custom.match(text, start, stop)):
        return _custom_head(entry)
    head = next(filter(None, (pattern.match(text, start, stop) for pattern in _HEAD_PATTERNS)), None)
    if head is None:
        return Head(text.index("\n", start) + 1, "", "", "", "", "", "", is_merge=False)
    found = head.groupdict("")
    fields = text[start : head.start("subject") if found["subject"] else head.end()]
    author, date = (match[1] if (match := pattern.search(fields)) else "" for pattern in (_AUTHOR, _DATE))
    return Head(
        head.end(),
        found["id"],
        found.get("graph", ""),
        _clipped(found.get("refs", "")),
        _clipped(found.get("author", author)),
        _day(found.get("date", date)),
        _clipped(found["subject"]),
        is_merge=_MERGE.search(fields) is not None,
    )


def _custom_head(entry: re.Match[str]) -> Head:
    """Whatever the caller asked for beside the hash stands as the subject."""
    commit = entry.groupdict().get("id", "")
    rest = entry[0].removeprefix(entry["graph"]).replace(commit, "", 1)
    return Head(entry.end(), commit, entry["graph"], "", "", "", _clipped(rest, 2 * _SHOWN_CHARS), is_merge=False)


def commit_rows(heads: Iterable[Head], *, repeats_days: bool = True) -> Iterator[str]:
    """As in "1ec70500 2026-01-05 <dev> (main) Add the cart". The author is said where it changes."""
    author = day = ""
    for head in heads:
        parts = [
            head.graph.rstrip(),
            head.short_id,
            head.day if repeats_days or head.day != day else "",
            f"<{head.author}>" if head.author != author else "",
            head.refs,
            "(merge)" if head.is_merge and not head.subject.startswith("Merge") else "",
            head.subject,
        ]
        author, day = head.author, head.day
        yield " ".join(filter(None, parts))


def opens_with_graph(first_lines: Sequence[str]) -> bool:
    return bool(first_lines) and _DRAWN_COMMIT.match(first_lines[0]) is not None


def without_graph(text: str) -> str:
    """`git log --graph` on the same lines, with the drawing left only on each commit's first."""
    lines, width = text.split("\n"), 0
    for index, line in enumerate(lines):
        # Further right, a star is the text's own.
        if (commit := _DRAWN_COMMIT.match(line)) and commit.end("left") <= width:
            width = commit.end()  # of the drawing on each of its lines
            above = index - 1
            while above >= 0 and lines[above] and not lines[above].strip(_STROKES):  # they lead to this commit
                lines[above], above = "", above - 1
        elif not line[:width].strip(_STROKES):
            lines[index] = line[width:]
    return "\n".join(lines)


def _clipped(text: str, chars: int = _SHOWN_CHARS) -> str:
    text = " ".join(text[: 4 * chars].split())
    return text if len(text) <= chars else text[:chars] + "..."


def _day(date: str) -> str:
    """As "2026-01-05". Other forms, such as "2 days ago", stay as they are."""
    for pattern in _DAYS:
        if (found := pattern.match(date)) and found["month"] in _MONTHS:
            return f"{found['year']}-{_MONTHS.index(found['month']) + 1:02}-{found['day']:0>2}"
    return iso[0] if (iso := _ISO_DAY.match(date)) else _clipped(date)
