"""The hashes of what is still in an agent's context. No text is kept, so a host may write them to disk."""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# Hosts clear old results without saying so, and models attend less to what is far back.
WINDOW_TOKENS = 50_000


@cache
def _saved_form() -> "TypeAdapter[tuple[int, dict[str, int]]]":
    """Made on first use, since pydantic takes as long to import as the whole engine."""
    from pydantic import TypeAdapter

    return TypeAdapter(tuple[int, dict[str, int]])


def fingerprint(*parts: str) -> str:
    return blake2b("\n".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


class Memory:
    """Fingerprints, each with the place in the context at which it was last shown. Places are counted in tokens."""

    def __init__(self) -> None:
        self._now = 0
        self._places: dict[str, int] = {}  # oldest first

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def place_of(self, key: str) -> int | None:
        return self._places.get(key)

    def add(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._places.pop(key, None)
            self._places[key] = self._now

    def take(self, key: str) -> bool:
        """Whether it was there. It no longer is."""
        return self._places.pop(key, None) is not None

    def advance(self, tokens: int) -> None:
        """The context has grown by so many tokens."""
        self._now += tokens
        oldest = self._now - WINDOW_TOKENS
        if next(iter(self._places.values()), oldest) < oldest:
            self._places = {key: place for key, place in self._places.items() if place >= oldest}

    def clear(self) -> None:
        self._places.clear()

    def to_bytes(self) -> bytes:
        return _saved_form().dump_json((self._now, self._places))

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Memory":
        """Damaged bytes give an empty memory, which costs only some tokens."""
        memory = cls()
        try:
            memory._now, memory._places = _saved_form().validate_json(saved)
        except ValueError:  # as pydantic's ValidationError is
            return cls()
        return memory
