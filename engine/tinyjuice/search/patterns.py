"""The answer to a pattern in an `auto` query: its hits in the code itself, with enough around them to act on."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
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
from tinyjuice.search.corpus import Corpus, Locate, source_language
from tinyjuice.search.exact import ranked_matches
from tinyjuice.search.outlines import Outline, Outliner
from tinyjuice.search.request import Request
from tinyjuice.search.snippets import Shape, choose_snippets

_LISTED_FILES = 100
_CONTEXT_LINES = 80  # in all; further hits get a line each
_CONTEXT_LINES_BESIDE_NAMES = 50
_FILE_SHARE = 0.6  # of those, what one file may take when others have hits too
# By the most hits that it is for: the lines of a window, and of a function or a statement that is shown whole.
_DEPTHS = {3: (21, 60), 12: (11, 40)}
_SHALLOWEST = (7, 15)
_MAX_WINDOWS = 8
_SINGLE_LINES = 16
_WEIGHED_HITS = 200  # in one file
_CONTEXT, _SINGLE = 1.5, 0.5  # each comes after the like for a name: its definition, and a namesake's line


FindRegex = Callable[[str], tuple[dict[str, int], Locate]]


def regex_finder(corpus: Corpus) -> FindRegex:
    """It remembers its last search, since a lone pattern is tried and then listed. More would hold too much."""
    return lru_cache(maxsize=1)(partial(corpus.find, is_regex=True))


def usable_patterns(find: FindRegex, patterns: Sequence[str]) -> dict[str, str]:
    """A regex for each that is somewhere. It matches the pattern as plain text too, as `send(x)` needs."""
    usable = {}
    for pattern in patterns:
        flags = "i" if pattern.islower() else ""  # case counts where the pattern has any, as with --smart-case
        text = re.escape(pattern)
        for regex in (f"(?{flags}:(?:{pattern})|{text})", f"(?{flags}:{text})"):
            with suppress(InputError):
                if find(regex)[0]:
                    usable[pattern] = regex
                break
    return usable


def pattern_offers(
    corpus: Corpus,
    find: FindRegex,
    patterns: Mapping[str, str],
    request: Request,
    outliner: Outliner,
    *,
    is_alone: bool,
) -> tuple[list[Offer], list[str]]:
    """The best files for what `usable_patterns` gave, and the paths of the others."""
    regex = "|".join(patterns.values())
    counts, locate = find(regex)
    ranked = islice(ranked_matches(corpus, replace(request, text=" ".join(patterns)), counts, locate), _LISTED_FILES)
    files = [(each, each.matches) for each in ranked if each.matches]
    main = [(each, matches) for each, matches in files if each.weight == 1 and source_language(each.path)] or files
    main = main[: request.max_files]
    wants_tests = all(each.weight < 1 for each, _ in main) or "test" in regex.lower()
    hits = sum(len(matches.counts) for _, matches in main)
    context = _Context(request, hits, _CONTEXT_LINES if is_alone else _CONTEXT_LINES_BESIDE_NAMES)
    blocks: dict[str, list[Block]] = {}
    for rank, (each, matches) in enumerate(main):
        if context.is_full:
            break
        outline = outliner.to_show(each.path, matches.source)
        worths = each.worths or dict.fromkeys(matches.counts, 1.0)
        best = sorted(worths, key=lambda line: (-worths[line], line))[:_WEIGHED_HITS]
        worths = {line: worths[line] for line in best if wants_tests or not outline.is_in_test(line)}
        share = 1 if rank == len(main) - 1 else _FILE_SHARE
        has_context = source_language(each.path) or not rank
        blocks[each.path] = context.blocks(outline, worths, rank, share if has_context else 0)
    offers = [Offer(each.path, matches, blocks.get(each.path, []), each.weight) for each, matches in files]
    return offers, sorted(counts.keys() - {offer.path for offer in offers})


class _Context:
    """Gives the first hits their function or their statement, and the next ones a line each."""

    def __init__(self, request: Request, hits: int, lines: int) -> None:
        self.request = request
        self.window, self.whole = next((depth for most, depth in _DEPTHS.items() if hits <= most), _SHALLOWEST)
        self.total = self.room = request.scaled(lines)
        self.singles = 0 if request.max_snippets else _SINGLE_LINES

    @property
    def is_full(self) -> bool:
        return self.room <= 0 and self.singles <= 0

    def blocks(self, outline: Outline, worths: Mapping[int, float], rank: int, share: float) -> list[Block]:
        """For one file, which may take this share of all the room. An import is shown only if there is nothing else."""
        telling = {line: worth for line, worth in worths.items() if worth >= 1} or worths
        floor = max(self.room - self.total * share, 0)
        blocks: list[Block] = []
        shown: set[int] = set()
        for line in telling:
            if self.room > floor and line not in shown and len(blocks) < (self.request.max_snippets or _MAX_WINDOWS):
                blocks.append(self._around(outline, line, (_CONTEXT, -rank), declares=telling[line] > 1))
                self.room -= min(len(set(blocks[-1].lines) - shown), self.whole)
                shown.update(blocks[-1].lines)
        others = sorted(telling.keys() - shown)[: self.singles]
        self.singles -= len(others)
        return [*blocks, *(line_block(line, (_SINGLE, -rank)) for line in others)]

    def _around(self, outline: Outline, line: int, priority: Priority, *, declares: bool) -> Block:
        owner = outline.owner(line)
        is_named = owner is not None and line <= owner.header_last and (declares or owner in outline.extensions())
        if not is_named and outline.is_value_line(line):
            return line_block(line, priority)  # a constant says nothing of those beside it
        statement = outline.statement_around(line, self.whole)
        size = 1 if len(statement) > self.window // 2 else self.window
        (snippet,) = choose_snippets({line: 1}, outline, Shape(1, size, self.window))
        snippet.lines.update(statement)
        whole_lines = SHORT_DEFINITION_LINES if is_named else self.whole
        block = snippet_block(snippet, outline, self.request, priority, whole_lines)
        if owner and self.request.show == "definitions" and (block.instead or is_named):
            return whole_block(owner, priority, block.instead or [block])
        return block
