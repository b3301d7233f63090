"""Before Python 3.11.5 (Debian 12 has 3.11.2), a possessive repeat keeps the text of its last, failed try.

An atomic group gives that text back on every version, so the source writes (?>ab)*+ and never (?:ab)*+.
"""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [path for package in ("engine", "tinyjuice_mcp") for path in (ROOT / package).rglob("*.py")]
PART = re.compile(
    r"\\.|\[\^?(?:\\.|[^\]\\\n])+\]|(?P<open>\()|(?P<close>\)(?P<possessive>(?:[*+?]|\{[\d{][^()]*?\})\+)?)"
)


def plain_possessive_groups(line):
    """Where each one starts."""
    opened = []
    for part in PART.finditer(line):
        if part["open"]:
            opened.append(part.start())
        elif part["close"]:
            start = opened.pop() if opened else 0
            if part["possessive"] and not line.startswith("(?>", start):
                yield start


@pytest.mark.parametrize(
    ("line", "starts"),
    [
        ("(?:ab)*+", [0]),
        ("(?:ab){{1,{n // 2}}}+", [0]),
        (r"x(?>[(]\((a|b){1,3}+)++", [9]),
        ("(?>ab)?+", []),
        ("(?:ab)*", []),
        (r"\)*+", []),
    ],
)
def test_the_scan_tells_groups_apart(line, starts):
    assert list(plain_possessive_groups(line)) == starts


def test_only_atomic_groups_repeat_possessively():
    lines = [line for path in SOURCES for line in path.read_text(encoding="utf-8").splitlines()]
    assert lines
    assert not [line for line in lines if list(plain_possessive_groups(line))]
