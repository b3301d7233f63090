"""Replace secrets with [REDACTED:kind] before text is hashed or stored. Line numbers never change.

One linear-time pass finds every shape. Only high-confidence shapes are listed, since a false mask hides evidence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from tinyjuice.secret_names import NAMED_VALUE, secret_value

# A word also starts after a JSON escape, a colour code or a percent escape, all of which end in a word character.
_START = r"(?:\b|\\[nrt]|\[[0-9;]*m|%[0-9A-F]{2})"
# Each pattern has one group: the part to mask, or for the last two the place to look from.
_SHAPES = (
    ("aws-key", _START + r"((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})\b"),
    ("github-token", _START + r"(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"),
    ("gitlab-token", _START + r"(gl(?:pat|rt|dt|ptt)-[\w-]{20,})"),
    ("anthropic-key", _START + r"(sk-ant-[\w-]{20,})"),
    ("openai-key", _START + r"(sk-(?:proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{32,})"),
    ("stripe-key", _START + r"([sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,})"),
    ("slack-token", _START + r"((?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,})"),
    ("slack-webhook", r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})"),
    ("google-key", _START + r"(AIza[\w-]{35,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,})"),
    ("registry-token", _START + r"(npm_[A-Za-z0-9]{36,}|pypi-Ag[\w-]{40,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,})"),
    ("api-key", _START + r"(SG\.[\w-]{20,}\.[\w-]{20,}|(?:gsk_|xai-|dop_v1_|shpat_|hvs\.)[A-Za-z0-9]{32,})"),
    ("jwt", _START + r"(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"),
    (
        "authorization",
        r"""(?i:authorization)[\\"'\]]*[ \t]*[:=,][ \t\\"'\[]*(?i:bearer|basic|token) +([\w.~+/=-]{4,})""",
    ),
    ("authorization", _START + r"[Bb]earer +([A-Za-z_.~+/-]*\d[\w.~+/=-]{15,}|[\w.~+/-]{15,}\d[\w.~+/=-]*)"),
    ("password", r"""://[^\s/:@"'\[\]]*:([^\s/"'\[$<{*][^\s/"']*)@[\w\[]"""),
    ("private-key", r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)"),
    ("secret", NAMED_VALUE),
)

# A key's lines may carry prefixes (a diff's "+", a timestamp), or be joined by spaces or by "\n" escapes.
_KEY_LINE = re.compile(rb"(?<!\\)[A-Za-z0-9/][A-Za-z0-9+/=]{38,}")
_KEY_LAST_LINE = re.compile(rb"(?<!\\)([A-Za-z0-9/][A-Za-z0-9+/=]*)[\"',]*(?:\s|\\r|\\n)+[^\n]{0,80}?-----END ")
_BEFORE_KEY_BYTES = 300  # room for the headers of an encrypted key
_BETWEEN_KEY_LINES_BYTES = 120


@dataclass(frozen=True, slots=True)
class Masked:
    text: str
    count: int


def mask(text: str) -> Masked:
    data = text.encode()
    pieces: list[bytes] = []
    copied = position = count = 0
    while match := _any_shape().search(data, position):
        kind = _SHAPES[match.lastindex - 1][0]
        places = list(_places(data, kind, *match.span(match.lastindex)))
        for start, stop in places:
            pieces += data[copied:start], f"[REDACTED:{kind}]".encode()
            copied = stop
        count += bool(places)
        position = max(copied, match.end(match.lastindex))
    return Masked(b"".join([*pieces, data[copied:]]).decode(), count) if count else Masked(text, 0)


def masking_note(shown: str) -> str:
    return "[secrets are masked here; re-read the source before editing]" if "[REDACTED:" in shown else ""


@cache
def _any_shape() -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # every shape is ASCII, and this automaton is smaller
    options.max_mem = 64 * 2**20
    return re2.compile("|".join(pattern for _, pattern in _SHAPES).encode(), options)


def _places(data: bytes, kind: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    if kind == "private-key":
        yield from _key_lines(data, stop)
    elif kind != "secret":
        yield start, stop
    elif value := secret_value(data, start, stop):
        yield value


def _key_lines(data: bytes, position: int) -> Iterator[tuple[int, int]]:
    reach = _BEFORE_KEY_BYTES
    while found := _KEY_LINE.search(data, position, position + reach + 40):
        line = _KEY_LINE.match(data, found.start()) or found
        if b"-----END " in data[position : line.start()]:
            break
        yield line.span()
        position, reach = line.end(), _BETWEEN_KEY_LINES_BYTES
    end = data.find(b"-----END ", position, position + 2 * reach)
    if reach != _BEFORE_KEY_BYTES and end >= 0 and (last := _KEY_LAST_LINE.search(data, position, end + 9)):
        yield last.span(1)
