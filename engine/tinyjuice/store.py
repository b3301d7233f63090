"""Where originals wait to be retrieved: the protocol, a store that lives in memory, and one reply's use of a store."""

import hashlib
import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import Protocol

from tinyjuice.errors import StoreError, TokenError
from tinyjuice.original import Original

DEFAULT_MAX_BYTES = 512 * 2**20
REMEMBERED_EXPIRIES = 10_000  # enough to tell "expired" from "mistyped" for any token still in a conversation


@dataclass(frozen=True, slots=True)
class Receipt:
    """A store's word that it holds a text. No lossy view can be made without one."""

    token: str

    @classmethod
    def of(cls, text: str) -> "Receipt":
        return cls(token_for(text))


def token_for(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Store(Protocol):
    def put(self, text: str) -> Receipt:
        """Keep `text`, and only then return `Receipt.of(text)`. Raises StoreError when it cannot."""

    def get(self, token: str) -> Original:
        """Raises TokenError for a token that is unknown or has expired."""

    def __contains__(self, token: str) -> bool: ...


class MemoryStore:
    """Holds up to `max_bytes` of text, dropping the least recently used first."""

    def __init__(self, max_bytes: int = DEFAULT_MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self._originals: OrderedDict[str, Original] = OrderedDict()
        self._expired: OrderedDict[str, None] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def put(self, text: str) -> Receipt:
        receipt, original = Receipt.of(text), Original.of(text)
        if original.size > self.max_bytes:
            raise StoreError("the text is larger than the whole store")
        with self._lock:
            if receipt.token not in self._originals:
                self._originals[receipt.token] = original
                self._size += original.size
            self._originals.move_to_end(receipt.token)
            while self._size > self.max_bytes:
                self._evict_oldest()
        return receipt

    def get(self, token: str) -> Original:
        with self._lock:
            if token not in self._originals:
                raise TokenError.expired(token) if token in self._expired else TokenError.unknown(token)
            self._originals.move_to_end(token)
            return self._originals[token]

    def __contains__(self, token: str) -> bool:
        return token in self._originals

    def _evict_oldest(self) -> None:
        token, original = self._originals.popitem(last=False)
        self._size -= original.size
        self._expired[token] = None
        if len(self._expired) > REMEMBERED_EXPIRIES:
            self._expired.popitem(last=False)


class ReplyStore:
    """A store as one reply uses it. The reply shows all its tokens at once, so no text may push out an earlier one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._texts: dict[str, str] = {}

    def put(self, text: str) -> Receipt:
        receipt = self._store.put(text)
        if not all(token in self._store for token in self._texts):
            for earlier in self._texts.values():
                self._store.put(earlier)
            raise StoreError("the store is too small to hold all of this reply's texts: raise its size limit")
        self._texts[receipt.token] = text
        return receipt

    def get(self, token: str) -> Original:
        return self._store.get(token)

    def __contains__(self, token: str) -> bool:
        return token in self._store
