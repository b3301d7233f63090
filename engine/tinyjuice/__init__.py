"""Shrink text to what an agent needs, and keep the rest retrievable.

The names in `__all__`, here and in `tinyjuice.conversation`, are the public API. Other modules may change.
"""

from tinyjuice.engine import Engine
from tinyjuice.errors import InputError, StoreError, TinyJuiceError, TokenError
from tinyjuice.markers import parse_footer
from tinyjuice.original import Original
from tinyjuice.paging import Page
from tinyjuice.result import Report, Result
from tinyjuice.store import MemoryStore, Receipt, Store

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
