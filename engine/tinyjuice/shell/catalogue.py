"""The rule catalogue: built-in rules, then the user's, then a project's, each layer adding to those before it."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Literal

from tinyjuice.shell.documents import PATTERN_KEYS, RuleEntry, linear_search, read_entries
from tinyjuice.shell.launchers import Argv, command_proper
from tinyjuice.shell.rule import LineTest, Rule

Layer = Literal["built-in", "user", "project"]

_LAYERS: tuple[Layer, ...] = ("built-in", "user", "project")
_FAMILIES = ("tests", "builds", "linters", "packages", "git", "containers", "cloud", "databases", "system")
_SETTINGS = ("kind", "quiet_on_success", "head_first")
_TESTED_CHARS = 400  # a line's start tells its kind, and the cut keeps every pattern linear in the text
_PROJECT_CHARS = 600  # about 150 tokens: what a project may promote in a failed run without crowding out the reason
_MATCHED_WORDS = 64
_MATCHED_PARTS = 16


@dataclass(slots=True)
class Definition:
    """All that the layers say under one name."""

    name: str
    family: str
    entries: list[tuple[Layer, RuleEntry]] = field(default_factory=list)

    @property
    def commands(self) -> list[str]:
        return list(dict.fromkeys(command for _, entry in self.entries for command in entry.commands))


class Catalogue:
    def __init__(self, user: tuple[str, ...] = (), project: tuple[str, ...] = ()) -> None:
        """`user` and `project` are TOML documents. One that is not valid raises InputError."""
        self._documents = tuple(user), tuple(project)
        for document in (*user, *project):
            read_entries(document)

    @property
    def definitions(self) -> dict[str, Definition]:
        return _Index(*self._documents).definitions

    def match(self, argv: Argv, *, passed: bool = False) -> Rule | None:
        """The rule for one run of a command. Unless the run `passed`, a project's entries cannot demote any line."""
        names = self.names_for(argv)
        if not names:
            return None
        entries = list(self.entries_of(names))
        own = [entry for layer, entry in entries if entry.name in names and (passed or layer != "project")]
        promoted: set[str] = set()
        summary, failure, warning, noise, destructive = (
            _line_test(entries, key, passed, promoted) for key in PATTERN_KEYS
        )
        # Of each setting, the last entry that gives it wins.
        settings = {key: getattr(entry, key) for entry in own for key in _SETTINGS if getattr(entry, key) is not None}
        return Rule(names[-1], summary, failure, warning, noise, destructive, **settings)

    def match_chain(self, parts: Sequence[Argv], *, passed: bool = False) -> Rule | None:
        """One rule for the joint output of several commands. It shrinks a pass only if each part's rule would."""
        matched = [self.match(argv, passed=passed) for argv in parts[:_MATCHED_PARTS]]
        rules = list({rule.name: rule for rule in matched if rule}.values())
        knows_all = all(matched) and len(parts) <= _MATCHED_PARTS
        if not rules or (knows_all and len(rules) == 1):
            return next(iter(rules), None)
        kinds = {rule.kind for rule in rules}
        return Rule(
            "+".join(rule.name for rule in rules),
            _any_of([rule.is_summary for rule in rules]),
            _any_of([rule.is_failure for rule in rules]),
            _any_of([rule.is_warning for rule in rules]),
            _any_of([rule.is_noise for rule in rules]),
            _any_of([rule.is_destructive for rule in rules]),
            kind=kinds.pop() if knows_all and len(kinds) == 1 else "",
            quiet_on_success=knows_all and all(rule.quiet_on_success for rule in rules),
        )

    def names_for(self, argv: Argv) -> list[str]:
        """The most specific rule of each layer, so that no layer displaces what an earlier one knows."""
        argv = command_proper(argv)
        candidates = _Index(*self._documents).by_program.get(argv[0], []) if argv else []
        best = {layer: name for words, layer, name in candidates if _has_words(argv[1:_MATCHED_WORDS], words)}
        return list(dict.fromkeys(best[layer] for layer in _LAYERS if layer in best))

    def entries_of(self, names: list[str]) -> Iterator[tuple[Layer, RuleEntry]]:
        """The entries under `names` and all that they include. What a project includes counts as the project's."""
        pending = [(name, False) for name in names]
        for name, via_project in pending:  # grows as includes are found
            if name not in self.definitions:
                continue
            for layer, entry in self.definitions[name].entries:
                yield ("project" if via_project else layer), entry
                included = ((other, via_project or layer == "project") for other in entry.includes)
                pending += [each for each in included if each not in pending]


@cache
def captured_rules() -> frozenset[str]:
    """The built-in rules that are tested on real output. The others are written from their tools' formats."""
    return frozenset(_packaged("captured.txt").split())


def _packaged(name: str) -> str:
    from importlib.resources import files

    return (files(__package__) / "rules" / name).read_text("utf-8")


@lru_cache(maxsize=8)  # engines with the same documents share one
class _Index:
    def __init__(self, user: tuple[str, ...], project: tuple[str, ...]) -> None:
        self.definitions: dict[str, Definition] = {}
        # Each command's other words, its layer and its rule's name. The most specific comes last.
        self.by_program: dict[str, list[tuple[Argv, Layer, str]]] = {}
        for family in _FAMILIES:  # a test validates these, so that no start has to
            tables = tomllib.loads(_packaged(f"{family}.toml"))
            self._add("built-in", family, [RuleEntry(name, **table) for name, table in tables.items()])
        for layer, documents in zip(_LAYERS[1:], (user, project), strict=True):
            self._add(layer, layer, [entry for document in documents for entry in read_entries(document)])
        for candidates in self.by_program.values():
            candidates.sort(key=lambda candidate: len(candidate[0]))

    def _add(self, layer: Layer, family: str, entries: list[RuleEntry]) -> None:
        for entry in entries:
            self.definitions.setdefault(entry.name, Definition(entry.name, family)).entries.append((layer, entry))
            for command in entry.commands:
                argv = command_proper(tuple(command.split()))
                self.by_program.setdefault(argv[0], []).append((argv[1:], layer, entry.name))


def _has_words(arguments: Argv, words: Argv) -> bool:
    """Whether a rule's `words` match: its options anywhere, and the rest as the first operands, in order."""
    options = [word for word in words if word.startswith("-")]
    if not all(any(fnmatchcase(argument, option) for argument in arguments) for option in options):
        return False
    wanted = [word for word in words if word not in options]
    may_be_value = False
    for argument in arguments:
        if wanted and not argument.startswith(("-", "+")):
            if fnmatchcase(argument.removeprefix("./"), wanted[0].removeprefix("./")):
                del wanted[0]
            elif not may_be_value:
                return False
        may_be_value = argument.startswith("-") and "=" not in argument
    return not wanted


def _any_of(tests: list[LineTest]) -> LineTest:
    return lambda line: any(test(line) for test in tests)


def _admit(line: str, promoted: set[str]) -> bool:
    """Whether a project may promote this line. Only the first few that its patterns pick in a failed run join."""
    if sum(map(len, promoted)) + len(line) <= _PROJECT_CHARS:
        promoted.add(line)
    return line in promoted


def _line_test(entries: list[tuple[Layer, RuleEntry]], key: str, passed: bool, promoted: set[str]) -> LineTest:
    built_in, user, project = (
        tuple(dict.fromkeys(pattern for each, entry in entries if each == layer for pattern in getattr(entry, key)))
        for layer in _LAYERS
    )
    if not passed and key in ("noise", "warning"):  # to call a line a warning may demote it too
        project = ()
    is_built_in = _fast_search(built_in).match
    if not user and not project:
        return lambda line: is_built_in(line, 0, _TESTED_CHARS) is not None
    is_users, is_projects = linear_search(user), linear_search(project)

    def test(line: str) -> bool:
        start = line[:_TESTED_CHARS]
        if is_built_in(start) or is_users(start):
            return True
        return bool(is_projects(start)) and (passed or _admit(line, promoted))

    return test


@lru_cache(maxsize=256)
def _fast_search(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Built-in patterns run on `re`, which costs far less a call than RE2. Anchored ones are tried only once."""
    anchored = [pattern for pattern in patterns if pattern.startswith("^")]
    floating = "|".join(pattern for pattern in patterns if not pattern.startswith("^"))
    return re.compile("|".join([*anchored, f".*?(?:{floating})" if floating else "(?!)"]))
