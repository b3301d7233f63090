"""The table of languages. A row names a grammar, its query in queries/, and how the language marks things public."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from tinyjuice.code import misread

_MAX_DOC_LINES = 400
_SLASHES = ("//", "/*", "*")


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
_EXPOSED = r"\b(?:public|protected)\s"
_PRIVATE = r"\bprivate\s"
_HASH = ("#",)
_STATIC = r"\bstatic\s(?!\s*inline)"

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
    Language("c", ".c", "c", private=_STATIC, ignored=misread.PREPROCESSED, has_directives=True),
    Language(
        "cpp",
        ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .cu .cuh .ino",
        "cpp",
        "cpp c",
        private="^" + _STATIC,
        ignored=misread.PREPROCESSED,
        has_directives=True,
    ),
    Language("php", ".php .phtml !php", "php:language_php", private=_PRIVATE),
    Language("java", ".java", "java", public=_EXPOSED, private=_PRIVATE, open_kinds="interface"),
    Language(
        "csharp",
        ".cs .csx",
        "c_sharp",
        public=_EXPOSED,
        private=_PRIVATE,
        open_kinds="interface",
        ignored=(misread.CONDITIONAL,),
    ),
    Language(
        "ruby",
        ".rb .rake .gemspec .ru rakefile gemfile !ruby",
        "ruby",
        comments=_HASH,
        private=r"\bprivate(?:_class_method)?\s",
    ),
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
    Language(
        "bash", ".sh .bash .zsh .ksh !sh !bash !zsh !ksh !dash", "bash", comments=_HASH, private=r"(?<![\w:-])_[\w:-]*$"
    ),
    Language("lua", ".lua !lua !luajit", "lua", comments=("--",), private=r"\blocal\s"),
    Language("elixir", ".ex .exs !elixir", "elixir", comments=(), private=r"\b(?:def(?:macro|guard|n)?|type)p\s|@\w+$"),
    Language("zig", ".zig", "zig", public=r"\b(?:pub|export)\s|(?:^|,)\s*\w+$"),
    Language(
        "json",
        ".json .jsonc .json5 .webmanifest",
        "json",
        family="config",
        comments=(),
        ignored=(misread.TRAILING_COMMA,),
    ),
    Language("yaml", ".yaml .yml", "yaml", family="config", comments=(), max_lines=2**15),  # it counts rows in 16 bits
    Language("toml", ".toml pipfile", "toml", family="config", comments=()),
    Language("markdown", ".md .markdown .mdx", family="document", comments=()),
    Language("sql", ".sql .ddl", family="document", comments=("--",)),
    Language("notebook", ".ipynb", family="document", comments=()),
    Language("other", ".dart .groovy .gradle .pl .pm .r .jl .m .mm .nim .sol .proto .ps1 .vue .svelte .fs .cr !perl"),
)

_BY_FILE = {file: language for language in LANGUAGES for file in language.files.split()}
_INTERPRETER = re.compile(r"#![ \t]*\S*/(?:env[ \t]+(?:-S[ \t]+)?)?([a-z]+)")


def language_for(path: str, text: str = "") -> Language | None:
    """By the file's name or, failing that, by a "#!" line at the start of `text`."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    interpreter = _INTERPRETER.match(text[:200])
    return _BY_FILE.get(name[max(name.rfind("."), 0) :]) or _BY_FILE.get(f"!{interpreter[1]}" if interpreter else "")


def comment_start(lines: list[str], line: int, language: Language) -> int:
    """The first line of the comment that ends just above `line`, or `line` if there is none."""
    floor = max(line - _MAX_DOC_LINES, 0)
    while line > floor and lines[line - 1][:200].lstrip().startswith(language.comments):
        line -= 1
    return line
