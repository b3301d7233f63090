"""One SQLite file that many processes share: private, migrated under a lock, and set aside when corrupt."""

import logging
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tinyjuice import StoreError

if TYPE_CHECKING:
    from tinyjuice_mcp.storage.connection import Connection

T = TypeVar("T")
Action = Callable[["Connection"], T]

logger = logging.getLogger(__name__)

_APPLICATION_ID = 0x544A5543  # "TJUC"
_MIGRATION_WAIT_SECONDS = 20
_BRIEF_WAIT_SECONDS = 0.1
_ELSEWHERE = "or choose another with --store PATH or --store memory"
_UNWRITABLE = f"the store cannot be written: make its folder and file writable, {_ELSEWHERE}"
_FULL = "the disk is full or failing: free some space, or run tinyjuice store purge"
_LOCKED = f"another process holds the store locked: try again, end that process, {_ELSEWHERE}"


class Database:
    """Opens on first use. Every failure is a StoreError, whose message names no path, since it reaches the model."""

    def __init__(self, path: Path | None, migrations: Sequence[Action[None]], wait_seconds: float) -> None:
        """`migrations` has one step for each format version, oldest first. No path means memory."""
        self.path, self._migrations, self._wait_seconds = path, migrations, wait_seconds
        self._lock = threading.RLock()
        self._db: Connection | None = None
        self._close: Callable[[], object] = lambda: None
        self._inode = 0

    def run(self, action: Action[T]) -> T:
        with self._lock:
            try:
                return action(self._connected())
            except sqlite3.DatabaseError as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise self._set_aside() from error
                if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                    raise StoreError(_LOCKED) from error
                is_full = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
                raise StoreError(_FULL if is_full else _UNWRITABLE) from error
            except TimeoutError as error:
                raise StoreError(_LOCKED) from error
            except OSError as error:
                raise StoreError(f"{_UNWRITABLE} ({error.strerror})") from error

    def rows(self, table: str, where: str, *values: object, **options: Any) -> list[dict[str, Any]]:
        """`options` are those of sqlite-utils' `rows_where`."""
        return self.run(lambda db: list(db.existing(table).rows_where(where, values, **options)))

    def write(self, action: Action[T], *, patient: bool = True) -> T:
        """Run `action` in a transaction, which has committed when this returns. A corrupt file is replaced first."""

        def transact(db: "Connection") -> T:
            wait_seconds = self._wait_seconds if patient else _BRIEF_WAIT_SECONDS
            db.execute(f"PRAGMA busy_timeout = {int(wait_seconds * 1000)}")
            with db.atomic():
                return action(db)

        try:
            return self.run(transact)
        except _SetAsideError:
            return self.run(transact)

    def _connected(self) -> "Connection":
        # Another process may have set the file aside, and tokens written to that file would be dead.
        if self._db is None or self._inode != self._current_inode():
            self._close()
            self._db = None  # in case opening fails
            self._db = self._open()
            self._close = weakref.finalize(self, self._db.close)
        return self._db

    def _open(self) -> "Connection":
        from tinyjuice_mcp.storage.connection import Connection

        if self.path and not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        self._inode = self._current_inode()
        connection = sqlite3.connect(
            self.path or ":memory:", timeout=self._wait_seconds, isolation_level=None, check_same_thread=False
        )
        db = Connection(connection, recursive_triggers=False, execute_plugins=False)
        try:
            if self._version(db) < len(self._migrations):
                with self._file_lock():  # Migrations.apply is not safe to run in two processes at once
                    self._migrate(db)
            db.executescript(f"PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON; PRAGMA journal_size_limit={2**23}")
        except BaseException:
            db.close()
            raise
        return db

    def _version(self, db: "Connection") -> int:
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        [(application, version, tables)] = db.execute(query)
        if application != _APPLICATION_ID and tables:
            raise StoreError(f"the store's file is another program's database: move it, {_ELSEWHERE}")
        if version > len(self._migrations):
            raise StoreError(f"a newer TinyJuice wrote this store, so it is left untouched: upgrade, {_ELSEWHERE}")
        return int(version)

    def _migrate(self, db: "Connection") -> None:
        from sqlite_utils import Migrations

        if self._version(db) == 0:
            db.executescript(f"PRAGMA auto_vacuum = FULL; PRAGMA application_id = {_APPLICATION_ID}")
            db.enable_wal()
        migrations = Migrations("tinyjuice")
        for number, step in enumerate(self._migrations, 1):

            @migrations(name=f"version_{number}")
            def migrate(_: object, /, step: Action[None] = step, version: int = number) -> None:
                step(db)
                db.execute(f"PRAGMA user_version = {version}")

        migrations.apply(db)

    def _file_lock(self) -> AbstractContextManager[object]:
        if self.path is None:
            return nullcontext()
        from filelock import FileLock

        return FileLock(f"{self.path}.lock", timeout=_MIGRATION_WAIT_SECONDS, mode=0o600)

    def _current_inode(self) -> int:
        try:
            return self.path.stat().st_ino if self.path else 0
        except FileNotFoundError:
            return -1

    def _set_aside(self) -> StoreError:
        self._close()
        self._db = None
        aside = f"{self.path}.corrupt-{time.time_ns()}"
        try:
            with self._file_lock():
                if self._inode == self._current_inode():  # otherwise another process was first
                    for suffix in ("-wal", "-shm", ""):
                        with suppress(FileNotFoundError):
                            Path(f"{self.path}{suffix}").rename(aside + suffix)
                    logger.warning("A corrupt database was set aside as %s, and a new one started.", aside)
        except OSError:
            return StoreError(f"the store is corrupt and could not be set aside: move its file, {_ELSEWHERE}")
        return _SetAsideError("the store was corrupt and has been set aside: repeat the call that made the token")


class _SetAsideError(StoreError):
    """The file was corrupt and has been moved away, so a second try starts a new one."""
