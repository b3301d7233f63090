"""Credentials that show by their place in a URL, a header or a command, whatever they are called."""

import re

from tinyjuice.secrets.lines import Place, line_before
from tinyjuice.secrets.values import is_random, is_secret, is_unmistakable

_CREDENTIAL = re.compile(rb"[\w.~+/=!@#$%^&*?|:-]{4,}")
_USER = re.compile(rb"[\w-]+")
_WORD = re.compile(rb"\S{1,1024}")
# A password may hold "@" and "/" unescaped, so it runs to the last "@" unless an earlier one clearly starts the host.
_CLEAR_HOST = re.compile(
    rb"""@(?: [a-z0-9-]+ (?:\.[a-z0-9-]+)* \.[a-z]{2,}  # db.example.com
            | \d+ (?:\.\d+){3}                          # 10.0.0.1
            | [a-z][\w-]* (?=:\d{2,5}\b)                # db:5432
            | [a-z]{2}[a-z0-9_-]* (?=/[a-z]{3})         # db/app
         ) (?:[:/?,;"'<)]|\Z)""",
    re.VERBOSE,
)
_ANY_HOST = re.compile(rb".*@(?=[\w\[$%{<])")
_BEFORE_ARGUMENT = re.compile(
    rb"""(?:mysql|mariadb) [^|;&\r\n]{0,200}? \ -p                    # after "-p " comes a database's name
    | (?:sshpass|mongo|login) [^|;&\r\n]{0,200}? \ -p\ ?
    | redis-cli [^|;&\r\n]{0,200}? \ -a\ +
    | IDENTIFIED\ (?:WITH\ \w{1,40}\ )? BY\ + | [a-z]+pass\ +         # SQL, keytool and Redis
    | [Aa]uth (?:\ ?=\ ?)? \( ["'][\w.@-]{0,80}["'], \ ? (?=["'])     # auth=("app", "x")
    """,
    re.VERBOSE,
)
_ARGUMENT = re.compile(rb"""'([^'\r\n]{1,1024})'|"([^"\r\n]{1,1024})"|(\S{1,1024})""")
_USER_BEFORE_HOST = re.compile(rb"""(?:\A|[\s"'`=])[\w.-]+:(\S+)\Z""")
_DRIVE = re.compile(rb"://[A-Z]:[/\\]")  # file://C:/Users/a@b
_IMAGE_DIGEST = b"@sha256:"  # docker://node:slim@sha256:...


def credential_after(data: bytes, kind: str, start: int, stop: int) -> Place | None:
    """The credential that follows a sign, if it is not a placeholder."""
    sign = data[start:stop]
    if kind == "authorization":
        found = _CREDENTIAL.match(data, stop)
        is_header = not sign.lower().startswith(b"bearer")
        return found.span() if found and is_secret(found[0], expected=is_header) else None
    if sign == b"://":
        found = _USER.match(data, stop)
        return found.span() if found and is_random(found[0]) else None
    if not (word := _WORD.match(data, stop)):
        return None
    if sign.startswith(b"://"):
        length = _url_password_length(sign, word[0])
    else:
        length = len(word[0].rstrip(b"'\"")) if b"curl" in line_before(data, start) else 0
    return (stop, stop + length) if is_secret(word[0][:length], expected=True) else None


def password_argument(data: bytes, command: int) -> Place | None:
    """The password that a command, a statement or a call takes with no name beside it."""
    before = _BEFORE_ARGUMENT.match(data, command)
    if not (before and (found := _ARGUMENT.match(data, before.end()))):
        return None
    assert found.lastindex
    return found.span(found.lastindex) if is_unmistakable(found[found.lastindex]) else None


def password_before_host(data: bytes, host: int) -> Place | None:
    """The x of app:x@tcp(db)"""
    found = _USER_BEFORE_HOST.search(line_before(data, host))
    return (host - len(found[1]), host) if found and is_secret(found[1], expected=True) else None


def _url_password_length(sign: bytes, rest: bytes) -> int:
    if host := _CLEAR_HOST.search(rest):
        length = host.start()
    elif host := _ANY_HOST.match(rest):
        length = host.end() - 1
    else:
        return 0
    password = rest[:length]
    if rest.startswith(_IMAGE_DIGEST, length) or b"://" in password:
        return 0
    if _DRIVE.match(sign + password) or (b"/" in password and not is_random(password)):
        return 0  # a path, as in http://host:port/users/@me
    return length
