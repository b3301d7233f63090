"""Find the strings, comments and trailing commas in JSON. Blanking the last two moves no offset."""

import re

STRING = r'"[^"\\]*+(?>\\.[^"\\]*+)*+"'  # "say \"hi\""
COMMENT = r"//[^\n]*+|/\*(?>[^*]++|\*(?!/))*+\*/"  # // to the line's end, or /* over any lines */
TOKEN = rf'(?P<comment>{COMMENT})|{STRING}|[{{}}\[\]:,]|[^\s{{}}\[\]:,"/]+'  # or a string, a mark, or a word like 1.5

# Compiled on first use, since the hook imports this module and mostly meets strict JSON.
_TO_COMMENT = rf'(?>[^"/]++|{STRING})*+({COMMENT})'
_TO_TRAILING_COMMA = rf'(?>[^",]++|{STRING}|,(?!\s*+[\]}}]))*+(,)'


def blank_comments(text: str, start: int, stop: int) -> str:
    return _blanked(re.compile(_TO_COMMENT), text, start, stop)


def blank_trailing_commas(text: str, start: int, stop: int) -> str:
    """Of a text whose comments are blank."""
    return _blanked(re.compile(_TO_TRAILING_COMMA), text, start, stop)


def _blanked(pattern: re.Pattern[str], text: str, start: int, stop: int) -> str:
    """`text` with spaces in place of each group that `pattern` leads to; the same object if there is none."""
    parts = [text[:start]]
    while match := pattern.match(text, start, stop):
        parts += text[start : match.start(1)], " " * len(match[1])
        start = match.end()
    return "".join([*parts, text[start:]]) if len(parts) > 1 else text
