"""Files whose matches are known, listed as `show` asks: each hit, its definition, snippets, or only the names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tinyjuice.search.blocks import Block, Priority, definition_blocks, line_block, snippet_block
from tinyjuice.search.corpus import Matches, source_language
from tinyjuice.search.listed import ListedFile, listed_file
from tinyjuice.search.outlines import Outliner
from tinyjuice.search.request import Request
from tinyjuice.search.snippets import Shape, choose_snippets

_MAX_LISTED_CHARS = 16 * 2**20
_OFFERED_BUDGETS = 3  # rows are offered until they would fill the budget this many times
_ROWS_IN_TURN = 10  # over budget, each file gets this many rows before any gets more
_WINDOW_LINES = 3
_DEFINITION_LINES = 6
_LATER_SNIPPET = 0.6  # a file's second snippet is worth less than a nearly as good file's first


@dataclass(frozen=True, slots=True)
class MatchedFile:
    path: str
    count: int
    matches: Matches | None = None
    """None if they could not be placed."""
    worths: Mapping[int, float] | None = None
    """What each matching line tells: 1 for a plain use, and more for a definition."""
    weight: float = 1.0
    """What its role leaves of its score."""
    remark: str = ""


def list_matches(ranked: Iterable[MatchedFile], request: Request, outliner: Outliner) -> list[ListedFile]:
    files: list[ListedFile] = []
    room, offer_room = _MAX_LISTED_CHARS, request.budget.chars * _OFFERED_BUDGETS
    most_files = request.files if request.show == "snippets" else request.max_files
    for rank, each in enumerate(ranked):
        length = len(each.matches.source.lines) if each.matches else None
        if request.show == "files":
            files.append(ListedFile(each.path, each.count, length, each.remark))
        elif each.matches is None or room < 0:
            files.append(ListedFile(each.path, each.count, length, "not listed"))
        else:
            is_offered = offer_room > 0 and (most_files is None or rank < most_files)
            blocks = _blocks(each, each.matches, rank, request, outliner) if is_offered else []
            file = listed_file(each.path, each.matches, blocks, outliner)
            chars = sum(map(len, file.texts.values()))
            room, offer_room = room - chars, offer_room - min(chars, request.budget.chars // 2)
            remark = each.remark if file.matches == each.count else "not all listed"
            files.append(replace(file, matches=each.count, remark=remark, is_sunk=each.weight < 1))
    return files


def named_files(files: Sequence[ListedFile], request: Request) -> int:
    """Every file is named, unless the caller set a limit or asked for snippets."""
    return request.files if request.show == "snippets" else request.max_files or len(files)


def _blocks(file: MatchedFile, matches: Matches, rank: int, request: Request, outliner: Outliner) -> list[Block]:
    worths = file.worths or dict.fromkeys(matches.counts, 1.0)
    if request.show == "snippets":
        outline = outliner.to_show(file.path, matches.source)
        shape = Shape(request.snippets, request.scaled(_WINDOW_LINES), request.scaled(_DEFINITION_LINES))
        worth = 1 - rank / (4 * request.files)
        return [
            snippet_block(snippet, outline, request, (worth * _LATER_SNIPPET**place,), whole_lines=0)
            for place, snippet in enumerate(choose_snippets(worths, outline, shape))
        ]
    best = sorted(worths, key=lambda line: (-worths[line], line))[: request.max_snippets or request.max_tokens]
    is_code = source_language(file.path) is not None
    priorities: dict[int, Priority] = {
        line: (file.weight == 1, is_code, worths[line] > 1, -(place // _ROWS_IN_TURN), -rank, -place)
        for place, line in enumerate(best)
    }
    if request.show == "definitions" and is_code:
        return definition_blocks(priorities, outliner.to_show(file.path, matches.source))
    return [line_block(line, priorities[line]) for line in sorted(priorities)]
