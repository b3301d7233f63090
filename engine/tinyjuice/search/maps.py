"""A folder's map: its tree, then each source file's main symbols, most referenced first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tinyjuice.code.definitions import Parser
from tinyjuice.search.corpus import Corpus, source_language
from tinyjuice.search.main_symbols import Symbol, main_symbols
from tinyjuice.search.skipping import first_few
from tinyjuice.secrets import mask
from tinyjuice.text.paths import Roles
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, line_span

_ROW_NAMES = 30
_SAMPLE_NAMES = 5  # enough to show what kind of thing a folder of data, tests or assets holds
_SYMBOLS = 6
_MEMBERS = 5
_TYPES_WITH_MEMBERS = 2
_MAX_NAME_CHARS = 60
_TREE_SHARE = 0.45  # of a budget too small for both parts
_SUNK_LEVELS = 2  # folders of tests, docs and vendored code wait as if they were this much deeper
_SYMBOLS_HEADING = "[main symbols as name:line (methods), most referenced first; mode=signatures lists all of a file's]"


def map_files(corpus: Corpus, folder: str, query: str, parser: Parser) -> tuple[Selection, list[str]]:
    """The map of the files in `folder`, and its notes. Files whose symbols suit the `query` come first."""
    symbols, unparsed = main_symbols(corpus, parser)
    symbol_rows = [_symbol_row(path, symbols[path]) for path in _in_order(symbols, query)]
    selection = _selection(_folder_rows(corpus.files, "" if folder == "." else folder), symbol_rows)
    selection.label = f"map of {counted(len(corpus.files), 'file')}"
    note = f"[{counted(unparsed, 'source file')} not read for symbols; map a subfolder for more]"
    return selection, [note] if unparsed else []


def _folder_rows(paths: Iterable[str], top: str) -> list[str]:
    """Shallow folders first, and every folder's first names before any folder's later ones."""
    names: dict[str, list[str]] = {top: []}
    for path in paths:
        folder, _, name = path.rpartition("/")
        names.setdefault(folder, []).append(name)
    totals = Counter[str]()
    for folder, inside in names.items():
        for each in _lineage(folder, top):
            totals[each] += len(inside)
    subfolders = Counter(folder.rpartition("/")[0] for folder in totals if folder != top)
    # A folder that only holds another, as in src/main/java/com, takes no row and adds no depth.
    rowed = {folder for folder in totals if folder in names or subfolders[folder] > 1}
    roles, rows = Roles(), []
    for folder in rowed:
        level = sum(each in rowed for each in _lineage(folder, top))
        is_sunk = roles.weight(f"{folder.removeprefix(top)}/") < 1
        if is_sunk and level > 2:
            level += _SUNK_LEVELS
        inside = names.get(folder, [])
        is_main = folder == top or (not is_sunk and any(map(source_language, inside)))
        for page, listed in enumerate(_pages(inside, _ROW_NAMES if is_main else _SAMPLE_NAMES)):
            amount = "continued" if page else counted(totals[folder], "file")
            row = f"{folder or '.'}/ ({amount}): {listed}".removesuffix(": ")
            rows.append((page > 0 and not is_main, level + _SUNK_LEVELS * page, folder.split("/"), row))
    return [row for *_, row in sorted(rows)]


def _pages(names: list[str], first: int) -> Iterator[str]:
    start = 0
    for stop in (*range(first, len(names), _ROW_NAMES), len(names)):
        page = ", ".join(names[start:stop])
        yield f"{page}, ..." if stop < len(names) else page
        start = stop


def _lineage(folder: str, top: str) -> Iterator[str]:
    while len(folder) > len(top):
        yield folder
        folder = folder.rpartition("/")[0]
    yield top


def _in_order(symbols: dict[str, list[Symbol]], query: str) -> list[str]:
    texts = [
        " ".join([path, *(name for each in found for name in (each.definition.name, *each.members))])
        for path, found in symbols.items()
    ]
    scores = dict(zip(symbols, relevance(query, texts), strict=True))
    return sorted(symbols, key=lambda path: -scores[path])


def _symbol_row(path: str, symbols: Sequence[Symbol]) -> str:
    parts = [f"{each.definition.name[:_MAX_NAME_CHARS]}:{each.definition.header_first + 1}" for each in symbols]
    for place, symbol in enumerate(symbols[:_TYPES_WITH_MEMBERS]):
        if symbol.members:
            parts[place] += f" ({first_few([name[:_MAX_NAME_CHARS] for name in symbol.members], _MEMBERS)})"
    return f"{path}: {first_few(parts, _SYMBOLS)}"


def _selection(folder_rows: list[str], symbol_rows: list[str]) -> Selection:
    rows = [*folder_rows, _SYMBOLS_HEADING, *symbol_rows] if symbol_rows else folder_rows
    source = Source(mask(well_formed("\n".join(rows) + "\n")).text)
    heading = line_span(source, len(folder_rows)) if symbol_rows else None
    # A row's turn comes when its part has had its share of the text so far, so both parts grow together.
    spans, before = [], 0
    for index, row in enumerate(folder_rows):
        spans.append(line_span(source, index, score=-before / _TREE_SHARE))
        before += len(row)
    before = 1  # the tree goes first
    for index, row in enumerate(symbol_rows, len(folder_rows) + 1):
        spans.append(line_span(source, index, score=-before / (1 - _TREE_SHARE), parent=heading))
        before += len(row)

    def describe(start: int, stop: int) -> str:
        first, last = source.line_at(start), source.line_at(stop - 1)
        folders = min(last + 1, len(folder_rows)) - first
        files = last - max(first - 1, len(folder_rows))
        parts = (folders, counted(folders, "more folder row")), (files, f"symbols of {counted(files, 'more file')}")
        return ", ".join(text for count, text in parts if count > 0)

    return Selection(source, spans, describe)
