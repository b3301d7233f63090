"""Read the user's and the project's rule files, which the engine takes as TOML documents."""

import logging
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.shell.catalogue import Catalogue
from tinyjuice.shell.documents import read_entries
from tinyjuice_mcp.runtime.config import config_folder
from tinyjuice_mcp.system.decoding import decode

MAX_FILE_BYTES = 2**16
_PROJECT_FOLDER = Path(".tinyjuice", "rules")

_log = logging.getLogger(__name__)


def catalogue(roots: Iterable[Path]) -> Catalogue:
    return Catalogue(user_rules(), project_rules(roots))


def user_rules() -> tuple[str, ...]:
    return _documents(user_files(), None)


def project_rules(roots: Iterable[Path]) -> tuple[str, ...]:
    return tuple(document for root in roots for document in _documents(project_files(root), root))


def user_files() -> list[Path]:
    return _files(config_folder() / "rules")


def project_files(root: Path) -> list[Path]:
    return _files(root / _PROJECT_FOLDER)


def read_rule_file(path: Path, root: Path | None = None) -> str:
    """The file's valid document, or InputError. A project's file may not be a link to outside its `root`."""
    try:
        if root and not path.resolve().is_relative_to(root.resolve()):
            raise InputError("it links to a file outside the project")
        if not path.is_file():
            raise InputError("it is not a file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"it is over {MAX_FILE_BYTES >> 10} KiB")
        document = decode(path.read_bytes()).text
    except (OSError, RuntimeError) as error:  # before Python 3.13, a loop of links is a RuntimeError
        raise InputError(f"it cannot be read ({type(error).__name__})") from error
    read_entries(document)
    return document


def _files(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.suffix.lower() == ".toml")
    except OSError:
        return []


def _documents(paths: list[Path], root: Path | None) -> tuple[str, ...]:
    documents = []
    for path in paths:
        try:
            documents.append(read_rule_file(path, root))
        except InputError:
            _warn_once(path)
    return tuple(documents)


@lru_cache(maxsize=256)
def _warn_once(path: Path) -> None:
    _log.warning("Skipped the rule file %s. `tinyjuice rules check` says why.", path)
