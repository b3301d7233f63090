"""A stored diff or `git log`: the lines of a file or a commit that a query names, and whose any line is."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from tinyjuice.text.commits import LOG_ENTRY, Head, opens_with_graph, read_head, without_graph
from tinyjuice.text.diffs import File, holds_git_diff, opens_as_diff, split_diff
from tinyjuice.text.source import Source
from tinyjuice.text.terminal import strip_colour
from tinyjuice.views.markers import Range

_SAMPLE_CHARS = 6000
_COMMIT_ID = re.compile(r"(?:commit )?([0-9a-f]{6,64}|r\d+)")
_OUTER_PATH = re.compile(r"[ab]/|/|[A-Za-z]:/")  # as the diff's own headers or an absolute path spell it


@dataclass(frozen=True, slots=True)
class Changes:
    plain: Source
    """Without colour, CRLF and graph, on the same lines as the stored text."""
    files: list[File]
    commits: list[int]
    """Where each starts."""

    def named_by(self, query: str) -> list[list[Range]]:
        """For each change to the file that `query` names, its commit's header and its own lines. Or a whole commit."""
        name = query.strip().strip("\"'`").replace("\\", "/").removeprefix("./")
        if files := self._files_named(name):
            return [[*self._header_of(file.commit), self._lines(file.start, file.stop)] for file in files]
        if not (wanted := _COMMIT_ID.fullmatch(name)):
            return []
        named = (index for index in range(len(self.commits)) if _is_same_commit(self._head(index).id, wanted[1]))
        return [[self._lines(self.commits[index], self._commit_stop(index))] for index in named]

    def first_lines(self) -> set[int]:
        """The numbers of the lines at which the owner changes."""
        offsets = [*self.commits, *(offset for file in self.files for offset in (file.start, file.stop))]
        return {self.plain.line_at(offset) + 1 for offset in offsets if offset < len(self.plain.text)}

    def owner_of(self, line: int) -> str:
        """As in "src/cart.py, commit 1ec70500"."""
        offset = self.plain.starts[min(line, len(self.plain.starts)) - 1]
        place = bisect_right(self.files, offset, key=lambda file: file.start) - 1
        file = self.files[place] if place >= 0 and offset < self.files[place].stop else None
        commit = file.commit if file else bisect_right(self.commits, offset) - 1
        short_id = self._head(commit).short_id if commit is not None and commit >= 0 else ""
        return ", ".join(filter(None, [file.path if file else "", short_id and f"commit {short_id}"]))

    def _files_named(self, name: str) -> list[File]:
        """By the whole path, or else by its end. A file that was renamed answers to both its names."""
        paths = {path for file in self.files for path in (file.path, file.old_path) if path}
        named = paths & {name} or {path for path in paths if path.endswith(f"/{name}")}
        if not named and _OUTER_PATH.match(name):
            named = set(sorted((path for path in paths if name.endswith(f"/{path}")), key=len)[-1:])
        renames = [{file.path, file.old_path} for file in self.files if file.facts.startswith("renamed")]
        for names in (*renames, *reversed(renames)):
            named |= names if names & named else set()
        return [file for file in self.files if file.path in named or file.old_path in named]

    def _commit_stop(self, index: int) -> int:
        return self.commits[index + 1] if index + 1 < len(self.commits) else len(self.plain.text)

    def _head(self, index: int) -> Head:
        return read_head(self.plain.text, self.commits[index], self._commit_stop(index))

    def _header_of(self, commit: int | None) -> list[Range]:
        if commit is None or len(self.commits) == 1:
            return []
        return [self._lines(self.commits[commit], self._head(commit).stop)]

    def _lines(self, start: int, stop: int) -> Range:
        return Range("lines", self.plain.line_at(start) + 1, self.plain.line_at(stop - 1) + 1)


def changes_in(stored: str) -> Changes | None:
    sample = _plain(stored[:_SAMPLE_CHARS])
    opening = [line for line in sample.split("\n") if line.strip()]
    has_graph = opens_with_graph(opening) and "diff --git " in stored
    is_diff = has_graph or opens_as_diff(opening) or holds_git_diff(stored)
    if not is_diff and not LOG_ENTRY.search(sample):
        return None
    text = without_graph(_plain(stored)) if has_graph else _plain(stored)
    if is_diff and (parts := split_diff(text, is_mixed=True)):
        return Changes(Source(text), parts.files, [start for start, _ in parts.commits])
    commits = [entry.start() for entry in LOG_ENTRY.finditer(text)]
    return Changes(Source(text), [], commits) if commits else None


def _plain(text: str) -> str:
    return strip_colour(text).removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n") + "\n"


def _is_same_commit(known: str, asked: str) -> bool:
    """Either may be the shorter. A revision's number is never shortened."""
    if asked.startswith("r") or not known:
        return known == asked
    return known.startswith(asked) or asked.startswith(known)
