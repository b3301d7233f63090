"""The variables and folders of whoever asks for the work. One process may serve several callers."""

import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import platformdirs

from tinyjuice import InputError

Folder = Literal["working", "home", "config", "data"]

_NOT_FOUND = (OSError, RuntimeError, ValueError)  # which one depends on the platform
_FOLDER_VARIABLES: dict[Folder, str] = {"config": "XDG_CONFIG_HOME", "data": "XDG_DATA_HOME"}


@dataclass(frozen=True, slots=True)
class Caller:
    variables: dict[str, str] = field(repr=False)  # they may hold secrets
    folders: dict[Folder, Path]
    """The working folder may have been deleted, and a user may have no home. Only what needs a missing one fails."""

    @classmethod
    def of_this_process(cls) -> "Caller":
        """For entry points. The working folder is kept as ".", which follows it when it is renamed or removed."""
        folders: dict[Folder, Path] = {"working": Path()}
        with suppress(*_NOT_FOUND):
            folders["home"] = Path.home()
        with suppress(*_NOT_FOUND):
            folders["config"] = platformdirs.user_config_path("tinyjuice", appauthor=False)
        with suppress(*_NOT_FOUND):
            folders["data"] = platformdirs.user_data_path("tinyjuice", appauthor=False)
        return cls(dict(os.environ), folders)

    def of_another_process(self, variables: dict[str, str], working: Path) -> "Caller | None":
        """Of the same user. None if its folders are in doubt, since platformdirs reads only our own variables."""
        if variables.get("HOME") != self.variables.get("HOME"):
            return None
        folders: dict[Folder, Path] = {**self.folders, "working": working}
        for name, variable in _FOLDER_VARIABLES.items():
            if (value := variables.get(variable, "")) != self.variables.get(variable, ""):
                # Codex keeps these from its servers and gives them to its hooks.
                if sys.platform != "linux" or not value.startswith("/") or value != value.strip():
                    return None
                folders[name] = Path(value, "tinyjuice")
        return Caller(variables, folders)

    def folder(self, name: Folder) -> Path:
        """Its absolute path. Raises InputError for one that is missing."""
        try:
            return self.folders[name].absolute()
        except (KeyError, OSError):
            advice = "Change to one that exists" if name == "working" else "Set HOME"
            raise InputError(f"The {name} folder cannot be found. {advice}.") from None

    def locate(self, path: str | Path) -> Path:
        """The path by which this process opens what the caller calls `path`."""
        return self.folders["working"] / path

    def expanded(self, path: str | Path, *, strict: bool = False) -> Path:
        """Replace a leading ~ or ~name. When that home is unknown it stays, or with `strict` raises InputError."""
        if not str(path).startswith("~"):
            return Path(path)
        tilde, *rest = Path(path).parts
        home = self.folders.get("home", tilde) if tilde == "~" else os.path.expanduser(tilde)  # noqa: PTH111
        if strict and home == tilde:
            raise InputError(f"The home folder in {path} cannot be found.")
        return Path(home, *rest)

    def folder_in(self, variable: str, default: str) -> Path:
        return self.expanded(Path(self.variables.get(variable) or default), strict=True)

    def has_program(self, name: str) -> bool:
        folders = self.variables.get("PATH", os.defpath).split(os.pathsep)
        return bool(shutil.which(name, path=os.pathsep.join(str(self.locate(each)) for each in folders)))
