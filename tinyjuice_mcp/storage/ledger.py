"""One record for each call, in a file of its own so that the expiry of originals never touches it."""

import sqlite3
import time
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from tinyjuice import StoreError
from tinyjuice_mcp.storage.database import Database

# Append a version to change the format. Released ones never change.
_VERSIONS = (
    (
        """CREATE TABLE calls (
            at REAL, seconds REAL, tool TEXT, kind TEXT, compressor TEXT, rule TEXT, skip_reason TEXT,
            bytes_in INTEGER, bytes_out INTEGER, tokens_in INTEGER, tokens_out INTEGER, baseline_tokens INTEGER,
            shown_tokens INTEGER, lossy INTEGER, has_token INTEGER, view_key TEXT)""",
        """CREATE TABLE usage (
            at REAL, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER,
            cache_write_tokens INTEGER)""",
    ),
)

MAX_RECORDS = 100_000
RETRIEVAL = "retrieval"
USAGE_COLUMNS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_WAIT_SECONDS = 0.5  # a record is not worth a slow answer


@dataclass(frozen=True, slots=True)
class Call:
    at: float
    seconds: float
    tool: str
    kind: str
    compressor: str
    rule: str
    skip_reason: str
    bytes_in: int
    bytes_out: int
    tokens_in: int
    tokens_out: int
    baseline_tokens: int
    """What the host would have shown without us: nothing for a retrieval, and never more than its own cap."""
    shown_tokens: int
    lossy: bool
    has_token: bool
    view_key: str
    """Joins a retrieval to its view. A hash of the token, so the ledger cannot be used to retrieve."""


class Ledger:
    def __init__(self, path: Path | None) -> None:
        self._database = Database(path, _VERSIONS, _WAIT_SECONDS)

    def add(self, call: Call) -> None:
        with suppress(StoreError):  # statistics never fail a call
            self._append("calls", astuple(call))

    def add_usage(self, *counts: int) -> None:
        self._append("usage", (time.time(), *counts))

    def calls(self, since: float = 0) -> list[Call]:
        """The oldest first."""
        query = f"SELECT {', '.join(field.name for field in fields(Call))} FROM calls WHERE at >= ? ORDER BY rowid"
        return self._database.read(lambda connection: [Call(*row) for row in connection.execute(query, [since])])

    def usage(self, since: float = 0) -> dict[str, int]:
        query = f"SELECT count(*), {', '.join(f'total({name})' for name in USAGE_COLUMNS)} FROM usage WHERE at >= ?"
        (totals,) = self._database.read(lambda connection: connection.execute(query, [since]).fetchall())
        return dict(zip(("requests", *USAGE_COLUMNS), map(int, totals), strict=True))

    def _append(self, table: str, row: tuple[object, ...]) -> None:
        def append(connection: sqlite3.Connection) -> None:
            connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            connection.execute(f"DELETE FROM {table} WHERE rowid <= last_insert_rowid() - ?", [MAX_RECORDS])

        self._database.write(append)
