"""Where a link leads, and whether a search may go there."""

import os
from dataclasses import dataclass
from pathlib import Path

from tinyjuice.search.skipping import Reason
from tinyjuice_mcp.search.surveying import VERSION_CONTROL
from tinyjuice_mcp.system.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Destination:
    """A regular file or a folder inside a root."""

    path: Path
    root: Path
    is_folder: bool

    @property
    def name(self) -> str:
        return self.path.relative_to(self.root).as_posix()


def destination_of(link: Path, workspace: Workspace) -> Destination | Reason:
    """The reason, if it must not be followed."""
    path = Path(os.path.realpath(link))
    root = workspace.root_of(path)
    if root is None:
        return Reason.LINK_OUTSIDE
    try:
        link.stat()  # realpath gives an answer even for a loop
    except OSError as error:
        return Reason.UNREADABLE if isinstance(error, PermissionError) else Reason.LINK_BROKEN
    if is_version_control(path, root):
        return Reason.VERSION_CONTROL
    is_folder = path.is_dir()
    if not is_folder and (workspace.hides(path.name) or workspace.hides(link.name)):
        return Reason.CREDENTIAL
    return Destination(path, root, is_folder) if is_folder or path.is_file() else Reason.NOT_A_FILE


def is_version_control(path: Path, root: Path) -> bool:
    return any(part.lower() in VERSION_CONTROL for part in path.relative_to(root).parts)
