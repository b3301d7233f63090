"""One reply's use of a store."""

from tinyjuice.errors import StoreError
from tinyjuice.store.original import Original
from tinyjuice.store.protocol import Receipt, Store, require_held


class ReplyStore:
    """A store as one reply uses it. The reply shows all its tokens at once, so no text may push out an earlier one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._texts: dict[str, str] = {}

    def put(self, text: str) -> Receipt:
        receipt = self._store.put(text)
        try:
            require_held(self._store, self._texts)
        except StoreError:
            for earlier in self._texts.values():
                self._store.put(earlier)
            raise
        self._texts[receipt.token] = text
        return receipt

    def get(self, token: str) -> Original:
        return self._store.get(token)

    def __contains__(self, token: str) -> bool:
        return token in self._store
