"""One SQLite file that many processes share: private, migrated under a lock, and set aside when corrupt."""

import logging
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from tinyjuice import StoreError

T = TypeVar("T")

logger = logging.getLogger(__name__)

_APPLICATION_ID = 0x544A5543  # "TJUC"
_MIGRATION_WAIT_SECONDS = 20
_ELSEWHERE = "or choose another with --store PATH or --store memory"
_UNWRITABLE = f"the store cannot be written: make its folder and file writable, {_ELSEWHERE}"
_FULL = "the disk is full or failing: free some space, or run tinyjuice store purge"
_LOCKED = f"another process holds the store locked: try again, end that process, {_ELSEWHERE}"
_ADVICE = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: _FULL,
}


class Database:
    """Opens on first use. Messages name no path, since they reach the model."""

    def __init__(self, path: Path | None, versions: Sequence[Sequence[str]], wait_seconds: float) -> None:
        """`versions` holds the statements of each format version, oldest first. No path means memory."""
        self.path, self._versions, self._wait_seconds = path, versions, wait_seconds
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._close: Callable[[], object] = lambda: None
        self._inode = 0

    def read(self, action: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock, self._translated():
            return action(self._connected())

    def write(self, action: Callable[[sqlite3.Connection], T], *, patient: bool = True) -> T:
        """Run `action` in a transaction, which has committed when this returns."""
        try:
            return self._write(action, patient)
        except _SetAsideError:
            return self._write(action, patient)

    def close(self) -> None:
        with self._lock:
            self._close()
            self._connection = None

    def _write(self, action: Callable[[sqlite3.Connection], T], patient: bool) -> T:
        with self._lock, self._translated():
            connection = self._connected()
            connection.execute(f"PRAGMA busy_timeout = {int(self._wait_seconds * 1000) if patient else 100}")
            # A transaction that reads first and then writes would fail at once instead of waiting its turn.
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                return action(connection)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._set_aside() from error
            raise StoreError(_ADVICE.get(code, _UNWRITABLE)) from error
        except TimeoutError as error:
            raise StoreError(_LOCKED) from error
        except OSError as error:
            raise StoreError(f"{_UNWRITABLE} ({error.strerror})") from error

    def _connected(self) -> sqlite3.Connection:
        # Another process may have set the file aside, and tokens written to that file would be dead.
        if self._connection is None or self._inode != self._current_inode():
            self.close()
            self._connection = self._open()
            self._close = weakref.finalize(self, self._connection.close)
        return self._connection

    def _open(self) -> sqlite3.Connection:
        if self.path and not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        self._inode = self._current_inode()
        connection = sqlite3.connect(
            self.path or ":memory:", timeout=self._wait_seconds, isolation_level=None, check_same_thread=False
        )
        try:
            if self._version(connection) < len(self._versions):
                with self._exclusive():
                    self._migrate(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(f"PRAGMA journal_size_limit = {2**23}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        with closing(connection.execute(query)) as cursor:
            application, version, tables = cursor.fetchone()
        if application != _APPLICATION_ID and tables:
            raise StoreError(f"the store's file is another program's database: move it, {_ELSEWHERE}")
        if version > len(self._versions):
            raise StoreError(f"a newer TinyJuice wrote this store, so it is left untouched: upgrade, {_ELSEWHERE}")
        return int(version)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        import sqlite_utils  # slow to import, and needed only when the format changes

        if self._version(connection) == 0:
            connection.execute("PRAGMA auto_vacuum = FULL")
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute("PRAGMA journal_mode = WAL")
        migrations = sqlite_utils.Migrations("tinyjuice")
        for number, statements in enumerate(self._versions, 1):

            def migrate(db: sqlite_utils.Database, /, steps: Sequence[str] = statements, version: int = number) -> None:
                for statement in (*steps, f"PRAGMA user_version = {version}"):
                    db.execute(statement)

            migrations(name=f"version_{number}")(migrate)
        migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if self.path is None:
            yield
            return
        from filelock import FileLock

        with FileLock(f"{self.path}.lock", timeout=_MIGRATION_WAIT_SECONDS, mode=0o600):
            yield

    def _current_inode(self) -> int:
        try:
            return self.path.stat().st_ino if self.path else 0
        except FileNotFoundError:
            return -1

    def _set_aside(self) -> StoreError:
        self.close()
        aside = f"{self.path}.corrupt-{time.time_ns()}"
        try:
            with self._exclusive():
                if self._inode == self._current_inode():  # otherwise another process was first
                    for suffix in ("-wal", "-shm", ""):
                        with suppress(FileNotFoundError):
                            Path(f"{self.path}{suffix}").rename(aside + suffix)
                    logger.warning("A corrupt database was set aside as %s, and a new one started.", aside)
        except OSError:
            return StoreError(f"the store is corrupt and could not be set aside: move its file, {_ELSEWHERE}")
        return _SetAsideError("the store was corrupt and has been set aside: repeat the call that made the token")


class _SetAsideError(StoreError):
    pass
