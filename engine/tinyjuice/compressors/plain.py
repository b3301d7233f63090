"""Line-based output without its colour, BOM and CRLF, and the way from its offsets back to the stored text."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property

from tinyjuice.compressors.asides import aside_spans, stdout_stop
from tinyjuice.compressors.query_hits import matching
from tinyjuice.compressors.transforms import Request
from tinyjuice.shell.launchers import program_name
from tinyjuice.text.source import line_starts
from tinyjuice.text.terminal import strip_colour
from tinyjuice.views.selection import Selection, Span

_SAMPLE_CHARS = 6000
_NAMES_PER_LINE = 20
_RANKED_CHARS = 2000  # of a line
_HUNK = re.compile(r"^(?:@@|\*{15}|\d[\d,]*[acd]\d[\d,]*\r?$)", re.MULTILINE)  # "@@ -1 +1 @@", a row of stars, "3c3"


def _cleaned(text: str) -> str:
    text = strip_colour(text).removeprefix("\ufeff")
    if "\r" not in text:
        return text
    # In a diff, a "\r" on only some lines is content: it may be the very change that is shown.
    if text.count("\r\n") != text.count("\n") and _HUNK.search(text):
        return text
    return text.replace("\r\n", "\n")


def sample_lines(request: Request) -> list[str]:
    """The first lines of stdout, for detection."""
    sample = _cleaned(request.text[: min(stdout_stop(request), _SAMPLE_CHARS)])
    return [line.rstrip("\r") for line in sample.split("\n") if line.strip()]


def without_root(text: str, root: str) -> str:
    return text.removeprefix(root).replace(f"\n{root}", "\n") if root else text


def program(request: Request) -> str:
    """The command's name, with git's subcommand, as in "git grep"."""
    name = program_name(request.argv[0]) if request.argv else ""
    subcommands = [word for word in request.argv[1:] if word in ("grep", "ls-files", "ls-tree")]
    return f"git {subcommands[0]}" if name == "git" and subcommands else name


class Plain:
    def __init__(self, request: Request, root: str = "") -> None:
        """`root` is a folder to take off the start of each line that has it."""
        self.request, self.root = request, root
        self.stdout = request.text[: stdout_stop(request)]
        text = without_root(_cleaned(self.stdout), root)
        self.changed = len(text) != len(self.stdout)
        self.text = text if text.endswith("\n") else text + "\n"
        """Ends with a line end, so that a pattern for a line need not allow for the last."""

    def whole(self, reformatted: str) -> str:
        """A reformat of `text`, with the stored text's own ending and its stderr."""
        ending = reformatted if self.stdout.endswith("\n") else reformatted.removesuffix("\n")
        return ending + self.request.text[len(self.stdout) :]

    def lines_matching(self, query: str) -> list[int]:
        """The offsets of the lines that match, best first."""
        if not query:
            return []
        text, starts = self.text, self.starts
        found = matching(query, text, starts, lambda index: text[starts[index] : starts[index + 1]][:_RANKED_CHARS])
        return [starts[index] for index in found]

    def selection(
        self, spans: list[Span], asides: Iterable[tuple[int, int]], describe_gap: Callable[[int, int], str], label: str
    ) -> Selection:
        """Move spans over `text`, and their parents, onto the stored text, and add the asides and stderr."""
        placed: set[Span] = set()
        for candidate in spans:
            span: Span | None = candidate
            while span is not None and span not in placed:
                placed.add(span)
                if span.text is None and self.changed:
                    span.text = self.text[span.start : span.stop].removesuffix("\n") or " "
                span.start, span.stop = self._stored(span.start), self._stored(span.stop)
                span = span.parent
        ranges = [(self._stored(start), self._stored(stop)) for start, stop in asides]
        spans = spans + aside_spans(self.request, *ranges, (len(self.stdout), len(self.request.text)))
        return Selection(
            self.request.source, spans, lambda start, stop: describe_gap(self._own(start), self._own(stop)), label=label
        )

    def _stored(self, offset: int) -> int:
        if offset >= len(self.text):
            return len(self.stdout)
        return min(_moved(offset, self.starts, self._stored_starts), len(self.stdout)) if self.changed else offset

    def _own(self, offset: int) -> int:
        if offset >= len(self.stdout):
            return len(self.text)
        return _moved(offset, self._stored_starts, self.starts) if self.changed else offset

    @cached_property
    def starts(self) -> "array[int]":
        """The offset of each line of `text`."""
        return line_starts(self.text)

    @cached_property
    def _stored_starts(self) -> "array[int]":
        return line_starts(self.stdout + "\n")


def _moved(offset: int, starts: "array[int]", other_starts: "array[int]") -> int:
    line = bisect_right(starts, offset) - 1
    return other_starts[line] + offset - starts[line]


def by_folder(files: Iterable[tuple[str, str]]) -> list[str]:
    """Paths, each with a note, in as few tokens as will name them all: "src/: a.py +1, b.py +2"."""
    folders: dict[str, list[str]] = {}
    for path, note in files:
        folder, _, name = path.rpartition("/")
        folders.setdefault(folder, []).append(f"{name} {note}")
    return [
        f"{folder or '.'}/: {', '.join(names[first : first + _NAMES_PER_LINE])}"
        for folder, names in folders.items()
        for first in range(0, len(names), _NAMES_PER_LINE)
    ]
