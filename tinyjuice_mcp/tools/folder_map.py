"""A folder's map: its tree, then each source file's main symbols, most referenced first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.code.languages import language_for
from tinyjuice.secrets import mask
from tinyjuice.text.paths import Roles
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, line_span
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.search.areas import Tree
from tinyjuice_mcp.search.gaps import gap_notes
from tinyjuice_mcp.search.references import Symbol, main_symbols
from tinyjuice_mcp.search.replying import reply_with
from tinyjuice_mcp.search.skipping import naming_notes
from tinyjuice_mcp.search.walking import walk
from tinyjuice_mcp.system.ripgrep import Watch
from tinyjuice_mcp.tools import specs

_ROW_NAMES = 30
_SAMPLE_NAMES = 5  # enough to show what kind of thing a folder of data, tests or assets holds
_SYMBOLS = 6
_MEMBERS = 5
_TYPES_WITH_MEMBERS = 2
_MAX_NAME_CHARS = 60
_LINKS_BUDGET = 250  # what they lead to is in the map anyway
_TREE_SHARE = 0.45  # of a budget too small for both parts
_SUNK_LEVELS = 2  # folders of tests, docs and vendored code wait as if they were this much deeper
_SYMBOLS_HEADING = "[main symbols as name:line (methods), most referenced first; mode=signatures lists all of a file's]"


def map_folder(path: Path, arguments: specs.FileRead, context: Context) -> Reply:
    name = context.workspace.display(path)
    if arguments.lines or arguments.symbols:
        raise InputError(f"{name} is a folder, and lines and symbols need a file. search_read finds a symbol's file.")
    watch = Watch(context.check_cancelled)
    tree = walk(context.workspace, path, watch)
    max_tokens = arguments.max_tokens or context.settings.budgets.wide_view
    if not tree.files:
        return Reply("\n".join([f"{name} has no files to map.", *_left_out(tree, watch, max_tokens)]))
    symbols, unparsed = main_symbols(tree, watch)
    folder_rows = _folder_rows(tree, "" if name == "." else name)
    symbol_rows = [_symbol_row(file, symbols[file]) for file in _in_order(symbols, arguments.query)]
    notes = _left_out(tree, watch, max_tokens)
    if unparsed:
        notes.append(f"[{counted(unparsed, 'source file')} not read for symbols; map a subfolder for more]")
    if len(roots := context.workspace.roots) > 1 and path == roots[0]:
        notes.append(f"[other roots: {', '.join(map(context.workspace.display, roots[1:]))}]")
    selection = _selection(folder_rows, symbol_rows)
    selection.label = f"map of {counted(len(tree.files), 'file')}"
    return reply_with(selection, max_tokens, context, kind="folder_map", notes=notes)


def _left_out(tree: Tree, watch: Watch, max_tokens: int) -> list[str]:
    aliases = {f"{link} -> {path}" for link, path in tree.aliases.items()}
    links = naming_notes({"links": aliases}, min(max_tokens // 2, _LINKS_BUDGET))
    return [*links, *gap_notes(tree, watch, max_tokens // 2, with_routine=True)]


def _folder_rows(tree: Tree, top: str) -> list[str]:
    """Shallow folders first, and every folder's first names before any folder's later ones."""
    names: dict[str, list[str]] = {top: []}
    for path in tree.files:
        folder, _, name = path.rpartition("/")
        names.setdefault(folder, []).append(name)
    totals, children = Counter[str](), dict[str, set[str]]()
    for folder, inside in names.items():
        for each in _lineage(folder, top):
            totals[each] += len(inside)
            if each != top:
                children.setdefault(each.rpartition("/")[0], set()).add(each)
    # A folder that only holds another, as in src/main/java/com, takes no row and adds no depth.
    rowed = {folder for folder in totals if folder in names or len(children[folder]) > 1}
    roles, rows = Roles(), []
    for folder in rowed:
        level = sum(each in rowed for each in _lineage(folder, top))
        is_sunk = roles.weight(f"{folder.removeprefix(top)}/") < 1
        level += _SUNK_LEVELS * (level > 2 and is_sunk)
        inside = names.get(folder, [])
        is_main = folder == top or (not is_sunk and any(map(_is_source, inside)))
        for page, listed in enumerate(_pages(inside, _ROW_NAMES if is_main else _SAMPLE_NAMES)):
            amount = "continued" if page else counted(totals[folder], "file")
            row = f"{folder or '.'}/ ({amount}): {listed}".removesuffix(": ")
            rows.append((page > 0 and not is_main, level + _SUNK_LEVELS * page, folder.split("/"), row))
    return [row for *_, row in sorted(rows)]


def _is_source(name: str) -> bool:
    language = language_for(name)
    return language is not None and language.family == "code"


def _pages(names: list[str], first: int) -> Iterator[str]:
    start = 0
    for stop in (*range(first, len(names), _ROW_NAMES), len(names)):
        yield ", ".join(names[start:stop]) + ", ..." * (stop < len(names))
        start = stop


def _lineage(folder: str, top: str) -> Iterator[str]:
    while len(folder) > len(top):
        yield folder
        folder = folder.rpartition("/")[0]
    yield top


def _in_order(symbols: dict[str, list[Symbol]], query: str) -> list[str]:
    if not query:
        return list(symbols)
    texts = [
        " ".join([path, *(name for each in found for name in (each.definition.name, *each.members))])
        for path, found in symbols.items()
    ]
    scores = dict(zip(symbols, relevance(query, texts), strict=True))
    return sorted(symbols, key=lambda path: -scores[path])


def _symbol_row(path: str, symbols: Sequence[Symbol]) -> str:
    parts = []
    for place, symbol in enumerate(symbols[:_SYMBOLS]):
        members = f" ({_first(symbol.members, _MEMBERS)})" if symbol.members and place < _TYPES_WITH_MEMBERS else ""
        parts.append(f"{symbol.definition.name[:_MAX_NAME_CHARS]}:{symbol.definition.header_first + 1}{members}")
    return f"{path}: {', '.join(parts)}{_more(len(symbols) - _SYMBOLS)}"


def _first(names: Sequence[str], count: int) -> str:
    return ", ".join(name[:_MAX_NAME_CHARS] for name in names[:count]) + _more(len(names) - count)


def _more(count: int) -> str:
    return f", +{count}" if count > 0 else ""


def _selection(folder_rows: list[str], symbol_rows: list[str]) -> Selection:
    rows = [*folder_rows, *([_SYMBOLS_HEADING, *symbol_rows] if symbol_rows else [])]
    source = Source(mask(well_formed("\n".join(rows) + "\n")).text)
    heading = line_span(source, len(folder_rows)) if symbol_rows else None
    # A row's turn comes when its part has had its share of the text so far, so both parts grow together.
    spans = [
        line_span(source, index, score=-before / _TREE_SHARE)
        for index, before in enumerate(accumulate(map(len, folder_rows[:-1]), initial=0))
    ]
    for index, before in zip(
        range(len(folder_rows) + 1, len(rows)), accumulate(map(len, symbol_rows), initial=1), strict=False
    ):
        spans.append(line_span(source, index, score=-before / (1 - _TREE_SHARE), parent=heading))

    def describe(start: int, stop: int) -> str:
        first, last = source.line_at(start), source.line_at(stop - 1)
        folders = min(last + 1, len(folder_rows)) - first
        files = last - max(first - 1, len(folder_rows))
        parts = (folders, counted(folders, "more folder row")), (files, f"symbols of {counted(files, 'more file')}")
        return ", ".join(text for count, text in parts if count > 0)

    return Selection(source, spans, describe)
