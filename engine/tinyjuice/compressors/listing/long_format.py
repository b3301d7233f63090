"""The lossless reformat of `ls -l`: what most entries share is said once. Only the columns' padding is lost.

[usual file: -rw-r--r--, 1 link, me:staff, Mar 3 2024]
setup.py (4689)
run.sh (120, -rwxr-xr-x, Mar 9 14:05)
"""

import re
from collections import Counter

from tinyjuice.errors import DeclinedError
from tinyjuice.text.wording import counted

LEGEND = "[each entry has its size, and whatever else differs from the usual]"

_ENTRY = re.compile(
    r"(?P<mode>[-dlbcps][-rwxsStT]{9}[.+@]?) +(?P<links>\d+) +"
    r"(?P<owner>[^\s,()]+(?: +[^\s,()]+)?) +(?P<size>\d[\d.]*[BKMGT]?) +"
    r"(?P<date>(?:[^\W\d]+\.? +\d\d?|\d\d? +[^\W\d]+\.?) +(?:\d{4}|\d\d:\d\d)"  # Mar 3 2024, 3 Mar 14:05
    r"|\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+ [-+]\d{4})?) (?P<name>.+)"  # --time-style=long-iso, --full-time
)
_FILE, _FOLDER = "file", "folder/"


def shorten(text: str) -> str:
    lines = text.split("\n")
    entries = {index: entry for index, line in enumerate(lines) if (entry := _ENTRY.fullmatch(line))}
    if not entries or any(line.endswith(")") for index, line in enumerate(lines) if index not in entries):
        raise DeclinedError("some lines could not be told from entries")
    usual = {kind: _usual([each for each in entries.values() if _kind(each) == kind]) for kind in (_FILE, _FOLDER)}
    for index, entry in entries.items():
        is_folder = _kind(entry) == _FOLDER
        own = [value for field, value in _fields(entry).items() if value != usual[_kind(entry)].get(field)]
        name = entry["name"].removesuffix("/") + "/" if is_folder else entry["name"]
        lines[index] = f"{name} ({', '.join(own)})" if own else name
    headings = [f"[usual {kind}: {', '.join(fields.values())}]" for kind, fields in usual.items() if fields]
    return "\n".join([LEGEND, *headings, *lines])


def _kind(entry: re.Match[str]) -> str:
    return _FOLDER if entry["mode"].startswith("d") else _FILE


def _fields(entry: re.Match[str]) -> dict[str, str]:
    """Each has a form of its own, so none needs a label."""
    return {
        "size": entry["size"],
        "mode": entry["mode"],
        "links": counted(int(entry["links"]), "link"),
        "owner": ":".join(entry["owner"].split()),
        "date": " ".join(entry["date"].split()),
    }


def _usual(entries: list[re.Match[str]]) -> dict[str, str]:
    rows = list(map(_fields, entries))
    usual = {field: Counter(row[field] for row in rows).most_common(1)[0][0] for field in (rows[0] if rows else ())}
    if entries and _kind(entries[0]) == _FILE:
        del usual["size"]
    return usual
