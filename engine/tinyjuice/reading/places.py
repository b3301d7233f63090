"""The places in files that failures and messages have pointed to. As hashes, they can outlast a process."""

import re
from itertools import islice

from tinyjuice.repeats.memory import Memory, fingerprint
from tinyjuice.secrets import mask

_PLACE = re.compile(r"(?<![\w.-])([\w.-]{1,100}\.[A-Za-z]\w{0,9})(?::|\(|\", line )(\d{1,7})")  # a.go:3, a.ts(3,7)
_MOST_PLACES = 200
_MOST_CHARS = 50_000


def remember_places(memory: Memory, text: str) -> None:
    memory.add(
        _key(place[1], int(place[2])) for place in islice(_PLACE.finditer(mask(text[:_MOST_CHARS]).text), _MOST_PLACES)
    )


def is_pointed_to(memory: Memory, file: str, indexes: range) -> bool:
    return any(_key(file, index + 1) in memory for index in indexes)


def _key(file: str, line: int) -> str:
    return fingerprint("place", file, str(line))
