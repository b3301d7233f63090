"""The store on disk: each original once, in compressed blocks, bounded by size and by time since last use."""

import json
import sqlite3
import time
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tinyjuice import Original, Receipt, StoreError, TokenError
from tinyjuice.store import DEFAULT_MAX_BYTES, REMEMBERED_EXPIRIES
from tinyjuice.store.original import split_blocks
from tinyjuice_mcp.storage.database import Database

# Append a version to change the format. Released ones never change.
_VERSIONS = (
    (
        """CREATE TABLE originals (
            token TEXT PRIMARY KEY, size INTEGER NOT NULL, disk_size INTEGER NOT NULL,
            used_at REAL NOT NULL, block_newlines TEXT NOT NULL)""",
        "CREATE INDEX originals_by_use ON originals (used_at, disk_size)",
        """CREATE TABLE blocks (
            token TEXT NOT NULL, position INTEGER NOT NULL, zlib BLOB NOT NULL, PRIMARY KEY (token, position))""",
        "CREATE TABLE expired (token TEXT NOT NULL UNIQUE)",
    ),
)

DAY_SECONDS = 86_400
_WAIT_SECONDS = 5
_JUST_BEFORE_SECONDS = 1
_ROW_OVERHEAD_BYTES = 200
_FAST_COMPRESSION = 1  # every compaction waits for it


@dataclass(frozen=True, slots=True)
class Entry:
    token: str
    size: int
    disk_size: int
    used_at: float


class SqliteStore:
    def __init__(self, path: Path, max_bytes: int = DEFAULT_MAX_BYTES, max_seconds: float = 7 * DAY_SECONDS) -> None:
        self.path, self.max_bytes, self.max_seconds = path, max_bytes, max_seconds
        self._database = Database(path, _VERSIONS, _WAIT_SECONDS)

    def put(self, text: str) -> Receipt:
        receipt, data = Receipt.of(text), text.encode()
        newlines, blocks = [], []
        for block in split_blocks(data):
            newlines.append(block.count(b"\n"))
            blocks.append(zlib.compress(block, _FAST_COMPRESSION))
        disk_size = sum(map(len, blocks)) + _ROW_OVERHEAD_BYTES
        if disk_size > self.max_bytes:
            raise StoreError("the text is larger than the whole store: raise retention.max_mib in the config")

        def save(connection: sqlite3.Connection) -> None:
            # Writing a known text again also mends a damaged copy, so the receipt is always true.
            _delete(connection, [receipt.token])
            self._make_room(connection, disk_size)
            row = receipt.token, len(data), disk_size, time.time(), json.dumps(newlines)
            connection.execute("INSERT INTO originals VALUES (?, ?, ?, ?, ?)", row)
            rows = ((receipt.token, position, block) for position, block in enumerate(blocks))
            connection.executemany("INSERT INTO blocks VALUES (?, ?, ?)", rows)

        self._database.write(save)
        return receipt

    def get(self, token: str) -> Original:
        rows = self._query("SELECT size, block_newlines, used_at FROM originals WHERE token = ?", token)
        if not rows or rows[0][2] < self._oldest_use():
            known = rows or self._query("SELECT 1 FROM expired WHERE token = ?", token)
            raise TokenError.expired(token) if known else TokenError.unknown(token)
        with suppress(StoreError):  # a store that cannot be written can still be read
            refresh = "UPDATE originals SET used_at = ? WHERE token = ?"
            self._database.write(lambda connection: connection.execute(refresh, (time.time(), token)), patient=False)
        return Original(rows[0][0], json.loads(rows[0][1]), lambda position: self._block(token, position))

    def __contains__(self, token: str) -> bool:
        return bool(self._query("SELECT 1 FROM originals WHERE token = ? AND used_at >= ?", token, self._oldest_use()))

    def entries(self) -> list[Entry]:
        """The most recently used first."""
        query = "SELECT token, size, disk_size, used_at FROM originals WHERE used_at >= ? ORDER BY used_at DESC"
        return [Entry(*row) for row in self._query(query, self._oldest_use())]

    def sweep(self) -> None:
        """Remove what is past the bounds. Every `put` does this too."""
        if self.path.exists():
            self._database.write(lambda connection: self._make_room(connection, 0), patient=False)

    def purge(self) -> int:
        def expire_all(connection: sqlite3.Connection) -> int:
            tokens = [token for (token,) in connection.execute("SELECT token FROM originals")]
            _expire(connection, tokens)
            return len(tokens)

        count = self._database.write(expire_all)
        self._query("PRAGMA wal_checkpoint(TRUNCATE)")  # the log holds copies of the pages just wiped
        return count

    def _query(self, sql: str, *values: object) -> list[Any]:
        return self._database.read(lambda connection: connection.execute(sql, values).fetchall())

    def _block(self, token: str, position: int) -> bytes:
        rows = self._query("SELECT zlib FROM blocks WHERE token = ? AND position = ?", token, position)
        if not rows:
            raise TokenError.expired(token)
        try:
            return zlib.decompress(rows[0][0])
        except zlib.error as error:
            raise StoreError("the stored text is damaged: repeat the call that made the token") from error

    def _oldest_use(self) -> float:
        return time.time() - self.max_seconds

    def _make_room(self, connection: sqlite3.Connection, needed: int) -> None:
        # After the clock is set back, entries dated ahead of it would never expire, and would push out newer ones.
        now = time.time()
        connection.execute("UPDATE originals SET used_at = ? WHERE used_at > ?", (now - _JUST_BEFORE_SECONDS, now))
        excess = connection.execute("SELECT total(disk_size) FROM originals").fetchone()[0] + needed - self.max_bytes
        oldest_use, doomed = self._oldest_use(), []
        with closing(connection.execute("SELECT token, disk_size, used_at FROM originals ORDER BY used_at")) as rows:
            for token, disk_size, used_at in rows:
                if excess <= 0 and used_at >= oldest_use:
                    break
                doomed.append(token)
                excess -= disk_size
        if doomed:
            _expire(connection, doomed)


def _delete(connection: sqlite3.Connection, tokens: list[str]) -> None:
    for table in ("originals", "blocks"):
        connection.executemany(f"DELETE FROM {table} WHERE token = ?", zip(tokens))


def _expire(connection: sqlite3.Connection, tokens: list[str]) -> None:
    _delete(connection, tokens)
    connection.executemany("INSERT OR REPLACE INTO expired VALUES (?)", zip(tokens))
    connection.execute("DELETE FROM expired WHERE rowid <= (SELECT max(rowid) FROM expired) - ?", [REMEMBERED_EXPIRIES])
