"""Read the user's and the project's rule files, which the engine takes as TOML documents."""

import logging
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.shell import read_entries
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.decoding import decode

MAX_FILE_BYTES = 2**16

RuleFiles = dict[Path, Path | None]  # each with the root of its project, or None for the user's own


def user_files(caller: Caller) -> RuleFiles:
    return dict.fromkeys(_files(caller.folder("config") / "rules"))


def project_files(roots: Iterable[Path]) -> RuleFiles:
    return {path: root for root in roots for path in _files(root / ".tinyjuice" / "rules")}


def valid_documents(files: RuleFiles) -> tuple[str, ...]:
    documents = []
    for path, root in files.items():
        try:
            documents.append(read_rule_file(path, root))
        except InputError:
            _warn_once(path)
    return tuple(documents)


def read_rule_file(path: Path, root: Path | None) -> str:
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


@lru_cache(maxsize=256)
def _warn_once(path: Path) -> None:
    logging.getLogger(__name__).warning("Skipped the rule file %s. `tinyjuice rules check` says why.", path)
