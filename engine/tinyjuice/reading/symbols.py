"""Named definitions, exact and unmasked, under the headers that enclose them."""

from collections.abc import Sequence

from tinyjuice.code import symbols
from tinyjuice.code.definitions import Parser, find_structure
from tinyjuice.code.languages import Language, comment_start, language_for
from tinyjuice.code.model import Definition
from tinyjuice.code.notebooks import cells_of
from tinyjuice.code.spans import LONG_LINE_CHARS, header_offsets
from tinyjuice.errors import DeclinedError, InputError
from tinyjuice.reading.exact import Excerpt, FileRequest, as_lines, file_read_call
from tinyjuice.retrieval.paging import clamped, exact_page, parse_ranges
from tinyjuice.store import Original
from tinyjuice.text.markdown import Extent
from tinyjuice.text.source import Source, count_bytes
from tinyjuice.text.wording import join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.markers import Range

_MAX_LISTED = 8
_TOKENS_PER_LISTED = 200  # so that the notes take a small share of a small budget
_RANGES_PER_LISTED = 3
_MARKER_CHARS = len("[... 9-9]")  # text no longer than its marker is shown


def read_symbols(file: FileRequest, max_tokens: int, parser: Parser) -> Excerpt:
    """Raises InputError if the file has none of the symbols."""
    language = language_for(file.name, file.text)
    if language is None:
        raise InputError(f'{file.name} is not a kind of file that has symbols. Use lines, or mode="stub" with a query.')
    is_notebook = language.name == "notebook"
    source = Source(_cells(file) if is_notebook else file.text)
    structure = find_structure(source, language, parser)
    listed = min(max(max_tokens // _TOKENS_PER_LISTED, 1), _MAX_LISTED)
    found, notes = _find(structure.definitions, file.symbols, listed)
    notes += filter(None, [structure.caveat, symbols.describe_doubt(found)])
    if not found:
        raise InputError(f"{file.name}: {' '.join(notes)}")

    bodies = {each: _body(source, each, language) for each in found}
    places = _places(source, bodies, listed)
    if is_notebook:
        places += " of cell text"
    note = join_lines(*(f"[{each}]" for each in notes), file.note)
    extents = _merged(source, [*bodies.values(), *_enclosing_headers(source, found), *_asked_lines(source, file.lines)])
    original = Original.of(source.text)

    def next_call(rest: Sequence[Range]) -> str:
        lines, most = [as_lines(original, each) for each in rest], listed * _RANGES_PER_LISTED
        if rest[0].unit == "bytes" and rest[0].first > original.line_end(lines[0].first - 1) + 1:
            return f"raise max_tokens for the rest, which starts inside line {lines[0].first}"
        if len(lines) > most:
            lines[most:] = [Range("lines", lines[most].first, lines[-1].last)]
        # Only an outline counts a notebook's lines by its cells' text.
        return file_read_call(file.name, lines, mode="signatures" if is_notebook else "", numbered=file.numbered)

    ranges = [_range(source, extent) for extent in extents]
    room = Budget(max_tokens).less(f"[{places}]\n{note}").limit
    page = exact_page(original, ranges, room, next_call, marks_gaps=True, numbered=file.numbered)
    return Excerpt(page.text, join_lines(note, page.note), places)


def _cells(file: FileRequest) -> str:
    try:
        return cells_of(file.text)
    except DeclinedError as error:
        raise InputError(f"{file.name}: {error}. Read it with no mode.") from error


def _find(definitions: list[Definition], names: Sequence[str], listed: int) -> tuple[list[Definition], list[str]]:
    """The definitions with these names, and notes on the first few names that have none."""
    by_name = {name: symbols.named(definitions, name) for name in symbols.separated(definitions, names)}
    misses = [name for name, found in by_name.items() if not found]
    notes = [symbols.describe_miss(definitions, name) for name in misses[:listed]]
    if len(misses) > listed:
        notes.append(f"{len(misses) - listed} more were not found.")
    return list(dict.fromkeys(each for found in by_name.values() for each in found)), notes


def _body(source: Source, definition: Definition, language: Language) -> Extent:
    """Whole lines, with the comment above. In minified code, only the definition's own part of its line."""
    start, stop = source.starts[definition.first], source.starts[definition.last + 1]
    if definition.offsets:
        own_start, _, own_stop = definition.offsets
        if (own_start - start) + (stop - own_stop) > LONG_LINE_CHARS:
            return own_start, own_stop
    return source.starts[comment_start(source.lines, definition.first, language)], stop


def _enclosing_headers(source: Source, found: list[Definition]) -> list[Extent]:
    holders = set()
    for definition in found:
        holder = definition.parent
        while holder:
            holders.add(holder)
            holder = holder.parent
    return [header_offsets(source, holder) for holder in holders]


def _asked_lines(source: Source, lines: str) -> list[Extent]:
    ranges = clamped(parse_ranges(lines, "lines"), len(source.lines))
    return [(source.starts[each.first - 1], source.starts[each.last]) for each in ranges]


def _merged(source: Source, extents: list[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for start, stop in sorted(extents):
        if merged and len(source.text[merged[-1][1] : start].strip()) <= _MARKER_CHARS:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        else:
            merged.append((start, stop))
    return merged


def _range(source: Source, extent: Extent) -> Range:
    """In lines if it is whole lines, and otherwise in bytes."""
    lines = _line_range(source, extent)
    if extent == (source.starts[lines.first - 1], source.starts[lines.last]):
        return lines
    before, through = (count_bytes(source.text[:offset]) for offset in extent)
    return Range("bytes", before + 1, through)


def _line_range(source: Source, extent: Extent) -> Range:
    start, stop = extent
    return Range("lines", source.line_at(start) + 1, source.line_at(stop - 1) + 1)


def _places(source: Source, bodies: dict[Definition, Extent], listed: int) -> str:
    places = [
        f"{each.name if each.kind == 'section' else each.qualified_name} {_line_range(source, body)}"
        for each, body in list(bodies.items())[:listed]
    ]
    if len(bodies) > listed:
        places.append(f"{len(bodies) - listed} more")
    return f"{', '.join(places)}; of {len(source.lines)} lines"
