"""What a gap in a diff stands for: a reason, or a count of the commits, files and changed lines in it."""

from bisect import bisect_left, bisect_right

from tinyjuice.compressors.diff.noise import Reasons
from tinyjuice.compressors.diff.parse import Diff, changed_lines
from tinyjuice.text.wording import counted


class Gaps:
    def __init__(self, diff: Diff, reasons: Reasons) -> None:
        self.diff, self.reasons = diff, reasons
        self.starts = [file.start for file in diff.files]
        self.stops = [file.stop for file in diff.files]

    def describe(self, start: int, stop: int) -> str:
        first, last = bisect_right(self.stops, start), bisect_left(self.starts, stop)
        commits = bisect_left(self.diff.commits, (stop, 0)) - bisect_left(self.diff.commits, (start, 0))
        parts = [counted(commits, "commit") if commits else ""]
        if last - first == 1:
            parts.append(self._within(first, start, stop))
        elif last > first:
            parts.append(f"in {last - first} files")
        return ", ".join(filter(None, parts))

    def _within(self, index: int, start: int, stop: int) -> str:
        file, text = self.diff.files[index], self.diff.plain.text
        if stop <= file.body or not file.hunks or text[start - 1 : start] not in ("\n", ""):
            return ""
        if self.reasons.files[index]:
            return self.reasons.files[index]
        added = removed = 0
        whitespace = True
        for hunk in range(max(bisect_right(file.hunks, (start, len(text))) - 1, 0), bisect_left(file.hunks, (stop, 0))):
            begin, end = file.hunks[hunk]
            more, fewer = changed_lines(text, max(begin, start - 1), min(end, stop), begin)
            added, removed = added + more, removed + fewer
            whitespace &= begin in self.reasons.hunks or more == fewer == 0
        if added == removed == 0:
            return "context"
        return "whitespace only" if whitespace else f"+{added} -{removed}"
