"""Split a service's log entry into its columns (time, host, thread, level, source) and its message."""

import re
from typing import NamedTuple

from tinyjuice.text.failures import MILD_LEVELS, SEVERE_LEVELS, any_of

_TIME_CHARS = 80  # an entry gives its time this early
_HEADER_CHARS = 160
_SAMPLE_LINES = 60
_STAMPED_SHARE = 0.6
_CLOCK = (
    r"(?<!\d)\d\d?[:.]\d\d?[:.]\d\d?(?!\.?\d{1,3}\.\d)"  # 09:00:00 or 9.00.00, but not the address 10.0.0.1
    r"|^\d{6} \d{6}(?= )|^\[ *\d+\.\d{6}|\b1\d{9}\b"  # 250304 090000, the kernel's [  12.345678], Unix time
)
_TIME = re.compile(rf"(?:{_CLOCK})[\d:.,]*+Z?(?: ?[-+]\d\d:?\d\d)?[\]\"]?[\s|]*")  # with its fraction and zone
_LEVELS = any_of(*MILD_LEVELS, *SEVERE_LEVELS)
# In capitals anywhere, or in any case after a bracket, "level=" or a time.
_LEVEL = re.compile(rf"(?:\b({_LEVELS})|(?:\[|level=|(?<=[\d,Z])\s+)((?i:{_LEVELS})))(?![\w.])\]?[\s:|-]*")
_THREAD = r"\[(?>[^\[\]]|\[[^\[\]]*\])*+\]"
_LOGGER = re.compile(  # "812 --- [main] shop.Cart : ", "shop.Cart - ", or only "[main] - "
    rf"(?:\d+ --- )?(?:{_THREAD} +)?(?P<source>[A-Za-z_][\w$]*+(?>\.[A-Za-z_][\w$]*+)++)(?: *: | +- | +{_THREAD} )"
    rf"|{_THREAD} +- "
)
_FIXED_LAYOUTS = (
    re.compile(  # syslog
        r"\b[A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d [^\s\]]+ +(?P<level>)(?:(?P<source>[^\s:\[]+)(?:\[\d+\])?: +)?"
    ),
    re.compile(r"^\d\d-\d\d [\d:.]+ +\d+ +\d+ (?P<level>[VDIWEF]) (?P<source>[^:]{1,40}): "),  # logcat
    re.compile(r"^(?P<level>[IWEF])\d{4} [\d:.]+ +\d+ (?P<source>[^\s:]+):\d+\] "),  # glog
    re.compile(r"^[\d:.T -]+\|(?P<level>)(?P<source>[\w.]+)\|\d+\|"),  # time|source|pid|
)
_LETTERS = {"V": "TRACE", "D": "DEBUG", "I": "INFO", "W": "WARN", "E": "ERROR", "F": "FATAL"}
_PROSE = re.compile(r"(?:^|\s)[A-Za-z][a-z]+ [a-z]{2,} ")  # a time or level after this is part of the message


class Columns(NamedTuple):
    level: str
    source: str
    message: str


def is_entry(line: str) -> bool:
    return bool(line[:1].strip() and _TIME.search(line, 0, _TIME_CHARS))


def has_entries(lines: list[str]) -> bool:
    """Whether most of the lines that have no indentation open with a time."""
    sample = [line for line in lines[:: len(lines) // _SAMPLE_LINES + 1] if line[:1].strip()]
    return sum(map(is_entry, sample)) > len(sample) * _STAMPED_SHARE


def split_entry(line: str) -> Columns:
    """A line that has no columns is all message."""
    for layout in _FIXED_LAYOUTS:
        if found := layout.search(line, 0, _HEADER_CHARS):
            return Columns(_LETTERS.get(found["level"], ""), found["source"] or "", line[found.end() :])
    if (level := _LEVEL.search(line, 0, _HEADER_CHARS)) and not _PROSE.search(line, 0, level.start() + 1):
        logger = _LOGGER.match(line, level.end())
        source = (logger["source"] or "") if logger else ""
        return Columns((level[1] or level[2]).upper(), source, line[(logger or level).end() :])
    time = _TIME.search(line, 0, _HEADER_CHARS)
    return Columns("", "", line[time.end() :] if time and not _PROSE.search(line, 0, time.start()) else line)
