"""A store that lives and dies with its process."""

import threading
from collections import OrderedDict

from tinyjuice.errors import StoreError, TokenError
from tinyjuice.store.original import Original
from tinyjuice.store.protocol import Receipt

DEFAULT_MAX_BYTES = 512 * 2**20
REMEMBERED_EXPIRIES = 10_000  # enough to tell "expired" from "mistyped" for any token still in a conversation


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
