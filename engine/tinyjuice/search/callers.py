"""The lines that use a name, to follow its definition."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tinyjuice.code.declarations import is_import
from tinyjuice.search.blocks import Block, line_block
from tinyjuice.search.outlines import Outliner
from tinyjuice.search.request import Request
from tinyjuice.search.shortlist import Candidate, Shortlist

_MOST, _MOST_IN_PASSING = 24, 5
_FEW = 3  # with fewer in the code itself, tests and examples are what shows how a name is used
_COMMENTS = ("#", "//", "/*", "* ", "--")


class _Use(NamedTuple):
    """In this order, calls come before other uses, and each file's first before any file's second."""

    is_call: bool
    place: int
    rank: int
    path: str
    line: int


def caller_blocks(
    found: Shortlist,
    shown: Mapping[str, Sequence[Block]],
    request: Request,
    outliner: Outliner,
    *,
    in_passing: bool,
) -> list[tuple[str, Block]]:
    """When they are wanted only `in_passing`, there are all of a few or none: a sample of many would say nothing."""
    most = _MOST_IN_PASSING if in_passing else _MOST
    main: list[_Use] = []
    sunk: list[_Use] = []
    for rank, candidate in enumerate(found.candidates[: request.max_files]):
        is_main = candidate.weight >= found.candidates[0].weight
        has_enough = len(main) > most if is_main else in_passing or len(main) + len(sunk) >= _FEW
        if has_enough or not (candidate.path in shown or _may_mean_it(candidate, found)):
            continue
        printed = {line for block in shown.get(candidate.path, ()) for line in block.lines}
        uses = {line: is_call for line, is_call in _uses(candidate, found, outliner) if line not in printed}
        best = sorted(uses, key=lambda line: not uses[line])[: request.max_snippets]
        ranked = (_Use(uses[line], -place, -rank, candidate.path, line) for place, line in enumerate(best))
        (main if is_main else sunk).extend(ranked)
    if in_passing and len(main) > most:
        return []
    chosen = sorted(main, reverse=True)[:most] + sorted(sunk, reverse=True)[: max(_FEW - len(main), 0)]
    return [(use.path, line_block(use.line, (0, -place))) for place, use in enumerate(chosen)]


def _may_mean_it(candidate: Candidate, found: Shortlist) -> bool:
    """Many classes have a `delete`. A file that never speaks of the one that was asked for is calling another's."""
    owners = found.query.qualifiers
    return candidate.evidence.is_code and (not owners or owners[-1].lower() in candidate.evidence.source.text.lower())


def _uses(candidate: Candidate, found: Shortlist, outliner: Outliner) -> Iterator[tuple[int, bool]]:
    source = candidate.evidence.source
    references, is_parsed = outliner.references(candidate.path, source, found.query.symbol)
    for reference in references:
        text = source.lines[reference.line]
        is_code = is_parsed or not text.lstrip().startswith(_COMMENTS)
        is_use = reference.role not in ("definition", "import") and (reference.role != "use" or not is_import(text))
        if is_code and is_use:
            if candidate.weight == 1 and outliner.to_show(candidate.path, source).is_in_test(reference.line):
                continue
            yield reference.line, reference.role != "use"
