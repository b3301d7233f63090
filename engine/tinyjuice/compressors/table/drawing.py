"""The characters with which tables are drawn, and how much room text takes on a screen."""

import re
from functools import cache
from unicodedata import east_asian_width

BARS = "|│┃║"
DASHES = r"\-=─━═"  # for a character class
LINE_ART = rf"{DASHES}+|\u2500-\u257f"  # the same, with all of Unicode's box drawing
FILLER = "\uffff"  # no character, so no text has it
CONTINUED = "+↵"  # psql ends a cell's line with one when the cell has another

_RULE = re.compile(rf"(?=.*[{DASHES}]{{3}})[{LINE_ART}: ]++")  # ---+---, ├───┼───┤, |:---|, -- -----


def is_rule(line: str) -> bool:
    return not line[:3].isalnum() and _RULE.fullmatch(line) is not None


def widened(line: str) -> str:
    """With a filler after each wide character, so that an offset is a column of the screen."""
    return line if line.isascii() else "".join(map(_padded, line))


@cache
def _padded(character: str) -> str:
    return character + FILLER if east_asian_width(character) in "WF" else character


def trimmed(piece: str) -> str:
    """The cell in a piece of a widened line."""
    return piece.replace(FILLER, "").strip()


def without_mark(cell: str) -> str:
    return cell[:-1].rstrip() if cell.endswith(tuple(CONTINUED)) else cell
