"""Honest savings: a ledger with no content, its summary, and the ways to show it."""

from tinyjuice_mcp.savings.usage import record_usage

__all__ = ["record_usage"]
