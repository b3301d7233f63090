"""`match="literal"` and `match="regex"`: every match is counted and listed, the most telling ones first."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import PurePosixPath

from tinyjuice import InputError
from tinyjuice.code.declarations import declaration_in, is_import
from tinyjuice.search.enclosing import Outliner
from tinyjuice.search.printing import Entry
from tinyjuice.search.results import Limits, Matches, Results, entry_for
from tinyjuice.search.snippets import Shape, choose_snippets
from tinyjuice.search.weighting import saturation
from tinyjuice.text.paths import Roles
from tinyjuice.text.patterns import with_either_accents
from tinyjuice.text.source import Source
from tinyjuice.text.wording import counted
from tinyjuice_mcp.search import matching
from tinyjuice_mcp.search.matching import Places
from tinyjuice_mcp.search.reading import read_source
from tinyjuice_mcp.search.spelling import legacy_spellings
from tinyjuice_mcp.search.walking import Tree
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.system.ripgrep import Watch

_MAX_PATTERN_CHARS = 4000  # Windows limits a command line to 32,767
_PROBE_CHARS = 200
_MAX_LISTED_CHARS = 16 * 2**20
_RANKED_FILES = 200  # beyond those asked for, how many are read before the order is fixed
_RANKED_CHARS = 16 * 2**20
_CHECKED_LINES = 200  # of a file's matching lines, how many are tested for a declaration
_DEFINITION, _FILE_NAME = 12.0, 1.5  # each outweighs all that follows it; density gives at most 1
_SUNK = 2  # a role's discount is squared, so that no number of matches lifts a test over the code
_IMPORT = 0.5
_WINDOW_LINES = 3
_DEFINITION_LINES = 6


def search(tree: Tree, text: str, limits: Limits, watch: Watch, *, is_regex: bool) -> Results:
    places = _regex_places(tree, text, watch) if is_regex else _literal_places(tree, text, watch)
    roles = Roles(text)

    def rough(path: str) -> float:
        return _FILE_NAME * (text.lower() in PurePosixPath(path).name.lower()) + saturation(places[path].count)

    order = sorted(places, key=lambda path: (-rough(path) * roles.weight(tree.files[path]) ** _SUNK, path))
    read, scores, held = {}, {}, 0
    for path in order[: limits.files + _RANKED_FILES]:
        watch.check_cancelled()
        if held < _RANKED_CHARS and (matches := _read(tree, path, places[path])):
            read[path], held = matches, held + len(matches.source.text)
            weight = min(roles.weight(tree.files[path]), roles.content_weight(matches.source.text))
            scores[path] = (_DEFINITION * max(_defining(matches).values(), default=0) + rough(path)) * weight**_SUNK
    order.sort(key=lambda path: -scores.get(path, 0))
    entries = _entries(tree, {path: places[path] for path in order}, read, limits, watch)
    total = sum(each.count for each in places.values())
    results = Results(entries, f"{counted(total, 'match')} in {counted(len(entries), 'file')}")
    if unlisted := sum(bool(entry.remark) for entry in entries):
        results.notes.append(f"[the matches of {counted(unlisted, 'file')} are counted but not listed; narrow path]")
    return results


def _entries(
    tree: Tree, places: Mapping[str, Places], read: dict[str, Matches], limits: Limits, watch: Watch
) -> list[Entry]:
    entries, room, outliner = [], _MAX_LISTED_CHARS, Outliner(parse_in_worker)
    shape = Shape(limits.snippets, limits.lines(_WINDOW_LINES), limits.lines(_DEFINITION_LINES))
    for rank, (path, found) in enumerate(places.items()):
        matches = read.pop(path, None) or (_read(tree, path, found) if room > 0 and not watch.expired() else None)
        if matches is None:
            entries.append(Entry(path, found.count, remark="not listed"))
            continue
        snippets = []
        if rank < limits.files:
            worths = dict.fromkeys(matches.counts, 1.0) | _notable(matches)
            snippets = choose_snippets(worths, outliner.outline(path, matches.source), shape)
        entry = entry_for(path, matches, snippets, limits, 1 - rank / (4 * limits.files))
        room -= sum(map(len, entry.rest.rows))
        is_whole = entry.matches == found.count
        entries.append(entry if is_whole else Entry(path, found.count, entry.snippets, entry.rest, "not all listed"))
    return entries


def _regex_places(tree: Tree, pattern: str, watch: Watch) -> dict[str, Places]:
    if len(pattern) > _MAX_PATTERN_CHARS:
        raise InputError(f"A regex may have at most {_MAX_PATTERN_CHARS:,} characters.")
    try:
        return matching.find_places(tree, [with_either_accents(pattern)], watch)
    except InputError as error:
        reason = next((line for line in str(error).splitlines() if line.startswith("error: ")), str(error))
        raise InputError(
            f"Bad regex: {reason.removeprefix('error: ').splitlines()[0].rstrip('.')}. A regex matches within one "
            'line, without look-around or backreferences. For plain text, use match="literal".'
        ) from error


def _literal_places(tree: Tree, text: str, watch: Watch) -> dict[str, Places]:
    if text.isascii() and "\n" not in text and "\r" not in text and len(text) <= _MAX_PATTERN_CHARS:
        return matching.find_places(tree, [matching.escape(text)], watch)
    # ripgrep sees neither across lines nor into legacy encodings, so here it only names the files to look in.
    lines = re.split("[\r\n]", text)
    probe = max(lines, key=len)[:_PROBE_CHARS]
    probes = [with_either_accents(matching.escape(probe)), *legacy_spellings(probe)]
    pattern = re.compile(with_either_accents("\r?\n".join(map(re.escape, re.split("\r?\n", text)))))
    sought, found = tuple(unicodedata.normalize("NFC", line) for line in lines), {}
    for path, seen in matching.find_places(tree, probes, watch).items():
        source = None if watch.expired() else read_source(tree.base / path, sought)
        if (places := Places.of(source, pattern, sought) if source else seen).count:
            found[path] = places
    return found


def _read(tree: Tree, path: str, places: Places) -> Matches | None:
    source = read_source(tree.base / path, places.sought) if places.rows else None
    if source is None:
        return None
    offsets = {line: found for line, found in places.columns().items() if line < len(source.lines)}
    columns = {line: _column(source, line, found[0]) for line, found in offsets.items()}
    return Matches(source, {line: len(found) for line, found in offsets.items()}, columns) if offsets else None


def _column(source: Source, line: int, offset: int) -> int:
    text = source.lines[line]
    return offset if text.isascii() else len(text.encode()[:offset].decode(errors="ignore"))


def _defining(matches: Matches) -> dict[int, float]:
    """The lines where the match is on the name being declared, or on its keyword."""
    found = {}
    for line in list(matches.counts)[:_CHECKED_LINES]:
        text, column = matches.source.lines[line], matches.columns[line]
        if (declared := declaration_in(text)) and 0 <= text.find(declared.name, column) - column <= len("function "):
            found[line] = declared.strength
    return found


def _notable(matches: Matches) -> dict[int, float]:
    imports = {line: _IMPORT for line in list(matches.counts)[:_CHECKED_LINES] if is_import(matches.source.lines[line])}
    return imports | {line: 1 + strength for line, strength in _defining(matches).items()}
