"""Which files a search may see: those inside the roots that no ignore file, glob or credential rule leaves out."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tinyjuice import InputError
from tinyjuice_mcp.search import ripgrep
from tinyjuice_mcp.search.checkouts import repeated_checkouts
from tinyjuice_mcp.search.ripgrep import Watch
from tinyjuice_mcp.workspace import Workspace

MAX_FILES = 1_000_000
_VERSION_CONTROL = (".git", ".hg", ".svn", ".jj")
_GLOB_SYNTAX = re.compile(r"[][*?{}\\!]")
_NAMED_CHECKOUTS = 3


@dataclass(frozen=True, slots=True)
class Area:
    """A file or folder of one root, and the options that make ripgrep walk it."""

    root: Path
    target: str
    prefix: str
    """Turns a path relative to this root into the one that is shown."""
    options: tuple[str, ...]


@dataclass(slots=True)
class Tree:
    base: Path
    areas: list[Area] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """Each path as it is shown, which `base` resolves, with the same path relative to its own root."""
    notes: list[str] = field(default_factory=list)


def walk(
    workspace: Workspace, start: Path | None, watch: Watch, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Tree:
    """The files under `start`, or under every root."""
    roots = workspace.require_roots()
    exclude = [*exclude, *(glob[1:] for glob in include if glob.startswith("!"))]
    wanted = [f"--iglob={each}" for glob in include if not glob.startswith("!") for each in _spellings(glob)]
    unwanted = [f"--iglob=!{each}" for glob in exclude for each in _spellings(glob.removeprefix("!"))]
    unwanted += [f"--glob=!{name}" for name in _VERSION_CONTROL]
    tree, skipped = Tree(roots[0]), []
    for place in [start] if start else roots:
        area, names = _listed(_area(workspace, place, unwanted), watch)
        copies = repeated_checkouts(area.root, area.target, names)
        if wanted:
            # ripgrep lets a glob override ignore files, so a glob may only choose among the files found without it.
            area = replace(area, options=(*wanted, *area.options))
            names = sorted(set(names).intersection(_names(area, watch)))
        copied = tuple(f"{copy}/" for copy in copies)
        names = [name for name in names if not name.startswith(copied) and not workspace.hides(name.rpartition("/")[2])]
        pruning = ["--glob=!/" + _GLOB_SYNTAX.sub(r"[\g<0>]", copy) for copy in copies if not set(copy) & set("!\\")]
        tree.areas.append(replace(area, options=(*area.options, *pruning)))
        tree.files.update((area.prefix + name, name) for name in names)
        skipped += [area.prefix + copy for copy in copies]
    if skipped:
        named = ", ".join(skipped[:_NAMED_CHECKOUTS]) + (", ..." if len(skipped) > _NAMED_CHECKOUTS else "")
        tree.notes.append(f"[skipped copies of this checkout, which path can name: {named}]")
    return tree


def _area(workspace: Workspace, place: Path, globs: list[str]) -> Area:
    root = place if place in workspace.roots else workspace.root_of(place)
    assert root
    if not root.is_dir():
        raise InputError(f"The root {root} is not a folder. The user can set another with --root.")
    target = place.relative_to(root)
    if any(part.lower() in _VERSION_CONTROL for part in target.parts):
        raise InputError(f"{workspace.display(place)} is version control data, which is not searched.")
    if not place.is_dir() and not place.is_file():
        raise InputError(f"{workspace.display(place)} is not a regular file or a folder.")
    # Inside a repository this option would also apply the ignore files above the repository.
    in_git = any(os.path.lexists(folder / ".git") for folder in (place, *place.parents))
    prefix = "" if root == workspace.roots[0] else workspace.display(root).rstrip("/") + "/"
    return Area(root, target.as_posix(), prefix, ("--hidden", *["--no-require-git"] * (not in_git), *globs))


def _listed(area: Area, watch: Watch) -> tuple[Area, list[str]]:
    if names := _names(area, watch):
        return area, names
    # The caller chose this folder, so a rule further up that ignores all of it does not hold.
    area = replace(area, options=("--no-ignore-parent", *area.options))
    return area, _names(area, watch)


def _names(area: Area, watch: Watch) -> list[str]:
    chunks, count = [], 0
    for chunk in ripgrep.stream(["--files", *area.options], area.root, area.target, watch):
        chunks.append(chunk)
        if (count := count + chunk.count(0)) > MAX_FILES:
            raise InputError(f"There are over {MAX_FILES:,} files here. Choose a folder with path.")
    # A name with a line end in it could pose as a row of the result.
    return sorted(name[2:] for name in os.fsdecode(b"".join(chunks)).split("\0")[:-1] if "\n" not in name)


def _spellings(glob: str) -> list[str]:
    """A glob holds at any depth unless it starts with "/" or "./", and a folder's name stands for all that is in it."""
    glob = glob.strip().replace(os.sep, "/").rstrip("/")
    if glob in ("", "."):
        return []
    glob = glob.removeprefix(".") if glob.startswith(("/", "./")) else f"**/{glob}"
    return [glob, f"{glob}/**"]
