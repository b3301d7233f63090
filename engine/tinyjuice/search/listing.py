"""One listing of every match in ranked files, as numbered rows with secrets masked, and the parts worth showing."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tinyjuice.search.corpus import Matches, source_language
from tinyjuice.search.snippets import Limits, Snippet
from tinyjuice.secrets import mask
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, Span

_SNIPPET_SHARE = 0.35  # of the budget, the most that one snippet may take
_LATER_SNIPPET = 0.6  # a file's second snippet is worth less than a nearly as good file's first
_ROW_CHARS = 200
_BEFORE_MATCH_CHARS = 60
_ANCHOR_CHARS = 12  # enough of a match to find it again once its line is masked
_NEARBY_LINES = 4  # from a name to its value, or from BEGIN to the empty line after a key's headers
_BETWEEN_SNIPPETS = "--"
_LINE_BREAKS = re.compile("[\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


@dataclass(frozen=True, slots=True)
class _Block:
    rows: Sequence[str] = ()
    matches: int = 0
    priority: float = 0.0


@dataclass(frozen=True, slots=True)
class ListedFile:
    path: str
    matches: int
    snippets: Sequence[_Block] = ()
    rest: _Block = _Block()
    """The matches that are in no snippet."""
    remark: str = ""


def listing_of(files: list[ListedFile], unread: Sequence[str], shown_files: int, label: str) -> Selection:
    """Each file's name, its snippets, then its other matches. Only the first `shown_files` have spans.

    `files` are best first. `unread` are further files, whose matches were not counted.
    """
    writer, spans = _Writer(), []
    vacant = max(shown_files - len(files), 0)
    files = [*files, *(ListedFile(path, 0, remark="not read") for path in unread[:vacant])]
    for rank, file in enumerate(files):
        facts = [counted(file.matches, "match") if file.matches else "", file.remark]
        unlisted = file.matches - sum(block.matches for block in (*file.snippets, file.rest))
        name = writer.add([f"{file.path} ({', '.join(filter(None, facts))})"], unlisted, files=1)
        if rank < shown_files:
            # The best file's best snippet comes first, then every name, so a small budget still says where to look.
            spans.append(Span(*name, score=-rank, tier=min(rank, 1)))
            for place, block in enumerate(file.snippets):
                snippet = writer.add([_BETWEEN_SNIPPETS, *block.rows] if place else block.rows, block.matches)
                spans.append(Span(*snippet, score=block.priority, tier=2 if rank or place else 0, parent=spans[-1]))
        if file.rest.rows:
            writer.add([_BETWEEN_SNIPPETS, *file.rest.rows] if file.snippets else file.rest.rows, file.rest.matches)
    if names := unread[vacant:]:
        writer.add(names, 0, files=len(names))
    return Selection(Source(well_formed("".join(writer.texts))), spans, writer.describe, label=label)


class _Writer:
    """The text so far, with running totals from which any gap can be described."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.starts, self.matches, self.files = [0], [0], [0]

    def add(self, rows: Sequence[str], matches: int, *, files: int = 0) -> tuple[int, int]:
        """Gives the offsets at which the rows start and stop."""
        self.texts.append("\n".join(rows) + "\n")
        self.starts.append(self.starts[-1] + len(self.texts[-1]))
        self.matches.append(self.matches[-1] + matches)
        self.files.append(self.files[-1] + files)
        return self.starts[-2], self.starts[-1]

    def describe(self, start: int, stop: int) -> str:
        first, last = (bisect_right(self.starts, offset) - 1 for offset in (start, stop))
        matches, files = self.matches[last] - self.matches[first], self.files[last] - self.files[first]
        amounts = [counted(count, f"more {noun}") for count, noun in ((matches, "match"), (files, "file")) if count]
        return f"of the listing: {', '.join(amounts)}"  # its lines must not be taken for the file's


def listed_file(path: str, matches: Matches, snippets: list[Snippet], limits: Limits, priority: float) -> ListedFile:
    shown = {line for snippet in snippets for line in snippet.lines}
    rows = _numbered_rows(path, matches, sorted(shown.union(matches.counts)))
    blocks = []
    for place, snippet in enumerate(snippets):
        lines = _affordable(snippet, rows, Budget(limits.tokens).dense_chars * _SNIPPET_SHARE)
        extents = {line: f"  [lines {each.first + 1}-{each.last + 1}]" for line, each in snippet.partial.items()}
        texts = [rows.pop(line) + extents.get(line, "") for line in lines]
        count = sum(matches.counts.get(line, 0) for line in lines)
        blocks.append(_Block(texts, count, priority * _LATER_SNIPPET**place))
    rest = [line for line in rows if line in matches.counts]
    others = _Block([rows[line] for line in rest], sum(matches.counts[line] for line in rest))
    return ListedFile(path, sum(matches.counts.values()), blocks, others, "" if matches.counts else "by name")


def _affordable(snippet: Snippet, rows: Mapping[int, str], room: float) -> list[int]:
    """Long lines cost a snippet its far edges, and never its match or its signature."""
    kept: list[int] = []
    nearest = sorted(snippet.lines, key=lambda line: (abs(line - snippet.centre), line))
    for line in sorted(nearest, key=lambda line: (line != snippet.centre, line not in snippet.partial)):
        room -= len(rows[line])
        if room < 0 and kept:
            break
        kept.append(line)
    return sorted(kept)


def _numbered_rows(path: str, matches: Matches, lines: Sequence[int]) -> dict[int, str]:
    """Lines as they are printed: masked, then cut to a window at their column if they are long."""
    texts = _masked_lines(path, matches.source, lines)
    rows = {}
    for line in lines:
        text = texts[line]
        if len(text) > _ROW_CHARS:
            text = _clipped(text, matches.source.lines[line], matches.columns.get(line, 0))
        text = _LINE_BREAKS.sub(" ", text.removesuffix("\r"))
        rows[line] = f"{line + 1}: {text}" if text else f"{line + 1}:"
    return rows


def _masked_lines(path: str, source: Source, lines: Sequence[int]) -> Mapping[int, str] | Sequence[str]:
    """A line may be a secret only by a name, a table's header or a BEGIN line that is not among those shown.

    In code these are in the same paragraph, which is far cheaper to mask than the file. A table may have empty rows.
    """
    if not source_language(path):
        return Source(mask(source.text).text).lines
    needed: list[int] = []
    for line in lines:
        floor = needed[-1] + 1 if needed else 0
        first = line
        while first > floor and source.lines[first].strip():
            first -= 1
        needed += range(max(first - _NEARBY_LINES, floor), min(line + _NEARBY_LINES + 1, len(source.lines)))
    masked = mask("\n".join(source.lines[line] for line in needed)).text
    return dict(zip(needed, masked.split("\n"), strict=False))


def _clipped(masked: str, original: str, column: int) -> str:
    if masked != original:
        column = max(masked.find(original[column : column + _ANCHOR_CHARS]), 0)
    start = 0 if column < _ROW_CHARS - _BEFORE_MATCH_CHARS else column - _BEFORE_MATCH_CHARS
    shown = masked[start : start + _ROW_CHARS]
    if start + _ROW_CHARS < len(masked):
        shown += "\u2026"
    return f"\u2026{shown}" if start else shown
