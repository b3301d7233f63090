"""Exact text by range, in pages, and excerpts of a stored original."""
