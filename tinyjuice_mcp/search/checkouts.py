"""Tell a second copy of a project, whose hits would repeat, from a submodule or a neighbouring project."""

import os
from pathlib import Path, PurePosixPath

from tinyjuice_mcp.search.areas import names_under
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
    top = "" if target == "." else target
    nested = sorted(folder for folder in checkouts if folder != target and names_under(folder, names))
    kept, repeated = [top], list[str]()
    for folder in nested:
        if any(folder.startswith(f"{copy}/") for copy in repeated):
            continue
        around = [root / outer for outer in kept if not outer or PurePosixPath(folder).is_relative_to(outer)]
        inside = names_under(folder, names)
        sample = [name[len(folder) + 1 :] for name in inside[:: -(-len(inside) // _SAMPLE_FILES)]]
        sample = [name for name in sample if not workspace.hides(name.rpartition("/")[2])]
        is_copy = _is_worktree(root / folder, root / top) or any(_twins(root / folder, each, sample) for each in around)
        (repeated if is_copy else kept).append(folder)
    return repeated


def _is_worktree(folder: Path, searched: Path) -> bool:
    """Whether this is a linked worktree of a checkout that the search covers anyway."""
    link = os.fsdecode(_start_of(folder / ".git") or b"").removeprefix("gitdir:").strip()
    main, linked, _ = link.replace("\\", "/").rpartition("/.git/worktrees/")
    return bool(linked) and Path(os.path.realpath(folder / main)).is_relative_to(searched)


def _twins(folder: Path, outer: Path, sample: list[str]) -> bool:
    pairs = [(_start_of(folder / name), twin) for name in sample if (twin := _start_of(outer / name)) is not None]
    identical = sum(own == twin for own, twin in pairs)
    return bool(pairs) and len(pairs) >= _SAME_NAMES * len(sample) and identical >= _SAME_CONTENT * len(sample)


def _start_of(path: Path) -> bytes | None:
    try:
        if Path(os.path.realpath(path)) != path or not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(_SAMPLE_BYTES)
    except OSError:
        return None
