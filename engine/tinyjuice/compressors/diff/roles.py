"""Tell a hunk's logic from its imports, comments and docstrings. What is in doubt is logic."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from tinyjuice.code.declarations import MAX_LINE_CHARS, is_import
from tinyjuice.code.dialects import dialect_of
from tinyjuice.code.languages import Language
from tinyjuice.code.nesting import filler
from tinyjuice.text.hunks import WORDS, Hunk

LOGIC, IMPORTS, COMMENTS, TESTS, BLANK = "logic", "imports", "comments", "tests", "blank"

# A stretch this short stays with the logic beside it, since a marker would break the run and save little.
_SHORT_CHARS = {COMMENTS: 160, IMPORTS: 50}
_READ_CHARS = 2**17
_TRIPLE_QUOTES = ('"""', "'''")
_TRIPLE_QUOTE = re.compile("|".join(_TRIPLE_QUOTES))
_BEFORE_DOCSTRING = re.compile(
    r"(?:\A|:[ \t]*(?:#.*)?\n|^#.*\n)\s*[rRuU]?\Z"  # the top, "def run():" or a comment, on a line above
    r"|@(?:module|type)?doc (?:~[sS])?\Z",  # Elixir's @doc
    re.MULTILINE,
)
_BEFORE_STRING = re.compile(r"(?:[=(,\[+%]|\breturn)\s*[a-zA-Z]{0,2}\Z")  # query = f
_STARRED = re.compile(r"\s*\*(?: |/|$)")  # " * the middle of a block comment"
_DOES_MORE_THAN_IMPORT = re.compile(
    r"\s*(?:require(?!_relative|_once| +\")"  # require.NoError(t, err), required = True
    r"|module\.exports|import[.(]"  # module.exports = function () {, import.meta
    r"|(?:use|alias) .*=)"  # use file = open path
)
_IMPORTED_NAMES = re.compile(
    r"[\s{][\w\s,.:*$\"{}\\]*+[);]*+\s*"  # "    read, write as put,", or Go's "\t"fmt""
    r"|[)}\]]++\s*+(?:from\s*+\"+)?;?\s*"  # } from "./cart";
)
_TEST_MODULE = re.compile(r"(?:pub )?mod tests?\b|#\[cfg\(test\)\]")  # Rust keeps tests in the file that they test


class Stretch(NamedTuple):
    start: int
    stop: int
    role: str


def stretches_of(text: str, hunk: Hunk, language: Language | None) -> list[Stretch]:
    """They cover the hunk's body. Only the start of a huge one is read."""
    stop = text.rfind("\n", hunk.body, min(hunk.stop, hunk.body + _READ_CHARS)) + 1
    if language is None or language.family != "code" or hunk.style is WORDS or not stop:
        return [Stretch(hunk.body, hunk.stop, LOGIC)]
    lines = text[hunk.body : stop - 1].split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=hunk.body))
    signs = [hunk.style.sign(text, start) for start in starts[:-1]]
    enclosing = text[hunk.start : hunk.body].rpartition("@@")[2].strip()
    roles = [BLANK] * len(lines)
    for other_side in "+-":
        side = [index for index, sign in enumerate(signs) if sign != other_side and not lines[index].startswith("\\")]
        code = [lines[index][hunk.style.columns :] for index in side]
        for index, role in zip(side, _roles(code, enclosing, language), strict=False):
            roles[index] = role
    roles = _smoothed(roles, signs, starts)
    stretches = [Stretch(starts[run.start], starts[run.stop], role) for role, run in _runs(roles)]
    return stretches if stop == hunk.stop else [*stretches, Stretch(stop, hunk.stop, LOGIC)]


def _runs(roles: list[str]) -> Iterator[tuple[str, range]]:
    start = 0
    for role, run in groupby(roles):
        stop = start + len(list(run))
        yield role, range(start, stop)
        start = stop


def _smoothed(roles: list[str], signs: list[str], starts: list[int]) -> list[str]:
    """A blank line joins what is above it, and a short remark joins the changed logic beside it."""
    first = next((role for role in roles if role != BLANK), LOGIC)
    roles = list(accumulate(roles, lambda above, role: above if role == BLANK else role, initial=first))[1:]
    changes_logic = [role == LOGIC and sign != " " for role, sign in zip(roles, signs, strict=True)]
    for role, run in list(_runs(roles)):
        is_beside_logic = any(changes_logic[max(run.start - 1, 0) : run.stop + 1])
        is_unchanged = all(signs[index] == " " for index in run)
        is_short = starts[run.stop] - starts[run.start] <= _SHORT_CHARS.get(role, 0)
        if is_unchanged or (is_short and is_beside_logic):
            roles[run.start : run.stop] = [LOGIC] * len(run)
    return roles


def _roles(lines: list[str], enclosing: str, language: Language) -> Iterator[str]:
    """For one side of a hunk. `enclosing` is the line that the hunk's header quotes."""
    is_in_import = _imports(enclosing) and _goes_on(enclosing)
    is_in_tests = _TEST_MODULE.match(enclosing) is not None
    has_stars = "*" in language.comments
    for line, bare in zip(lines, _without_remarks("\n".join(lines), language).split("\n"), strict=True):
        is_in_tests = is_in_tests or _TEST_MODULE.match(bare) is not None
        if not line.strip():
            yield BLANK
        elif is_in_tests:
            is_in_tests = not bare.startswith("}")
            yield TESTS
        elif not bare.strip() or (has_stars and _STARRED.match(bare)):
            yield IMPORTS if is_in_import else COMMENTS
        elif _imports(bare):
            is_in_import = _goes_on(bare)
            yield IMPORTS
        elif is_in_import and _IMPORTED_NAMES.fullmatch(bare[:MAX_LINE_CHARS]):
            is_in_import = bare[0].isspace() and not bare.rstrip().endswith((")", ";"))
            yield IMPORTS
        else:
            is_in_import = False
            yield LOGIC


def _imports(line: str) -> bool:
    return is_import(line) and not _DOES_MORE_THAN_IMPORT.match(line)


def _goes_on(line: str) -> bool:
    return sum(map(line.count, "([{")) > sum(map(line.count, ")]}")) or line.endswith("\\")


def _without_remarks(code: str, language: Language) -> str:
    """With spaces for comments and docstrings, and quotation marks for other strings."""
    opening = _opened_above(code, language)
    code = opening + code

    def hide(found: re.Match[str]) -> str:
        before = code[max(found.start() - MAX_LINE_CHARS, 0) : found.start()]
        is_docstring = found[0].startswith(_TRIPLE_QUOTES) and _BEFORE_DOCSTRING.search(before)
        return filler(found).replace('"', " ") if is_docstring else filler(found)

    return re.sub(dialect_of(language).opaque, hide, code)[len(opening) :]


def _opened_above(code: str, language: Language) -> str:
    """A hunk may start inside a comment or a string, whose end would then be read as a start."""
    if "/*" in language.comments and (end := re.search(r"(?:^|\s)\*/\s*$", code, re.MULTILINE)):
        return "" if "/*" in code[: end.start()] else "/*"
    quote = _TRIPLE_QUOTE.search(code)
    if quote is None:
        return ""
    before = code[max(quote.start() - MAX_LINE_CHARS, 0) : quote.start()]
    after = code[quote.end() : quote.end() + MAX_LINE_CHARS].partition("\n")[0].strip()
    if after.startswith((")", ",", ".")):
        return f"text = {quote[0]}"
    if after or _BEFORE_STRING.search(before) or _BEFORE_DOCSTRING.search(before):
        return ""
    return quote[0] if language.name in ("python", "elixir") else f"text = {quote[0]}"
