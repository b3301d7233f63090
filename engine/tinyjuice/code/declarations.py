"""Recognise a declaration from its line alone, in any language. Ranking reads too many files to parse them all."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_LINE_CHARS = 240  # also bounds what the patterns below can backtrack over

TYPE, FUNCTION, CONSTANT, PROTOTYPE, LOCAL = 1.0, 0.9, 0.8, 0.5, 0.25
"""How surely a declaration is the one meant by someone who searches for its name."""

# Each list of keywords is the alternatives of a pattern, so put it in a group.
TYPE_KEYWORDS = (
    "class|struct|enum|union|interface|trait|protocol|record|object|actor|type|typealias|defmodule|defprotocol"
)
FUNCTION_KEYWORDS = r"def|defp|defmacrop?|defguardp?|defn|fn|func|fun|function\*?|sub|proc|macro_rules!|#\s*define"
VALUE_KEYWORDS = "const|let|var|val"
COMMON_KEYWORDS = "class|struct|enum|interface|trait|type|def|fn|func|fun|function|const"
"""For what people write, where the rarer keywords are ordinary words: "record locking", "union find"."""
MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|fileprivate|open|static|final|abstract|sealed|"
    r"partial|readonly|async|unsafe|extern|inline|override|suspend|operator|infix|data|case|implicit|lazy|local|"
    r"""typedef|const|enum|class|annotation|value|mutating|actual|expect|pub|"C"|@\w+)(?:[(\[][^)\]]*[)\]])?\s+)*"""
)
"""A whole pattern for any number of them, each with its space: `pub(crate) async `, `@Override public `."""
_NAME = r"(?:[\w$]+(?:\.|::?))*(?P<name>[^\W\d][\w$]*|\$[\w$]+)"
_NOT_A_TYPE = r"(?!(?:return|else|new|await|throw|yield|case|if|while|for|not|in|and|or|assert|raise|go|defer|try)\b)"
_FORMS = [
    (strength, re.compile(pattern))
    for strength, pattern in (
        (
            FUNCTION,
            rf"\s*{MODIFIERS}(?:{FUNCTION_KEYWORDS})\s+" rf"(?:\([^)]*\)\s*(?=\w+[(\[])|<[^>]*>\s*|[*&]\s*)?{_NAME}",
        ),
        (
            TYPE,
            rf"\s*{MODIFIERS}(?:{TYPE_KEYWORDS})\s+(?:[A-Z_]+_[A-Z]+\s+)?{_NAME}"
            r"(?:\s*(?:$|[{(<:=\[]|/[/*])|\s+(?:extends|implements|where|struct|interface|func|final|do|with|private)\b)",
        ),
        (TYPE, rf"type\s+{_NAME}"),
        (TYPE, rf"(?:\}}|typedef\s[^(]*[\s*]|typedef\s[^(]*\(\*)\s*{_NAME}(?:;|\)\()"),
        (PROTOTYPE, rf"\s*{MODIFIERS}(?:struct|module|mod|namespace)\s+{_NAME}\s*(?:$|[;{{])"),
        (CONSTANT, rf"{MODIFIERS}(?:{VALUE_KEYWORDS}|static|local)\s+(?:mut\s+)?{_NAME}\s*(?:[:=;]|\S+\s*=)"),
        (PROTOTYPE, rf"\s+{MODIFIERS}{_NAME}\??:\s*\([^()]*\)\s*=>.*;$"),  # a member of a type
        (FUNCTION, rf"\s*{MODIFIERS}(?:let\s+|var\s+)?{_NAME}\s*[:=]\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>)"),
        (CONSTANT, rf"{_NAME}\s*(?::[^=]+)?=(?!=)"),
        (CONSTANT, r"\s+(?:[\w<>\[\]]+\s+)*(?P<name>[A-Z][A-Z\d_]{2,})\s*(?::[^=]+)?=(?!=)"),
        (LOCAL, rf"\s+{MODIFIERS}(?:{VALUE_KEYWORDS})\s+(?:mut\s+)?{_NAME}\s*[:=]"),
        (FUNCTION, rf"\s*{_NOT_A_TYPE}(?:[\w:.<>\[\],?@]+[\s*&]+){{1,8}}{_NAME}(?:<[\w, ]+>)?\((?!.*;\s*$)"),
        (PROTOTYPE, rf"\s*{_NOT_A_TYPE}(?:[\w:.<>\[\],?@]+[\s*&]+){{1,8}}{_NAME}(?:<[\w, ]+>)?\("),
        (FUNCTION, rf"{_NOT_A_TYPE}{_NAME} ?\((?:void\)|(?:\w+[ *&]+)+\w+[,)])(?!.*;\s*$)"),  # its type is a line above
        (FUNCTION, rf"\s*{_NOT_A_TYPE}(?!switch|catch|function){_NAME}\([^()\"']*\)\s*(?::[^={{]+)?\{{\s*$"),
    )
]
_IMPORT = re.compile(
    r"\s*(?:import\b|from\s+\S+\s+import\b|(?:pub\s+)?use\s|using\s+[\w.]+;|#\s*include\b|require|alias\s|"
    r"export\s+(?:\{|\*|default\s+\w+;?\s*$)|module\.exports\b|__all__\b|.*=\s*require\()"
)


class Declaration(NamedTuple):
    name: str
    strength: float


def declaration_in(line: str) -> Declaration | None:
    return _declaration_in(line[:MAX_LINE_CHARS])


def is_import(line: str) -> bool:
    """Whether the line imports or exports a name."""
    return bool(_IMPORT.match(line[:MAX_LINE_CHARS]))


def declaring_pattern(name: str) -> str:
    """A loose ripgrep pattern for the lines that may declare `name`, which must be escaped already.

    The name is written once, after all the alternatives, so that ripgrep can skip to it as a literal.
    """
    keywords = f"{TYPE_KEYWORDS}|{FUNCTION_KEYWORDS}|{VALUE_KEYWORDS}|module"
    keyword = rf"(?:{keywords})\s+(?:\([^)]*\)\s*|<[^>]*>\s*)?(?:\w+[.:]+)*"
    typed = r"^\s*(?:[\w:.<>\[\],?@}]+[ *&]+)*(?:\w+::)?"
    return rf"(?-u:{keyword}|{typed}){name}(?-u:\b|[^\w])"


@lru_cache(maxsize=2**14)
def _declaration_in(line: str) -> Declaration | None:
    text = line.strip()
    if text.startswith(("//", "/*", "* ", "# ", "-- ", '"', "return ", "if ")):
        return None
    line = f" {text}" if line[:1].isspace() else text
    return next(
        (Declaration(found["name"], strength) for strength, form in _FORMS if (found := form.match(line))), None
    )
