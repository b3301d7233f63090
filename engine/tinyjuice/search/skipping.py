"""What a search or a map left out, and the notes that name it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum

from tinyjuice.secrets import mask
from tinyjuice.text.source import well_formed
from tinyjuice.text.tokens import fits

_NAME_CAPS = (5, 3, 1, 0)
_BUDGET_SHARE = 0.4
_LINKS_BUDGET = 250  # what they lead to is in the map anyway
_MAX_NAME_CHARS = 160
_CONTROL = re.compile("[\x00-\x1f\x85\u2028\u2029]")
_CLUTTER = re.compile(r"(?:^|/)(?:__pycache__|\.\w+_cache|\.DS_Store)/?$")  # src/.mypy_cache/


class Reason(Enum):
    """Each value follows "skipped". They are listed in this order."""

    IGNORED = "ignored paths, which path can name"
    IGNORED_OR_EXCLUDED = "ignored or excluded paths, which path can name"
    COPY = "copies of this checkout, which path can name"
    LINK_UPWARD = "links to a folder above, which path can name"
    LINK_OUTSIDE = "links out of the roots"
    LINK_BROKEN = "broken or looping links"
    UNREADABLE = "unreadable paths"
    ODD_NAME = "names with a line end"
    NOT_UTF8 = 'non-ASCII text in files that are not UTF-8, which match="literal" finds'
    MAYBE_RARE_ENCODING = "text in rarer encodings, which these files that are not UTF-8 may hold"
    BINARY_MATCH = "matches in binary files"
    NUL_IN_TEXT = "files with NUL bytes, such as UTF-16 with no byte order mark"
    BINARY = "binary files"
    CREDENTIAL = "credential files"
    NOT_A_FILE = "pipes, sockets or devices"
    VERSION_CONTROL = "links into version control data"


# Any project has these, so they are not worth their tokens beside matches.
_ROUTINE = {Reason.IGNORED, Reason.IGNORED_OR_EXCLUDED, Reason.CREDENTIAL, Reason.NOT_A_FILE, Reason.VERSION_CONTROL}

Skipped = defaultdict[Reason, set[str]]
"""Paths as they are shown. A folder's may end with "/"."""


def skipped_notes(skipped: Skipped, max_tokens: int, *, with_routine: bool) -> list[str]:
    reasons = (reason for reason in Reason if with_routine or reason not in _ROUTINE)
    return _notes({f"skipped {reason.value}": skipped[reason] for reason in reasons}, max_tokens)


def link_notes(links: Mapping[str, str], max_tokens: int) -> list[str]:
    return _notes({"links": {f"{link} -> {path}" for link, path in links.items()}}, min(max_tokens, _LINKS_BUDGET))


def first_few(names: Sequence[str], count: int) -> str:
    """As in "a, b, +3"."""
    shown = ", ".join(names[:count])
    return f"{shown}, +{len(names) - count}" if len(names) > count else shown


def _notes(lists: dict[str, set[str]], max_tokens: int) -> list[str]:
    """A note for each heading that has paths, with as many names as leave most of `max_tokens` to the result."""
    ordered = {heading: _most_telling_first(paths) for heading, paths in lists.items() if paths}
    for cap in _NAME_CAPS:
        notes = [_note(heading, paths, cap) for heading, paths in ordered.items()]
        if fits("\n".join(notes), int(max_tokens * _BUDGET_SHARE)):
            break
    return notes


def _note(heading: str, paths: list[str], cap: int) -> str:
    if not cap:
        return f"[{heading}: {len(paths)}]"
    if heading == f"skipped {Reason.BINARY.value}":
        cap = min(cap, 2)  # nearly always images, whose names help no one
    return f"[{heading}: {first_few([*map(_printable, sorted(paths[:cap])), *paths[cap:]], cap)}]"


def _most_telling_first(paths: set[str]) -> list[str]:
    """Folders before files, shallow before deep, and every name once before any is repeated."""
    met, places = Counter[str](), {}
    for path in sorted(paths, key=lambda path: (not path.endswith("/"), path.partition(" -> ")[0].count("/"), path)):
        name = path.rstrip("/").rpartition("/")[2]
        places[path] = (bool(_CLUTTER.search(path)), met[name] > 0)
        met[name] += 1
    return sorted(places, key=places.__getitem__)


def _printable(path: str) -> str:
    text = mask(well_formed(_CONTROL.sub("?", path))).text
    return text if len(text) <= _MAX_NAME_CHARS else f"{text[:_MAX_NAME_CHARS]}\u2026"
