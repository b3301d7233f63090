"""Replay a user's own transcripts, to show what the hook would have saved. Nothing is stored."""
