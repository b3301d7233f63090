"""Find each failure's name, message and place, which a view shows before the detail of any one."""

import re
from dataclasses import dataclass, replace

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.reading import Log, indent, shape

_REPORT_LINES = 300  # how far below its heading a failure's message is looked for
_NEARBY_LINES = 4
_VERDICT = re.compile(
    r"\b(?:FAIL(?:ED)?|ERROR(?: at \w+ of| collecting)?|not ok \d+|stdout|test)(?=[\s:]|$)|^\s*\d+\) "
    r"|[\[(] *[\d.]+ ?(?:%|m?s)[\])]"
)
_QUALIFIER = re.compile(r"::| › | > ")
_COMPARED = re.compile(r"\s*(?:E\s+)?(?:expected|received|actual|left|right|got|want)\b[\w ]{0,12}:", re.IGNORECASE)
_BARE_POSITION = re.compile(r"\s+\d+:\d+\s")
_ENDS_REPORT = sign.FAILED | sign.SUMMARY | sign.PASSED | sign.STEP_FAILED | sign.STEP_START


@dataclass(frozen=True, slots=True)
class Failure:
    heading: int
    facts: tuple[int, ...]
    """The lines with its message and its place, where the heading lacks them."""
    message: str
    listed: int
    """The last line that names it, which is usually in a closing list, where names lie side by side."""


def find_failures(log: Log, suspects: list[int]) -> tuple[list[Failure], list[int]]:
    """The failures that the lines in `suspects` report, and the lines that only name one of them again."""
    named: dict[str, Failure] = {}
    errors: dict[tuple[str, ...], Failure] = {}
    echoes: list[int] = []
    reported_until = -1
    for index in suspects:
        signs = log.signs[index]
        if signs & (sign.EPILOGUE | sign.STEP_FAILED) or (signs & sign.SUMMARY and signs & sign.BAD_COUNT):
            continue
        if signs & sign.FAILED:
            failure = _failed_test(log, index)
            reported_until = max([index, *failure.facts])
            rival = named.setdefault(name := _name(log.lines[index]), failure)
            if rival is not failure:
                if rival.facts and failure.facts and _said(log, rival) != _said(log, failure):
                    named[f"{name} {index}"] = failure  # two tests of one name
                elif len(failure.facts) > len(rival.facts) or not rival.facts:
                    named[name] = failure
                    echoes.append(rival.heading)
                else:
                    named[name] = replace(rival, listed=index)
                    echoes.append(index)
        elif index > reported_until and _is_error(signs):
            failure = _error(log, index)
            reported_until = max([index, *failure.facts])
            errors.setdefault((log.lines[index].strip(), *_said(log, failure)), failure)
    return sorted([*named.values(), *errors.values()], key=lambda failure: failure.heading), echoes


def _is_error(signs: int) -> bool:
    return bool(signs & sign.ERROR or (signs & sign.DIAGNOSTIC and not signs & (sign.WARNING | sign.LIBRARY)))


def _said(log: Log, failure: Failure) -> tuple[str, ...]:
    return tuple(log.lines[index].strip() for index in failure.facts)


def _name(line: str) -> str:
    """The test's own name, which a runner may print with and without its file, verdict and timing."""
    bare = _VERDICT.sub("", line[: sign.READ_CHARS].partition(" - ")[0] if "::" in line else line[: sign.READ_CHARS])
    parts = _QUALIFIER.split(bare)
    return ".".join(parts[1:] if "::" in bare and ".py" in parts[0] else parts[-1:]).strip(" \t_-:✗✘✖✕×●❌⨯")


def _failed_test(log: Log, heading: int) -> Failure:
    stop = min(heading + _REPORT_LINES, len(log.lines))
    stop = next((index for index in range(heading + 1, stop) if log.signs[index] & _ENDS_REPORT), stop)
    report = [index for index in range(heading + 1, stop) if not log.is_blank(index)]
    message = next((index for index in report if _is_message(log, index)), None)
    places = [index for index in report if log.signs[index] & (sign.LOCATION | sign.LIBRARY) == sign.LOCATION]
    if message is None and not places:
        return Failure(heading, (), shape(log.lines[heading].partition(" - ")[2]), heading)
    message = report[0] if message is None else message
    facts = {message, *_compared(log, message, stop)}
    if places:
        # Python prints the innermost frame last; the others print it first.
        above = [index for index in places if index < message and log.signs[index] & sign.FRAME]
        facts.add(above[-1] if above else places[0])
        if log.signs[message] & sign.LOCATION and log.lines[message].endswith(":") and message + 1 < stop:
            facts.add(message + 1)
    return Failure(heading, tuple(sorted(facts)), shape(log.lines[message]), heading)


def _is_message(log: Log, index: int) -> bool:
    line = log.lines[index]
    if line.lstrip().startswith(("Traceback (", "raise ", "except ")):
        return False
    return bool(log.signs[index] & sign.ERROR) and not (log.signs[index] & sign.EPILOGUE)


def _compared(log: Log, message: int, stop: int) -> list[int]:
    """The expected and actual values just under a message."""
    nearby = range(message + 1, min(message + 1 + _NEARBY_LINES, stop))
    return [index for index in nearby if _COMPARED.match(log.lines[index])]


def _error(log: Log, index: int) -> Failure:
    line, stop = log.lines[index], min(index + _REPORT_LINES, len(log.lines))
    facts: list[int] = []
    said = line
    if "Traceback (most recent" in line:
        depth = indent(line)
        end = next((at for at in range(index + 1, stop) if indent(log.lines[at]) <= depth), stop - 1)
        frames = [at for at in range(index, end) if log.signs[at] & (sign.FRAME | sign.LIBRARY) == sign.FRAME]
        facts, said = [*frames[-1:], end], log.lines[end]
    elif _BARE_POSITION.match(line):  # ESLint and its like name the file once, above its problems
        above = range(index - 1, max(index - _REPORT_LINES, -1), -1)
        facts = next(([at] for at in above if not _BARE_POSITION.match(log.lines[at])), [])
    elif not log.signs[index] & sign.LOCATION:
        for at in range(index + 1, min(index + _NEARBY_LINES, stop)):
            if log.signs[at] & sign.FAILURE:
                break
            if log.signs[at] & (sign.LOCATION | sign.LIBRARY) == sign.LOCATION and indent(log.lines[at]):
                facts = [at]
                break
    return Failure(index, tuple(facts), shape(said.rpartition(": ")[2]), index)
