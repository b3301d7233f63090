"""Find, in what an agent's tools printed, the lines that its words cite."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tinyjuice.conversation.calls import Action, Outcome
from tinyjuice.text.source import split_lines

_PATH = r"(?<![\w./\\:-])((?:[A-Za-z]:)?[\w./\\@+-]{1,200}\.[A-Za-z]\w{0,9})"
_CITATION = re.compile(_PATH + r"""[`"']?(?::|#L|,? (?:at |on )?\(?lines? )(\d{1,7})\b""")  # a.py:3, a.py line 3
_LINE_OF = re.compile(r"\blines? (\d{1,7})(?:-\d{1,7})? (?:of|in) `?" + _PATH)  # lines 3-5 of a.py
_CODE_SPAN = re.compile(r"`([^`\n]{4,120})`")
_BARE_PATH = re.compile(_PATH)
_MATCH_LINE = re.compile(_PATH + r"([:-])(\d{1,7})\2(.*)")  # from grep: a.py:3:text
_NUMBERED = re.compile(r" {0,8}L?(\d{1,7})(?:\t|→|: ?| ?\| ?)(.*)")  # "  3→text", "L3: text"
_PLAIN_READ = re.compile(r"(?:cat|head(?: -n)?(?: -?\d+)?|sed -n ['\"]?(\d{1,7}),\d+p['\"]?) (\S+)")  # sed -n 3,9p a.py
_FIRST_LINE_KEYS = ("offset", "start_line", "lines", "view_range")
_MOST_QUOTES = 12


@dataclass(frozen=True, slots=True)
class Step:
    action: Action
    outcome: Outcome
    line: int
    """Where its result is in the transcript."""


@dataclass(frozen=True, slots=True)
class Location:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


def citations(text: str) -> list[Location]:
    found = [(match.start(), Location(match[1], int(match[2]))) for match in _CITATION.finditer(text)]
    found += [(match.start(), Location(match[2], int(match[1]))) for match in _LINE_OF.finditer(text)]
    return list(dict.fromkeys(location for _, location in sorted(found, key=lambda each: each[0])))


def quoted_code(text: str) -> list[str]:
    spans = dict.fromkeys(_CODE_SPAN.findall(text))
    return [span for span in spans if not citations(span) and not _BARE_PATH.fullmatch(span)][:_MOST_QUOTES]


class Sightings:
    """Every source line that a successful read or search showed with a knowable number. The latest sighting wins.

    Lookups give a line's label and its text. The label is its location, with a warning if the file was edited later.
    """

    def __init__(self, successes: Iterable[Step]) -> None:
        self._files: dict[str, dict[int, tuple[str, int]]] = {}
        self.edits: dict[str, int] = {}  # each written path, with the transcript line of its last edit
        for step in successes:
            if step.action.writes:
                self.edits |= dict.fromkeys(step.action.paths, step.line)
            for path, number, text in _source_lines(step):
                self._files.setdefault(path, {})[number] = text.strip(), step.line

    def at(self, location: Location) -> tuple[str, str] | None:
        showing = (path for path, lines in self._files.items() if location.line in lines and _same(path, location.path))
        seen = (self._files[path][location.line] for path in showing)
        latest = max(seen, key=lambda each: each[1], default=None)
        return self._labelled(location, *latest) if latest else None

    def of(self, code: str) -> tuple[str, str] | None:
        """The first line that holds `code`, which for a name is often its definition."""
        for path, lines in self._files.items():
            for number, (text, when) in lines.items():
                if code in text:
                    return self._labelled(Location(path, number), text, when)
        return None

    def _labelled(self, location: Location, text: str, when: int) -> tuple[str, str]:
        outdated = any(edited > when and _same(path, location.path) for path, edited in self.edits.items())
        return (f"{location} (before the edit)" if outdated else str(location)), text


def _same(*paths: str) -> bool:
    """Agents cite a relative path and read an absolute one, or the reverse."""
    first, second = ("/" + path.replace("\\", "/").removeprefix("./").lstrip("/") for path in paths)
    return first.endswith(second) or second.endswith(first)


def _source_lines(step: Step) -> Iterator[tuple[str, int, str]]:
    action = step.action
    lines = [line.removesuffix("\r") for line in split_lines(step.outcome.output)]
    if "Output:" in lines[:6]:  # Codex's preamble
        lines = lines[lines.index("Output:") + 1 :]
    named = action.paths or tuple(dict.fromkeys(_BARE_PATH.findall(action.command[:1_000])))
    path = named[0] if len(named) == 1 else ""
    numbered = [found for line in lines if (found := _NUMBERED.match(line))] if path else []
    if len(numbered) > len(lines) / 2:
        yield from ((path, int(found[1]), found[2]) for found in numbered)
    elif path and (first := _first_line(action)) and not step.outcome.output.startswith("[partial: "):
        yield from ((path, number, line) for number, line in enumerate(lines, first))
    else:
        yield from ((found[1], int(found[3]), found[4]) for line in lines if (found := _MATCH_LINE.match(line)))


def _first_line(action: Action) -> int | None:
    """Where a read that prints no numbers began, if that is certain."""
    if action.command:
        read = _PLAIN_READ.fullmatch(action.command)
        return int(read[1] or 1) if read else None
    if action.writes or action.searches or action.arguments.get("mode", "full") != "full":
        return None
    start = next((str(action.arguments[key]) for key in _FIRST_LINE_KEYS if action.arguments.get(key)), "1")
    found = re.fullmatch(r"\[?(\d{1,7})(?:(?:-|, )-?\d*)?\]?", start)
    return int(found[1]) if found else None
