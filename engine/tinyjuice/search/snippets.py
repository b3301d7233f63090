"""Which lines of a file to show: windows around its best matches, each under its enclosing signature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tinyjuice.code.declarations import LOCAL, is_import
from tinyjuice.code.model import CALLABLES, VALUES, Definition
from tinyjuice.search.evidence import Evidence, name_quality
from tinyjuice.search.outlines import Outline, defining_lines
from tinyjuice.search.query import Query
from tinyjuice.search.signals import quoted_share
from tinyjuice.text.source import Source

_NEAR_LINES = 3
_NEARBY = 0.5  # a term a line or two away says half as much as one on the line
_NAMED = 0.8  # a definition named with the words is what they describe, where a use only mentions them
_PHRASE = 2.0
_DEFINITION = 4.0
_NAME_IN_QUESTION = 0.3  # a name in a question sets the scene; the other words say what is wanted from it
_IMPORT = 0.4  # an import shows that a file uses a name, but not how
_SIGNATURE_LINES = 4
_ENCLOSING_LEVELS = 2
_BRIDGED_LINES = 6  # between two places in one function, a few lines are the logic that joins them
_MAX_MERGED = 3  # windows merge up to this many times their size, so a snippet never grows into the file


@dataclass(slots=True)
class Snippet:
    centre: int
    lines: set[int]
    signed: dict[int, Definition] = field(default_factory=dict)
    """By the line of its signature, each definition that it is in."""


@dataclass(frozen=True, slots=True)
class Shape:
    count: int
    lines: int
    """The window around a use."""
    definition_lines: int
    """The window on a definition whose signature matched."""
    min_worth: float = 0.0
    """The share of the best line's worth that another snippet needs."""


def line_worths(evidence: Evidence, outline: Outline, query: Query, shares: Sequence[float]) -> dict[int, float]:
    """How much each line with a term would tell the reader."""
    hits, worths = evidence.hits, {}
    for line, found in hits.items():
        worth = evidence.coverage(line, shares)
        if len(shares) > 1:
            nearby = range(line - _NEAR_LINES, line + _NEAR_LINES + 1)
            near = {index for other in nearby for index in hits.get(other, ())}
            worth += _NEARBY * sum(shares[index] for index in near.difference(found))
        if (declared := evidence.declarations.get(line)) and declared.strength > LOCAL:
            named = sum(shares[index] * name_quality(declared.name, query.terms[index]) for index in found)
            worth += _NAMED * named
        worth += _PHRASE * quoted_share(len(evidence.phrases.get(line, ())), query)
        worths[line] = worth * (_IMPORT if is_import(evidence.source.lines[line]) else 1)
    for line, certainty in defining_lines(evidence, outline, query)[0].items():
        if query.symbol:  # its definitions come first, the surest at the top
            worths[line] = _PHRASE + _DEFINITION * certainty
        else:
            worths[line] = worths.get(line, 0) + _NAME_IN_QUESTION * certainty
    return worths


def choose_snippets(worths: Mapping[int, float], outline: Outline, shape: Shape) -> list[Snippet]:
    """Best first. No line is in two of them."""
    snippets: list[Snippet] = []
    taken: set[int] = set()
    windows = 0
    centres = sorted(worths, key=lambda line: (-worths[line], line))
    for centre in (line for line in centres if line not in taken):
        if worths[centre] < shape.min_worth * worths[centres[0]]:
            break
        around = outline.around(centre)
        window = _window(outline.source, centre, around, shape)
        edges = {window[0] - 1, *window, window[-1] + 1}
        snippet = next((each for each in snippets if not edges.isdisjoint(each.lines)), None)
        if snippet is None or len(snippet.lines) >= _MAX_MERGED * max(shape.lines, _NEAR_LINES):
            windows += 1
        if windows > shape.count:
            break
        # A second place in a function belongs under the signature that is already shown.
        header = around[-1].header_first if around else None
        snippet = snippet or next((each for each in snippets if header in each.signed), None)
        if snippet is None:
            snippet = Snippet(centre, set())
            snippets.append(snippet)
        snippet.lines |= {*window, *_bridges(snippet.lines, window), *_signatures(around, window)} - taken
        taken |= snippet.lines
        if header in snippet.lines:
            snippet.signed[around[-1].header_first] = around[-1]
    return snippets


def _window(source: Source, centre: int, around: list[Definition], shape: Shape) -> list[int]:
    lines = source.lines
    inner = around[-1] if around else None
    low, high = (inner.first, inner.last) if inner else (0, len(lines) - 1)
    size, skipped = shape.lines, range(0)
    if inner and centre <= inner.header_last:
        size, skipped = shape.definition_lines, _docstring_details(lines, inner)
    # What follows a match, be it a comment or a condition, usually says more than what leads up to it.
    first = max(low, centre - size // 3)
    if inner and centre > inner.header_last and inner.kind not in VALUES and high - low < size:
        first = low
    following = (line for line in range(first, min(high + 1, len(lines))) if line not in skipped)
    return source.trimmed(islice(following, size), centre)


def _docstring_details(lines: list[str], definition: Definition) -> range:
    """What follows the first paragraph of a docstring, which would otherwise push the code out of the window."""
    opening = definition.header_last + 1
    if opening > definition.last or lines[opening].count('"""') != 1 or '"""' not in lines[opening].lstrip()[:4]:
        return range(0)
    closing = next((line for line in range(opening + 1, definition.last + 1) if '"""' in lines[line]), opening)
    blank = next((line for line in range(opening + 1, closing) if not lines[line].strip()), closing)
    return range(blank, closing)


def _bridges(shown: set[int], window: list[int]) -> list[int]:
    above = max((line for line in shown if line < window[0]), default=window[0])
    below = min((line for line in shown if line > window[-1]), default=window[-1])
    holes = range(above + 1, window[0]), range(window[-1] + 1, below)
    return [line for hole in holes if len(hole) <= _BRIDGED_LINES for line in hole]


def _only_wraps(definition: Definition, inner: Definition) -> bool:
    """Such a line says no more than the file's path does."""
    return definition.kind == "namespace" or (definition.kind == "module" and inner.kind in ("class", "module"))


def _signatures(around: list[Definition], window: list[int]) -> list[int]:
    telling = (each for each in around[-_ENCLOSING_LEVELS:] if each is around[-1] or not _only_wraps(each, around[-1]))
    outside = [each for each in telling if each.header_first < window[0]]
    if not outside:
        return []
    inner = outside[-1]
    is_short = inner.kind in CALLABLES and inner.header_last - inner.header_first < min(_SIGNATURE_LINES, len(window))
    rest = range(inner.header_first, inner.header_last + 1) if is_short else ()
    return [*(each.header_first for each in outside), *rest]
