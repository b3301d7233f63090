"""The parser to give an Engine, so that no grammar runs in the caller's process."""

from tinyjuice_mcp.system.parser import parse_in_worker

__all__ = ["parse_in_worker"]
