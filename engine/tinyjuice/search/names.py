"""The answer to an identifier: its definition, whole when that is short, and then a line for each of its callers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tinyjuice.code.declarations import LOCAL, PROTOTYPE
from tinyjuice.code.languages import comment_start
from tinyjuice.code.model import CALLABLES, VALUES, Definition
from tinyjuice.search.blocks import SHORT_DEFINITION_LINES, Block, Priority, line_block, snippet_block, whole_block
from tinyjuice.search.callers import caller_blocks
from tinyjuice.search.corpus import source_language
from tinyjuice.search.outlines import Outline, Outliner, defining_lines
from tinyjuice.search.questions import answering_blocks
from tinyjuice.search.request import Request
from tinyjuice.search.shortlist import Shortlist
from tinyjuice.search.snippets import Shape, choose_snippets

_CONFIRMED_FILES = 12
_AS_SURE = 0.75  # of the surest definition's certainty, what another needs to be shown whole too
_MAX_WHOLE = 3
_MAX_NAMESAKES = 8
_NAMESAKE_CERTAINTY = 0.5  # a field, a prototype or a test's own double is not worth a line
_OPENING_LINES = 24  # of a definition that is too long to show
_COMMENT_LINES = 4  # a longer comment above a definition is its manual, which costs more than the code
_MAX_MEMBERS = 40
_METHOD_LINES = 200
_VALUE_LINES = 2  # a longer constant is a table or a function, and worth reading
_CONSTANT_LINES = 8  # even a long answer has room for this much of the constants that it uses
_ANSWER_LINES = 45  # an answer with fewer costs far less than a turn
_DEFINING, _NAMESAKE, _NEIGHBOUR = 2, 1, -1  # callers have 0


class _Place(NamedTuple):
    sureness: float
    weight: float
    """Its file's."""
    path: str
    outline: Outline
    line: int

    @property
    def certainty(self) -> float:
        return self.sureness * self.weight

    @property
    def definition(self) -> Definition | None:
        return next((each for each in reversed(self.outline.around(self.line)) if self.line <= each.header_last), None)


def confirm_definitions(found: Shortlist, outliner: Outliner, *, surely: int = 0) -> None:
    """Ranking judged declarations by their line alone. For the best few files, ask the parser.

    The first `surely` files are parsed however long they are.
    """
    for rank, candidate in enumerate(found.candidates[:_CONFIRMED_FILES]):
        parse = outliner.to_show if rank < surely or candidate.signals["owner"] else outliner.to_rank
        outline = parse(candidate.path, candidate.evidence.source)
        defining, is_member = defining_lines(candidate.evidence, outline, found.query)
        candidate.signals |= {"definition": max(defining.values(), default=0), "member": float(is_member)}
    if any(candidate.signals.get("member") for candidate in found.candidates):
        for candidate in found.candidates:  # other classes' members of that name are only namesakes
            candidate.signals["definition"] *= candidate.signals.get("member", 0)
    found.sort()


def is_defined(found: Shortlist, request: Request, outliner: Outliner) -> bool:
    """As more than a field or a constant, whose uses say more of it than its declaration does."""
    for place in _places(found, request, outliner):
        definition = place.definition
        is_value = definition and definition.kind in VALUES and definition.last - definition.header_first < _VALUE_LINES
        if place.sureness > PROTOTYPE and not is_value:
            return True
    return False


def owner_notes(found: Shortlist) -> list[str]:
    """Says so if `Client.close` is answered with another class's `close`. The owner may also be a module."""
    best = found.candidates[0].signals if found.candidates else {}
    if not found.query.qualifiers or not best.get("definition") or best["named_file"]:
        return []
    is_owned = any(each.signals.get("member") for each in found.candidates) or best["qualifier"]
    return [] if is_owned else [f"[no {found.query.symbol} was found in {found.query.qualifiers[-1]} itself]"]


def name_blocks(found: Shortlist, request: Request, outliner: Outliner, *, is_alone: bool) -> dict[str, list[Block]]:
    """By path. A name that was asked for alone gets more of its callers than one of several."""
    blocks: dict[str, list[Block]] = {}
    for path, block in _definitions(found, request, outliner):
        blocks.setdefault(path, []).append(block)
    room = _ANSWER_LINES - sum(len(block.lines) for inside in blocks.values() for block in inside)
    is_short = room > 0
    is_in_passing = not (is_alone and (is_short or request.show == "snippets"))
    if request.show == "definitions":
        _add_neighbours(blocks, room, found, outliner)
    if not blocks and found.candidates:
        blocks[found.candidates[0].path] = answering_blocks(found, 0, request, outliner)
    for path, block in caller_blocks(found, blocks, request, outliner, in_passing=is_in_passing):
        blocks.setdefault(path, []).append(block)
    return blocks


def _add_neighbours(blocks: dict[str, list[Block]], room: int, found: Shortlist, outliner: Outliner) -> None:
    """A short function often only hands on to a helper or a constant beside it, which would be the next call."""
    room_for_constants = max(room, _CONSTANT_LINES)
    for candidate in found.candidates:
        if not (whole := [block for block in blocks.get(candidate.path, ()) if block.style == "definition"]):
            continue
        outline = outliner.to_show(candidate.path, candidate.evidence.source)
        for each in outline.used_by([each for block in whole for each in block.signed.values()]):
            lines = each.last - each.first + 1
            if lines <= (room_for_constants if each.kind in VALUES else room):
                room, room_for_constants = room - lines, room_for_constants - lines
                priority = (_NEIGHBOUR, -lines)
                block = line_block(each.first, priority) if lines == 1 else whole_block(each, priority, ())
                blocks[candidate.path].append(block)


def _definitions(found: Shortlist, request: Request, outliner: Outliner) -> Iterator[tuple[str, Block]]:
    """The surest few in full, and a line for each of the others."""
    places = sorted(_places(found, request, outliner), key=lambda place: -place.certainty)
    shown, room = 0, 2 * SHORT_DEFINITION_LINES
    for rank, place in enumerate(places[: _MAX_WHOLE + _MAX_NAMESAKES]):
        is_as_sure = place.certainty >= _AS_SURE * places[0].certainty
        if is_as_sure and shown < _MAX_WHOLE:
            block = _definition(place, request, (_DEFINING, -rank))
            if not shown or len(block.lines) <= room:
                shown, room = shown + 1, room - len(block.lines)
                yield place.path, block
                yield from ((place.path, each) for each in _methods(place, block, request))
                continue
        if is_as_sure or (place.certainty >= _NAMESAKE_CERTAINTY and not found.query.qualifiers):
            yield place.path, line_block(place.line, (_NAMESAKE, -rank))


def _methods(place: _Place, block: Block, request: Request) -> Iterator[Block]:
    """In Go and Rust a type's methods stand apart from it, and are usually what was meant."""
    names = {each.name for each in block.signed.values() if each.kind not in CALLABLES}
    apart = [each for each in place.outline.extensions() if names.intersection(each.qualified_name.split("."))]
    apart = [each for each in apart if each.header_first not in block.lines]
    if len(apart) > _MAX_MEMBERS:  # the first few would pass for all
        return
    are_whole = request.show == "definitions" and sum(each.last - each.first for each in apart) < _METHOD_LINES
    for each in apart:
        line = line_block(each.header_first, (_NAMESAKE, 0))
        yield whole_block(each, (_DEFINING, -_MAX_WHOLE), [line]) if are_whole else line


def _places(found: Shortlist, request: Request, outliner: Outliner) -> Iterator[_Place]:
    if found.candidates and found.candidates[0].signals["named_file"]:  # "app.py" was a file, and no member of app
        return
    for candidate in found.candidates[: request.files]:
        if candidate.signals["definition"] > LOCAL:
            outline = outliner.to_show(candidate.path, candidate.evidence.source)
            defining = defining_lines(candidate.evidence, outline, found.query)[0]
            for line in sorted(defining, key=lambda line: (-defining[line], line))[: request.max_snippets]:
                yield _Place(defining[line], candidate.weight, candidate.path, outline, line)


def _definition(place: _Place, request: Request, priority: Priority) -> Block:
    path, outline, line, definition = place.path, place.outline, place.line, place.definition
    opening = request.scaled(_OPENING_LINES)
    (snippet,) = choose_snippets({line: 1}, outline, Shape(1, 1, opening))
    window = snippet_block(snippet, outline, request, priority, whole_lines=0)
    if definition is None:
        return window
    if members := _members(definition, outline):
        lines = [*(each for each in window.lines if each < min(members)), *members]
        window = replace(window, lines=lines, signed={**window.signed, **members}, instead=[window])
    if request.show == "definitions":
        return whole_block(definition, priority, [window])
    if definition.last - definition.first >= max(request.scaled(SHORT_DEFINITION_LINES), SHORT_DEFINITION_LINES):
        return window
    first = definition.first
    if language := source_language(path):
        commented = comment_start(outline.source.lines, first, language)
        first = commented if first - commented <= _COMMENT_LINES else first
    lines = sorted({*window.lines, *range(first, definition.last + 1)})
    return replace(window, lines=lines, instead=[window])


def _members(definition: Definition, outline: Outline) -> dict[int, Definition]:
    """What stands for a long type: the first line of each thing in it."""
    if definition.kind in CALLABLES or definition.kind in VALUES:
        return {}
    inside = [each for each in outline.definitions or () if each.parent is definition]
    methods = [each for each in inside if each.kind not in VALUES]
    members = (inside if len(inside) <= _MAX_MEMBERS else methods or inside)[:_MAX_MEMBERS]
    return {each.header_first: each for each in members if each.header_first > definition.header_last}
