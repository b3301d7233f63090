"""What both kinds of search hand to the printer, and how much room each file's snippets get."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tinyjuice.limits import VIEW_TOKENS
from tinyjuice.search.printing import Block, Entry, numbered_rows
from tinyjuice.search.snippets import Snippet
from tinyjuice.text.source import Source
from tinyjuice.views.budget import Budget

_MAX_SCALE = 3.0  # however large the budget, these are snippets
_SNIPPET_SHARE = 0.35  # of the budget, the most that one snippet may take
_LATER_SNIPPET = 0.6  # a file's second snippet is worth less than a nearly as good file's first


@dataclass(frozen=True, slots=True)
class Limits:
    files: int
    snippets: int
    tokens: int

    def lines(self, usual: int) -> int:
        """A window of `usual` lines at the default budget, scaled to this one."""
        ratio = self.tokens / VIEW_TOKENS
        return max(round(usual * min(ratio, ratio**0.5, _MAX_SCALE)), 1)


@dataclass(slots=True)
class Results:
    entries: list[Entry]
    """Best first."""
    label: str
    notes: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Further files, whose matches were not counted."""
    is_substitute: bool = False
    """What was asked for is nowhere, and these are the nearest things."""


@dataclass(frozen=True, slots=True)
class Matches:
    """One file's matches, by 0-based line."""

    source: Source
    counts: Mapping[int, int]
    columns: Mapping[int, int]


def entry_for(path: str, matches: Matches, snippets: Sequence[Snippet], limits: Limits, priority: float = 1) -> Entry:
    shown = {line for snippet in snippets for line in snippet.lines}
    rows = numbered_rows(path, matches.source, shown.union(matches.counts), matches.columns)
    blocks = []
    for place, snippet in enumerate(snippets):
        lines = _affordable(snippet, rows, Budget(limits.tokens).dense_chars * _SNIPPET_SHARE)
        texts = [rows.pop(line) + _extent(snippet, line) for line in lines]
        count = sum(matches.counts.get(line, 0) for line in lines)
        blocks.append(Block(texts, count, priority * _LATER_SNIPPET**place))
    rest = [line for line in rows if line in matches.counts]
    others = Block([rows[line] for line in rest], sum(matches.counts[line] for line in rest))
    return Entry(path, sum(matches.counts.values()), blocks, others, "" if matches.counts else "by name")


def _affordable(snippet: Snippet, rows: Mapping[int, str], room: float) -> list[int]:
    """Long lines cost a snippet its far edges, and never its match or its signature."""
    kept: list[int] = []
    for line in sorted(
        snippet.lines,
        key=lambda line: (line != snippet.centre, line not in snippet.extents, abs(line - snippet.centre), line),
    ):
        if (room := room - len(rows[line])) < 0 and kept:
            break
        kept.append(line)
    return sorted(kept)


def _extent(snippet: Snippet, line: int) -> str:
    first, last = snippet.extents.get(line, (0, 0))
    return f"  [lines {first + 1}-{last + 1}]" if last else ""
