"""The answer to a glob: the files that it names, with their lengths."""

from collections.abc import Iterable

from tinyjuice.search.corpus import Corpus
from tinyjuice.search.listed import ListedFile
from tinyjuice.search.listing import Found
from tinyjuice.search.request import Request
from tinyjuice.text.paths import Roles
from tinyjuice.text.source import count_lines
from tinyjuice.text.wording import counted

_TOKENS_PER_FILE = 8  # with its length, no file takes fewer


def list_files(corpus: Corpus, paths: Iterable[str], request: Request) -> Found:
    """In the order of their paths, with tests and the like last."""
    roles = Roles(request.text)
    ordered = sorted(paths, key=lambda path: (roles.weight(corpus.files[path]) < 1, path))
    files = [ListedFile(path) for path in ordered]
    for file in files[: request.max_tokens // _TOKENS_PER_FILE]:
        if not corpus.expired() and (source := corpus.read(file.path)):
            file.length = count_lines(source.text)
    return Found(files, request.max_files or len(files), counted(len(files), "file"), is_miss=not files)
