"""Find each failure's name, message and place, which a view shows before the detail of any one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.blocks import TRACEBACK, Block
from tinyjuice.compressors.log.reading import Log, shape

_NEARBY_LINES = 4
_DIFF_LINES = 16  # how far under its message an assertion's diff starts
_MOST_COMPARED = 4
_FILE_HEADING_LINES = 300
_VERDICT = re.compile(  # what a runner writes round a test's name
    r"\b(?:FAIL(?:ED)?|ERROR(?: at \w+ of| collecting)?|not ok \d+|stdout|test)(?=[\s:]|$)|^\s*\d+\) "
    r"|[\[(] *[\d.]+ ?(?:%|m?s)[\])]| \d+ms$"  # [ 40%], (0.02s), 12ms
)
_QUALIFIER = re.compile(r"::| › | > ")
_LEGEND = re.compile(r"\s*[-+] (?:Expected|Received|expected|actual)\b")
_PARTICULARS = re.compile(r"""(?<!\S)[^\s:(]++[:(]\[?\d\S*|"[^"]*"|'[^']*'|`[^`]*`|‘[^’]*’""")  # a.c:3, "name"
_PATH = re.compile(r"(?<!\S)[^\s/]*+/\S+")
_FILE = re.compile(r"(?<!\S)[^\s:(]++(?=[:(]\[?\d)")


@dataclass(slots=True)
class Failure:
    block: Block
    signs: int
    """Those of its head."""
    facts: tuple[int, ...]
    """The lines with its message, its compared values and its place, where the head lacks them."""
    message: str
    """What failures with one cause have in common."""
    listed: int
    """The line that names it most cheaply, which is one in a list of failures if there is such a list."""
    stated: int | None = None
    """The line with a failed test's message."""
    weight: float = 1.0
    """How likely it is to be the reason that the run failed."""

    @property
    def essentials(self) -> tuple[int, ...]:
        return self.block.head, *self.facts

    @property
    def title_and_message(self) -> tuple[int, ...]:
        """For a block with a title, whose other lines come first among the facts."""
        return self.essentials[: len(self.block.title) + 1]


def find_failures(log: Log, blocks: list[Block]) -> list[Failure]:
    """What the blocks report, in order. A failure that is printed twice is found once."""
    tests: dict[str, Failure] = {}
    errors: dict[tuple[str, ...], Failure] = {}
    listed = listed_again(log, blocks)
    for block in blocks:
        signs = log.signs[block.head]
        if block.head in listed:
            continue
        if signs & sign.FAILED:
            _add_test(log, tests, _failed_test(log, block))
        elif signs & (sign.ERROR | sign.DIFF) or not signs & sign.WARNING:
            failure = _error(log, block)
            errors.setdefault(_words(log, failure.essentials), failure)
    return sorted([*tests.values(), *errors.values()], key=lambda failure: failure.block.head)


def listed_again(log: Log, blocks: list[Block]) -> set[int]:
    """The lines such as "3) saves" in a list of tests, whose numbers and names a report further down has too."""
    reports: dict[str, str] = {}
    listed = set()
    for block in reversed(blocks):
        if block.title:
            number, _, name = " ".join(_words(log, block.title)).partition(") ")
            reports[number] = name
        elif reports:
            number, _, name = log.body(block.head).strip().partition(") ")
            if reports.get(number, "").endswith(f"{name}:"):
                listed.add(block.head)
    return listed


def gist(message: str) -> str:
    return shape(_PARTICULARS.sub("", message[: sign.READ_CHARS]))


def file_of(log: Log, failure: Failure) -> str:
    found = (_FILE.search(log.lines[index], 0, sign.READ_CHARS) for index in failure.essentials)
    return next((file[0] for file in found if file), "")


def is_located_error(log: Log, failure: Failure) -> bool:
    """A compiler's or a linter's error, which matters wherever in the output it stands."""
    located = any(log.signs[index] & (sign.DIAGNOSTIC | sign.POINTER) for index in failure.essentials)
    return bool(failure.signs & sign.ERROR) and (located or bool(failure.signs & sign.POSITION))


def _add_test(log: Log, tests: dict[str, Failure], failure: Failure) -> None:
    head, title = failure.block.head, failure.block.title
    name = " ".join(_words(log, title)) if title else _name(log.body(head)[: sign.READ_CHARS])
    rival = tests.setdefault(name, failure)
    if rival is failure:
        return
    if _has_place(log, rival) and _has_place(log, failure) and _words(log, rival.facts) != _words(log, failure.facts):
        tests.setdefault("\n".join([name, *_words(log, failure.facts)]), failure)  # two tests of one name
        return
    listed = head if len(failure.block.lines) == 1 else rival.listed
    tests[name] = max(rival, failure, key=lambda each: (_has_place(log, each), len(each.facts)))
    tests[name].listed = listed


def _has_place(log: Log, failure: Failure) -> bool:
    return any(log.signs[index] & sign.LOCATION for index in failure.facts)


def _words(log: Log, indexes: Iterable[int]) -> tuple[str, ...]:
    return tuple(log.body(index).strip() for index in indexes)


def _name(line: str) -> str:
    """The test's own name, which a runner may print with and without its file, verdict and timing."""
    bare = _VERDICT.sub("", line.partition(" - ")[0] if ".py" in line else line)
    parts = _QUALIFIER.split(bare)
    return ".".join(parts[1:] if "::" in bare and ".py" in parts[0] else parts[-1:]).strip(" \t_-:✗✘✖✕×●❌⨯")


def _failed_test(log: Log, block: Block) -> Failure:
    head = block.head
    report = [index for index in log.non_blank(block.lines) if index != head and index not in block.title]
    places = list(filter(log.has_own_place, report))
    message = next((index for index in report if block.title or _is_message(log, index)), None)
    logged: list[int] = []
    if message is None:
        if not report or not (places or log.indent(report[0]) > log.indent(head)):
            cause = shape(log.lines[head].partition(" - ")[2])
            return Failure(block, log.signs[head], tuple(block.title[1:]), cause, head)
        # Go prints what a test logs and why it failed alike. A fatal line is the last.
        logged = [index for index in places if log.signs[index] & sign.DIAGNOSTIC]
        message = logged[0] if logged and logged[0] == places[0] else report[0]
    facts = {message, *logged[-1:], *_compared(log, message, block), *block.title[1:]}
    if places:
        # Python prints the innermost frame last; the others print it first.
        above = [index for index in places if index < message and log.signs[index] & sign.FRAME]
        facts.add(above[-1] if above else places[0])
    if log.lines[message].rstrip().endswith((":", "|-")) and message + 1 in block.lines:
        facts.add(message + 1)
    cause = shape(_PATH.sub("", log.lines[message][: sign.READ_CHARS]))
    return Failure(block, log.signs[head], tuple(sorted(facts)), cause, head, message)


def _is_message(log: Log, index: int) -> bool:
    if log.signs[index] & (sign.ERROR | sign.EPILOGUE | sign.CHANGE | sign.FRAME) != sign.ERROR:
        return False
    return not log.body(index).lstrip().startswith((TRACEBACK, "raise ", "except "))


def _compared(log: Log, message: int, block: Block) -> list[int]:
    """The expected and actual values under a message, or the first changed rows of its diff."""
    nearby = range(message + 1, min(message + _DIFF_LINES, block.lines.stop))
    rows = (index for index in nearby if log.signs[index] & (sign.CHANGE | sign.QUOTE) == sign.CHANGE)
    return [index for index in rows if not _LEGEND.match(log.body(index))][:_MOST_COMPARED]


def _error(log: Log, block: Block) -> Failure:
    head = block.head
    below = range(head + 1, block.lines.stop)
    message = log.body(head)
    facts = []
    if TRACEBACK in message and below:
        facts = [*list(filter(log.has_own_place, below[:-1]))[-1:], below[-1]]
        message = log.lines[below[-1]]
    elif log.signs[head] & sign.POSITION:  # ESLint and its like name the file once, above its problems
        above = range(head - 1, max(head - _FILE_HEADING_LINES, -1), -1)
        facts = next(([index] for index in above if not log.signs[index] & sign.POSITION), [])
    elif block.lines.start < head:
        facts = [block.lines.start]
    elif below and log.signs[below[0]] & sign.POINTER:
        facts = [below[0]]
    elif not log.signs[head] & sign.LOCATION:
        places = list(filter(log.has_own_place, below[:_NEARBY_LINES]))
        facts = sorted({*places[:1], *_compared(log, head, block)})
    return Failure(block, log.signs[head], tuple(facts), gist(message), head)
