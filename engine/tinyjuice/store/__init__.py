"""Where originals wait to be retrieved. The engine has the protocol, and the host a store on disk."""

from tinyjuice.store.memory import DEFAULT_MAX_BYTES, REMEMBERED_EXPIRIES, MemoryStore
from tinyjuice.store.original import BLOCK_BYTES, Original, split_blocks
from tinyjuice.store.protocol import Receipt, Store, keep, require_held, token_for
from tinyjuice.store.reply import ReplyStore

__all__ = [
    "BLOCK_BYTES",
    "DEFAULT_MAX_BYTES",
    "REMEMBERED_EXPIRIES",
    "MemoryStore",
    "Original",
    "Receipt",
    "ReplyStore",
    "Store",
    "keep",
    "require_held",
    "split_blocks",
    "token_for",
]
