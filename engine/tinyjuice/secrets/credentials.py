"""Credentials that show by their place in a URL, a header or a command, whatever they are called."""

import re

from tinyjuice.secrets.lines import Place, line_before, pattern, skip
from tinyjuice.secrets.values import is_random, is_secret, is_unmistakable

_CREDENTIAL = re.compile(rb"[\w.~+/=!@#$%^&*?|:-]{4,}")
_USER = re.compile(rb"[\w-]+")
_WORD = re.compile(rb"\S{0,1024}")
# A password may hold "@" and "/" unescaped, so it runs to the last "@" unless an earlier one clearly starts the host.
_CLEAR_HOST = pattern(
    rb"""@(?: [a-z0-9-]+ (?:\.[a-z0-9-]+)* \.[a-z]{2,}  # db.example.com
            | \d+ (?:\.\d+){3}                          # 10.0.0.1
            | [a-z][\w-]* (?=:\d{2,5}\b)                # db:5432
            | [a-z]{2}[a-z0-9_-]* (?=/[a-z]{3})         # db/app
         ) (?:[:/?,;"'<)]|\Z)"""
)
_TO_LAST_HOST = re.compile(rb"(?:.*(?=@[\w\[$%{<]))?")  # before @db, @[::1] or @${HOST}
_BEFORE_ARGUMENT = pattern(
    rb"""(?:mysql|mariadb) [^|;&\r\n]{0,200}? \ -p                    # after "-p " comes a database's name
    | (?:sshpass|mongo|login) [^|;&\r\n]{0,200}? \ -p\ ?
    | redis-cli [^|;&\r\n]{0,200}? \ -a\ +
    | IDENTIFIED\ (?:WITH\ \w{1,40}\ )? BY\ + | [a-z]+pass\ +         # SQL, keytool and Redis
    | [Aa]uth (?:\ ?=\ ?)? \( ["'][\w.@-]{0,80}["'], \ ? (?=["'])     # auth=("app", "x")
    """
)
_ARGUMENT = re.compile(rb"""'([^'\r\n]{1,1024})'|"([^"\r\n]{1,1024})"|(\S{1,1024})""")
_USER_BEFORE_HOST = re.compile(rb"""(?:\A|[\s"'`=])[\w.-]+:(\S+)\Z""")  # the app:x of app:x@tcp(db)
_DRIVE = re.compile(rb"://[A-Z]:[/\\]")  # file://C:/Users/a@b
_IMAGE_DIGEST = b"@sha256:"  # docker://node:slim@sha256:...


def credential_at(data: bytes, kind: str, start: int, stop: int) -> Place | None:
    """The credential beside a sign of one of the kinds in `signs._CREDENTIALS`, if it is not a placeholder."""
    if kind in ("authorization", "bearer"):
        found = _CREDENTIAL.match(data, stop)
        return found.span() if found and is_secret(found[0], expected=kind == "authorization") else None
    if kind == "url-user":
        found = _USER.match(data, stop)
        return found.span() if found and is_random(found[0]) else None
    if kind == "argument":
        before = _BEFORE_ARGUMENT.match(data, start)
        found = _ARGUMENT.match(data, before.end()) if before else None
        if found and found.lastindex and is_unmistakable(found[found.lastindex]):
            return found.span(found.lastindex)
    elif kind == "before-host":
        found = _USER_BEFORE_HOST.search(line_before(data, start))
        if found and is_secret(found[1], expected=True):
            return start - len(found[1]), start
    elif kind == "url-password" or b"curl" in line_before(data, start):
        word = data[stop : skip(_WORD, data, stop)]
        password = _url_password(data[start:stop], word) if kind == "url-password" else word.rstrip(b"'\"")
        if is_secret(password, expected=True):
            return stop, stop + len(password)
    return None


def _url_password(sign: bytes, rest: bytes) -> bytes:
    """Empty if `rest` does not start with a password and a host."""
    host = _CLEAR_HOST.search(rest)
    password = rest[: host.start() if host else skip(_TO_LAST_HOST, rest)]
    # A path, as in http://host:port/users/@me
    is_path = _DRIVE.match(sign + password) or (b"/" in password and not is_random(password))
    if is_path or rest.startswith(_IMAGE_DIGEST, len(password)) or b"://" in password:
        return b""
    return password
