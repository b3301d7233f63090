"""Write a host's file so that it still belongs to the same user, even when root or another user does the writing."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_PRIVATE = 0o600  # for a new file, since its host keeps the mode when it adds keys and account details


def write_config(path: Path, content: bytes) -> None:
    """Atomic, unless a new file in its place would part it from its other hard links or its owner."""
    target = Path(os.path.realpath(path))
    if not target.exists():
        _make_folder(target.parent)
        _replace(target, content, model=None)
    elif target.stat().st_nlink == 1 and _can_give_to(target.stat()):
        _replace(target, content, model=target)
    else:
        with target.open("r+b") as file:
            file.write(content)
            file.truncate()


def write_backup(path: Path, content: bytes, *, of: Path) -> None:
    """Replaces a link at `path` and never follows it: a cloned project could aim one at any file."""
    _replace(path, content, model=of if _can_give_to(of.stat()) else None)


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def _can_give_to(owner: os.stat_result) -> bool:
    if sys.platform == "win32" or is_root():
        return True
    return owner.st_uid == os.geteuid() and owner.st_gid in (os.getegid(), *os.getgroups())


def _replace(path: Path, content: bytes, model: Path | None) -> None:
    """The draft is private until it has the owner and permissions of `model`."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, _PRIVATE)) as file:
            if model is None:
                _give_to_owner_of(path.parent, draft)
            else:
                _copy_access(model, file.fileno())
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _copy_access(model: Path, descriptor: int) -> None:
    if sys.platform == "win32":
        return  # a file there takes its permissions from its folder
    wanted, made = model.stat(), os.fstat(descriptor)
    if (made.st_uid, made.st_gid) != (wanted.st_uid, wanted.st_gid):
        os.fchown(descriptor, wanted.st_uid, wanted.st_gid)
    if sys.platform == "linux":
        with suppress(OSError):  # most files have no access list
            os.setxattr(descriptor, "system.posix_acl_access", os.getxattr(model, "system.posix_acl_access"))
    os.fchmod(descriptor, stat.S_IMODE(wanted.st_mode))


def _make_folder(folder: Path) -> None:
    if not folder.exists():
        _make_folder(folder.parent)
        folder.mkdir()
        _give_to_owner_of(folder.parent, folder)


def _give_to_owner_of(folder: Path, made: Path) -> None:
    """What root makes in a user's folder is for that user, whose host could not open it otherwise."""
    if sys.platform != "win32" and is_root() and (owner := folder.stat()).st_uid != made.lstat().st_uid:
        os.lchown(made, owner.st_uid, owner.st_gid)
