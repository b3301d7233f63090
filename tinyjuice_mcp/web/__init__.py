"""Fetch a URL safely, and turn what it serves into text."""
