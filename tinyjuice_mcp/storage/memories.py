"""Where each agent's memory waits between its calls. The bytes hold hashes and counts, never text."""

import hashlib
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

# After a pause this long the host may have dropped old results, and its prompt cache has expired anyway.
IDLE_SECONDS = 6 * 3600
MOST_KEPT = 200
_WAIT_SECONDS = 2.0  # for a parallel call of the same agent


@dataclass(slots=True)
class Slot:
    saved: bytes = b""


class Memories(Protocol):
    """No method raises: a memory that cannot be had or kept costs only some tokens."""

    @contextmanager
    def opened(self, key: str) -> Iterator[Slot]:
        """For one caller at a time. What is in the slot at the end is kept, unless the caller raises."""
        ...

    def forget(self, key: str) -> None: ...


class ProcessMemories:
    """For a store in memory, which promises to write nothing to disk."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._saved: dict[str, tuple[float, bytes]] = {}  # least recently used first

    @contextmanager
    def opened(self, key: str) -> Iterator[Slot]:
        with self._lock:
            used_at, saved = self._saved.pop(key, (0, b""))
            slot = Slot(saved if _is_recent(used_at) else b"")
            yield slot
            self._saved[key] = time.time(), slot.saved
            if len(self._saved) > MOST_KEPT:
                del self._saved[next(iter(self._saved))]

    def forget(self, key: str) -> None:
        with self._lock:
            self._saved.pop(key, None)


class DiskMemories:
    """A file and a lock for each agent, beside the store. In one database, every agent would wait for the slowest."""

    def __init__(self, store_path: Path) -> None:
        self._folder = store_path.with_name(f"{store_path.stem}-sessions")

    @contextmanager
    def opened(self, key: str) -> Iterator[Slot]:
        path = self._path(key)
        with self._locked(path) as is_locked:
            slot = Slot(_read(path) if is_locked else b"")
            yield slot
            if is_locked:
                self._write(path, slot.saved)

    def forget(self, key: str) -> None:
        path = self._path(key)
        if self._folder.is_dir():
            with self._locked(path):  # or a call under way would write it back
                _remove(path)

    def prune(self, most_kept: int = MOST_KEPT) -> None:
        """Remove the idle memories, and the oldest of those over `most_kept`."""
        with suppress(OSError):
            locks = [(_used_at(lock.with_suffix(".memory")), lock) for lock in self._folder.glob("*.lock")]
            memories = sorted(((_used_at(path), path) for path in self._folder.glob("*.memory")), reverse=True)
            for place, (used_at, path) in enumerate(memories):
                if place >= most_kept or not _is_recent(used_at):
                    _remove(path)
            for used_at, lock in locks:
                if not _is_recent(used_at) and not _is_recent(_used_at(lock)):
                    _remove(lock)

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}.memory"

    @contextmanager
    def _locked(self, path: Path) -> Iterator[bool]:
        from filelock import FileLock

        with ExitStack() as stack:
            try:
                self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._folder.mkdir(mode=0o700, exist_ok=True)
                lock = FileLock(path.with_suffix(".lock"), timeout=_WAIT_SECONDS, mode=0o600)
                stack.enter_context(lock.acquire(poll_interval=0.005))
                is_locked = True
            except (OSError, NotImplementedError):  # a timeout too; and some file systems have no locks
                is_locked = False
            yield is_locked

    def _write(self, path: Path, saved: bytes) -> None:
        """In place: readers wait for the lock, and a memory that a crash cut short reads as an empty one."""
        is_new = not _used_at(path)
        try:
            with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(saved)
        except OSError:
            _remove(path)  # the old one would never age
        if is_new:
            self.prune()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes() if _is_recent(_used_at(path)) else b""
    except OSError:
        return b""


def _used_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _is_recent(used_at: float) -> bool:
    return abs(time.time() - used_at) < IDLE_SECONDS  # the clock may have been set back


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
