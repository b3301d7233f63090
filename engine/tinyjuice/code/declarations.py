"""Recognise a declaration from its line alone, in any language, for text that there is no time or grammar to parse."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

MAX_LINE_CHARS = 240  # also bounds what the patterns below can backtrack over

TYPE, FUNCTION, CONSTANT, PROTOTYPE, LOCAL = 1.0, 0.9, 0.8, 0.5, 0.25
"""How surely a declaration is the one meant by someone who searches for its name."""

# Each list of keywords is the alternatives of a pattern, so put it in a group.
TYPE_KEYWORDS = (
    "class|struct|enum|union|interface|trait|protocol|record|object|actor|type|typealias|defmodule|defprotocol"
)
FUNCTION_KEYWORDS = r"def|defp|defmacrop?|defguardp?|defn|fn|func|fun|function\*?|sub|proc|rpc|macro_rules!|#\s*define"
VALUE_KEYWORDS = "const|let|var|val"
COMMON_KEYWORDS = "class|struct|enum|interface|trait|type|def|fn|func|fun|function|const"
"""For what people write, where the rarer keywords are ordinary words: "record locking", "union find"."""
MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|fileprivate|open|static|final|abstract|sealed|"
    r"partial|readonly|async|unsafe|extern|inline|override|suspend|operator|infix|data|case|implicit|lazy|local|"
    r"""typedef|const|enum|class|annotation|value|base|mixin|mutating|actual|expect|pub|"C"|@\w+)(?:[(\[][^)\]]*[)\]])?\s+)*"""
)
"""A whole pattern for any number of them, each with its space: `pub(crate) async `, `@Override public `."""

# Each form captures one thing: the name, with any owners before it.
_WORD = r"(?:[^\W\d]|\$)[\w$]*+"
_OWNERS = r"(?:[\w$]++(?:\.|::))*"  # app.Server. or std::
_NAME = rf"({_OWNERS}{_WORD})"
_NO_STATEMENT = (
    r"(?!(?:if|else|for|foreach|while|switch|case|try|catch|throw|return|new|await)\b"
    r"|(?:yield|not|in|and|or|assert|raise|go|defer|do|using|lock|with|when)(?![\w(]))"  # but lock() may be a method
)
_KEYWORD_FUNCTION = (
    rf"(?:{FUNCTION_KEYWORDS})\s+"
    r"(?:\([^)]*\)\s*(?=\w+ ?[(\[])|<[^>]*>\s*|[*&]\s*)?"  # func (s *Server) run, fun <T> run, function &run
    rf"(?:[\w$]+(?:\.|::?))*({_WORD}(?:-\w+)*)"  # function Server:run, function Get-Item
)
_KEYWORD_TYPE = (
    rf"(?:{TYPE_KEYWORDS})\s+(?:[A-Z_]+_[A-Z]+\s+)?{_NAME}"  # class Server, class DLL_EXPORT Server
    r"(?:\s*(?:$|[{(<:=\[]|/[/*])"  # What follows tells it from a sentence, and from `struct point origin;`.
    r"|\s+(?:extends|implements|permits|derives|with|where|struct|interface|func|do|end|final|private|internal)\b)"
)
_ASSIGNED_FUNCTION = rf"{_NAME}\s*[:=]\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>)"
_TYPED_FUNCTION = rf"\s*{_NO_STATEMENT}(?:[\w:.<>\[\],?@]+[\s*&]+){{1,8}}{_NAME}(?:<[\w, ]+>)?\("
_UNFINISHED = r"(?!.*;\s*$)"
_ASSIGNMENT = r"\s*(?::[^=]+)?=(?!=)"
_TYPED_PARAMETER = r"(?:void\)|(?:\w+[ *&]+)+\w+[,)])"
_BODY_OPENS = r"\s*(?::[^={]+)?\{\s*$"
_NAMED_ELEMENTS = r"string|string-array|plurals|color|dimen|style|[Tt]arget|xsd?:(?:element|complexType|simpleType)"
_VARIABLE = rf"\s+(?:mut\s+)?{_NAME}\s*"

# The first that fits wins. A form that starts with \s+ is for indented lines, and one with no \s for the others.
_FORMS = (
    (TYPE, r'(?:(?:resource|data) +"[\w-]+"|variable|output|module|provider) +"([\w-]+)" *\{'),  # module "vpc" {
    (FUNCTION, r"([a-z_][\w']*) +::(?: |$)"),  # run :: Port -> IO ()
    (TYPE, r"(?:data|newtype|class(?: [^={]*=>)?) +([A-Z][\w']*)(?: [a-z][\w']*)*(?: =| where|$)"),  # data Tree a =
    (
        TYPE,
        r"(?:(?:base )?mixin|extension(?: type)?|typedef) +([A-Z_]\w*)(?:<.*>)?(?: on | =| ?[{(])",
    ),  # mixin A on B
    (FUNCTION, r"\s*(?:[\w<>?,]+ )+get (\w+) (?:=>|\{|async)"),  # int get port => 80;
    (FUNCTION, r"\s*@(?:mixin|function|keyframes) +([\w-]+)"),  # @mixin card($size) {
    (CONSTANT, r"[.#%]([A-Za-z_][\w-]*) ?\{"),  # .card {
    (CONSTANT, r"(?:\s*--|[$@])([A-Za-z][\w-]*): "),  # --gap: 4px, $gap: 4px
    (CONSTANT, rf'\s*<(?:{_NAMED_ELEMENTS}) +[Nn]ame="([\w.-]+)"'),  # <string name="title">
    (FUNCTION, rf"\s*{MODIFIERS}{_KEYWORD_FUNCTION}"),  # pub fn run(
    (TYPE, rf"\s*{MODIFIERS}{_KEYWORD_TYPE}"),  # export class Server {
    (TYPE, rf"type\s+{_NAME}"),  # type Port int
    (TYPE, rf"(?:\}}|typedef\s[^(]*[\s*]|typedef\s[^(]*\(\*)\s*{_NAME}(?:;|\)\()"),  # typedef int port_t;
    (PROTOTYPE, rf"\s*{MODIFIERS}(?:struct|module|mod|namespace)\s+{_NAME}\s*(?:$|[;{{])"),  # mod server;
    (CONSTANT, rf"{MODIFIERS}(?:{VALUE_KEYWORDS}|static|local){_VARIABLE}(?:[:=;]|\S+\s*=)"),  # var port int = 80
    (PROTOTYPE, rf"\s+{MODIFIERS}{_NAME}\??:\s*\([^()]*\)\s*=>.*;$"),  # run?: (port: number) => void;
    (FUNCTION, rf"\s*{MODIFIERS}(?:let\s+|var\s+)?{_ASSIGNED_FUNCTION}"),  # run: async (port) =>
    (CONSTANT, rf"{_NAME}{_ASSIGNMENT}"),  # port: int = 80
    (CONSTANT, rf"\s+(?:[\w<>\[\]]+\s+)*([A-Z][A-Z\d_]{{2,}}){_ASSIGNMENT}"),  # static final int PORT = 80;
    (LOCAL, rf"\s+{MODIFIERS}(?:{VALUE_KEYWORDS}){_VARIABLE}[:=]"),  # let mut port = 80;
    (FUNCTION, rf"{_TYPED_FUNCTION}{_UNFINISHED}"),  # static int run(int port) {
    (FUNCTION, rf"{_TYPED_FUNCTION}[^()]*\) (?:async )?=>"),  # int twice(int port) => port * 2;
    (PROTOTYPE, _TYPED_FUNCTION),  # int run(int port);
    (FUNCTION, rf"{_NO_STATEMENT}{_NAME} ?\({_TYPED_PARAMETER}{_UNFINISHED}"),  # run(int port), under its type
    (FUNCTION, rf"\s*{_NO_STATEMENT}(?!function){_NAME}\([^()\"']*\){_BODY_OPENS}"),  # run(port): void {
)
# The two large patterns are compiled on first use, since most processes need one at most.
_any_form = cache(lambda: re.compile("|".join(pattern for _, pattern in _FORMS)))

# An outline had better show a stray line than miss a definition, so it takes any word for a modifier.
_BLOCK = (
    r"(?!# )(?:@?[a-z]++(?:\(\w+\))? ){0,5}?"
    rf"(?:(?:\w++: )?{_KEYWORD_FUNCTION}|{_ASSIGNED_FUNCTION}|{_KEYWORD_TYPE}"
    rf"|(?:impl|module|contract|message|service|class|interface) +{_NAME}"  # impl Server {, contract Token is Owned {
    r"(?= *(?:[{(<:\[]|$)| (?:for|is|where|public|protected|sealed)\b))"
)
_block = cache(lambda: re.compile(_BLOCK))
_BLOCK_KINDS = ("function", "function", "class", "class")
_CALL = re.compile(
    rf"{_NO_STATEMENT}(?!(?:using|lock|with|when)\b)"
    r"(?:[\w:<>,\[\]?]+[ *&]+){0,8}([\w:~][\w:~-]*)(?:<[\w, ]+>)? ?\("  # int run (, Server::~Server(, test("runs",
)

_IMPORT = re.compile(
    r"\s*(?:import\b|from\s+\S+\s+import\b|#\s*include\b"  # import os, from os import path, #include <os.h>
    r"|(?:pub\s+)?use\s|using\s+[\w.]+;|alias\s"  # use std::fs, using System.IO;, alias App.Repo
    r"|require|.*=\s*require\("  # require "set", const fs = require("fs")
    r"|export\s+(?:\{|\*|default\s+\w+;?\s*$)|module\.exports\b|__all__\b)"  # export { run }, export default run;
)


class Declaration(NamedTuple):
    name: str
    strength: float


def declaration_in(line: str) -> Declaration | None:
    return _declaration_in(line[:MAX_LINE_CHARS])


def block_declared_in(text: str) -> tuple[str, str] | None:
    """The name and kind of the class or function that a stripped line opens.

    The kind "call" is a line that declares a function only if a body follows its parameters.
    """
    text = text[:MAX_LINE_CHARS]
    if (found := _block().match(text)) and found.lastindex:
        return found[found.lastindex], _BLOCK_KINDS[found.lastindex - 1]
    if "(" in text and (found := _CALL.match(text)):
        return found[1], "call"
    return None


def is_import(line: str) -> bool:
    """Whether the line imports or exports a name."""
    return bool(_IMPORT.match(line[:MAX_LINE_CHARS]))


def declaring_pattern(name: str) -> str:
    """A loose ripgrep pattern for the lines that may declare `name`.

    The name is written once, after all the alternatives, so that ripgrep can skip to it as a literal.
    """
    keywords = f"{TYPE_KEYWORDS}|{FUNCTION_KEYWORDS}|{VALUE_KEYWORDS}|module"
    keyword = rf"(?:{keywords})\s+(?:\([^)]*\)\s*|<[^>]*>\s*)?(?:\w+[.:]+)*"
    typed = r"^\s*(?:[\w:.<>\[\],?@}]+[ *&]+)*(?:\w+::)?"
    # After the quote of a label, the context of a class, the sign of a selector, or in a name attribute.
    marked = r'^(?:\w+ +(?:"[\w-]+" +)?"|class .*=> |[.#%$@]|\s*--|\s*<[\w:-]+ +[Nn]ame=")'
    return rf"(?-u:{keyword}|{typed}|{marked}){re.escape(name)}(?-u:\b|[^\w])"


@lru_cache(maxsize=2**14)
def _declaration_in(line: str) -> Declaration | None:
    text = line.strip()
    if text.startswith(("//", "/*", "* ", "# ", "-- ", '"', "return ", "if ")):
        return None
    found = _any_form().match(f" {text}" if line[:1].isspace() else text)
    if not found or not found.lastindex:
        return None
    name = found[found.lastindex].rpartition(".")[2].rpartition(":")[2]
    return Declaration(name, _FORMS[found.lastindex - 1][0])
