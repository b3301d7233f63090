"""The table of languages. A row names a grammar, its query in queries/, and how the language marks things public."""

from dataclasses import dataclass
from typing import Literal

from tinyjuice.limits import MAX_NESTING

_SLASHES = ("//", "/*", "*")


@dataclass(frozen=True, slots=True)
class Language:
    name: str
    files: str
    """Lower-case extensions, with their dot, and whole file names."""
    grammar: str = ""
    """`module` or `module:function`, less "tree_sitter_". Formats without one are read by `scanners`."""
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
    too_deep: str = ""
    """Text that would overflow the grammar's scanner, which takes the process down with it."""


_SCRIPT = {
    "public": r"\bexports?\b",
    "private": r"\bprivate\s|#\w+$",
    "open_kinds": "class interface enum type constant variable field",
}

LANGUAGES = (
    Language(
        "python",
        ".py .pyi .pyw .bzl",
        "python",
        comments=(),
        private=r"(?<!\w)_(?!_\w+__$)\w*$",
        too_deep=rf"\n[ \t\f]{{{MAX_NESTING}}}",
    ),
    Language("javascript", ".js .jsx .mjs .cjs", "javascript", "script javascript", **_SCRIPT),
    Language("typescript", ".ts .mts .cts", "typescript:language_typescript", "script typescript", **_SCRIPT),
    Language("tsx", ".tsx", "typescript:language_tsx", "script typescript", **_SCRIPT),
    Language("rust", ".rs", "rust", public=r"\bpub\s|macro_export", open_kinds="trait conformance enum variant"),
    Language("go", ".go", "go", private=r"(?<!\w)[a-z_]\w*$"),
    Language("c", ".c .h", "c", private=r"\bstatic\s(?!\s*inline)"),
    Language("php", ".php .phtml", "php:language_php", private=r"\bprivate\s"),
)

_BY_FILE = {file: language for language in LANGUAGES for file in language.files.split()}


def language_for(path: str) -> Language | None:
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    return _BY_FILE.get(name) or _BY_FILE.get(name[max(name.rfind("."), 0) :])
