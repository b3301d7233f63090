"""Tell a second copy of a project, whose hits would repeat, from a submodule or a neighbouring project."""

import math
import os
from pathlib import Path, PurePosixPath

from tinyjuice_mcp.search.areas import names_under
from tinyjuice_mcp.search.reading import start_of
from tinyjuice_mcp.system.workspace import Workspace

_SAMPLE_FILES = 24
_SAMPLE_BYTES = 2**14
# A clone on another branch has nearly all the same names, and many of the same files. Projects made from one
# template share only their scaffolding.
_SAME_NAMES = 0.75
_SAME_CONTENT = 0.5


def repeated_checkouts(
    root: Path, target: str, names: list[str], checkouts: list[str], workspace: Workspace
) -> list[str]:
    """The `checkouts` below `target` that repeat one around them. `names` are sorted; all are relative to `root`."""
    nested = sorted(folder for folder in checkouts if folder != target and names_under(folder, names))
    kept, repeated = [target], list[str]()
    for folder in nested:
        if any(folder.startswith(f"{copy}/") for copy in repeated):
            continue
        around = [root / outer for outer in kept if PurePosixPath(folder).is_relative_to(outer)]
        inside = names_under(folder, names)
        sample = [name[len(folder) + 1 :] for name in inside[:: math.ceil(len(inside) / _SAMPLE_FILES)]]
        sample = [name for name in sample if not workspace.hides(name)]
        if _is_worktree(root / folder, root / target) or any(_is_copy(root / folder, each, sample) for each in around):
            repeated.append(folder)
        else:
            kept.append(folder)
    return repeated


def _is_worktree(folder: Path, searched: Path) -> bool:
    """Whether this is a linked worktree of a checkout that the search covers anyway."""
    link = os.fsdecode(start_of(folder / ".git") or b"").removeprefix("gitdir:").strip()
    main, linked, _ = link.replace("\\", "/").rpartition("/.git/worktrees/")
    return bool(linked) and Path(os.path.realpath(folder / main)).is_relative_to(searched)


def _is_copy(folder: Path, outer: Path, sample: list[str]) -> bool:
    shared = {name: start for name in sample if (start := start_of(outer / name, _SAMPLE_BYTES)) is not None}
    identical = sum(start_of(folder / name, _SAMPLE_BYTES) == start for name, start in shared.items())
    return bool(shared) and len(shared) >= _SAME_NAMES * len(sample) and identical >= _SAME_CONTENT * len(sample)
