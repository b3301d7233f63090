"""The table of languages. A row names a grammar, its query in queries/, and how the language marks things public."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from tinyjuice.code import misread

_MAX_DOC_LINES = 400
_SAMPLE_CHARS = 20_000
_SLASHES = ("//", "/*", "*")
# After a comment's own marks: a word or @brief, but not the r that opens a raw docstring.
_SAYS_SOMETHING = re.compile(r"[^\w@<]{0,80}(?:<summary>\s*)?(?![rRuU]?[\"']{3}\s*$)(?:[@\\]brief|\w)")
_TAG = re.compile(r"[^\w@<]{0,80}(?:@(?:param|return|throws|var)|<(?:param|returns|exception))")  # * @param port


@dataclass(frozen=True, slots=True)
class Language:
    name: str
    files: str
    """Lower-case extensions, with their dot, then whole file names, then interpreters after a "!"."""
    grammar: str = ""
    """`module` or `module:function`, less "tree_sitter_". Formats without one have a scanner, or go by indentation."""
    queries: str = ""
    """The query files to join. By default, the one called `name`."""
    family: Literal["code", "config", "document"] = "code"
    comments: tuple[str, ...] = _SLASHES
    """How the lines of a doc comment above a definition start."""
    public: str = ""
    """If set, a definition is public only when this matches its text, from its decorators to the end of its name."""
    private: str = ""
    """A definition is private when this matches that same text."""
    open_kinds: str = ""
    """Members of these kinds need no `public` mark."""
    ignored: tuple[str, ...] = ()
    """Patterns for text that the grammar should not see."""
    unterminated: str = ""
    """A pattern whose last character is a space where the grammar wants a semicolon."""
    has_directives: bool = False
    """`#if` may cut through a statement, which no grammar follows."""
    max_lines: int | None = None
    """Past this many lines, the grammar finds errors in valid text."""


_SCRIPT = Language(
    "javascript",
    ".js .jsx .mjs .cjs !node !deno !bun",
    "javascript",
    "script javascript",
    public=r"\bexports?\b",
    private=r"\bprivate\s|#\w+$",
    open_kinds="class interface enum type constant variable field",
)
_TYPESCRIPT = replace(_SCRIPT, queries="script typescript", ignored=misread.VARIANCE)
_COMPONENT_API = r"\bexport\s|\b(?:define[A-Z]\w+|withDefaults|\w*Props|\w*Emits)$|(?:\$|Astro\.)props$"
_PRIVATE = r"\bprivate\s"
_STATIC = r"\bstatic\s(?!\s*inline)"
_CPP_FILES = ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .cu .cuh .ino"
_RUBY_FILES = ".rb .rake .gemspec .ru rakefile gemfile !ruby"
_XML_FILES = (
    ".xml .xsd .xsl .xslt .wsdl .xaml .axaml .plist .pom .resx .nuspec .csproj .fsproj .vbproj .vcxproj .props .targets"
)
_like_c = partial(Language, ignored=misread.PREPROCESSED, has_directives=True)
_like_java = partial(Language, public=r"\b(?:public|protected)\s", private=_PRIVATE, open_kinds="interface")
_hash_commented = partial(Language, comments=("#",))
_config = partial(Language, family="config", comments=())

NOTEBOOK = Language("notebook", ".ipynb", family="document", comments=())
MARKDOWN = Language("markdown", ".md .markdown .mdx", family="document", comments=())
COMPONENTS = tuple(Language(name, f".{name}", public=_COMPONENT_API) for name in ("vue", "svelte", "astro"))
LANGUAGES = (
    Language("python", ".py .pyi .pyw .bzl !python", "python", comments=(), private=r"(?<!\w)_(?!_\w+__$)\w*$"),
    _SCRIPT,
    replace(_TYPESCRIPT, name="typescript", files=".ts .mts .cts", grammar="typescript:language_typescript"),
    replace(_TYPESCRIPT, name="tsx", files=".tsx", grammar="typescript:language_tsx"),
    Language(
        "rust",
        ".rs",
        "rust",
        public=r"\bpub\s|macro_export",
        open_kinds="trait conformance variant",
        ignored=(misread.ITEM_MACRO,),
    ),
    Language("go", ".go", "go", private=r"(?<!\w)[a-z_]\w*$"),
    _like_c("c", ".c", "c", private=_STATIC),
    _like_c("cpp", _CPP_FILES, "cpp", "cpp c", private="^" + _STATIC),
    Language("php", ".php .phtml !php", "php:language_php", private=_PRIVATE),
    _like_java("java", ".java", "java"),
    _like_java("csharp", ".cs .csx", "c_sharp", ignored=(misread.CONDITIONAL,)),
    _hash_commented("ruby", _RUBY_FILES, "ruby", private=r"\bprivate(?:_class_method)?\s"),
    Language(
        "kotlin",
        ".kt .kts",
        "kotlin",
        ignored=(misread.PLATFORM_MODIFIERS, misread.KOTLIN_CONSTRUCTOR),
        unterminated=misread.ONE_LINE_BODY,
        private=r"\b(?:private|internal)\s",
    ),
    Language(
        "swift",
        ".swift",
        "swift",
        public=r"\b(?:public|open)\s",
        private=r"private\s",
        open_kinds="interface",
        has_directives=True,
    ),
    Language("scala", ".scala .sc .sbt", "scala", private=r"\bprivate\b"),
    _hash_commented("bash", ".sh .bash .zsh .ksh !sh !bash !zsh !ksh !dash", "bash", private=r"(?<![\w:-])_[\w:-]*$"),
    Language("lua", ".lua !lua !luajit", "lua", comments=("--",), private=r"\blocal\s"),
    Language("elixir", ".ex .exs !elixir", "elixir", comments=(), private=r"\b(?:def(?:macro|guard|n)?|type)p\s|@\w+$"),
    Language("zig", ".zig", "zig", public=r"\b(?:pub|export)\s|(?:^|,)\s*\w+$"),
    Language(
        "haskell", ".hs .hs-boot !runhaskell !runghc", "haskell", comments=("--",), ignored=(misread.CONDITIONAL,)
    ),
    Language("terraform", ".tf .tfvars .tofu .hcl .nomad", "hcl", comments=("#", *_SLASHES)),
    _config("json", ".json .jsonc .json5 .webmanifest", "json", ignored=(misread.TRAILING_COMMA,)),
    _config("yaml", ".yaml .yml", "yaml", max_lines=2**15),  # it counts rows in 16 bits
    _config("toml", ".toml pipfile", "toml"),
    MARKDOWN,
    Language("sql", ".sql .ddl", family="document", comments=("--",)),
    NOTEBOOK,
    *COMPONENTS,
    Language("dart", ".dart"),
    Language("css", ".css .scss .less .pcss .postcss", family="document"),
    _config("xml", _XML_FILES),
    # These go by the fallback, with what dialects.py knows of each.
    Language("groovy", ".groovy .gradle jenkinsfile !groovy", private=_PRIVATE),
    Language("objective-c", ".m .mm"),
    Language("solidity", ".sol", private=r"\b(?:private|internal)\b"),
    Language("proto", ".proto"),
    Language("fsharp", ".fs .fsx", comments=("//", "[<"), private=r"\b(?:private|internal)\s"),
    _hash_commented("perl", ".pl .pm !perl"),
    _hash_commented("r", ".r"),
    _hash_commented("julia", ".jl !julia"),
    _hash_commented("nim", ".nim", private=r"^\s*+(?>[a-z]++ )?+(?:\w++|`[^`]*`)(?!\*)"),
    _hash_commented("powershell", ".ps1 .psm1 !pwsh"),
    _hash_commented("crystal", ".cr", private=r"\b(?:private|protected)\s"),
)

_BY_FILE = {file: language for language in LANGUAGES for file in language.files.split()}
COMPONENT_SCRIPTS = {
    lang: replace(script, queries=f"component {script.queries}", public=_COMPONENT_API)
    for lang, script in [(lang, _BY_FILE[f".{lang}"]) for lang in ("js", "jsx", "ts", "tsx")]
}
"""By a script's `lang` attribute."""
COMPONENT_SCRIPTS["typescript"] = COMPONENT_SCRIPTS["ts"]
_OBJECTIVE_C = re.compile(r"\n@(?:interface|protocol) \w")
_INTERPRETER = re.compile(r"#![ \t]*\S*/(?:env[ \t]+(?:-S[ \t]+)?)?([a-z]+)")


def language_for(path: str, text: str = "") -> Language | None:
    """By the file's name or, failing that, by a "#!" line at the start of `text`. The text also tells whose a .h is."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith(".h") and _OBJECTIVE_C.search(text, 0, _SAMPLE_CHARS):
        return _BY_FILE[".m"]
    interpreter = _INTERPRETER.match(text[:200])
    return _BY_FILE.get(name[max(name.rfind("."), 0) :]) or _BY_FILE.get(f"!{interpreter[1]}" if interpreter else "")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def comment_start(lines: list[str], line: int, language: Language) -> int:
    """The first line of the comment that ends just above `line`, or `line` if there is none."""
    floor = max(line - _MAX_DOC_LINES, 0)
    while line > floor and lines[line - 1][:200].lstrip().startswith(language.comments):
        line -= 1
    return line


def doc_line(lines: list[str], first: int, last: int) -> int | None:
    """The first line of this documentation that says something."""
    for line in range(first, last + 1):
        if _SAYS_SOMETHING.match(lines[line]):
            return line
        if _TAG.match(lines[line]):  # what follows continues the tag
            break
    return None


def doc_above(lines: list[str], line: int, language: Language) -> int | None:
    return doc_line(lines, comment_start(lines, line, language), line - 1)
