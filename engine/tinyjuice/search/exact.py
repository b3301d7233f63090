"""`match="literal"` and `match="regex"`: every match is counted and listed, in the most telling files first."""

from collections.abc import Iterator
from itertools import islice

from tinyjuice.code.declarations import declaration_in, is_import
from tinyjuice.search.corpus import Corpus, Locate, Matches
from tinyjuice.search.listed import Found
from tinyjuice.search.outlines import Outliner
from tinyjuice.search.request import Request
from tinyjuice.search.scoring import saturation
from tinyjuice.search.showing import MatchedFile, list_matches, named_files
from tinyjuice.text.paths import Roles
from tinyjuice.text.wording import counted

_RANKED_FILES = 200  # beyond those asked for, how many are read before the order is fixed
_RANKED_CHARS = 16 * 2**20
_READ_CHARS = 256 * 2**20
_CHECKED_LINES = 200  # of a file's matching lines, how many are tested for a declaration
_DEFINITION, _FILE_NAME = 12.0, 1.5  # each outweighs all that follows it; density gives at most 1
_SUNK = 2  # a role's discount is squared, so that no number of matches lifts a test over the code
_IMPORT = 0.5


def search_text(corpus: Corpus, request: Request, outliner: Outliner) -> Found:
    counts, locate = corpus.find(request.text, is_regex=request.match == "regex")
    files = list_matches(ranked_matches(corpus, request, counts, locate), request, outliner)
    label = f"{counted(sum(counts.values()), 'match')} in {counted(len(files), 'file')}"
    unlisted = sum(1 for file in files if file.remark)
    notes = [f"[the matches of {counted(unlisted, 'file')} are counted but not listed; narrow path]"]
    return Found(files, named_files(files, request), label, notes if unlisted else [], is_miss=not files)


def ranked_matches(corpus: Corpus, request: Request, counts: dict[str, int], locate: Locate) -> Iterator[MatchedFile]:
    """Best first. Past the first few hundred, each file is read only when it is reached."""
    roles = Roles(request.text)
    weights = {path: roles.weight(corpus.files[path]) for path in counts}
    rough = {path: saturation(count) for path, count in counts.items()}
    for path in rough:
        if request.text.lower() in path.rpartition("/")[2].lower():
            rough[path] += _FILE_NAME
    order = sorted(counts, key=lambda path: (-rough[path] * weights[path] ** _SUNK, path))
    read, defining, scores, held = {}, {}, {}, 0
    for path in order[: request.files + _RANKED_FILES]:
        corpus.check_cancelled()
        if held < _RANKED_CHARS and (matches := locate(path)):
            read[path] = matches
            held += len(matches.source.text)
            weights[path] = min(weights[path], roles.content_weight(matches.source.text))
            defining[path] = _defining(matches)
            strongest = max(defining[path].values(), default=0)
            scores[path] = (_DEFINITION * strongest + rough[path]) * weights[path] ** _SUNK
    for path in sorted(order, key=lambda path: -scores.get(path, 0)):
        matches = read.pop(path, None)
        if matches is None and held < _READ_CHARS and not corpus.expired() and (matches := locate(path)):
            held += len(matches.source.text)
        worths = _line_worths(matches, defining[path]) if matches and path in defining else None
        yield MatchedFile(path, counts[path], matches, worths, weights[path])


def _defining(matches: Matches) -> dict[int, float]:
    """The lines where the match is on the name being declared, or on its keyword."""
    found = {}
    for line in islice(matches.counts, _CHECKED_LINES):
        text, column = matches.source.lines[line], matches.columns[line]
        if (declared := declaration_in(text)) and 0 <= text.find(declared.name, column) - column <= len("function "):
            found[line] = declared.strength
    return found


def _line_worths(matches: Matches, defining: dict[int, float]) -> dict[int, float]:
    imports = (line for line in islice(matches.counts, _CHECKED_LINES) if is_import(matches.source.lines[line]))
    declarations = {line: 1 + strength for line, strength in defining.items()}
    return dict.fromkeys(matches.counts, 1.0) | dict.fromkeys(imports, _IMPORT) | declarations
