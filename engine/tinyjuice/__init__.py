"""Shrink text to what an agent needs, and keep the rest retrievable.

The names in `__all__`, here and in `tinyjuice.conversation`, are the public API. Other modules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tinyjuice.engine import Engine
    from tinyjuice.errors import InputError, StoreError, TinyJuiceError, TokenError
    from tinyjuice.retrieval.paging import Page
    from tinyjuice.session import Session
    from tinyjuice.store import MemoryStore, Original, Receipt, Store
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
    "Session",
    "Store",
    "StoreError",
    "TinyJuiceError",
    "TokenError",
    "parse_footer",
]

# Imported on first use, so that a parser's worker process can load `tinyjuice.code` without the whole engine.
# A name is looked for in each of these in turn, so the lightest come first.
_MODULES = ("errors", "store", "views.markers", "views.result", "retrieval.paging", "engine", "session")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'tinyjuice' has no attribute {name!r}")
        modules = (import_module(f"tinyjuice.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return sorted([*globals(), *__all__])
