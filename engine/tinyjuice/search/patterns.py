"""The answer to a pattern in an `auto` query: its hits in the code itself, with enough around them to act on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from tinyjuice.errors import InputError
from tinyjuice.search.blocks import (
    SHORT_DEFINITION_LINES,
    Block,
    Offer,
    Priority,
    line_block,
    snippet_block,
    whole_block,
)
from tinyjuice.search.corpus import Corpus, source_language
from tinyjuice.search.exact import ranked_matches
from tinyjuice.search.outlines import Outline, Outliner
from tinyjuice.search.request import Request
from tinyjuice.search.snippets import Shape, choose_snippets

_LISTED_FILES = 100
_CONTEXT_LINES = 100  # in all; further hits get a line each
_FILE_SHARE = 0.6  # of those, what one file may take when others have hits too
_WINDOW_LINES = 11
_WHOLE_LINES = 45
_MAX_WINDOWS = 8
_SINGLE_LINES = 16
_WEIGHED_HITS = 200  # in one file
_CONTEXT, _SINGLE = 1.5, 0.5  # each comes after the like for a name: its definition, and a namesake's line


def usable_patterns(corpus: Corpus, patterns: Sequence[str]) -> dict[str, str]:
    """A regex for each that is somewhere. It matches the pattern as plain text too, as `send(x)` needs."""
    usable = {}
    for pattern in patterns:
        flags = "i" if pattern.islower() else ""  # case counts where the pattern has any, as with --smart-case
        text = re.escape(pattern)
        for regex in (f"(?{flags}:(?:{pattern})|{text})", f"(?{flags}:{text})"):
            with suppress(InputError):
                if corpus.find(regex, is_regex=True)[0]:
                    usable[pattern] = regex
                break
    return usable


def pattern_offers(
    corpus: Corpus, patterns: Mapping[str, str], request: Request, outliner: Outliner
) -> tuple[list[Offer], list[str]]:
    """The best files for what `usable_patterns` gave, and the paths of the others."""
    regex = "|".join(patterns.values())
    counts, locate = corpus.find(regex, is_regex=True)
    ranked = islice(ranked_matches(corpus, replace(request, text=" ".join(patterns)), counts, locate), _LISTED_FILES)
    files = [(each, each.matches) for each in ranked if each.matches]
    main = [(each, matches) for each, matches in files if each.weight == 1 and source_language(each.path)] or files
    main = main[: request.max_files]
    blocks: dict[str, list[Block]] = {}
    wants_tests = all(each.weight < 1 for each, _ in main) or "test" in regex.lower()
    room, singles = request.scaled(_CONTEXT_LINES), _SINGLE_LINES
    for rank, (each, matches) in enumerate(main):
        if room <= 0 and singles <= 0:
            break
        worths = each.worths or dict.fromkeys(matches.counts, 1.0)
        outline = outliner.to_show(each.path, matches.source)
        best = sorted(worths, key=lambda line: (-worths[line], line))[:_WEIGHED_HITS]
        worths = {line: worths[line] for line in best if wants_tests or not outline.is_in_test(line)}
        allowed = room if rank == len(main) - 1 else min(room, int(request.scaled(_CONTEXT_LINES) * _FILE_SHARE))
        has_context = allowed > 0 and (source_language(each.path) or not rank)
        context = list(_context(outline, worths, allowed, (_CONTEXT, -rank), request)) if has_context else []
        shown = {line for block in context for line in block.lines}
        others = [line for line in sorted(worths) if line not in shown and worths[line] >= 1]
        others = others[: 0 if request.max_snippets else singles]
        blocks[each.path] = [*context, *(line_block(line, (_SINGLE, -rank)) for line in others)]
        room, singles = room - len(shown), singles - len(others)
    offers = [Offer(each.path, matches, blocks.get(each.path, []), each.weight) for each, matches in files]
    return offers, sorted(counts.keys() - {offer.path for offer in offers})


def _context(
    outline: Outline, worths: Mapping[int, float], room: int, priority: Priority, request: Request
) -> Iterator[Block]:
    """Short functions whole and windows in long ones, up to `room` lines. An import gets neither."""
    telling = {line: worth for line, worth in worths.items() if worth >= 1} or worths
    shape = Shape(request.max_snippets or _MAX_WINDOWS, _WINDOW_LINES, _WINDOW_LINES)
    shown: set[int] = set()
    for snippet in choose_snippets(telling, outline, shape):
        if snippet.centre in shown:
            continue
        if len(opened := outline.block_at(snippet.centre)) <= _WHOLE_LINES:
            snippet.lines.update(opened)
        owner = outline.owner(snippet.centre)
        is_on_header = owner is not None and snippet.centre <= owner.header_last
        is_named = is_on_header and (worths[snippet.centre] > 1 or owner in outline.extensions())
        whole_lines = SHORT_DEFINITION_LINES if is_named else min(_WHOLE_LINES, room - len(shown))
        block = snippet_block(snippet, outline, request, priority, whole_lines)
        if shown and not is_named and len(block.lines) > room - len(shown):
            continue
        if owner and request.show == "definitions" and (block.instead or is_named):
            block = whole_block(owner, priority, block.instead or [block])
        shown.update(block.lines)
        yield block
