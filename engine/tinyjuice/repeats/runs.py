"""Remember the lines that an agent is shown, and find the runs of them that come again.

Lines are remembered in threes, as windows: one alone recurs by chance, and its hash could be guessed.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import groupby

from tinyjuice.repeats.memory import Memory, fingerprint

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
    is_before_gap: bool = False
    """The next line that is shown does not follow it in the text."""


_END = Line(-1, "", is_pinned=True)


@dataclass(frozen=True, slots=True)
class _Window:
    lines: Sequence[Line]
    opening: str
    """The fingerprint of the first two lines."""
    key: str


class Runs:
    """The lines of one view, held against a memory."""

    def __init__(self, memory: Memory, lines: Sequence[Line], call: str, *, is_whole: bool) -> None:
        """`call` names what gave the lines, so that a rerun is known. If the text `is_whole`, its end counts too."""
        self._memory, self._call = memory, call
        self._lines = [*lines, _END, _END] if is_whole else lines
        self._windows = [_window(self._lines[start : start + 3]) for start in range(len(self._lines) - 2)]
        self._last_run = memory.place_of(fingerprint(call)) if call else None
        self._known = list(map(self._is_known, self._windows))

    @property
    def is_rerun(self) -> bool:
        return self._last_run is not None

    def repeated(self) -> set[int]:
        """The indexes of the lines to leave out. Each run keeps its first line, by which the agent can find it."""
        found: set[int] = set()
        start = 0
        for is_known, windows in groupby(self._known):
            count = len(list(windows))
            if is_known:
                first, *rest = self._lines[start : start + count + 2]
                found.discard(first.index)
                found.update(line.index for stretch in _worth_marking(rest) for line in stretch)
            start += count
        # Where something else followed the same two lines last time, this line is the change.
        unknown = (window for window, is_known in zip(self._windows, self._known, strict=True) if not is_known)
        return found - {window.lines[2].index for window in unknown if window.opening in self._memory}

    def before_removals(self) -> list[int]:
        """The indexes of the lines after which two parts of one earlier view now meet, or that view now ends."""
        return [self._windows[at].lines[1].index for at in range(1, len(self._windows)) if self._is_join(at)]

    def _is_join(self, at: int) -> bool:
        """Whether the first two lines of this window end one old run, and the third starts another."""
        window, place_of = self._windows[at], self._memory.place_of
        _, last, following = window.lines
        # Boilerplate opens many windows in one file, so one that was ever shown is no sign of a removal there.
        is_new = not self._known[at] if self.is_rerun else window.key not in self._memory
        if not is_new or last is _END or last.is_before_gap or window.opening not in self._memory:
            return False
        sides = [at - 1] if following is _END else [at - 1, at + 2]
        if sides[-1] >= len(self._windows) or not all(self._known[side] for side in sides):
            return False
        return self.is_rerun or all(place_of(self._windows[side].key) == place_of(window.opening) for side in sides)

    def remember(self, *, but: Set[int]) -> None:
        """The lines at `but` were only marked. They are no nearer the end of the context, so they age as before."""
        memory = self._memory
        memory.advance(1)  # gives this view a place of its own
        if self._call:
            memory.add([fingerprint(self._call), *(fingerprint(self._call, each.key) for each in self._windows)])
        for window, is_known in zip(self._windows, self._known, strict=True):
            are_marked = [line.index in but for line in window.lines]
            if not any(are_marked) or not (is_known or all(are_marked)):
                memory.add([window.opening, window.key])

    def _is_known(self, window: _Window) -> bool:
        """Text that went back to an older state has changed, so only the latest that was shown counts."""
        place_of = self._memory.place_of
        is_latest = window.key in self._memory and place_of(window.key) == place_of(window.opening)
        return is_latest and (not self.is_rerun or place_of(fingerprint(self._call, window.key)) == self._last_run)


def _window(lines: Sequence[Line]) -> _Window:
    opening = fingerprint(*(f"{line.owner}\0{line.text}\0{line.is_before_gap}" for line in lines[:2]))
    return _Window(lines, opening, fingerprint(opening, lines[2].owner, lines[2].text))


def _worth_marking(run: Sequence[Line]) -> Iterator[list[Line]]:
    for is_pinned, group in groupby(run, lambda line: line.is_pinned):
        stretch = list(group)
        is_long = len(stretch) >= _FEWEST_LINES and sum(len(line.text.strip()) for line in stretch) >= _FEWEST_CHARS
        if is_long and not is_pinned:
            yield stretch
