"""The identifiers and the plain words of a query on one file."""

import re

from tinyjuice.code import symbols
from tinyjuice.code.declarations import COMMON_KEYWORDS
from tinyjuice.code.model import Definition
from tinyjuice.text.ranking import STOP_WORDS

_REGEX_CLASS = re.compile(r"\\[bBsSwWdD]")
_NAME = re.compile(r"[\w$]+(?:(?:\.|::|->|\#)[\w$]+)*")
_OWNERS = re.compile(r".*[.:>\#](?=[\w$]+$)")
_KEYWORDS = frozenset(COMMON_KEYWORDS.split("|"))
_SPELLED_AS_CODE = re.compile(
    r"""
      [_$]              # max_age
    | [a-z][A-Z]        # maxAge
    | [A-Z]{2}[a-z]{2}  # URLParser
    | \w[.:>\#]+\w\w    # Client.send
    """,
    re.VERBOSE,
)
_MAX_NAMES = 30


def split_query(query: str, definitions: list[Definition]) -> tuple[list[str], list[str]]:
    """Its identifiers, and its other words. In a sentence, "send" is a word even if a method has that name."""
    if symbols.named(definitions, query):
        return [query], []
    query = _REGEX_CLASS.sub(" ", query).replace("\\", "")
    defined = {each.name for each in definitions}

    def is_code(word: str) -> bool:
        return bool(_SPELLED_AS_CODE.search(word)) or f"{word}(" in query or f"`{word}`" in query

    names, words = [], []
    for alternative in re.split(r"[|,]", query):
        punctuated = [word for word in alternative.split() if word in defined and not _NAME.fullmatch(word)]
        names += punctuated  # Get-Item, push!, <?>, .card
        rest = " ".join(word for word in alternative.split() if word not in punctuated)
        parts = [each for each in _NAME.findall(rest) if each not in _KEYWORDS]
        is_list = all(is_code(each) or each in defined for each in parts)
        is_grepped = len(parts) == 1 and not punctuated and "|" in query
        for part in parts:
            is_declared = any(f"{keyword} {part}" in alternative for keyword in _KEYWORDS)
            if is_code(part) or is_grepped or (part in defined and (is_list or is_declared or part[0].isupper())):
                names.append(part)
            elif part.lower() not in STOP_WORDS:
                words.append(part)
    return list(dict.fromkeys(names))[:_MAX_NAMES], words


def last_part(name: str) -> str:
    """Of "self.pool.close", a use may have any owner."""
    return _OWNERS.sub("", name, count=1)
