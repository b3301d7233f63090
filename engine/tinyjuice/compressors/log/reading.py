"""One reading of a log that every transform shares: its clean lines, their signs, and the steps that failed."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.quoted import clear_quoted_signs
from tinyjuice.compressors.transforms import Request
from tinyjuice.shell.rule import Rule
from tinyjuice.text.terminal import clean_lines

_NUMBER = re.compile(r"[0-9][0-9a-f.]*")
_PACKAGE_PASSED = re.compile(r"ok *\t(?!.*coverage: )")  # "ok \tshop/cart\t0.2s", with no figure to read
_FEW_PACKAGES = 3
_SHAPE_CHARS = 200
_RED = re.compile(r"\x1b\[(?:[01];)?[39]1(?:;1)?m[^\n]*")  # ESC[31m or ESC[1;91m, and the rest of the line
_BATCH_LINES = 2**14  # a line that repeats within a batch is read once
_QUOTED_COMMAND_CHARS = 40
# Whoever passes one of these wants what it prints.
_REPORT_OPTIONS = (
    "--nocapture", "--no-capture", "--show-output", "--capture=no", "--durations", "--cov", "-cover", "-bench",
    "--collect-only", "--list", "--dry-run", "-rP", "-rA", "-rs",
)  # fmt: skip
_PLACES = sign.POINTER | sign.STOPPED_AT | sign.FRAME
_TELLING = sign.FAILURE | sign.ALARM | sign.TROUBLE | sign.DIAGNOSTIC | sign.LOCATION | sign.SUMMARY | sign.STEP_FAILED


@dataclass(frozen=True)
class Log:
    lines: list[str]
    signs: "array[int]"
    marked: "array[int]"
    """The lines that have any sign."""

    def having(self, wanted: int) -> list[int]:
        return sorted(chain.from_iterable(lines for signs, lines in self._by_signs.items() if signs & wanted))

    @cached_property
    def _by_signs(self) -> dict[int, list[int]]:
        lines: defaultdict[int, list[int]] = defaultdict(list)
        for index in self.marked:
            lines[self.signs[index]].append(index)
        return lines

    def has_own_place(self, index: int) -> bool:
        """Whether the line names a file and a line in the project's own code."""
        return self.signs[index] & (sign.LOCATION | sign.LIBRARY) == sign.LOCATION

    def is_blank(self, index: int) -> bool:
        return not self.lines[index] or self.lines[index].isspace()

    def non_blank(self, indexes: range) -> Iterator[int]:
        return (index for index in indexes if not self.is_blank(index))

    def last_non_blank(self, before: int) -> int:
        return next(self.non_blank(range(before - 1, 0, -1)), 0)

    def body(self, index: int) -> str:
        """The line without what a wrapper wrote before it."""
        line = self.lines[index]
        gutter = self.signs[index] & sign.GUTTERED and sign.GUTTER.match(line)
        return line[gutter.end() :] if gutter else line

    def indent(self, index: int) -> int:
        body = self.body(index)
        return len(body[: len(body) - len(body.lstrip())].expandtabs())


def read(request: Request) -> Log:
    lines = clean_lines(request.text)
    signs = array("I")
    for start in range(0, len(lines), _BATCH_LINES):
        signs.fromlist(_signs_of(lines[start : start + _BATCH_LINES], request.rule))
    for red in _RED.finditer(request.text):
        signs[request.source.line_at(red.start())] |= sign.RED
    places = [index for index in compress(count(), signs) if signs[index] & _PLACES]
    for pointer in (index for index in places if signs[index] & sign.POINTER and index):
        if not signs[pointer - 1] & (sign.WARNING | sign.QUOTE) and lines[pointer - 1][:1].isalpha():
            signs[pointer - 1] |= sign.ERROR
    clear_quoted_signs(lines, signs, places)
    log = Log(lines, signs, array("I", compress(count(), signs)))
    if request.is_sized_by_content and request.command and not asks_for_report(request):
        log = _with_passing_packages_demoted(log)
    return log


def asks_for_report(request: Request) -> bool:
    """Whether the command line asks for more than a verdict, by an option or by picking lines."""
    words = (word for argv in request.chain.parts or [request.argv] for word in argv)
    return request.chain.picked or any(word == "-s" or word.startswith(_REPORT_OPTIONS) for word in words)


def _with_passing_packages_demoted(log: Log) -> Log:
    """Go prints a verdict for each package. Of many that passed, the last speaks for the rest."""
    passing = [index for index in log.having(sign.TOTALS) if _PACKAGE_PASSED.match(log.body(index))]
    if len(passing) <= _FEW_PACKAGES:
        return log
    signs = array("I", log.signs)
    for index in passing[:-1]:
        signs[index] = signs[index] & sign.LAYOUT | sign.PASSED
    return Log(log.lines, signs, log.marked)


def failed_steps(log: Log) -> list[range]:
    """The lines of each CI step that failed, from its command to the line that says so."""
    steps: list[range] = []
    starts: list[int] = []
    for index in log.having(sign.STEP_START | sign.STEP_FAILED):
        if log.signs[index] & sign.STEP_START:
            starts.append(index)
        elif starts:
            steps.append(range(_own_start(log, starts, index), index + 1))
            starts = []
        elif steps:  # a retry, or a second word on the same step
            steps[-1] = range(steps[-1].start, index + 1)
        else:
            steps.append(range(index + 1))
    return steps


def shape(line: str) -> str:
    """What lines share that differ only in their numbers."""
    return _NUMBER.sub("", line[:_SHAPE_CHARS]).strip()


def _signs_of(lines: list[str], rule: Rule | None) -> list[int]:
    distinct = list(dict.fromkeys(lines))
    known = dict(zip(distinct, sign.signs_of(distinct), strict=True))
    if rule:
        known = {line: _with_rule(rule, line[: sign.READ_CHARS], signs) for line, signs in known.items()}
    return list(map(known.__getitem__, lines))


def _with_rule(rule: Rule, line: str, signs: int) -> int:
    added = sign.SUMMARY if rule.is_summary(line) else 0
    if rule.is_destructive(line):
        added |= sign.DESTRUCTIVE
    if not signs & sign.FAILURE and rule.is_failure(line):
        added |= sign.ERROR
    elif not signs & sign.FAILURE and rule.is_warning(line):
        added |= sign.WARNING
    if added:
        return signs & ~sign.ROUTINE | added
    return signs | sign.PROGRESS if not signs & _TELLING and rule.is_noise(line) else signs


def _own_start(log: Log, starts: list[int], ending: int) -> int:
    """A step's output may echo commands too, so prefer the runner's own mark, or the command that the ending quotes."""
    verdict = log.lines[ending][: sign.READ_CHARS]
    for start in reversed(starts):
        line = log.lines[start]
        if line.startswith("##[") or f'"{line[2:_QUOTED_COMMAND_CHARS].rstrip()}' in verdict:
            return start
    return starts[-1]
