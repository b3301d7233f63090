"""What one agent was shown lately, and the runs of lines that it would be shown again."""

from tinyjuice.repeats.memory import Memory, fingerprint

__all__ = ["Memory", "fingerprint"]
