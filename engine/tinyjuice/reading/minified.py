"""A focused read of minified code, whose definitions are told apart by their offsets and not by their lines."""

from tinyjuice.code import symbols
from tinyjuice.code.model import Definition, Structure
from tinyjuice.code.spans import LONG_LINE_CHARS, Part, spans_for
from tinyjuice.reading.queries import split_query
from tinyjuice.text.source import Source, count_lines
from tinyjuice.views import markers
from tinyjuice.views.selection import Selection

_MAX_NAMED = 12
_MAX_DEFINITION_CHARS = 2000


def is_minified(text: str) -> bool:
    return len(text) > LONG_LINE_CHARS * count_lines(text)


def shares_lines(source: Source, structure: Structure) -> bool:
    """Whether lines cannot tell its definitions apart. One long line of data, such as an image, does not make it so."""
    on_long_lines = sum(len(source.lines[each.first]) > LONG_LINE_CHARS for each in structure.definitions)
    return is_minified(source.text) and 2 * on_long_lines >= len(structure.definitions)


def focused_by_offsets(source: Source, structure: Structure, query: str) -> Selection | None:
    """The definitions that the query names, or else those that match it best. None if there are neither."""
    extents = {
        each: (each.offsets[0], min(each.offsets[2], each.offsets[0] + _MAX_DEFINITION_CHARS))
        for each in structure.definitions
        if each.offsets
    }
    definitions = list(extents)
    names, _ = split_query(query, definitions)
    found: list[Definition] = [each for name in names for each in symbols.named(definitions, name)][:_MAX_NAMED]
    if not found:
        texts = [source.text[start:stop] for start, stop in extents.values()]
        scores = symbols.match_scores(query, [each.name for each in definitions], texts)
        found = [definitions[index] for index in symbols.best_of(scores)]
    if not found:
        return None
    parts = [Part(*extents[each], tier, None) for tier, each in enumerate(found)]
    return Selection(source, spans_for(source, parts), label=markers.label("focused", structure.caveat))
