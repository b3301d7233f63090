"""Which lines a skim of a source file leaves out: the bodies of the functions that the work does not point to.

The figures were fitted with benchmarks/replays.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tinyjuice.code.definitions import Parser, find_structure
from tinyjuice.code.languages import language_for
from tinyjuice.code.model import CALLABLES, Definition
from tinyjuice.reading.interests import Interests
from tinyjuice.reading.places import is_pointed_to
from tinyjuice.repeats.memory import Memory
from tinyjuice.shell.reads import FileRead
from tinyjuice.text.paths import has_role
from tinyjuice.text.source import Source

_SHORT_BODY_CHARS = 200  # a turn to fetch it would cost thirty times as much
_FEWEST_SKIPPED_CHARS = 3000  # less does not pay for the chance of that turn
# Room for the bodies that match best, beside those that are named: so many characters, and a share of all.
_LIKELY_CHARS = 2000
_LIKELY_SHARE = 0.2
_LIKELY_TEST_SHARE = 0.1  # one or two tests show how the others are written
_WEAKEST_SCORE = 0.2
_SHORT_COMMENT_LINES = 2


@dataclass(frozen=True, slots=True)
class _Function:
    definition: Definition
    body: range
    """Past the signature, and the first line of a docstring."""
    size: int


def lines_to_skip(
    source: Source, read: FileRead, interests: Interests, memory: Memory, parser: Parser | None
) -> set[int]:
    """Empty for a short file, or one that is not source."""
    language = language_for(read.path, source.text)
    if len(source.text) < _FEWEST_SKIPPED_CHARS or language is None or language.family != "code":
        return set()
    functions = list(_long_functions(source, find_structure(source, language, parser).definitions))
    share = _LIKELY_TEST_SHARE if has_role(read.path, "test") else _LIKELY_SHARE
    room = _LIKELY_CHARS + share * sum(each.size for each in functions)
    scores = dict(zip(functions, interests.scores([_text(source, each.definition) for each in functions]), strict=True))
    names = interests.names()
    skipped: set[int] = set()
    for function in sorted(functions, key=lambda each: -scores[each]):
        definition = function.definition
        if definition.name in names or is_pointed_to(memory, read.name, range(definition.first, definition.last + 1)):
            continue
        if scores[function] > _WEAKEST_SCORE and function.size <= room:
            room -= function.size
            continue
        skipped.update(function.body)
        if definition.first - definition.opening > _SHORT_COMMENT_LINES:
            skipped.update(range(definition.opening + 1, definition.first))
    return skipped if sum(len(source.lines[index]) + 1 for index in skipped) >= _FEWEST_SKIPPED_CHARS else set()


def _long_functions(source: Source, definitions: list[Definition]) -> Iterator[_Function]:
    for each in definitions:
        if each.kind in CALLABLES and not each.is_local and each.has_sure_end:
            body = range(max(each.header_last, each.doc or 0) + 1, each.last + 1)
            if body and (size := source.starts[body.stop] - source.starts[body.start]) > _SHORT_BODY_CHARS:
                yield _Function(each, body, size)


def _text(source: Source, function: Definition) -> str:
    """With the name of its class, which the task may mention in place of its own."""
    return (
        f"{function.qualified_name} {source.text[source.starts[function.opening] : source.starts[function.last + 1]]}"
    )
