"""The context of a command that prints one answer and exits."""

from dataclasses import replace

from tinyjuice import MemoryStore, StoreError
from tinyjuice.store import Receipt
from tinyjuice_mcp.runtime import Context


class _EndingStore(MemoryStore):
    def put(self, text: str) -> Receipt:
        raise StoreError("a store in memory ends with this command, so give --store a path")


def for_one_run(context: Context) -> Context:
    """A store in memory takes nothing, so that no token is printed which could never be retrieved."""
    return replace(context, store=_EndingStore()) if isinstance(context.store, MemoryStore) else context
