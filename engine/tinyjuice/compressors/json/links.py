"""An API gives each object an address, and a dozen links that start with it. That start is written once."""

import re
from collections import Counter

_MARK = "§"
_LINK = re.compile(r"https?://[^\s\"\\|,]{16,300}")
_FEWEST_USES = 3
_MOST_STARTS = 9  # each has one digit
_SAMPLE_CHARS = 2**16


def link_share(sample: str) -> float:
    """The share of the text that `shorten_links` would save."""
    return 1 - len(shorten_links(sample)) / len(sample)


def shorten_links(text: str) -> str:
    """Only links under an address that the text also gives whole, so that one to pass on is seldom in two parts."""
    if _MARK in text:
        return text
    links = Counter(_LINK.findall(text, 0, _SAMPLE_CHARS))
    uses: Counter[str] = Counter()
    for link, count in links.items():
        starts = (link[: slash.start()] for slash in re.finditer("/", link))
        uses.update(dict.fromkeys([start for start in starts if start in links][-1:], count))
    shared = [start for start, count in uses.most_common(_MOST_STARTS) if count >= _FEWEST_USES]
    legend = []
    for number, start in enumerate(sorted(shared, key=len, reverse=True), 1):
        text = text.replace(f"{start}/", f"{_MARK}{number}/")
        legend.append(f"[{_MARK}{number} is {start}]\n")
    return "".join(legend) + text
