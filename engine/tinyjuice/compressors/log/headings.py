"""What places a line of a log: its indentation behind any gutter, its section, and the failure that it reports."""

from bisect import bisect_right
from functools import cached_property

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.blocks import Block, find_blocks
from tinyjuice.compressors.log.columns import has_entries, is_entry
from tinyjuice.compressors.log.reading import Log, read
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.headings import Headings

_VERDICT = sign.SUMMARY | sign.STEP_FAILED
_QUOTE_LINES = 60


class LogHeadings(Headings):
    def __init__(self, request: Request, log: Log) -> None:
        stderr = [request.source.line_at(request.stderr_start)] if request.stderr_start else []
        super().__init__(request.source, ends=[*log.having(_VERDICT), *stderr])
        self.log, self.lines = log, log.lines
        self.has_entries = not log.having(sign.STEP_FAILED) and has_entries(log.lines)
        """Its lines are a service's timed entries, and no CI job's."""

    def read(self, index: int) -> str:
        return self.log.body(index)

    def is_result(self, index: int) -> bool:
        return bool(self.log.signs[index] & (sign.PASSED | sign.SUMMARY))

    def title_candidates(self) -> list[int]:
        return self.log.having(sign.TITLE)

    def find(self, index: int) -> list[int]:
        if self.log.signs[index] & _VERDICT:
            return self.run_of(index)
        if self.has_entries and is_entry(self.lines[index]):
            return []  # and an entry says when and whence it came
        if index in self._repeated_findings:
            return [self._repeated_findings[index]]
        place = bisect_right(self._reports, index, key=lambda block: block.lines.start)
        report = self._reports[place - 1] if place else None
        if report and report.title and index in report.lines:  # its message has unindented lines, which head nothing
            return [min(index - 1, report.title[-1])] if index != report.head else []
        found = self._place_quoted(index) or super().find(index)
        return [*found, report.head] if report and index in report.lines and index != report.head else found

    def _place_quoted(self, index: int) -> list[int]:
        """Source in a numbered margin is indented by the width of its numbers, and belongs to the line above it all."""
        signs = self.log.signs
        if not signs[index] & sign.QUOTE:
            return []
        above = self.log.non_blank(range(index - 1, max(index - _QUOTE_LINES, -1), -1))
        return next(([line] for line in above if not signs[line] & sign.QUOTE), [])

    @cached_property
    def _repeated_findings(self) -> dict[int, int]:
        """For each "--> a.rs:3" whose finding is word for word the one before, the first of those findings."""
        firsts: dict[int, int] = {}
        first = -1
        for index in self.log.having(sign.POINTER | sign.FAILURE | sign.WARNING):
            is_pointer = self.log.signs[index] & sign.POINTER
            head = index - 1 if is_pointer else index
            if first < 0 or self.lines[head] != self.lines[first]:
                first = head
            elif is_pointer:
                firsts[index] = first
        return firsts

    @cached_property
    def _reports(self) -> list[Block]:
        return find_blocks(self.log, self.log.having(sign.FAILED))


def log_headings(request: Request) -> LogHeadings:
    return LogHeadings(request, request.shared(read))
