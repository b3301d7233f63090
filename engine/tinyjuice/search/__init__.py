"""Rank files for a query and choose the lines that show why. The host finds and reads the files."""
