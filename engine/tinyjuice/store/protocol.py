"""What a store must do, and the one way to put a text in it."""

import hashlib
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
    """Store masked text. Whatever a store raises becomes StoreError."""
    if store is None:
        raise StoreError("there is no store")
    try:
        return store.put(text)
    except StoreError:
        raise
    except Exception as error:
        raise StoreError(f"the store failed with {type(error).__name__}") from error
