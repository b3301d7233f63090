"""One record for each call, in a file of its own so that the expiry of originals never touches it."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tinyjuice import StoreError
from tinyjuice_mcp.storage.database import Database

if TYPE_CHECKING:
    from tinyjuice_mcp.storage.connection import Connection

MAX_RECORDS = 100_000
RETRIEVAL = "retrieval"
LISTINGS = ("search", "folder_map")  # the kinds whose input is our own listing of files, which no host would have shown
_USAGE_COLUMNS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_WAIT_SECONDS = 0.5  # a record is not worth a slow answer


def _version_1(db: "Connection") -> None:
    texts = dict.fromkeys(("tool", "kind", "compressor", "rule", "skip_reason"), str)
    sizes = dict.fromkeys(("bytes_in", "bytes_out", "tokens_in", "tokens_out", "baseline_tokens", "shown_tokens"), int)
    flags = {"lossy": bool, "has_token": bool}
    db.create_table("calls", {"at": float, "seconds": float, **texts, **sizes, **flags, "view_key": str})
    db.create_table("usage", {"at": float, **dict.fromkeys(_USAGE_COLUMNS, int)})


_MIGRATIONS = (_version_1,)  # append a step to change the format; released ones never change


class Call(NamedTuple):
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
        self._database = Database(path, _MIGRATIONS, _WAIT_SECONDS)

    def add(self, call: Call) -> None:
        with suppress(StoreError):  # statistics never fail a call
            self._append("calls", call._asdict())

    def add_usage(self, *counts: int) -> None:
        self._append("usage", {"at": time.time(), **dict(zip(_USAGE_COLUMNS, counts, strict=True))})

    def calls(self, since: float = 0) -> list[Call]:
        """The oldest first."""
        return [Call(**row) for row in self._database.rows("calls", "at >= ?", since, order_by="rowid")]

    def usage(self, since: float = 0) -> dict[str, int]:
        sums = ", ".join(["count(*) AS requests", *(f"total({name}) AS {name}" for name in _USAGE_COLUMNS)])
        [totals] = self._database.rows("usage", "at >= ?", since, select=sums)
        return {name: int(total) for name, total in totals.items()}

    def _append(self, table: str, row: dict[str, object]) -> None:
        too_old = "rowid <= last_insert_rowid() - ?"
        self._database.write(lambda db: db.existing(table).insert(row).delete_where(too_old, [MAX_RECORDS]))
