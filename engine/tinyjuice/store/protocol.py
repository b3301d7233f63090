"""What a store must do, and the one way to put a text in it."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from tinyjuice.errors import StoreError
from tinyjuice.store.original import Original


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


def keep(store: Store | None, text: str) -> Receipt:
    """Store masked text. Raises StoreError."""
    if store is None:
        raise StoreError("there is no store")
    with _as_store_error():
        return store.put(text)


def require_held(store: Store, tokens: Iterable[str]) -> None:
    """Raises StoreError if a small store has pushed out one of these texts to take a later one."""
    with _as_store_error():
        if not all(token in store for token in tokens):
            raise StoreError("the store is too small to hold all these texts at once: raise its size limit")


@contextmanager
def _as_store_error() -> Iterator[None]:
    """A caller's own store may fail in any way."""
    try:
        yield
    except StoreError:
        raise
    except Exception as error:
        raise StoreError(f"the store failed with {type(error).__name__}") from error
