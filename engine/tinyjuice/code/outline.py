"""Choose the lines of an outline, and the order in which they are shed when there is no room for all."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from tinyjuice.code.languages import Language, indent_of
from tinyjuice.code.model import CALLABLES, VALUES, Definition, Structure
from tinyjuice.code.omissions import Omissions, noun_for
from tinyjuice.code.spans import Part, header_offsets, line_part, spans_for
from tinyjuice.code.symbols import matching
from tinyjuice.text.source import Source
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection

Mode = Literal["stub", "signatures", "public"]
Lines = tuple[int, int]

# Tiers, from what is kept longest to what is shed first.
_EXPANDED, _TOP, _MEMBERS, _PRIVATE, _VALUES, _CONTEXT, _DOCS, _LOCALS = range(8)

# More lines than this are a table of test cases or options, not part of the signature.
_MAX_DECORATOR_LINES = {"stub": 12, "public": 12, "signatures": 6}
# These instruct a compiler or a test runner, whereas a decorator changes what a call does.
_ATTRIBUTE = re.compile(
    r"\s*(?:#?\[|@(?:Override|Test|Suppress|Jvm|OptIn|Throws|available|inlinable|usableFromInline|discardable|impl ))"
)
_MAX_TYPE_LINES = 60
_MAX_SKELETON_LINES = 100_000
_MAX_OUTERMOST_LINES = 12  # a file with more is a script, whose signatures need no second level
_MIN_DECLARED_SHARE = 0.25
_IDENTIFYING_KEYS = frozenset({"name", "id", "kind", "title", "path", "uses", "run"})
_HAS_WORD = re.compile(r"\s*+(?!#|//|/?\*|--).{0,80}?\w")  # and is no comment


def outline(
    source: Source,
    structure: Structure,
    language: Language,
    mode: Mode,
    max_tokens: int,
    asked: Sequence[Lines] = (),
    query: str = "",
) -> Selection:
    """`asked` has line ranges to show whole, the most wanted first. Definitions that match `query` follow them."""
    label: str = mode
    definitions = structure.definitions
    if mode == "public" and not structure.exports and not any(each.is_public for each in definitions):
        mode, label = "signatures", "signatures, as nothing is exported"
    tiers = _key_tiers(definitions, mode) if language.family == "config" else _tiers(structure, language, mode)
    parts = [part for definition, tier in tiers.items() for part in _declaration(source, definition, tier, mode)]
    parts += _context(source, structure, mode)
    if mode != "signatures":
        parts += _union_members(source, tiers)
    if mode != "public" and all(each.kind in VALUES for each in definitions):
        parts += _skeleton(source, structure, mode)
    elif mode != "public" and structure.caveat and not language.grammar:
        parts += _undeclared(source, structure, mode)
    matches = matching(definitions, source, query) if query else []
    # Only the best match may crowd out the outline itself.
    expanded = [*asked, *((best.opening, last) for best, last in matches[:1])]
    parts += _expansions(source, definitions, expanded)
    for lesser, last in matches[1:]:  # its body is one part, since a few of its lines would only mislead
        parts.append(line_part(source, lesser.first, lesser.header_last, _VALUES, lesser.parent))
        if last > lesser.header_last:
            parts.append(line_part(source, lesser.header_last + 1, last, _VALUES, lesser))
    spans = spans_for(source, parts, inline_gaps=True)
    expanded_chars = sum(source.starts[last + 1] - source.starts[first] for first, last in expanded)
    room = Budget(max_tokens - int(Budget.tokens_in(expanded_chars, dense=True)))
    omissions = Omissions(parts, noun_for(language), room, last_named_tier=_VALUES)
    is_roomy = sum(span.stop - span.start for span in spans) < Budget(max_tokens).dense_chars
    return Selection(
        source,
        spans,
        omissions.describe,
        inline_gaps=True,
        label=", ".join(filter(None, [label, structure.caveat])),
        note="[no definition matches the query]" if query and not matches else "",
        focus=_longest_body(source, tiers) if is_roomy else None,
    )


def _longest_body(source: Source, listed: Iterable[Definition]) -> int | None:
    """Where the footer points when nothing was shed. The longest gap would often be the licence."""
    functions = (each for each in listed if each.kind in CALLABLES)
    longest = max(functions, key=lambda each: each.last - each.header_last, default=None)
    return source.starts[(longest.header_last + longest.last + 1) // 2] if longest else None


def _tiers(structure: Structure, language: Language, mode: Mode) -> dict[Definition, int]:
    tiers = {}
    for each in structure.definitions:
        if not each.is_outlined or (mode == "public" and not each.is_public):
            continue
        if each.is_local and each.kind not in VALUES:
            tiers[each] = _PRIVATE if each.kind == "test" or each.is_public else _LOCALS
        elif each.kind not in VALUES and each.kind != "column":
            tiers[each] = _definition_tier(each)
        elif _is_api(each, language) and not each.is_local:
            tiers[each] = _MEMBERS if each.is_public else _VALUES
        elif mode != "signatures":
            tiers[each] = _LOCALS if each.is_local else _VALUES
    return _with_holders(tiers)


def _with_holders(tiers: dict[Definition, int]) -> dict[Definition, int]:
    """Whatever holds a listed definition is listed too, such as the object around a method."""
    for definition, tier in list(tiers.items()):
        holder = definition.parent
        while holder and holder not in tiers:
            tiers[holder] = tier
            holder = holder.parent
    return tiers


def _definition_tier(definition: Definition) -> int:
    if definition.kind == "section":
        return min(_TOP + _depth(definition), _CONTEXT)
    if definition.kind == "cell":  # its line says little, and comes anyway with whatever it holds
        return _CONTEXT
    if definition.kind not in CALLABLES and _is_outermost(definition):
        return _TOP
    if not definition.is_public:
        return _PRIVATE
    return _TOP if _is_outermost(definition) else _MEMBERS


def _is_outermost(definition: Definition) -> bool:
    return definition.parent is None or definition.parent.kind == "region"


def _depth(definition: Definition) -> int:
    depth = 0
    while definition.parent:
        depth, definition = depth + 1, definition.parent
    return depth


def _is_api(value: Definition, language: Language) -> bool:
    """An interface or a table is its members, and what a module takes care to export is its API."""
    if value.parent and not _is_outermost(value):
        return value.parent.kind in ("interface", "table")
    return value.is_public and bool(language.public)


def _key_tiers(keys: list[Definition], mode: Mode) -> dict[Definition, int]:
    """Outer keys first. Of a list's later items, only what tells them apart."""
    holders = {key.parent for key in keys}
    tiers, seen = {}, set()
    for key in keys:
        path = key.aliases[0] if key.aliases else key.qualified_name
        is_new = key.has_identity or path not in seen
        seen.add(path)
        if mode == "stub" and (is_new or key.name in _IDENTIFYING_KEYS):
            tiers[key] = _TOP + 2 * _depth(key) + (0 if key in holders or key.has_identity else 1)
        elif is_new and (key.parent is None or key in holders or key.has_identity):
            tiers[key] = _TOP + _depth(key)
    return _with_holders(tiers)


def _declaration(source: Source, definition: Definition, tier: int, mode: Mode) -> Iterator[Part]:
    first = definition.first
    decorators = source.lines[first : definition.header_first]
    if mode == "signatures" and decorators and _are_attributes(decorators):
        first = definition.header_first
    elif definition.header_first - first > _MAX_DECORATOR_LINES[mode]:
        opening = decorators[0][: indent_of(decorators[0]) + 1]  # the "@" of each, without its arguments
        for line in range(first, definition.header_first):
            if source.lines[line].startswith(opening):
                yield line_part(source, line, line, max(tier, _CONTEXT), definition)
        first = definition.header_first
    yield Part(*header_offsets(source, definition, first), tier, definition.parent, definition)
    yield from (line_part(source, line, line, max(tier, _VALUES), definition) for line in definition.returned)
    is_detail = definition.is_local or definition.kind in ("field", "variant")
    if definition.doc is not None and mode != "signatures" and not is_detail:
        yield line_part(source, definition.doc, definition.doc, _DOCS if definition.is_public else _LOCALS, definition)


def _are_attributes(lines: list[str]) -> bool:
    return all(map(_ATTRIBUTE.match, [lines[0], *(line for line in lines if line.lstrip().startswith("@"))]))


def _union_members(source: Source, tiers: dict[Definition, int]) -> Iterator[Part]:
    """The rest of a type that is too long to be all header, and has no fields to stand for it."""
    holders = {each.parent for each in tiers}
    for each in tiers:
        if each.kind == "type" and each not in holders and 0 < each.last - each.header_last < _MAX_TYPE_LINES:
            yield line_part(source, each.header_last + 1, each.last, _DOCS, each)


def _context(source: Source, structure: Structure, mode: Mode) -> Iterator[Part]:
    if mode != "signatures" or not structure.definitions:
        for first, last in structure.exports:
            yield from (line_part(source, line, line, _MEMBERS) for line in range(first, last + 1))
    yield from (line_part(source, line, line, _TOP) for line in structure.failures)
    if mode == "stub":
        yield from (line_part(source, first, last, _CONTEXT) for first, last in structure.imports)
        yield from (line_part(source, line, line, _CONTEXT) for line in structure.landmarks)


def _skeleton(source: Source, structure: Structure, mode: Mode) -> Iterator[Part]:
    """For a script or a file of data, which declares nothing: its two outermost levels of indentation."""
    lines = enumerate(source.lines[:_MAX_SKELETON_LINES])
    indents = {index: indent_of(line) for index, line in lines if _HAS_WORD.match(line)}
    if mode == "signatures" and structure.definitions:
        for first, last in structure.imports:
            for line in range(first, last + 1):
                indents.pop(line, None)
    counts = Counter(indents.values())
    is_script = mode == "signatures" and counts[min(counts, default=0)] > _MAX_OUTERMOST_LINES
    tiers = dict(zip(sorted(counts), (_CONTEXT,) if is_script else (_CONTEXT, _DOCS), strict=False))
    return (line_part(source, line, line, tiers[indent]) for line, indent in indents.items() if indent in tiers)


def _undeclared(source: Source, structure: Structure, mode: Mode) -> list[Part]:
    """A guess misses blocks that declare nothing, such as tests and routes. They may be most of a file."""
    declared = {line for each in structure.definitions if not each.parent for line in range(each.first, each.last + 1)}
    if len(declared) > len(source.lines) * _MIN_DECLARED_SHARE:
        return []
    return [part for part in _skeleton(source, structure, mode) if source.line_at(part.start) not in declared]


def _expansions(source: Source, definitions: list[Definition], ranges: list[Lines]) -> Iterator[Part]:
    seen: set[int] = set()
    for tier, (first, last) in enumerate(ranges, _EXPANDED + 1 - len(ranges)):
        holder = next((each for each in reversed(definitions) if each.first < first <= each.last), None)
        for line in range(first, last + 1):
            if line not in seen:
                seen.add(line)
                yield line_part(source, line, line, tier, holder, whole=True)
