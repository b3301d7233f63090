"""Turn ranked files into one listing of every match, and show the part of it that fits."""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from tinyjuice.code.languages import language_for
from tinyjuice.secrets import mask
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span

_ROW_CHARS = 200
_BEFORE_MATCH_CHARS = 60
_ANCHOR_CHARS = 12
_NEARBY_LINES = 4  # from a name to its value, or from BEGIN to the empty line after a key's headers
_LINE_BREAKS = re.compile("[\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_BETWEEN_SNIPPETS = "--"


@dataclass(frozen=True, slots=True)
class Block:
    rows: list[str]
    matches: int
    priority: float = 0.0


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    matches: int
    snippets: Sequence[Block] = ()
    rest: Block = field(default_factory=lambda: Block([], 0))
    remark: str = ""


def numbered_rows(path: str, source: Source, lines: Collection[int], columns: Mapping[int, int]) -> dict[int, str]:
    """Lines as they are printed: masked, then cut to a window at their column if they are long."""
    lines = [line for line in sorted(lines) if line < len(source.lines)]  # the file may have shrunk since the pass
    texts = _masked_lines(path, source, lines)
    rows = {}
    for line in lines:
        text = texts[line]
        if len(text) > _ROW_CHARS:
            text = _clipped(text, source.lines[line], columns.get(line, 0))
        text = _LINE_BREAKS.sub(" ", text.removesuffix("\r"))
        rows[line] = f"{line + 1}: {text}" if text else f"{line + 1}:"
    return rows


def _masked_lines(path: str, source: Source, lines: Sequence[int]) -> Mapping[int, str] | Sequence[str]:
    """A line may be a secret only by a name, a table's header or a BEGIN line that is not among those shown.

    In code these are in the same paragraph, which is far cheaper to mask than the file. A table may have empty rows.
    """
    language = language_for(path)
    if language is None or language.family != "code":
        return Source(mask(source.text).text).lines
    needed: list[int] = []
    for line in lines:
        floor, first = needed[-1] + 1 if needed else 0, line
        while first > floor and source.lines[first].strip():
            first -= 1
        needed += range(max(first - _NEARBY_LINES, floor), min(line + _NEARBY_LINES + 1, len(source.lines)))
    masked = mask("\n".join(source.lines[line] for line in needed)).text
    return dict(zip(needed, masked.split("\n"), strict=False))


def _clipped(masked: str, original: str, column: int) -> str:
    if masked != original:
        column = max(masked.find(original[column : column + _ANCHOR_CHARS]), 0)
    start = 0 if column < _ROW_CHARS - _BEFORE_MATCH_CHARS else column - _BEFORE_MATCH_CHARS
    return "\u2026" * bool(start) + masked[start : start + _ROW_CHARS] + "\u2026" * (start + _ROW_CHARS < len(masked))


def listing(entries: Sequence[Entry], unread: Sequence[str], shown_files: int) -> Selection:
    """Each file's name, its snippets, then its other matches. Only the first `shown_files` have spans."""
    writer, vacant = _Listing(), max(shown_files - len(entries), 0)
    entries = [*entries, *(Entry(path, 0, remark="not read") for path in unread[:vacant])]
    for rank, entry in enumerate(entries):
        facts = [counted(entry.matches, "match") if entry.matches else "", entry.remark]
        name = f"{entry.path} ({', '.join(filter(None, facts))})"
        unlisted = entry.matches - sum(block.matches for block in (*entry.snippets, entry.rest))
        parent = writer.add([name], unlisted, files=1)
        if rank < shown_files:
            # The best file's best snippet comes first, then every name, so a small budget still says where to look.
            parent.tier, parent.score = min(rank, 1), -rank
            writer.spans.append(parent)
            for place, block in enumerate(entry.snippets):
                span = writer.add([_BETWEEN_SNIPPETS] * bool(place) + block.rows, block.matches)
                span.tier, span.score, span.parent = 2 if rank or place else 0, block.priority, parent
                writer.spans.append(parent := span)
        if entry.rest.rows:
            writer.add([_BETWEEN_SNIPPETS] * bool(entry.snippets) + entry.rest.rows, entry.rest.matches)
    if names := unread[vacant:]:
        writer.add(names, 0, files=len(names))
    return Selection(Source(well_formed("".join(writer.texts))), writer.spans, writer.describe)


class _Listing:
    """The text so far, with running totals from which any gap can be described."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.spans: list[Span] = []
        self.starts, self.matches, self.files = [0], [0], [0]

    def add(self, rows: Sequence[str], matches: int, *, files: int = 0) -> Span:
        self.texts.append("\n".join(rows) + "\n")
        self.starts.append(self.starts[-1] + len(self.texts[-1]))
        self.matches.append(self.matches[-1] + matches)
        self.files.append(self.files[-1] + files)
        return Span(self.starts[-2], self.starts[-1])

    def describe(self, start: int, stop: int) -> str:
        first, last = (bisect_right(self.starts, offset) - 1 for offset in (start, stop))
        matches, files = self.matches[last] - self.matches[first], self.files[last] - self.files[first]
        amounts = [counted(count, f"more {noun}") for count, noun in ((matches, "match"), (files, "file")) if count]
        return f"of the listing: {', '.join(amounts)}"  # its lines must not be taken for the file's
