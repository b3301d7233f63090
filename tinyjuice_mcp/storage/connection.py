"""sqlite-utils, adapted to short-lived processes that share a file. Imported when a database is first opened."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self


class _SkipNumpy:
    """sqlite-utils imports numpy and pandas if it can, only to learn their types. That adds a fifth to a hook's run."""

    thread = threading.get_ident()  # another thread may be importing numpy to use it

    def find_spec(self, name: str, *_: object) -> None:
        if name in ("numpy", "pandas") and threading.get_ident() == self.thread:
            raise ModuleNotFoundError(name)


sys.meta_path = [_SkipNumpy(), *sys.meta_path]  # a new list, since another thread may be walking the old one
try:
    import sqlite_utils
finally:
    sys.meta_path = [finder for finder in sys.meta_path if not isinstance(finder, _SkipNumpy)]


class _ExistingTable(sqlite_utils.db.Table):
    def exists(self) -> bool:
        return True


class Connection(sqlite_utils.Database):
    def existing(self, name: str) -> sqlite_utils.db.Table:
        """A table that a migration made. `table` would query the schema at each use, and hide a table's loss."""
        return _ExistingTable(self, name)

    @contextmanager
    def atomic(self) -> Iterator[Self]:
        """Take the write lock at once: after a plain BEGIN and a read, a write fails instead of waiting its turn.

        An inner call joins the outer transaction. The library's savepoint would copy deleted text to a temporary file.
        """
        if self.conn.in_transaction:
            yield self
            return
        self.execute("BEGIN IMMEDIATE")
        with self.conn:
            yield self
