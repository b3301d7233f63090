"""Find transcripts on disk, and read one a line at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from tinyjuice import InputError
from tinyjuice.conversation import Step, StepReader
from tinyjuice.text import counted
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import claude_folder

_MAX_LINE_BYTES = 16 * 2**20  # no host shows a result of this size, so a longer line holds images
_COMPRESSED = ".jsonl.zst"  # Codex may compress its older sessions


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    problem: str


@dataclass(slots=True)
class Found:
    sizes: dict[Path, int] = field(default_factory=dict)
    """Each file once, by its real path."""
    problems: list[Problem] = field(default_factory=list)


def usual_folders(caller: Caller) -> list[Path]:
    codex = caller.folder_in("CODEX_HOME", "~/.codex")
    return [claude_folder(caller) / "projects", codex / "sessions", codex / "archived_sessions"]


def find(places: Sequence[Path]) -> Found:
    """A place is a file of any name, or a folder to search for *.jsonl."""
    found = Found()

    def note(error: OSError) -> None:
        found.problems.append(Problem(str(error.filename), f"cannot be read: {error.strerror}"))

    for place in places:
        files = [place]
        if os.path.isdir(place):  # noqa: PTH112 - Path.is_dir raises for a folder that may not be entered
            files = sorted(Path(folder, name) for folder, _, names in os.walk(place, onerror=note) for name in names)
            files = [file for file in files if file.name.endswith((".jsonl", _COMPRESSED))]
        if compressed := sum(file.name.endswith(_COMPRESSED) for file in files):
            advice = "To count such files, unpack copies with `zstd -d` and give their folder"
            found.problems.append(Problem(str(place), f"{counted(compressed, 'compressed file')} left out. {advice}"))
        for file in files:
            try:
                if not file.name.endswith(_COMPRESSED):
                    found.sizes[Path(os.path.realpath(file))] = file.stat().st_size
            except OSError as error:
                note(error)
    return found


class TranscriptFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._reader = StepReader()
        self._damaged_lines = 0

    def steps(self, advance: Callable[[int], None]) -> Iterator[tuple[str, Step]]:
        """Each with its agent. `advance` is told bytes done.

        Raises InputError if the file cannot be read, or is no host's transcript.
        """
        try:
            if not self._path.is_file():  # opening a pipe would block
                raise InputError("not a regular file")
            with self._path.open("rb") as file:
                for line in _lines(file):
                    yield from self._steps_in(line)
                    advance(len(line))
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from error
        if not self.host:
            raise InputError("holds no Claude Code or Codex conversation")

    @property
    def host(self) -> str:
        return self._reader.host or ""

    @property
    def damage(self) -> str:
        return f"{counted(self._damaged_lines, 'damaged line')} left out" if self._damaged_lines else ""

    def _steps_in(self, line: bytes) -> list[tuple[str, Step]]:
        try:
            agent, steps = self._reader.read(line.decode("utf-8-sig", "replace"))
        except ValueError:
            self._damaged_lines += 1
            return []
        return [(agent, step) for step in steps] if self.host else []


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """Of a line that is too long, only the start is given, which then reads as damaged."""
    starts_a_line = True
    while piece := file.readline(_MAX_LINE_BYTES):
        if starts_a_line and not piece.isspace():
            yield piece
        starts_a_line = piece.endswith(b"\n")
