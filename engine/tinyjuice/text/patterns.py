"""Rewrite a caller's regular expression so that it means, on any text, what it means on plain ASCII."""

import re
import unicodedata

_PART = re.compile(
    r"""
      \\Q.*?(?:\\E|\Z)                              # quoted text: \Qa.b\E
    | \\[pPx]\{[^}]*\} | \\[pP]. | \\.              # an escape: \p{Greek}, \pL, \w
    | \[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]    # a class: [^a-z\]]
    | \(\?(?:P?<\w+>|[a-zA-Z-]*[:)])                # a name or flags: (?P<name>, (?:, (?i)
    | \{\d+,?\d*\}                                  # a count: {2,5}
    | .[\u0300-\u036f\u3099\u309a\u1160-\u11ff]*    # a character with its accents, kana voicing marks or Hangul letters
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_FLAGS = re.compile(r"\(\?[a-zA-Z-]*\)")  # (?i)
_REPEAT = re.compile(r"[*+?]|\{.+\}")  # * or {2,5}
_WORDS_ONLY = re.compile(r"(?:\\[wdb]|\(\?:|[\w\u0300-\u036f ()|*+?])*")  # as in (café|thé)
_WORD = r"\pL_\pM\pN"
_MEMBERS = {r"\w": _WORD, r"\d": r"\p{Nd}", r"\s": r"\s\x85\pZ"}
_WORD_START, _WORD_END = f"(?:^|[^{_WORD}])", f"(?:$|[^{_WORD}])"


def accent_forms(text: str) -> list[str]:
    """The text, and the same with composed or separate accents: macOS saves "é" as "e" and a mark."""
    return list(dict.fromkeys([text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)]))


def with_either_accents(pattern: str) -> str:
    """An accented letter outside a class matches in each of its forms."""
    parts = []
    for part in _PART.findall(pattern):
        is_letter = not part.isascii() and part[0].isalpha()
        forms = accent_forms(part) if is_letter else [part]
        parts.append(f"(?:{'|'.join(forms)})" if len(forms) > 1 else part)
    return "".join(parts)


def with_crlf_ends(pattern: str) -> str:
    """Each "$" also holds before the "\\r" of a CRLF."""
    return "".join(r"(?:\r?$)" if part == "$" else part for part in _PART.findall(pattern))


def with_unicode_classes(pattern: str) -> str:
    r"""For RE2, whose \w, \d, \s and \b know only ASCII.

    RE2 cannot look around, so a \b is widened only at the start or end of the pattern or of one of its alternatives,
    where it may take in the neighbouring character.
    """
    parts = _PART.findall(pattern)
    widened = []
    depth = 0
    for index, part in enumerate(parts):
        if part == r"\b" and depth == 0:
            widened.append(_boundary(parts[:index], parts[index + 1 :]))
        else:
            widened.append(_widened(part))
        if part.startswith("(") and not _FLAGS.fullmatch(part):
            depth += 1
        elif part == ")":
            depth -= 1
    return "".join(widened)


def ascii_only_parts(pattern: str) -> list[str]:
    r"""The \b and \B of a widened pattern, and any \W or [:alpha:] in a class."""
    found = []
    for part in _PART.findall(pattern):
        if part in (r"\b", r"\B"):
            found.append(part)
        elif part.startswith("["):
            found += [escape for escape in _ESCAPE.findall(part) if escape == r"\W"]
            found += re.findall(r"\[:(?:alpha|alnum|lower|upper|word):\]", part)
    return list(dict.fromkeys(found))


def _widened(part: str) -> str:
    if part.startswith("["):
        return _ESCAPE.sub(lambda escape: _MEMBERS.get(escape[0], escape[0]), part)
    if part in _MEMBERS:
        return f"[{_MEMBERS[part]}]"
    return f"[^{_MEMBERS[part.lower()]}]" if part.lower() in _MEMBERS else part


def _boundary(before: list[str], after: list[str]) -> str:
    r"""What replaces a \b that stands between these parts."""
    before = [part for part in before if not _FLAGS.fullmatch(part)]
    if after and before[-1:] in ([], ["|"]):
        edge, inward = _WORD_START, after
    elif before and after[:1] in ([], ["|"]):
        edge, inward = _WORD_END, before[::-1]
    else:
        return r"\b"
    neighbour = next((part for part in inward if not _REPEAT.fullmatch(part)), "")
    if neighbour in (r"\w", r"\d") or neighbour[:1].isalnum():
        return edge
    is_about_letters = any(not part.isascii() or r"\w" in part or r"\p" in part for part in inward)
    if not is_about_letters or not neighbour.startswith(("(", ")", "[", r"\p")):
        return r"\b"
    # Beside a group or class that may hold more than letters, RE2's own boundary holds too.
    return edge if _WORDS_ONLY.fullmatch("".join(inward)) else rf"(?:\b|{edge})"
