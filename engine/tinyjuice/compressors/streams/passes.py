"""What passing tests printed. With JSON every test is verbose, and beside a failure that is only in the way."""

import re
from bisect import bisect_right
from dataclasses import replace

from tinyjuice.text.failures import failing
from tinyjuice.views.selection import Selection, Span

_PASSED = re.compile(
    r"^(?:(?:--- )?PASS\b.*"  # --- PASS: TestCart (0.00s)
    r"|test .* \.\.\. ok)"  # test cart::adds ... ok
    r"\n(?>[ \t].*\n)++",
    re.MULTILINE,
)
_FAILED = re.compile(r"^(?:--- )?FAIL\b| \.\.\. FAILED$", re.MULTILINE)


def without_passes(selection: Selection) -> Selection:
    """A crash may be printed under whichever test ended last, so one that tells of a failure is still offered."""
    text = selection.source.text
    if not _FAILED.search(text):
        return selection
    quiet = [found.span() for found in _PASSED.finditer(text) if not failing(found[0].split("\n")[1:])]

    def is_quiet(span: Span) -> bool:
        place = bisect_right(quiet, span.start, key=lambda extent: extent[0]) - 1
        return place >= 0 and span.stop <= quiet[place][1]

    return replace(selection, spans=[span for span in selection.spans if not is_quiet(span)])
