"""Shrink text to what an agent needs, and keep the rest retrievable.

The names in `__all__`, here and in `tinyjuice.conversation`, are the public API. Other modules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tinyjuice.engine import Engine
    from tinyjuice.errors import InputError, StoreError, TinyJuiceError, TokenError
    from tinyjuice.retrieval.paging import Page
    from tinyjuice.store import MemoryStore, Receipt, Store
    from tinyjuice.store.original import Original
    from tinyjuice.views.markers import parse_footer
    from tinyjuice.views.result import Report, Result

__all__ = [
    "Engine",
    "InputError",
    "MemoryStore",
    "Original",
    "Page",
    "Receipt",
    "Report",
    "Result",
    "Store",
    "StoreError",
    "TinyJuiceError",
    "TokenError",
    "parse_footer",
]

# Imported on first use, so that a parser's worker process can load `tinyjuice.code` without the whole engine.
_HOMES = {
    "Engine": "engine",
    "InputError": "errors",
    "MemoryStore": "store",
    "Original": "store",
    "Page": "retrieval.paging",
    "Receipt": "store",
    "Report": "views.result",
    "Result": "views.result",
    "Store": "store",
    "StoreError": "errors",
    "TinyJuiceError": "errors",
    "TokenError": "errors",
    "parse_footer": "views.markers",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tinyjuice' has no attribute {name!r}")
        return getattr(import_module(f"tinyjuice.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *__all__])
