"""What a gap in a diff says in place of its lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping

from tinyjuice.compressors.diff.parse import Diff
from tinyjuice.compressors.diff.roles import LOGIC, Stretch
from tinyjuice.text.diffs import File
from tinyjuice.text.wording import counted


def describe_gap(diff: Diff, stretches: Mapping[int, list[Stretch]], start: int, stop: int) -> str:
    """A reason, or a count of the commits, files and changed lines in the gap. `stretches` are by a hunk's start."""
    first = bisect_right(diff.files, start, key=lambda file: file.stop)
    last = bisect_left(diff.files, stop, key=lambda file: file.start)
    commits = bisect_left(diff.commits, (stop, 0)) - bisect_left(diff.commits, (start, 0))
    parts = [counted(commits, "commit") if commits else ""]
    if last - first == 1:
        parts.append(_gap_within(diff, diff.files[first], stretches, start, stop))
    elif last > first:
        parts.append(f"in {last - first} files")
    return ", ".join(filter(None, parts))


def _gap_within(diff: Diff, file: File, stretches: Mapping[int, list[Stretch]], start: int, stop: int) -> str:
    text, hunks = diff.plain.text, file.hunks
    if stop <= file.body or not hunks or text[start - 1 : start] not in ("\n", ""):
        return ""
    if file.start in diff.skipped:
        return diff.skipped[file.start]
    added = removed = 0
    roles = set()
    first = bisect_right(hunks, start, key=lambda hunk: hunk.stop)
    for hunk in hunks[first : bisect_left(hunks, stop, key=lambda hunk: hunk.start)]:
        for stretch in stretches.get(hunk.start) or [Stretch(hunk.body, hunk.stop, LOGIC)]:
            more, fewer = hunk.style.count(text, max(stretch.start, start), min(stretch.stop, stop))
            added, removed = added + more, removed + fewer
            if more or fewer:
                roles.add("whitespace only" if hunk.start in diff.whitespace_hunks else stretch.role)
    if not roles:
        return "context"
    if roles == {"whitespace only"}:
        return "whitespace only"
    return f"+{added} -{removed}" if LOGIC in roles else f"+{added} -{removed} {', '.join(sorted(roles))}"
