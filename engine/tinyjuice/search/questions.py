"""The answer to some words: the function that they most likely describe, less of its rivals, and a line of the rest."""

from tinyjuice.code.model import VALUES
from tinyjuice.search.blocks import SHORT_DEFINITION_LINES, Block, line_block, snippet_block, whole_block
from tinyjuice.search.outlines import Outliner
from tinyjuice.search.request import Request
from tinyjuice.search.shortlist import Candidate, Shortlist
from tinyjuice.search.snippets import Shape, choose_snippets, line_worths

_CLOSE_RIVAL = 0.8  # a file with this share of the best score may well be the answer
_MAX_RIVALS = 2
_CONTENDER = 0.6  # below this share, a file is only named
_LATER_SNIPPET = 0.75  # a file's second snippet is worth less than a nearly as good file's first
_OPENING_LINES = 6  # what is shown of a file that matches by its name alone
# For the best file, and for a rival: the lines of a window, and of a function that is short enough to show whole.
_BEST_LINES, _RIVAL_LINES = (12, 60), (7, 25)
_LATER_WHOLE_LINES = 25


def answering_blocks(found: Shortlist, rank: int, request: Request, outliner: Outliner) -> list[Block]:
    """For the file of this rank. The likely answer gets enough to act on, and the others enough to be ruled out."""
    candidate = found.candidates[rank]
    closeness, evidence = found.closeness(candidate), candidate.evidence
    is_strong = closeness >= _CLOSE_RIVAL and rank <= _MAX_RIVALS
    if not evidence.hits:
        opening = range(min(len(evidence.source.lines), _OPENING_LINES))
        return [Block("snippet", opening, (closeness**2,))] if opening and is_strong else []
    if is_strong:
        return _snippets(found, candidate, rank, request, outliner)
    if closeness < _CONTENDER:
        return []
    worths = line_worths(evidence, outliner.to_rank(candidate.path, evidence.source), found.query, found.shares)
    return [line_block(max(worths, key=lambda line: (worths[line], -line)), (closeness**2,))]


def _snippets(found: Shortlist, candidate: Candidate, rank: int, request: Request, outliner: Outliner) -> list[Block]:
    outline = outliner.to_show(candidate.path, candidate.evidence.source)
    worths = line_worths(candidate.evidence, outline, found.query, found.shares)
    window, whole = _RIVAL_LINES if rank else _BEST_LINES
    shape = Shape(request.snippets, request.scaled(window), request.scaled(window * 4 // 3), 0.8 if rank else 0.65)
    blocks: list[Block] = []
    for place, snippet in enumerate(choose_snippets(worths, outline, shape)):
        priority = (found.closeness(candidate) ** 2 * _LATER_SNIPPET**place,)
        owner = outline.owner(snippet.centre)
        if owner and owner.name in found.query.names and not place:
            whole = SHORT_DEFINITION_LINES
        block = snippet_block(snippet, outline, request, priority, _LATER_WHOLE_LINES if place else whole)
        if request.show == "definitions" and owner and (block.instead or owner.kind not in VALUES):
            is_new = all(owner not in earlier.signed.values() for earlier in blocks)
            blocks += [whole_block(owner, priority, block.instead or [block])] if is_new else []
        else:
            blocks.append(block)
    return blocks
