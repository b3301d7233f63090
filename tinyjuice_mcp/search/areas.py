"""Ask ripgrep which files some places hold, and which paths its rules leave out."""

import os
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.search import Skipped
from tinyjuice.text import well_formed
from tinyjuice_mcp.system import ripgrep
from tinyjuice_mcp.system.ripgrep import Watch

MAX_FILES = 1_000_000
_PLACEHOLDER = re.compile(r"(?:^|/)\.(?:gitignore|gitkeep|keep)\Z")
_NO_RULES_FROM_ABOVE = ("--no-ignore-parent", "--no-ignore-global")
# As in: ignoring ./a/out: Ignore(IgnoreMatch(Gitignore(Glob { ...
_LEFT_OUT = re.compile(r": ignoring \.[/\\](.+?): Ignore\(IgnoreMatch\((\w+)")


@dataclass(frozen=True, slots=True)
class Area:
    """Files or folders of one root, and the options that make ripgrep walk them."""

    root: Path
    targets: tuple[str, ...]
    prefix: str
    """Turns a path relative to this root into the one that is shown."""
    options: tuple[str, ...]

    def with_options(self, *options: str) -> "Area":
        """These go first, since the last glob that matches decides."""
        return replace(self, options=(*options, *self.options))


@dataclass(slots=True)
class Tree:
    """What a walk found, and the clock that goes on running while it is searched."""

    base: Path
    watch: Watch
    areas: list[Area] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """Each path as it is shown, which `base` resolves, with the same path relative to its own root."""
    aliases: dict[str, str] = field(default_factory=dict)
    """Links to what is here under another path, with that path."""
    skipped: Skipped = field(default_factory=lambda: Skipped(set))


def list_names(area: Area, watch: Watch) -> list[str]:
    """Sorted, and relative to the root. No link is followed, unless it is a target."""
    chunks, count = [], 0
    for chunk in ripgrep.stream(["--files", *area.options], area.root, area.targets, watch):
        chunks.append(chunk)
        count += chunk.count(0)
        check_file_count(count)
    return sorted(name[2:] for name in os.fsdecode(b"".join(chunks)).split("\0")[:-1])


def check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"There are over {MAX_FILES:,} files here. Choose a folder with path.")


def names_under(target: str, names: list[str]) -> list[str]:
    """Of sorted names, the target itself or those inside it."""
    if target == ".":
        return names
    start = bisect_left(names, target)
    if names[start : start + 1] == [target]:
        return [target]
    return names[bisect_left(names, f"{target}/") : bisect_left(names, f"{target}0")]  # "0" follows "/"


def list_chosen(
    area: Area, ignored: Collection[str], excludes: Collection[str], watch: Watch
) -> Iterator[tuple[Area, list[str]]]:
    """The targets' files, in groups that need the same options.

    A target was chosen on purpose, so rules from above do not hold in one that is `ignored`: they are about the
    project, and would hide a package's dist or node_modules. Nor does any rule hold that leaves a target bare, like
    a virtual environment's own "*".
    """
    unruled = area.with_options(*_NO_RULES_FROM_ABOVE)
    groups = [
        replace(area, targets=tuple(target for target in area.targets if target not in ignored)),
        replace(unruled, targets=tuple(target for target in area.targets if target in ignored)),
    ]
    is_root = area.targets == (".",)  # whose own rules always hold
    looser = [unruled] if is_root else [unruled, area.with_options("--no-ignore")]
    for group in groups:
        names = list_names(group, watch)
        bare = _bare(group.targets, names)
        if excludes:  # they may be why a target is bare, and then no rule is at fault
            options = tuple(option for option in group.options if option not in excludes)
            bare = _bare(bare, list_names(replace(group, targets=bare, options=options), watch))
        for attempt in looser:
            more = list_names(replace(attempt, targets=bare), watch)
            tried, bare = bare, _bare(bare, more)
            if filled := [target for target in tried if target not in bare]:
                yield _narrowed(attempt, filled, more)
                group, names = _narrowed(group, [target for target in group.targets if target not in filled], names)
        if group.targets:
            yield group, names


def _narrowed(area: Area, targets: list[str], names: list[str]) -> tuple[Area, list[str]]:
    return replace(area, targets=tuple(targets)), sorted(name for each in targets for name in names_under(each, names))


def _bare(targets: Iterable[str], names: list[str]) -> tuple[str, ...]:
    """The targets that hold no file but a placeholder."""
    return tuple(each for each in targets if all(map(_PLACEHOLDER.search, names_under(each, names))))


class Rules:
    """What an area's ignore files and globs say of some paths.

    ripgrep tells that only in its debug log, which is slow to write. So it is asked about no folder but those on the
    way from the area's targets to these paths.
    """

    def __init__(self, area: Area, paths: Iterable[str], watch: Watch) -> None:
        self.root, self.targets = area.root, set(area.targets)
        folders = {step.rpartition("/")[0] or "." for path in paths for step in self._steps(path)}
        options = ["--files", "--max-depth=1", *area.options]
        log = "".join(ripgrep.debug_log(options, area.root, sorted(folders), watch))
        self.verdicts = {path.replace(os.sep, "/"): rule for path, rule in _LEFT_OUT.findall(log)}

    def excludes(self, path: str) -> bool:
        return any(self.verdicts.get(well_formed(step)) == "Override" for step in self._steps(path))

    def ignored_part(self, path: str) -> str | None:
        """The path, or the folder around it with a final "/", that an ignore file leaves out."""
        part = None
        for step in self._steps(path):
            if self.verdicts.get(well_formed(step)) == "Gitignore":
                part = step if step == path else f"{step}/"
            if os.path.lexists(f"{self.root}/{step.rpartition('/')[0]}/.git"):
                break  # a repository has its own rules, even where the one around it ignores it
        return part

    def _steps(self, path: str) -> Iterator[str]:
        """The path and its folders, up to the target that it is in."""
        while path and path not in self.targets:
            yield path
            path = path.rpartition("/")[0]
