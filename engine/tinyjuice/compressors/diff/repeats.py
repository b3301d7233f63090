"""A diff is under review, so a hunk is left out only if all of it was shown before, in the same file."""

from bisect import bisect_right

from tinyjuice.compressors.diff.parse import read_diff
from tinyjuice.compressors.transforms import Request
from tinyjuice.repeats.marking import LineReader
from tinyjuice.repeats.memory import fingerprint
from tinyjuice.repeats.runs import Line


def line_reader(request: Request) -> LineReader:
    diff = request.parsed(read_diff)
    text, starts = diff.plain.text, diff.plain.starts
    # A hunk's header is left out of its fingerprint, since an edit above it changes the numbers there.
    hunks = [(hunk.body, hunk.stop, file.path) for file in diff.files for hunk in file.hunks]
    names = [fingerprint(path, text[body:stop]) for body, stop, path in hunks]

    def read_line(index: int) -> Line | None:
        start = starts[min(index, len(starts) - 1)]
        line = text[start : text.find("\n", start)].rstrip()
        place = bisect_right(hunks, start, key=lambda hunk: hunk[0]) - 1
        if not line:
            return None
        is_in_hunk = place >= 0 and start < hunks[place][1]
        return Line(index, line, names[place]) if is_in_hunk else Line(index, line, is_pinned=True)

    return read_line
