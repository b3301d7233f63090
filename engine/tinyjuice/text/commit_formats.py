"""The start of each commit in a `git log` whose format is its caller's own, as in --format="%an %h %s%n%b"."""

import re
from collections.abc import Sequence

from tinyjuice.text.commits import NODE

_OPTION = re.compile(r"--(?:format|pretty)=(?:t?format:)?(.*%.*)", re.DOTALL)
_MAX_FORMAT_CHARS = 400
_UNSEEN = re.compile(
    r"%C(?:\([^)]*\)|red|green|blue|reset)"  # %C(yellow)
    r"|%w\([^)]*\)"  # wrapping
)
_PIECE = re.compile(
    r"%x[0-9a-fA-F]{2}"  # %x09
    r"|%[<>|]+\([^)]*\)"  # %<(20,trunc)
    r"|%[-+ ]?(?:\([^)]*\)|[acgG].|.)"  # %(trailers), %an, %s
    r"|.",
    re.DOTALL,
)
_MESSAGE = re.compile(r"%[-+ ]?(?:[bBN]|\(trailers)")  # any number of lines
_HASHES = {"%h": "{7,20}", "%H": "{40,64}"}
_DATES = {f"%{who}{form}" for who in "ac" for form in "dDrtiIsh"}


def custom_entry(commands: Sequence[Sequence[str]]) -> re.Pattern[str] | None:
    """It matches the lines before a commit's message. None if they could not be told from a message's own."""
    logs = (argv for argv in commands if argv[0] == "git" and ("log" in argv or "show" in argv))
    formats = {found[1] for argv in logs for word in argv if (found := _OPTION.fullmatch(word))}
    if len(formats) != 1 or len(written := formats.pop()) > _MAX_FORMAT_CHARS:
        return None
    if "%s" not in written:
        written = written.replace("%B", "%s%n%b")
    head, *message = _MESSAGE.split(_UNSEEN.sub("", written).replace("%n", "\n"))
    lines = head.strip("\n").split("\n")
    has_banner = len(lines[0].partition("%")[0].strip()) > 1  # one sign may be a message's bullet
    if not has_banner and not any(name in head for name in _HASHES):
        return None
    if message and not head.endswith("\n"):
        lines[-1] += "%s"  # the message starts on this line
    pattern = "".join(map(_line_pattern, lines))
    pattern = pattern.replace("(?:[0-9a-f]", "(?P<id>[0-9a-f]", 1)
    return re.compile(rf"^(?P<graph>{NODE}){pattern}", re.MULTILINE)


def _line_pattern(line: str) -> str:
    """Each stretch that is known matches at its first chance, so that no line is read twice."""
    known = [""]
    for piece in _PIECE.findall(line):
        if piece in _HASHES:
            known[-1] += rf"(?<![0-9a-f])(?:[0-9a-f]{_HASHES[piece]})(?![0-9a-f])"
        elif piece in _DATES:
            known += r"\d", ""
        elif piece.startswith("%x") and len(piece) == 4:
            known[-1] += re.escape(chr(int(piece[2:], 16)))
        elif piece[0] == "%" and piece != "%%":
            known.append("")
        else:
            known[-1] += re.escape(piece[-1])
    known[-1] += r"[ |]{0,40}\n"  # --graph may draw on the end of a line
    return known[0] + "".join(f"(?>.*?{each})" for each in known[1:] if each)
