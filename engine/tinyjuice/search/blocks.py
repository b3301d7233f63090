"""The pieces that a search offers of a file: single lines, snippets and whole definitions. None holds any text yet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from tinyjuice.code.model import CALLABLES, VALUES, Definition
from tinyjuice.search.corpus import Matches
from tinyjuice.search.outlines import Outline
from tinyjuice.search.request import Request
from tinyjuice.search.rows import ROW_CHARS
from tinyjuice.search.snippets import Snippet

Priority = tuple[float, ...]
"""Compared in order, and the highest is shown first."""

SHORT_DEFINITION_LINES = 100  # about what a turn costs, so a longer one is better left to be asked for
_SNIPPET_SHARE = 0.35  # of the budget, the most that one window may take


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """Shown whole or not at all, less any lines that an earlier block has shown."""

    style: Literal["line", "snippet", "definition"]
    lines: Sequence[int]
    priority: Priority
    signed: Mapping[int, Definition] = field(default_factory=dict)
    """By the line of its signature, each definition that it is in."""
    instead: "Sequence[Block]" = ()
    """What to show if this does not fit."""


class Offer(NamedTuple):
    """A file's part in the answer to a name, a pattern or some words."""

    path: str
    matches: Matches
    blocks: Sequence[Block]
    weight: float


def line_block(line: int, priority: Priority) -> Block:
    return Block("line", (line,), priority)


def snippet_block(snippet: Snippet, outline: Outline, request: Request, priority: Priority, whole_lines: int) -> Block:
    """A snippet, grown to all of its definition if that has at most `whole_lines`."""
    room = request.budget.dense_chars * _SNIPPET_SHARE
    window = Block("snippet", _affordable(snippet, outline.source.lines, room), priority, snippet.signed)
    owner = outline.owner(snippet.centre)
    if owner is None or owner.last - owner.first >= whole_lines or not _is_about(owner, snippet.centre):
        return window
    return replace(window, lines=sorted({*window.lines, *range(owner.first, owner.last + 1)}), instead=[window])


def definition_blocks(priorities: Mapping[int, Priority], outline: Outline) -> list[Block]:
    """The whole function around each of these lines, in line order. A line that is in none stands alone."""
    by_owner: dict[Definition, list[int]] = {}
    blocks = []
    owner: Definition | None = None
    for line in sorted(priorities):
        if owner is None or line > owner.last:
            owner = _function_around(outline.around(line))
        if owner:
            by_owner.setdefault(owner, []).append(line)
        else:
            blocks.append(line_block(line, priorities[line]))
    for owner, lines in by_owner.items():
        singles = [line_block(line, priorities[line]) for line in lines]
        blocks.append(whole_block(owner, max(each.priority for each in singles), singles))
    return sorted(blocks, key=lambda block: block.lines[0])


def whole_block(definition: Definition, priority: Priority, instead: Sequence[Block]) -> Block:
    lines = range(definition.first, definition.last + 1)
    return Block("definition", lines, priority, {definition.header_first: definition}, instead)


def with_fallbacks(blocks: Iterable[Block]) -> list[Block]:
    return [each for block in blocks for each in (block, *with_fallbacks(block.instead))]


def _is_about(owner: Definition, line: int) -> bool:
    """One field of a class, or one entry of a table, is no reason to show the others."""
    return owner.kind in CALLABLES or owner.kind in VALUES or line <= owner.header_last


def _function_around(around: Sequence[Definition]) -> Definition | None:
    """A closure means little without the function that it is in. A type or a constant counts if it is short."""
    short = [each for each in around if each.last - each.first < SHORT_DEFINITION_LINES and each.kind != "namespace"]
    functions = [each for each in around if each.kind in CALLABLES]
    if functions:
        short_ones = (each for each in functions if each in short and each.kind != "test")
        return next(short_ones, functions[-1])
    return next((each for each in reversed(short) if each.last > each.first), None)


def _affordable(snippet: Snippet, texts: Sequence[str], room: float) -> list[int]:
    """Long lines cost a snippet its far edges, and never its match or its signature."""
    kept: list[int] = []
    nearest = sorted(snippet.lines, key=lambda line: (abs(line - snippet.centre), line))
    for line in sorted(nearest, key=lambda line: (line != snippet.centre, line not in snippet.signed)):
        room -= min(len(texts[line]), ROW_CHARS)
        if room < 0 and kept:
            break
        kept.append(line)
    return sorted(kept)
