"""The rule catalogue: built-in rules, then the user's, then a project's, each layer adding to those before it."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Literal

from tinyjuice.shell.documents import PATTERN_KEYS, RuleEntry, linear_search, read_entries
from tinyjuice.shell.launchers import Argv, command_proper
from tinyjuice.shell.rule import LineTest, Rule

Layer = Literal["built-in", "user", "project"]

_LAYERS: tuple[Layer, ...] = ("built-in", "user", "project")
_FAMILIES = ("tests", "builds", "linters", "packages", "git", "containers", "cloud", "system")
_SETTINGS = ("kind", "quiet_on_success", "head_first")
_TESTED_CHARS = 400  # a line's start tells its kind, and the cut keeps every pattern linear in the text
_PROJECT_CHARS = 600  # about 150 tokens: what a project may promote in a failed run without crowding out the reason
_MATCHED_WORDS = 64


@dataclass(slots=True)
class Definition:
    """All that the layers say under one name."""

    name: str
    family: str
    entries: list[tuple[Layer, RuleEntry]] = field(default_factory=list)

    @property
    def commands(self) -> list[str]:
        return list(dict.fromkeys(command for _, entry in self.entries for command in entry.commands))


@dataclass(frozen=True, slots=True)
class _Index:
    definitions: dict[str, Definition]
    by_program: dict[str, list[tuple[Argv, Layer, str]]]
    """Each command's other words, its layer and its rule's name. The most specific comes last."""


class Catalogue:
    def __init__(self, user: tuple[str, ...] = (), project: tuple[str, ...] = ()) -> None:
        """`user` and `project` are TOML documents. One that is not valid raises InputError."""
        self._documents = tuple(user), tuple(project)
        for document in (*user, *project):
            read_entries(document)

    @property
    def definitions(self) -> dict[str, Definition]:
        return _index(*self._documents).definitions

    def match(self, argv: Argv, *, passed: bool = False) -> Rule | None:
        """The rule for one run of a command. Unless the run `passed`, a project's entries cannot demote any line."""
        names = self.names_for(argv)
        if not names:
            return None
        entries = list(self.entries_of(names))
        own = [entry for layer, entry in entries if entry.name in names and (passed or layer != "project")]
        allowance = None if passed else _Allowance()
        summary, failure, warning, noise = (_line_test(entries, key, allowance) for key in PATTERN_KEYS)
        # Of each setting, the last entry that gives it wins.
        settings = {key: getattr(entry, key) for entry in own for key in _SETTINGS if getattr(entry, key) is not None}
        return Rule(names[-1], is_summary=summary, is_failure=failure, is_warning=warning, is_noise=noise, **settings)

    def names_for(self, argv: Argv) -> list[str]:
        """The most specific rule of each layer, so that no layer displaces what an earlier one knows."""
        argv = command_proper(argv)
        candidates = _index(*self._documents).by_program.get(argv[0], []) if argv else []
        best = {layer: name for words, layer, name in candidates if _has_words(argv[1:_MATCHED_WORDS], words)}
        return list(dict.fromkeys(best[layer] for layer in _LAYERS if layer in best))

    def entries_of(self, names: list[str]) -> Iterator[tuple[Layer, RuleEntry]]:
        """The entries under `names` and all that they include. What a project includes counts as the project's."""
        definitions = self.definitions
        pending = [(name, False) for name in names]
        for name, borrowed in pending:
            for layer, entry in definitions[name].entries if name in definitions else ():
                yield "project" if borrowed else layer, entry
                included = ((other, borrowed or layer == "project") for other in entry.includes)
                pending += [each for each in included if each not in pending]


@cache
def captured_rules() -> frozenset[str]:
    """The built-in rules that are tested on real output. The others are written from their tools' formats."""
    return frozenset(_packaged("captured.txt").split())


@cache
def _built_in(family: str) -> list[RuleEntry]:
    """A test validates these, so that no start has to."""
    return [RuleEntry(name, **table) for name, table in tomllib.loads(_packaged(f"{family}.toml")).items()]


def _packaged(name: str) -> str:
    from importlib.resources import files

    return (files(__package__) / "rules" / name).read_text("utf-8")


@lru_cache(maxsize=8)
def _index(user: tuple[str, ...], project: tuple[str, ...]) -> _Index:
    layered: list[tuple[Layer, str, RuleEntry]] = [
        ("built-in", family, entry) for family in _FAMILIES for entry in _built_in(family)
    ]
    layered += [("user", "user", entry) for document in user for entry in read_entries(document)]
    layered += [("project", "project", entry) for document in project for entry in read_entries(document)]
    index = _Index({}, {})
    for layer, family, entry in layered:
        index.definitions.setdefault(entry.name, Definition(entry.name, family)).entries.append((layer, entry))
        for command in entry.commands:
            argv = command_proper(tuple(command.split()))
            index.by_program.setdefault(argv[0], []).append((argv[1:], layer, entry.name))
    for candidates in index.by_program.values():
        candidates.sort(key=lambda candidate: len(candidate[0]))
    return index


def _has_words(arguments: Argv, words: Argv) -> bool:
    """Options among `words` may stand anywhere. The rest lead the operands, not counting options' values."""
    options = [word for word in words if word.startswith("-")]
    if not all(any(fnmatchcase(argument, option) for argument in arguments) for option in options):
        return False
    wanted = [word for word in words if word not in options]
    may_be_value = False
    for argument in arguments:
        is_option = argument.startswith(("-", "+"))
        if wanted and not is_option:
            if fnmatchcase(argument.removeprefix("./"), wanted[0].removeprefix("./")):
                del wanted[0]
            elif not may_be_value:
                return False
        may_be_value = argument.startswith("-") and "=" not in argument
    return not wanted


class _Allowance:
    """Admits the first few lines that a project's patterns pick in one run."""

    def __init__(self) -> None:
        self.admitted: set[str] = set()
        self.room = _PROJECT_CHARS

    def admits(self, line: str) -> bool:
        if line not in self.admitted and len(line) <= self.room:
            self.admitted.add(line)
            self.room -= len(line)
        return line in self.admitted


def _line_test(entries: list[tuple[Layer, RuleEntry]], key: str, allowance: _Allowance | None) -> LineTest:
    built_in, user, project = (
        tuple(dict.fromkeys(pattern for each, entry in entries if each == layer for pattern in getattr(entry, key)))
        for layer in _LAYERS
    )
    if allowance and key in ("noise", "warning"):  # to call a line a warning may demote it too
        project = ()
    is_built_in, is_users, is_projects = _fast_search(built_in).match, linear_search(user), linear_search(project)
    if not user and not project:
        return lambda line: is_built_in(line, 0, _TESTED_CHARS) is not None

    def test(line: str) -> bool:
        start = line[:_TESTED_CHARS]
        if is_built_in(start) or is_users(start):
            return True
        return bool(is_projects(start)) and (allowance is None or allowance.admits(line))

    return test


@lru_cache(maxsize=256)
def _fast_search(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Built-in patterns run on `re`, which costs far less a call than RE2. Anchored ones are tried only once."""
    anchored = [pattern for pattern in patterns if pattern.startswith("^")]
    floating = "|".join(pattern for pattern in patterns if not pattern.startswith("^"))
    return re.compile("|".join([*anchored, f".*?(?:{floating})" if floating else "(?!)"]))
