"""The answer to a glob: the files that it names, with their lengths."""

import re
from collections.abc import Iterable

from tinyjuice.search.corpus import Corpus
from tinyjuice.search.listed import Found, ListedFile
from tinyjuice.search.request import Request
from tinyjuice.text.paths import Roles
from tinyjuice.text.source import count_lines
from tinyjuice.text.wording import counted

_TOKENS_PER_FILE = 8  # with its length, no file takes fewer
_MAX_GLOB_CHARS = 200
_BETWEEN_GLOBS = re.compile(r"\s*[,|]\s*(?![^{]*\})")  # *.py, *.js, but not *.{py, js}
_GLOB = re.compile(
    r"""(?=.*[*{]|.*/.*\?.*\.)                                       # it has a wildcard
    (?=.*\w|\*\*/\*$|\*\.\*$)                                        # and is more than /* or */*
    (?: [\w.*?{},\[\]@()+$-]* / (?:[\w.*?{},\[\]@()+$/-]|(?<=,)\ )*  # src/**, app/*/page.tsx
      | [\w.*?{},\[\]-]* \. [\w*?{] (?:[\w*?{},]|(?<=,)\ )*          # *.py, test_*.{js, ts}
      | [\w*.-]* \w [\w*.-]* \*                                      # *config*, Dockerfile*
    )""",
    re.VERBOSE,
)
_ONLY_A_GLOB = re.compile(r"\*\*/|/\*\*$|(?<!\.)\*\.(?:\w{1,6}|\{.*\})$")  # **/src, src/**, *.py, *.{js,ts}


def globs_in(text: str) -> list[str]:
    """The globs that the text may be. Code can look like one, as `text/*` and `{id}/edit` do."""
    globs = _BETWEEN_GLOBS.split(text.strip()) if len(text) <= _MAX_GLOB_CHARS else [""]
    return globs if all(_GLOB.fullmatch(glob) and glob.count("{") == glob.count("}") for glob in globs) else []


def is_only_a_glob(text: str) -> bool:
    """Whether its words are not worth a search when it names no file."""
    return bool(_ONLY_A_GLOB.search(text.strip()))


def list_files(corpus: Corpus, paths: Iterable[str], request: Request) -> Found:
    """In the order of their paths, with tests and the like last."""
    roles = Roles(request.text)
    ordered = sorted(paths, key=lambda path: (roles.weight(corpus.files[path]) < 1, path))
    files = [ListedFile(path) for path in ordered]
    for file in files[: request.max_tokens // _TOKENS_PER_FILE]:
        if not corpus.expired() and (source := corpus.read(file.path)):
            file.length = count_lines(source.text)
    return Found(files, request.max_files or len(files), counted(len(files), "file"), is_miss=not files)
