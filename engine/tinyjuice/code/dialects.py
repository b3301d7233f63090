"""What the fallback knows of each language: its comments and strings, its block keywords, and its declaring lines."""

from typing import NamedTuple

from tinyjuice.code.languages import Language
from tinyjuice.code.nesting import opaque_pattern


class Dialect(NamedTuple):
    opaque: str
    forms: tuple[tuple[str, str], ...] = ()
    """A kind, and a pattern for a stripped line whose last group is the name. The kind "" declares nothing,
    and an "equation" is a function if "=" follows its parameters."""
    has_common_forms: bool = True
    """Whether to go on to the forms that languages share."""
    has_braces: bool = True
    """Around the body of a function."""
    opening_words: str = ""
    closing_word: str = r"(?<![\w.:@$])end(?![\w:?!])"
    wrapped: str = r"(?!)"
    """A line that shows what it declares only with the next one."""
    continuation: str = r"(?!)"
    """How a line starts that goes on with a definition though it is no deeper than the header."""


def between(opening: str, closing: str) -> str:
    """A pattern for text of any number of lines."""
    return rf"{opening}(?s:.*?)(?:{closing}|\Z)"


def quoted(mark: str, inner: str = r"(?!)", *, lines: bool = False) -> str:
    """A pattern for a string with backslash escapes. `inner` is an interpolation, which may hold quotes of its own."""
    character = r"[\s\S]" if lines else r"[^\n]"
    closing = rf"(?:{mark}|\Z)" if lines else rf"(?:{mark}|$)"
    return rf"{mark}(?>\\[\s\S]|{inner}|(?!{mark}){character})*+{closing}"


def _any(*patterns: str) -> str:
    return "|".join(patterns)


_IN_BRACES = r"""\{(?>'[^'\n]{0,400}+'|"[^"\n]{0,400}+"|[^{}]|\{[^{}]{0,400}+\}){0,1000}+\}"""
IN_PARENTHESES = r"\((?>[^()]|\([^()]{0,400}+\)){0,1000}+\)"
_DOLLAR_BRACES = r"\$" + _IN_BRACES
_SLASH_COMMENTS = _any(r"//.*", between(r"/\*", r"\*/"))
_HASH_COMMENT = r"(?<![$\\])#.*"
_DOUBLE, _SINGLE = quoted('"'), quoted("'")
_TRIPLES = _any(quoted('"""', lines=True), quoted("'''", lines=True))
_CHARACTER = r"(?<![\w)\]])'(?:\\[^\n][^'\n]{0,8}|[^\\\n])'"  # but not a lifetime, a prime or a transpose
_SLASHED = r"(?:(?<=[=~(,] )|(?<=[~(]))/(?![ /*])(?>\\.|[^/\n]){1,400}+/"  # =~ /[{(]/
_HEREDOC = r"<<[~-]?[\"']?(?P<tag>[A-Z_]{2,40})\b[\"']?;?\r?" + between(r"\n", r"^[ \t]*(?P=tag)\b")
_LIKE_C = opaque_pattern(_SLASH_COMMENTS, _any(between('"""', '"""'), _DOUBLE, _CHARACTER))
_LIKE_JAVASCRIPT = opaque_pattern(
    _SLASH_COMMENTS, _any(_DOUBLE, r"(?<!\w)" + _SINGLE, quoted("`", _DOLLAR_BRACES, lines=True), _SLASHED)
)
_LIKE_PYTHON = opaque_pattern(_HASH_COMMENT, _any(_TRIPLES, _HEREDOC, _DOUBLE, _SINGLE))

_GROOVY = Dialect(
    opaque_pattern(_SLASH_COMMENTS, _any(_TRIPLES, quoted('"', _DOLLAR_BRACES), _SINGLE, _SLASHED)),
    (
        ("function", r"""(?:def|void) ["'](.+)["'] ?\("""),  # def "adds two numbers"() {
        ("function", r"(?:\w+ )+(\w+) ?= ?\{"),  # def square = { x ->
        ("", r"(?:\w+ )*def \w+ *(?:=|$)"),  # def total = 0
        ("function", r"""task +["']?([\w-]+)"""),  # task docs(type: Javadoc) {
        ("function", r"""tasks\.(?:register|named|create)\(["']([\w-]+)"""),  # tasks.register("docs") {
        ("namespace", r"(?!(?:else|try|finally|do|static)\b)([a-z][\w.]*) \{$"),  # dependencies {
    ),
)
_PERL = Dialect(
    opaque_pattern(
        _any(r"(?<![^\s;])#.*", between(r"^=[a-z]", r"^=cut\b"), between("^__(?:END|DATA)__", r"\Z")),
        _any(_HEREDOC, r"\\.", r"(?<!\$)" + _DOUBLE, r"(?<![\w$])" + _SINGLE, _SLASHED),
    ),
    (
        ("function", r"(?:(?:my|our|async) )?(?:sub|method) +([\w:]+)"),  # sub run {
        ("constant", r"use constant +(\w+)"),
        ("class", r"(?:package|class) +([\w:]+)[^;]*(?:\{|$)"),  # package App::Server {
    ),
    has_common_forms=False,
)
_R_NAME = r"""(?:[\w.]+\$)*(?:[`"']([^`"']+)[`"']|([\w.]+))"""  # run, self$run, `%+%`
_R = Dialect(
    opaque_pattern("#.*", _any(quoted('"', lines=True), quoted("'", lines=True), r"`[^`\n]*`")),
    (
        ("function", _R_NAME + r" *(?:<<?-|=) *(?:function\b|\\\()"),  # run <- function(port) {
        ("class", _R_NAME + r" *(?:<-|=) *(?:\w+::)?(?:R6Class|setRefClass|setClass|ggproto|new_class)\("),
        ("class", r"""setClass\(["']([^"']+)"""),
        ("function", r"""(?:setGeneric|setMethod|test_that)\(["']([^"']+)"""),
    ),
    has_common_forms=False,
    wrapped=r".*<-$",
)
_MACROS = r"(?:(?:\w+\.)?@\w+ +)*"  # @inline
_JULIA_NAME = r"((?:\w+\.)*(?:[^\W\d][\w!]*|:?\(?[-+*/\\^=<>!&|%]+\)?))"  # push!, Base.show, Base.:(==)
_JULIA = Dialect(
    opaque_pattern(
        _any(between("#=", "=#"), "#.*"),
        _any(quoted('"""', lines=True), quoted('"', r"\$" + IN_PARENTHESES, lines=True), _CHARACTER),
    ),
    (
        ("function", rf"{_MACROS}(?:function|macro) +(?:\(\w*::)?{_JULIA_NAME}"),  # function (f::Scale)(x)
        ("class", rf"{_MACROS}(?:(?:mutable )?struct|(?:abstract|primitive) type) +(\w+)"),
        ("module", r"(?:bare)?module +(\w+)"),
        ("equation", rf"{_MACROS}{_JULIA_NAME}(?:{_IN_BRACES})?\("),  # area(c::Circle) = pi * c.r^2
        ("constant", r"const +(\w+)"),
        ("field", r"(\w+)::"),  # count::Int
    ),
    has_braces=False,
    has_common_forms=False,
    opening_words=r"(?<![\w.:@])(?:function|macro|struct|(?:bare)?module|(?:abstract|primitive) type"
    r"|begin|if|for|while|let|do|try|quote)(?![\w!])",
)
_OBJECTIVE_C = Dialect(
    _LIKE_C,
    (
        ("class", r"@(?:interface|implementation|protocol) +(\w+)(?![\w, ]*;)"),
        ("method", rf"[-+] *{IN_PARENTHESES} *(\w+)"),  # - (void)setName:(NSString *)name
        ("field", r"@property\b.*?(?:\(\^(\w+)\)|(\w+)(?: +[A-Z_]{4,}\b[^;]*)?;)"),
        ("class", r"typedef +NS_\w+\(\w+, *(\w+)"),  # typedef NS_ENUM(NSInteger, State) {
        ("function", r"function +(?:[^=(]*= *)?([\w.]+)"),  # MATLAB has the same extension: function [a, b] = run(x)
    ),
    opening_words=r"@(?:interface|implementation)\b|@protocol(?= +\w+\b(?![\w, ]*;))",
    closing_word=r"@end\b",
)
_NIM = Dialect(
    opaque_pattern(
        _any(between(r"##?\[", r"\]#"), "#.*"), _any(between('"""', '"""'), r'(?<=\w)"[^"\n]*"', _DOUBLE, _CHARACTER)
    ),
    (
        ("function", r"(?:proc|func|method|iterator|converter|template|macro) +(?:`([^`]+)`|(\w+))"),
        # Server* = ref object
        ("class", r"(?:type +)?([A-Z]\w*)\*?(?:\[.*\])? *(?:\{\..*\.\})? *= *(?:ref |ptr )?"
         r"(?:object|enum|tuple|distinct|concept|proc)\b"),
    ),
    has_braces=False,
    has_common_forms=False,
)  # fmt: skip
_SOLIDITY = Dialect(
    opaque_pattern(_SLASH_COMMENTS, _any(_DOUBLE, _SINGLE)),
    (
        ("class", r"(?:abstract )?(?:contract|interface|library|struct|enum) +(\w+)"),
        ("function", r"(?:function|modifier|event|error) +(\w+)"),
        ("function", r"(constructor|receive|fallback) *\("),
    ),
    has_common_forms=False,
)
_PROTO = Dialect(
    _SOLIDITY.opaque,
    (("class", r"(?:message|service|enum|extend|oneof) +([\w.]+) *(?:\{|$|/)"), ("function", r"rpc +(\w+)")),
    has_common_forms=False,
)
_POWERSHELL = Dialect(
    opaque_pattern(
        _any(between("<#", "#>"), r"(?<![^\s;])#.*"),
        _any(
            between(r'@"(?=\r?\n)', '^"@'),
            between(r"@'(?=\r?\n)", "^'@"),
            rf'"(?>`[\s\S]|\${IN_PARENTHESES}|[^"])*+"?',
            "'[^']*+'?",
            "`.",
        ),
    ),
    (
        ("function", r"(?i:function|filter|workflow|configuration) +(?:\w+:)?([\w.-]+)"),  # function global:Get-Item {
        ("class", r"(?i:class|enum) +(\w+)"),
        ("function", r"(?:(?:static|hidden) +)*\[[\w.\[\], ]+\] *(\w+) *\("),  # [void] Run([int]$port) {
        ("function", r"([A-Z]\w+)\((?:\[.*)?\) *(?::.*|\{)?$"),  # Server([int]$port) {
    ),
    has_common_forms=False,
)
_FSHARP_NAME = r"(?:(?:inline|rec|private|internal|public|mutable|val) +)*(?:``(.+?)``|\((\S+?)\)|(?:\w+\.)?([\w']+))"
_FSHARP = Dialect(
    opaque_pattern(
        _any("//.*", between(r"\(\*(?!\))", r"\*\)")),
        _any(between('"""', '"""'), '@"[^"]*+"?', quoted('"', lines=True), _CHARACTER),
    ),
    (
        ("module", r"module +(?:(?:rec|private|internal|public) +)*([\w.]+) *="),
        ("class", rf"(?:type|exception|and(?= +(?:\[<|[A-Z]))) +(?:\[<.*?>\] *)?{_FSHARP_NAME}"),
        ("variable", rf"let +{_FSHARP_NAME} *[:=](?! *fun)"),
        ("function", rf"(?:let|and|(?:static |abstract )?member|abstract|override|default) +{_FSHARP_NAME}"),
    ),
    has_braces=False,
    has_common_forms=False,
    continuation=r"\|(?!>)|with\b",
)
_CRYSTAL = Dialect(
    opaque_pattern(r"#(?!\{).*", _any(_HEREDOC, quoted('"', "#" + _IN_BRACES, lines=True), _CHARACTER, _SLASHED)),
    (
        ("function", r"(?:\w+ )*?(?:def|macro|fun) +(?:self\.)?(\w+[?!=]?|[^\s(]+)"),
        ("class", r"(?:(?:private|abstract) )*(?:class|struct|module|enum|lib|annotation) +([\w:]+)"),
    ),
    has_braces=False,
    has_common_forms=False,
    opening_words=r"(?<![\w.:@])(?<!abstract )(?:def|macro|class|struct|module|enum|lib|annotation|begin|case|do)"
    r"(?![\w:?!])|(?:^[ \t]*+|= )(?:if|unless|while|until|select$|union(?= [A-Z]))(?![\w:?!])",
    continuation=r"(?:rescue|ensure)\b",
)
_HASKELL = Dialect(
    opaque_pattern(_any(r"--+(?![!#$%&*+./<=>?@\\^|~]).*", between(r"\{-", r"-\}"), "^#.*"), _any(_DOUBLE, _CHARACTER)),
    (
        ("type", r"(?:data|newtype|type)(?: family| instance)? +([A-Z][\w']*)"),
        ("interface", r"class +(?:.*=> *)?([A-Z][\w']*)"),
        ("conformance", r"(instance)\b"),
        ("", r"(?:module|import|infix[lr]?|deriving|where|let|in|if|then|else|case|do)\b"),
        # a <+> b = and (Set a) `union` b =
        ("function", r"(?:[\w']+|\([^()]*\)) +(?:`([\w']+)`|(?!(?:[=|]|::) )([^\w\s()\[\]`\"']+)) .* [=|] ?"),
        ("function", r"(?:\(([^\w\s()]+)\)|([a-z_][\w']*))(?:,[\w', ]+)? *(?:::|$|.*?(?<=\s)[=|](?:\s|$))"),
    ),
    has_braces=False,
    has_common_forms=False,
    wrapped=r"[a-z_(](?!.*(?:=|::))",  # its guards may start on the next line
)
_HCL = Dialect(
    opaque_pattern(_any(_SLASH_COMMENTS, "#.*"), _any(_HEREDOC, quoted('"', _DOLLAR_BRACES))),
    (("struct", r'([\w-]+)(?: +(?:"[^"]*"|[\w-]+))* *\{'),),
    has_common_forms=False,
)
_DART_STRINGS = [
    *(rf"(?<!\w)r{between(mark, mark)}" for mark in ('"""', "'''")),
    *(rf"(?<!\w)r{mark}[^{mark}\n]*+{mark}" for mark in "\"'"),
    *(quoted(mark, _DOLLAR_BRACES, lines=True) for mark in ('"""', "'''")),
    *(quoted(mark, _DOLLAR_BRACES) for mark in "\"'"),
]
DART = Dialect(
    opaque_pattern(_any(_SLASH_COMMENTS, r"\A#!.*"), _any(*_DART_STRINGS)),
    (
        ("class", r"(?:base )?(?:mixin(?! class)|extension(?: type)?) +(\w+)"),
        ("function", r"(?:[\w<>?,]+ )*get (\w+)"),
        ("function", r"(?:factory|const) [A-Z]\w*\.(\w+)\((?=.*\{$)"),
    ),
)

_DIALECTS = {
    **dict.fromkeys(("javascript", "typescript", "tsx", "go", "php"), Dialect(_LIKE_JAVASCRIPT)),
    **dict.fromkeys(("python", "bash"), Dialect(_LIKE_PYTHON, has_braces=False)),
    **dict.fromkeys(
        ("ruby", "elixir"),
        Dialect(_LIKE_PYTHON, has_braces=False, continuation=r"(?:rescue|ensure|after|catch|else)\b"),
    ),
    "lua": Dialect(
        opaque_pattern(_any(between(r"--\[\[", r"\]\]"), "--.*"), _any(between(r"\[\[", r"\]\]"), _DOUBLE, _SINGLE)),
        has_braces=False,
    ),
    "crystal": _CRYSTAL,
    "dart": DART,
    "fsharp": _FSHARP,
    "groovy": _GROOVY,
    "haskell": _HASKELL,
    "julia": _JULIA,
    "nim": _NIM,
    "objective-c": _OBJECTIVE_C,
    "perl": _PERL,
    "powershell": _POWERSHELL,
    "proto": _PROTO,
    "r": _R,
    "solidity": _SOLIDITY,
    "terraform": _HCL,
}


def dialect_of(language: Language) -> Dialect:
    return _DIALECTS.get(language.name, Dialect(_LIKE_C))
