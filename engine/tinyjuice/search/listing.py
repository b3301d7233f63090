"""Turn ranked files into one listing of every match, and offer the parts of it that are worth showing."""

from bisect import bisect_right
from collections.abc import Sequence

from tinyjuice.search.rows import ListedFile
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span

_BETWEEN_SNIPPETS = "--"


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
