"""What a name says about its value: DB_PASSWORD holds a secret, `token` may, and `next_page_token` does not."""

import re
from functools import lru_cache
from typing import NamedTuple

from tinyjuice.secrets.lines import line_before, pattern, skip
from tinyjuice.secrets.signs import KEY_KINDS
from tinyjuice.secrets.values import WORD

_LONGEST_NAME = 120
_NAME_BACKWARDS = re.compile(rb"(?:(?!-\d+-)[\w.-]){0,80}")  # not into grep's app.env-13-
_SECRET = pattern(
    rb"""(?P<before> .*? )
    (?: (?P<password> pass_?(?:word|wd|phrase) )
      | (?P<short> (?<![a-z])(?:db|my|pg)?(?:pass|pw) | pwd )
      | (?P<key> (?:%b)_?key (?:_base|_data)? | secret (?:_access)? (?:_key)? (?:_base)? )
      | (?P<token> token )
      | credential | authorization | (?P<generic> (?<![a-z]) (?:key|auth|salt|psk) \Z )
    ) (?P<plural> s )? (?: _ (?P<after> .+ ) )?"""
    % KEY_KINDS.encode()
)
_NOT_A_CREDENTIAL = pattern(
    rb"""(?: (?:next|page|continuation|pagination|cancel[a-z]*|sync|resume|idempotency)  # a position or a handle
           | start|end|eos|bos|pad|unk|sep|mask|cls|unexpected|expected                  # a lexer's or a model's
           | public_key                                                                  # a .NET assembly's
        ) _?token
    | (?: pub|public|publishable|site|gpg|host|cache|idempotency|primary|foreign|partition|sort|object ) _key \Z
    | (?<![a-z]) (?:first|second|last|single|one|two|render|should|must|proxy|fastcgi|uwsgi|grpc)_pass \Z"""
)
# A word after the secret one that makes the value a fact about the secret: password_file, token_count.
_DESCRIBING_WORDS = frozenset(
    b"""address alg algo algorithm arn at backend chars checksum class count date digest dir encoding encryption
    endpoint env error expiration expires expiry field file filename fingerprint format hash hasher header id ids index
    label len length limit location message method mode model name names offset path pattern policy prefix provider
    re ref regex region rx scheme scope sha size time timeout ttl type types uri url usage uuid var version""".split()
)
_VARIANT_WORDS = frozenset(
    b"""admin b backup base confirm confirmation current default dev development live local new old plain previous
    primary prod production qa raw secondary stage staging test v value""".split()
)
# A word before the secret one that makes the name a count, a status or a test's: num_pass, INVALID_TOKEN.
_DOUBTING_WORDS = frozenset(
    b"""allow bad can change check count enter err error expired forgot has hide incorrect invalid is label max min
    missing msg n no num per prompt require requires reset should show time total use with wrong""".split()
)
# A name that starts with one of these is a test's or a step's: verify_password.
_STEP_WORDS = frozenset(b"test create delete get rotate update validate verify".split())
# Without one of these, a token may be a lexer's and a pass a compiler's.
_CREDENTIAL_WORDS = frozenset(
    b"""access admin api app auth bearer bot client database db email ftp github gitlab mail mysql npm oauth postgres
    private redis refresh root secret service session slack smtp ssh user vault""".split()
)


class Meaning(NamedTuple):
    words: frozenset[bytes]
    is_sure: bool
    """Otherwise only a random value is masked."""
    is_sure_as_variable: bool
    """Enough for an environment variable: CODECOV_TOKEN=x."""
    is_password: bool
    is_generic: bool
    """Most values of such a name, even in capitals, are no secrets: STORAGE_KEY, USE_AUTH."""
    is_doubted: bool
    """It reads as a count, a status or a test's name."""


class Name(NamedTuple):
    text: bytes
    start: int
    stop: int
    lead: bytes
    """What stands before it on its line."""
    meaning: Meaning


def name_at(data: bytes, sign_start: int, sign_stop: int) -> Name | None:
    """The whole name around a sign, unless its value cannot be a secret."""
    before = line_before(data, sign_start)
    start = sign_start - skip(_NAME_BACKWARDS, before[::-1])
    lead, text = before.removesuffix(data[start:sign_start]), data[start:sign_stop]
    meaning = meaning_of(text[-_LONGEST_NAME:])
    if meaning is None or lead.endswith(b"[REDACTED:"):
        return None
    return Name(text, start, sign_stop, lead, meaning)


def may_name_a_secret(ending: bytes) -> bool:
    return meaning_of(ending[-_LONGEST_NAME:]) is not None


@lru_cache(maxsize=1024)
def meaning_of(name: bytes) -> Meaning | None:
    words = [word.lower() for word in WORD.findall(name)]
    joined = b"_".join(words)
    parts = _last_secret_word(joined)
    if parts is None or _NOT_A_CREDENTIAL.search(joined):
        return None
    before = parts["before"].split(b"_")
    after = {word for word in (parts["after"] or b"").split(b"_") if word.isalpha()}
    if after & _DESCRIBING_WORDS:
        return None
    is_doubted = (before[0] in _STEP_WORDS and not name.isupper()) or bool(_DOUBTING_WORDS.intersection(before))
    is_plain = not (is_doubted or parts["plural"] or after - _VARIANT_WORDS)
    is_vague = bool(parts["token"] or parts["short"])
    is_qualified = bool(_CREDENTIAL_WORDS.intersection(before)) or joined == b"pwd"
    is_sure = bool(parts["password"] or parts["key"]) or (is_vague and is_qualified)
    return Meaning(
        frozenset(words),
        is_sure=is_plain and is_sure,
        is_sure_as_variable=is_plain and (is_sure or (is_vague and len(words) > 1)),
        is_password=bool(parts["password"] or parts["short"]),
        is_generic=bool(parts["generic"]),
        is_doubted=is_doubted,
    )


def _last_secret_word(joined: bytes) -> re.Match[bytes] | None:
    """In token_signing_secret the last one says what the value is."""
    parts = _SECRET.fullmatch(joined)
    while parts and parts["after"]:
        later = _SECRET.fullmatch(joined, parts.start("after"))
        if not later or later["generic"]:
            break
        parts = later
    return parts
