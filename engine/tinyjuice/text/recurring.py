"""Titles in no known style: lines that open alike, come round again and again, and divide the text between them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

_OPENING = re.compile(
    r"(?P<label>(?=\S.{0,80}: *$))"  # cart:
    r"|(?P<name>(?=\w\S* *$))"  # srv-cart
    r"|[^\w\s]{1,3}"  # ### cart, ▶ cart, [cart]
    r"|[^\W\d]+"  # Host: cart, Entering 'cart'
)
_SYMBOL = re.compile(r"[^\w/.\\]")  # but not the start of a path
_FEWEST_TITLES = 3
_DISTINCT_SHARE = 0.8  # a title names something
_ADJACENT_SHARE = 0.2  # and has lines under it
_COVERED_SHARE = 0.6  # of the text
_LAST_SECTION = 2  # times the longest other; what follows the last title is not all under it


def recurring_titles(lines: Sequence[str], region: range, *, needs_symbol: bool) -> Iterator[tuple[int, int]]:
    """Each title of the first such kind in `region`, with the furthest that its section can reach."""
    kinds: defaultdict[str, list[int]] = defaultdict(list)
    for index, opening in zip(region, map(_OPENING.match, lines[region.start : region.stop]), strict=True):
        if opening:
            kinds[opening.lastgroup or opening[0]].append(index)
    for opening_text, titles in kinds.items():
        if needs_symbol and not _SYMBOL.match(opening_text):
            continue
        if len(titles) >= _FEWEST_TITLES and (stop := _reach(lines, titles, region, kinds)):
            return ((title, stop) for title in titles)
    return iter(())


def _reach(lines: Sequence[str], titles: list[int], region: range, kinds: dict[str, list[int]]) -> int:
    """Where the sections under these lines end, or 0 if they are no titles."""
    lengths = [following - title for title, following in pairwise([*titles, region.stop])]
    stop = min(titles[-1] + max(lengths[:-1]) * _LAST_SECTION, region.stop)
    if stop - titles[0] < len(region) * _COVERED_SHARE or lengths.count(1) > len(lengths) * _ADJACENT_SHARE:
        return 0
    if len({lines[title] for title in titles}) < len(titles) * _DISTINCT_SHARE:
        return 0
    # A total or a warning may recur too, but the rows under it are then of a kind that came before it.
    below = _OPENING.match(lines[titles[0] + 1])
    return 0 if below and not below.lastgroup and kinds[below[0]][0] < titles[0] else stop
