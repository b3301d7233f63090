"""What a process keeps between calls, and what one call may use: settings, rules, the store and the ledger."""

from tinyjuice_mcp.runtime.state import CancelledError, Context, Reply, Runtime

__all__ = ["CancelledError", "Context", "Reply", "Runtime"]
