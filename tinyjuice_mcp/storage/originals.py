"""The store on disk: each original once, in compressed blocks, bounded by size and by time since last use."""

import json
import math
import time
import zlib
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tinyjuice import Original, Receipt, StoreError, TokenError
from tinyjuice.store import DEFAULT_MAX_BYTES, REMEMBERED_EXPIRIES, split_blocks
from tinyjuice_mcp.storage.database import Database

if TYPE_CHECKING:
    from tinyjuice_mcp.storage.connection import Connection

DAY_SECONDS = 86_400
_WAIT_SECONDS = 5
_ROW_OVERHEAD_BYTES = 200
_FAST_COMPRESSION = 1  # every compaction waits for it


def _version_1(db: "Connection") -> None:
    details = {"size": int, "disk_size": int, "used_at": float, "block_newlines": str}
    originals = db.create_table("originals", {"token": str, **details}, pk="token", not_null=set(details))
    originals.create_index(["used_at", "disk_size"], "originals_by_use")
    block = {"token": str, "position": int, "zlib": bytes}
    db.create_table("blocks", block, pk=("token", "position"), not_null=set(block))
    db.execute("CREATE TABLE expired (token TEXT NOT NULL UNIQUE)")  # create_table has no UNIQUE columns


_MIGRATIONS = (_version_1,)  # append a step to change the format; released ones never change


class SqliteStore:
    def __init__(self, path: Path, max_bytes: int = DEFAULT_MAX_BYTES, max_seconds: float = 7 * DAY_SECONDS) -> None:
        self.path, self.max_bytes, self.max_seconds = path, max_bytes, max_seconds
        self._database = Database(path, _MIGRATIONS, _WAIT_SECONDS)

    def put(self, text: str) -> Receipt:
        receipt, data = Receipt.of(text), text.encode()
        newlines, blocks = [], []
        for block in split_blocks(data):
            newlines.append(block.count(b"\n"))
            blocks.append(zlib.compress(block, _FAST_COMPRESSION))
        disk_size = sum(map(len, blocks)) + _ROW_OVERHEAD_BYTES
        if disk_size > self.max_bytes:
            raise StoreError("the text is larger than the whole store: raise retention.max_mib in the config")

        def save(db: "Connection") -> None:
            # Writing a known text again also mends a damaged copy, so the receipt is always true.
            _delete(db, receipt.token)
            self._make_room(db, disk_size)
            sizes = {"size": len(data), "disk_size": disk_size, "block_newlines": json.dumps(newlines)}
            db.existing("originals").insert({"token": receipt.token, "used_at": time.time(), **sizes})
            rows = ({"token": receipt.token, "position": index, "zlib": block} for index, block in enumerate(blocks))
            db.existing("blocks").insert_all(rows)

        self._database.write(save)
        return receipt

    def get(self, token: str) -> Original:
        rows = self._database.rows("originals", "token = ?", token)
        if not rows or rows[0]["used_at"] < self._oldest_use():
            known = rows or self._database.rows("expired", "token = ?", token)
            raise TokenError.expired(token) if known else TokenError.unknown(token)
        with suppress(StoreError):  # a store that cannot be written can still be read
            # Table.update reads the row and the schema again, and raises if another process has just expired the row.
            refresh = "UPDATE originals SET used_at = ? WHERE token = ?"
            self._database.write(lambda db: db.execute(refresh, (time.time(), token)), patient=False)
        return Original(rows[0]["size"], json.loads(rows[0]["block_newlines"]), partial(self._block, token))

    def __contains__(self, token: str) -> bool:
        return bool(self._database.rows("originals", "token = ? AND used_at >= ?", token, self._oldest_use()))

    def entries(self) -> list[dict[str, Any]]:
        """The rows of `originals` that have not expired, the most recently used first."""
        return self._database.rows("originals", "used_at >= ?", self._oldest_use(), order_by="used_at DESC")

    def sweep(self) -> None:
        """Remove what is past the bounds. Every `put` does this too."""
        if self.path.exists():
            self._database.write(lambda db: self._make_room(db, 0), patient=False)

    def purge(self) -> int:
        count = self._database.write(lambda db: self._make_room(db, math.inf))
        # The write-ahead log holds copies of the pages just wiped.
        self._database.run(lambda db: db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())
        return count

    def _block(self, token: str, position: int) -> bytes:
        rows = self._database.rows("blocks", "token = ? AND position = ?", token, position)
        if not rows:
            raise TokenError.expired(token)
        try:
            return zlib.decompress(rows[0]["zlib"])
        except zlib.error as error:
            raise StoreError("the stored text is damaged: repeat the call that made the token") from error

    def _oldest_use(self) -> float:
        return time.time() - self.max_seconds

    def _make_room(self, db: "Connection", needed: float) -> int:
        """Expire what is too old, then the least recently used, until `needed` bytes are free. Says how many went."""
        # After the clock is set back, entries dated ahead of it would never expire, and would push out newer ones.
        # They move to just before now, in SQL because Table.update takes only a primary key.
        db.execute("UPDATE originals SET used_at = :now - 1 WHERE used_at > :now", {"now": time.time()})
        originals = db.existing("originals")
        [total] = originals.rows_where(select="total(disk_size) AS bytes")
        excess = total["bytes"] + needed - self.max_bytes
        tokens = []
        with closing(originals.rows_where(select="token, disk_size, used_at", order_by="used_at")) as rows:
            for row in rows:
                if excess <= 0 and row["used_at"] >= self._oldest_use():
                    break
                tokens.append(row["token"])
                excess -= row["disk_size"]
        for token in tokens:
            _delete(db, token)
        if tokens:
            expired = db.existing("expired").insert_all(({"token": token} for token in tokens), replace=True)
            expired.delete_where("rowid <= (SELECT max(rowid) FROM expired) - ?", [REMEMBERED_EXPIRIES])
        return len(tokens)


def _delete(db: "Connection", token: str) -> None:
    for table in ("originals", "blocks"):
        db.existing(table).delete_where("token = ?", [token])
