"""One reading of a log that every transform shares: its clean lines, their signs, and the steps that failed."""

import re
from dataclasses import dataclass

from tinyjuice.compressors.log import signs as sign
from tinyjuice.shell.rule import Rule
from tinyjuice.terminal import clean_lines
from tinyjuice.transforms import Request

_NUMBER = re.compile(r"\d[\da-f.]*")
_SHAPE_CHARS = 200
_RED = re.compile(r"\x1b\[(?:[01];)?31(?:;1)?m[^\n]*")


@dataclass(frozen=True, slots=True)
class Step:
    """Lines `first` to `last` of a CI step, from its command to the line that says it failed."""

    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Log:
    lines: list[str]
    signs: list[int]
    failed_steps: list[Step]
    stderr_line: int | None

    def having(self, signs: int) -> list[int]:
        return [index for index, found in enumerate(self.signs) if found & signs]

    def is_blank(self, index: int) -> bool:
        return not self.lines[index] or self.lines[index].isspace()

    def last_said(self, before: int) -> int:
        """The last line before `before` that is not blank, or 0."""
        return next((index for index in range(before - 1, 0, -1) if not self.is_blank(index)), 0)


def read(request: Request) -> Log:
    lines = clean_lines(request.text)
    distinct = list(dict.fromkeys(lines))
    found = list(map(sign.sign_reader(), distinct))
    if request.rule:
        found = [_with_rule(request.rule, line, signs) for line, signs in zip(distinct, found, strict=True)]
    signs = list(map(dict(zip(distinct, found, strict=True)).__getitem__, lines))
    if "31m" in request.text or "[31;" in request.text:
        for red in _RED.finditer(request.text):
            signs[request.source.line_at(red.start())] |= sign.RED
    stderr_line = None if request.stderr_start is None else request.source.line_at(request.stderr_start)
    return Log(lines, signs, _failed_steps(lines, signs) if request.exit_code != 0 else [], stderr_line)


def shape(line: str) -> str:
    """What lines share that differ only in their numbers."""
    return _NUMBER.sub("", line[:_SHAPE_CHARS]).strip()


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _with_rule(rule: Rule, line: str, signs: int) -> int:
    line = line[: sign.READ_CHARS]
    added = sign.SUMMARY if rule.is_summary(line) else 0
    if not signs & sign.FAILURE and rule.is_failure(line):
        added |= sign.ERROR
    elif not signs & sign.FAILURE and rule.is_warning(line):
        added |= sign.WARNING
    if added:
        return signs & ~sign.ROUTINE | added
    telling = (
        sign.FAILURE | sign.ALARM | sign.TROUBLE | sign.DIAGNOSTIC | sign.LOCATION | sign.SUMMARY | sign.STEP_FAILED
    )
    return signs | sign.PROGRESS if not signs & telling and rule.is_noise(line) else signs


def _failed_steps(lines: list[str], signs: list[int]) -> list[Step]:
    steps: list[Step] = []
    starts: list[int] = []
    for index in [index for index, found in enumerate(signs) if found & (sign.STEP_START | sign.STEP_FAILED)]:
        if signs[index] & sign.STEP_START:
            starts.append(index)
        elif starts:
            steps.append(Step(_own_start(lines, starts, lines[index]), index))
            starts = []
        else:
            steps.append(Step(steps[-1].last + 1 if steps else 0, index))
    return steps


def _own_start(lines: list[str], starts: list[int], ending: str) -> int:
    """A step's output may echo commands too, so prefer the runner's own mark, or the command that the ending quotes."""
    for start in reversed(starts):
        if lines[start].startswith("##[") or f'"{lines[start][2:40].rstrip()}' in ending[: sign.READ_CHARS]:
            return start
    return starts[-1]
