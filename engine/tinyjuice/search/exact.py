"""`match="literal"` and `match="regex"`: every match is counted and listed, the most telling ones first."""

from dataclasses import replace
from itertools import islice

from tinyjuice.code.declarations import declaration_in, is_import
from tinyjuice.search.corpus import Corpus, Locate, Matches
from tinyjuice.search.listing import ListedFile, listed_file, listing_of
from tinyjuice.search.outlines import Outliner
from tinyjuice.search.scoring import saturation
from tinyjuice.search.snippets import Limits, Shape, choose_snippets
from tinyjuice.text.paths import Roles
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection

_MAX_LISTED_CHARS = 16 * 2**20
_RANKED_FILES = 200  # beyond those asked for, how many are read before the order is fixed
_RANKED_CHARS = 16 * 2**20
_CHECKED_LINES = 200  # of a file's matching lines, how many are tested for a declaration
_DEFINITION, _FILE_NAME = 12.0, 1.5  # each outweighs all that follows it; density gives at most 1
_SUNK = 2  # a role's discount is squared, so that no number of matches lifts a test over the code
_IMPORT = 0.5
_WINDOW_LINES = 3
_DEFINITION_LINES = 6


def search(corpus: Corpus, text: str, limits: Limits, outliner: Outliner, *, is_regex: bool) -> Selection:
    counts, locate = corpus.find(text, is_regex=is_regex)
    order, read = _ranked(corpus, text, counts, locate, limits.files + _RANKED_FILES)
    shape = Shape(limits.snippets, limits.lines(_WINDOW_LINES), limits.lines(_DEFINITION_LINES))
    files, room = [], _MAX_LISTED_CHARS
    for rank, path in enumerate(order):
        matches = read.pop(path, None)
        if matches is None and room > 0 and not corpus.expired():
            matches = locate(path)
        if matches is None:
            files.append(ListedFile(path, counts[path], remark="not listed"))
            continue
        snippets = []
        if rank < limits.files:
            snippets = choose_snippets(_line_worths(matches), outliner.outline(path, matches.source), shape)
        file = listed_file(path, matches, snippets, limits, 1 - rank / (4 * limits.files))
        room -= sum(map(len, file.rest.rows))
        if file.matches != counts[path]:
            file = replace(file, matches=counts[path], remark="not all listed")
        files.append(file)
    label = f"{counted(sum(counts.values()), 'match')} in {counted(len(files), 'file')}"
    listing = listing_of(files, (), limits.files, label)
    if unlisted := sum(1 for file in files if file.remark):
        listing.note = f"[the matches of {counted(unlisted, 'file')} are counted but not listed; narrow path]"
    return listing


def _ranked(
    corpus: Corpus, text: str, counts: dict[str, int], locate: Locate, most_read: int
) -> tuple[list[str], dict[str, Matches]]:
    """The paths, best first, and the matches of those that were read to rank them."""
    roles = Roles(text)
    rough = {path: saturation(count) for path, count in counts.items()}
    for path in rough:
        if text.lower() in path.rpartition("/")[2].lower():
            rough[path] += _FILE_NAME
    order = sorted(counts, key=lambda path: (-rough[path] * roles.weight(corpus.files[path]) ** _SUNK, path))
    read, scores, held = {}, {}, 0
    for path in order[:most_read]:
        corpus.check_cancelled()
        if held < _RANKED_CHARS and (matches := locate(path)):
            read[path] = matches
            held += len(matches.source.text)
            weight = min(roles.weight(corpus.files[path]), roles.content_weight(matches.source.text))
            scores[path] = (_DEFINITION * max(_defining(matches).values(), default=0) + rough[path]) * weight**_SUNK
    return sorted(order, key=lambda path: -scores.get(path, 0)), read


def _defining(matches: Matches) -> dict[int, float]:
    """The lines where the match is on the name being declared, or on its keyword."""
    found = {}
    for line in islice(matches.counts, _CHECKED_LINES):
        text, column = matches.source.lines[line], matches.columns[line]
        if (declared := declaration_in(text)) and 0 <= text.find(declared.name, column) - column <= len("function "):
            found[line] = declared.strength
    return found


def _line_worths(matches: Matches) -> dict[int, float]:
    imports = (line for line in islice(matches.counts, _CHECKED_LINES) if is_import(matches.source.lines[line]))
    declarations = {line: 1 + strength for line, strength in _defining(matches).items()}
    return dict.fromkeys(matches.counts, 1.0) | dict.fromkeys(imports, _IMPORT) | declarations
