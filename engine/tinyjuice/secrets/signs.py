"""One linear-time automaton finds every sign of a secret. Only the text around a sign is then read more closely.

Each pattern has one group: a key of a known shape, a name, or the text after which a credential may follow.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

# A word also starts after a JSON escape, a colour code or a percent escape, all of which end in a word character.
_START = r"(?:\b|_|\\[nrt]|\[[0-9;]*[mK]|%[0-9A-F]{2})"


def _key(*spellings: str) -> str:
    return f"{_START}({'|'.join(spellings)})"


_KNOWN_KEYS = (
    ("aws-key", _key(r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}") + r"\b"),
    ("github-token", _key(r"gh[pousr]_[A-Za-z0-9]{30,}", r"github_pat_\w{30,}")),
    ("gitlab-token", _key(r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}")),
    ("anthropic-key", _key(r"sk-ant-[\w-]{20,}")),
    ("openai-key", _key(r"sk-(?:proj|svcacct|admin|or)-[\w-]{20,}", r"sk-[A-Za-z0-9]{32,}")),
    ("stripe-key", _key(r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}", r"whsec_[A-Za-z0-9]{24,}")),
    ("slack-token", _key(r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}")),
    ("slack-webhook", r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})"),
    ("google-key", _key(r"AIza[\w-]{35,}", r"ya29\.[\w-]{30,}", r"GOCSPX-[\w-]{20,}")),
    ("registry-token", _key(r"npm_[A-Za-z0-9]{36,}", r"pypi-Ag[\w-]{40,}", r"dckr_pat_[\w-]{20,}")),
    ("registry-token", _key(r"hf_[A-Za-z0-9]{30,}")),
    ("api-key", _key(r"SG\.[\w-]{20,}\.[\w-]{20,}", r"(?:gsk_|xai-|dop_v1_|shpat_|hvs\.)[A-Za-z0-9]{32,}")),
    ("jwt", _key(r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}")),
)
_PRIVATE_KEY = r"(-----(?:BEGIN|END) [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)"
_GREP_HIGHLIGHT = r"(\x1b\[01;31m\x1b\[K)"  # it can fall in the middle of a key or a name

_NOT_A_PORT = r"""(?:\d?[^\d\s]|\d{2,}[^\d\s/?#"',)\\])"""  # as in ://db:5432/app
_CREDENTIALS = (
    # Authorization: Basic x, or headers["authorization"] = "Bearer x"
    ("authorization", r"""((?i:authorization)[\\"'\]]*[ \t]*(?:[:=,]|=>)[ \t\\"'\[]*(?i:bearer|basic|token) +)"""),
    ("bearer", _START + r"([Bb]earer +)[\w.~+/=-]{12}"),
    ("url-password", r"""(://[^\s/:"'\[\]]*:)""" + _NOT_A_PORT),  # postgres://app:x@db
    ("url-user", r"(://)[\w-]{20,}@"),  # https://x@github.com, where a token stands for the user
    ("curl-user", r"( (?:-u|--user)[ =]+['\"]?[\w.@-]*:)[^\s]{3}"),  # curl -u app:x
    ("argument", _key("mysql(?:dump|admin)?|mariadb|sshpass|mongo(?:sh|dump)?|login|redis-cli") + r" (?:[\w.:]+ )?-"),
    ("argument", r"(IDENTIFIED|storepass|keypass|requirepass) "),  # SQL, keytool and Redis
    ("argument", r"""([Aa]uth)(?: ?= ?)?\(\\?["']"""),  # auth=("app", "x")
    ("before-host", r"(@(?:tcp|unix)\()"),  # Go's app:x@tcp(db)
)

KEY_KINDS = (
    "api|access|secret|private|auth|encryption|signing|account|master|app|client|license"
    "|admin|consumer|deploy|hmac|jwt|openai|service|shared|stripe|subscription|webhook"
)
_SECRET_WORD = (
    rf"(?i:pass(?:word|wd|phrase)|pwd|secret|token|(?:{KEY_KINDS})[_.-]?key|[_.-]pass|_pw)S?"
    r"|[a-z]Pass|(?:DB|PG)PASS|API [Kk]ey|passwords|api_keys|CREDENTIALS?"
)
_SUFFIX = r"(?:[_A-Z0-9-][\w-]*|\.(?:prod|production|staging|dev|local))?"  # API_KEY_PROD, db.password.prod
# Most mentions are prose or code with no value near. Leaving them to the automaton keeps the pass fast.
_BEFORE_VALUE = "|".join(
    (
        r"(?:[`?\]}]|\*\*|\[\w*\])? ?(?:=|:[^:])",  # password=, **Password**:, password?: string, password[] =
        r"""["'\\>]|[({]["'\\]|</""",  # password", <password>, setPassword(", password</name>
        r"[,;][^ \r\n]|, value:|[|\t\r\n]|$",  # a column's heading, or name: password
        r" +(?:[^a-z\s]|[a-z]+[^a-z\s.,]|[a-z]+[.,]\S|[a-z]{8}|string |or )",  # password = , --password x7
        r"""  |`?(?:, ?[\w`"]+){0,12}\)\s+(?:VALUES|values)""",  # an aligned heading, or INSERT's list of columns
        r"\x1b|\^\[",  # a colour code
    )
)
_NAMES = (
    r"\$\{[A-Z0-9_]*(PASSWORD|SECRET|TOKEN|_KEY)-",  # ${DB_PASSWORD-x}, where the dash would read as part of the name
    rf"((?:{_SECRET_WORD}){_SUFFIX})(?:{_BEFORE_VALUE})",
    r"""((?i:authorization))\\?["']?:""",  # with no scheme before the value
    r"[,;] ((?i:password)), ",  # id, password, role
    r"""\b(pass)["']? ?[:=]""",  # by itself this word is mostly a statement or a test's result
    r"\b(PASS)=",  # but not a test's PASS:
    r"[<,;](pass)[>,;\r\n\\\x1b]",  # <pass>, or a column's heading
    r"""(_KEY|_AUTH|_SALT|"auth|\b(?:_auth|psk|credentials?))\\?["']?\]? ?[:=]""",  # MAPBOX_KEY=
    r"[?&](key)=",  # in a URL
)

_KNOWN_SIGNS = (*_KNOWN_KEYS, ("private-key", _PRIVATE_KEY), ("colour", _GREP_HIGHLIGHT))
_ALL_SIGNS = (*_KNOWN_SIGNS, *_CREDENTIALS, *(("secret", name) for name in _NAMES))
_LONGEST_REMEMBERED = 64
KNOWN_KINDS = frozenset(kind for kind, _ in _KNOWN_KEYS)


class Secret(NamedTuple):
    kind: str
    places: list[tuple[int, int]]
    """Byte offsets. A private key has several, since it keeps its lines."""


class Sign(NamedTuple):
    kind: str
    start: int
    stop: int


def next_sign(data: bytes, position: int, known_keys_only: bool) -> Sign | None:
    match = _any_sign(known_keys_only, with_groups=False).search(data, position)
    if match is None:
        return None
    start, stop = match.span()
    edge = max(start - 1, 0)  # a byte on each side decides where words and the text end
    read = _remembered_sign if stop - start <= _LONGEST_REMEMBERED else _read_sign
    sign = read(data[edge : stop + 1], start - edge, stop - edge, known_keys_only)
    return Sign(sign.kind, edge + sign.start, edge + sign.stop)


def _read_sign(text: bytes, start: int, stop: int, known_keys_only: bool) -> Sign:
    match = _any_sign(known_keys_only, with_groups=True).fullmatch(text, start, stop)
    group = match.lastindex
    return Sign(_ALL_SIGNS[group - 1][0], *match.span(group))


# Finding the group costs several times as much as finding the match, and most signs repeat.
_remembered_sign = lru_cache(maxsize=4096)(_read_sign)


@cache
def _any_sign(known_keys_only: bool, *, with_groups: bool) -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # every sign is ASCII, and this automaton is smaller
    options.never_capture = not with_groups
    options.max_mem = 64 * 2**20
    signs = _KNOWN_SIGNS if known_keys_only else _ALL_SIGNS
    return re2.compile("|".join(pattern for _, pattern in signs).encode(), options)
