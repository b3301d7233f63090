"""A file cut into the passages that a query can choose between: its definitions, and the code around them."""

from dataclasses import dataclass
from itertools import groupby

from tinyjuice.code.languages import Language
from tinyjuice.code.model import CALLABLES, Definition, Structure
from tinyjuice.code.symbols import is_detail
from tinyjuice.text.source import Source

_LONG_FUNCTION_LINES = 80  # the functions inside a longer one stand by themselves, as in a module's closure
_LOOSE_LINES = 20


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    definition: Definition | None
    lines: list[int]
    """Its own, so not those of a class's methods."""


def passages_of(source: Source, structure: Structure) -> list[Passage]:
    """Every line but the imports is in one of them."""
    owners: list[Definition | None] = [None] * len(source.lines)
    for each in filter(_stands_alone, structure.definitions):  # a parent comes before what it holds
        last = min(each.last, len(owners) - 1)
        owners[each.opening : last + 1] = [each] * (last + 1 - each.opening)
    imports = {line for first, last in structure.imports for line in range(first, last + 1)}
    owned: dict[Definition, list[int]] = {}
    passages = []
    for owner, run in groupby(range(len(owners)), key=owners.__getitem__):
        if owner:
            owned.setdefault(owner, []).extend(run)
        else:
            loose = [line for line in run if line not in imports]
            passages += [Passage(None, loose[at : at + _LOOSE_LINES]) for at in range(0, len(loose), _LOOSE_LINES)]
    return [*(Passage(owner, lines) for owner, lines in owned.items()), *passages]


def remark_lines(source: Source, language: Language) -> set[int]:
    """Comments and docstrings, as far as each line alone can tell."""
    # A language lists only the comments that document, which Python's do not.
    openers = (*language.comments, '"""', *(["# "] if language.family == "code" else []))
    remarks, is_quoted = set(), False
    for index, line in enumerate(source.lines):
        if is_quoted or line.lstrip().startswith(openers):
            remarks.add(index)
        if line.count('"""') % 2:
            is_quoted = not is_quoted
    return remarks


def _stands_alone(definition: Definition) -> bool:
    parent = definition.parent
    if parent and definition.is_local:
        return definition.kind in CALLABLES and parent.last - parent.first > _LONG_FUNCTION_LINES
    return not is_detail(definition)
