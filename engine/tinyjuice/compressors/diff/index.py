"""The list of commits and files that leads a diff with too many of them to give each a heading in its place."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tinyjuice.compressors.diff.parse import Diff
from tinyjuice.compressors.naming import most_that_fit
from tinyjuice.compressors.plain import by_folder
from tinyjuice.text.commits import commit_rows
from tinyjuice.text.wording import counted, join_lines
from tinyjuice.views.budget import Budget


class Index(NamedTuple):
    text: str
    unlisted: str
    """As in "12 commits and 40 files". Empty if the list is whole."""


def index_of(diff: Diff, room: Budget) -> Index:
    """Every commit before any file."""
    commits = diff.commits if len(diff.commits) > 1 else []
    head = cache(diff.head)

    def listing(count: int) -> str:
        files: defaultdict[int | None, list[tuple[str, str]]] = defaultdict(list)
        for file in diff.files[: max(count - len(commits), 0)]:
            files[file.commit if commits else None].append((file.path, file.counts))
        rows = by_folder(files[None])
        for index, row in enumerate(commit_rows(map(head, range(min(count, len(commits)))), repeats_days=False)):
            rows += row, *(f"  {line}" for line in by_folder(files[index]))
        return join_lines(*rows)

    count = most_that_fit(len(commits) + len(diff.files), listing, room)
    left = {"commit": len(commits) - count, "file": len(diff.files) - max(count - len(commits), 0)}
    return Index(listing(count), " and ".join(counted(number, noun) for noun, number in left.items() if number > 0))
