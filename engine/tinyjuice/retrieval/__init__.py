"""Exact text by range, in pages, and excerpts of a stored original."""

from tinyjuice.retrieval.lookup import retrieve

__all__ = ["retrieve"]
