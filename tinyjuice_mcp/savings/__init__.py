"""Honest savings: the ledger's summary, the ways to show it, and a library call that adds measured usage."""

from tinyjuice import InputError
from tinyjuice_mcp.runtime import Runtime

__all__ = ["record_usage"]


def record_usage(
    *, input_tokens: int, output_tokens: int, cache_read_tokens: int = 0, cache_write_tokens: int = 0, store: str = ""
) -> None:
    """Add what a model provider measured of one request to the ledger beside `store`, or the configured store."""
    import sqlite_utils  # noqa: F401 - the store would load it without numpy support, which our caller may need

    counts = input_tokens, output_tokens, cache_read_tokens, cache_write_tokens
    if not all(isinstance(count, int) and count >= 0 for count in counts):
        raise InputError("Token counts must be whole numbers, zero or more.")
    Runtime({"store": store} if store else {}).ledger.add_usage(*counts)
