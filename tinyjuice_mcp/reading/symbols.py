"""Named definitions, exact and straight from disk, under the headers that enclose them."""

import json
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.code import symbols
from tinyjuice.code.definitions import find_structure
from tinyjuice.code.languages import Language, comment_start, language_for
from tinyjuice.code.model import Definition
from tinyjuice.code.notebooks import cells_of
from tinyjuice.code.spans import LONG_LINE_CHARS, header_wish
from tinyjuice.errors import DeclinedError
from tinyjuice.retrieval.paging import parse_ranges
from tinyjuice.text.source import Source, count_bytes, well_formed
from tinyjuice.text.tokens import count_tokens, fits, longest_prefix
from tinyjuice.views.markers import Range, gap_marker
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.files import read_text
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.tools.specs import FileRead

Piece = tuple[int, int]
"""Character offsets."""

_MAX_LISTED = 8
_TOKENS_PER_LISTED = 200  # so that the notes take a small share of a small budget
_RANGES_PER_LISTED = 3
_ONE_RANGE_TOKENS = 8
_MIN_PAGE_SHARE = 0.25


def read_symbols(path: Path, arguments: FileRead, context: Context) -> Reply:
    name, decoded = context.workspace.display(path), read_text(path, context)
    language = language_for(path.name, decoded.text)
    if language is None:
        raise InputError(f'{name} is not a kind of file that has symbols. Use lines, or mode="stub" with a query.')
    source = Source(_readable(well_formed(decoded.text), language, name))
    structure = find_structure(source, language, parse_in_worker)
    context.check_cancelled()
    budget = arguments.max_tokens or context.settings.budgets.page
    listed = min(budget // _TOKENS_PER_LISTED, _MAX_LISTED)
    by_symbol = {symbol: symbols.named(structure.definitions, symbol) for symbol in arguments.symbols}
    misses = [symbol for symbol, found in by_symbol.items() if not found]
    notes = [symbols.describe_miss(structure.definitions, symbol) for symbol in misses[:listed]]
    notes += [f"{len(misses) - listed} more were not found."] * (len(misses) > listed)
    notes += filter(None, [structure.caveat])
    found = list(dict.fromkeys(each for definitions in by_symbol.values() for each in definitions))
    if not found:
        raise InputError(f"{name}: {' '.join(notes)}")

    bodies = {each: _body(source, each, language) for each in found}
    pieces = _merged(source, [*bodies.values(), *_enclosing_headers(source, found), *_lines(source, arguments.lines)])
    notes.insert(0, _places(source, bodies, language, listed))

    def note_for(rest: list[Piece]) -> str:
        next_call = [_next_call(source, rest, name, language, listed * _RANGES_PER_LISTED)] if rest else []
        return "\n".join(filter(None, [*(f"[{note}]" for note in notes + next_call), decoded.note]))

    def page_beside(note_tokens: int) -> tuple[str, list[Piece]]:
        return _page(source, pieces, max(budget - note_tokens, int(budget * _MIN_PAGE_SHARE)))

    text, rest = page_beside(count_tokens(note_for([])))
    if rest:
        text, rest = page_beside(count_tokens(note_for(pieces)) + _ONE_RANGE_TOKENS)
    return Reply(text, note_for(rest))


def _readable(text: str, language: Language, name: str) -> str:
    try:
        return cells_of(text) if language.name == "notebook" else text
    except DeclinedError as error:
        raise InputError(f"{name}: {error}. Read it with no mode.") from error


def _body(source: Source, definition: Definition, language: Language) -> Piece:
    start, stop = source.starts[definition.first], source.starts[definition.last + 1]
    if (inside := definition.offsets) and (inside[0] - start) + (stop - inside[2]) > LONG_LINE_CHARS:
        return inside[0], inside[2]
    return source.starts[comment_start(source.lines, definition.first, language)], stop


def _enclosing_headers(source: Source, found: list[Definition]) -> list[Piece]:
    holders = set()
    for definition in found:
        holder = definition.parent
        while holder:
            holders.add(holder)
            holder = holder.parent
    return [header_wish(source, holder, holder.header_first, 0)[:2] for holder in holders]


def _lines(source: Source, lines: str) -> list[Piece]:
    total = len(source.lines)
    ranges = parse_ranges(lines, "lines") if lines else []
    if any(wanted.first > total for wanted in ranges):
        raise InputError(f"The range starts past the end: there are {total} lines.")
    return [(source.starts[wanted.first - 1], source.starts[min(wanted.last, total)]) for wanted in ranges]


def _merged(source: Source, pieces: list[Piece]) -> list[Piece]:
    merged: list[Piece] = []
    for start, stop in sorted(pieces):
        if merged and (start <= merged[-1][1] or source.text[merged[-1][1] : start].isspace()):
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        else:
            merged.append((start, stop))
    return merged


def _page(source: Source, pieces: list[Piece], room: int) -> tuple[str, list[Piece]]:
    """The pieces with a marker between each two, as far as `room` tokens go, and those that remain."""
    parts: list[str] = []
    for index, (start, stop) in enumerate(pieces):
        marker = _marker(source, pieces[index - 1][1], start) if index else ""
        text = source.text[start:stop]
        if not fits(marker + text, room):
            prefix = longest_prefix(text, room - count_tokens(marker))
            prefix = prefix[: prefix.rfind("\n") + 1] or (
                "" if source.text[start - 1 : start] == "\n" and parts else prefix
            )
            return "".join([*parts, prefix and marker + prefix]), [(start + len(prefix), stop), *pieces[index + 1 :]]
        parts.append(marker + text)
        room -= count_tokens(parts[-1])
    return "".join(parts), []


def _marker(source: Source, start: int, stop: int) -> str:
    text = source.text
    if text[start - 1] == text[stop - 1] == "\n":
        return gap_marker(_line_range(source, (start, stop))) + "\n"
    return f" {gap_marker(Range('bytes', count_bytes(text[:start]) + 1, count_bytes(text[:stop])))}\n"


def _line_range(source: Source, piece: Piece) -> Range:
    return Range("lines", source.line_at(piece[0]) + 1, source.line_at(piece[1] - 1) + 1)


def _places(source: Source, bodies: dict[Definition, Piece], language: Language, listed: int) -> str:
    places = [
        f"{each.name if each.kind == 'section' else each.qualified_name} {_line_range(source, body)}"
        for each, body in list(bodies.items())[:listed]
    ]
    places += [f"{len(bodies) - listed} more"] * (len(bodies) > listed)
    return f"{', '.join(places)}; of {len(source.lines)} lines" + " of cell text" * (language.name == "notebook")


def _next_call(source: Source, rest: list[Piece], name: str, language: Language, max_ranges: int) -> str:
    ranges = [_line_range(source, piece) for piece in rest]
    if len(ranges) > max_ranges:
        ranges[max_ranges:] = [Range("lines", ranges[max_ranges].first, ranges[-1].last)]
    if rest[0][0] and source.text[rest[0][0] - 1] != "\n":
        return f"page ends inside line {ranges[0].first}; raise max_tokens for the rest"
    mode = ', mode="signatures"' * (language.name == "notebook")  # only outlines count a notebook's lines by cell text
    call = f'file_read(path={json.dumps(name, ensure_ascii=False)}{mode}, lines="{",".join(map(str, ranges))}")'
    return f"page ends before line {ranges[0].first}; next: {call}"
