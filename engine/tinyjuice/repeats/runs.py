"""Remember the lines that an agent is shown, and find the runs of them that come again."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import groupby

from tinyjuice.repeats.memory import Memory, fingerprint

# Lines are remembered in threes: one alone recurs by chance, and its hash could be guessed.
_WINDOW_LINES = 3
_FEWEST_LINES = 4
_FEWEST_CHARS = 160  # some five times a marker


@dataclass(frozen=True, slots=True)
class Line:
    """A line that is not blank."""

    index: int
    text: str
    """Without what only places it, such as grep's path and number."""
    owner: str = ""
    """The file or the hunk that it is in. The same lines elsewhere are no repeat, since nobody could tell where."""
    is_pinned: bool = False
    """It is shown even when it repeats, as a verdict or a failure's name is."""


def remember(memory: Memory, lines: Sequence[Line], but: Set[int] = frozenset()) -> None:
    for is_left_out, stretch in groupby(lines, lambda line: line.index in but):
        if not is_left_out:
            memory.add(_windows(list(stretch)))


def remember_run(memory: Memory, call: str, lines: Sequence[Line]) -> None:
    """`lines` are this run's, whether shown or marked. They replace those of the same call's earlier runs."""
    memory.advance(1)  # gives the run a place of its own
    memory.add([fingerprint(call), *(fingerprint(call, window) for window in _windows(lines))])


def repeated(memory: Memory, lines: Sequence[Line], call: str = "") -> set[int]:
    """The indexes of the lines to leave out. Each run keeps its first line, by which the agent can find it again.

    A rerun is held against the last run alone: output that went back to an older state has changed.
    """
    last_run = memory.place_of(fingerprint(call)) if call else None

    def is_known(window: str) -> bool:
        return window in memory and (last_run is None or memory.place_of(fingerprint(call, window)) == last_run)

    found: set[int] = set()
    start = 0
    for known, windows in groupby(map(is_known, _windows(lines))):
        count = len(list(windows))
        if known:
            run = lines[start + 1 : start + count + _WINDOW_LINES - 1]
            found.discard(lines[start].index)
            found.update(line.index for stretch in _worth_marking(run) for line in stretch)
        start += count
    return found


def _windows(lines: Sequence[Line]) -> Iterator[str]:
    keys = [f"{line.owner}\0{line.text}" for line in lines]
    return (fingerprint(*keys[start : start + _WINDOW_LINES]) for start in range(len(keys) - _WINDOW_LINES + 1))


def _worth_marking(run: Sequence[Line]) -> Iterator[list[Line]]:
    for is_pinned, group in groupby(run, lambda line: line.is_pinned):
        stretch = list(group)
        is_long = len(stretch) >= _FEWEST_LINES and sum(len(line.text.strip()) for line in stretch) >= _FEWEST_CHARS
        if is_long and not is_pinned:
            yield stretch
