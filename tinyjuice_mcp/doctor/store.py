"""Check that a store can be written and read."""

import os
import sys
from pathlib import Path

from tinyjuice import StoreError
from tinyjuice_mcp.doctor.findings import Finding, command_line
from tinyjuice_mcp.installers.writing import is_root
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.config import config_path
from tinyjuice_mcp.system.caller import Caller


def check_store(subject: str, path: Path | None, caller: Caller) -> Finding:
    if path is None:
        return Finding(subject, "in memory, so tokens end with the server that gave them")
    if is_root() and next(each for each in (path, *path.parents) if each.exists()).stat().st_uid != 0:
        # Whatever root made there would lock its owner out.
        return Finding(subject, f"{path} is another user's, so it was not opened. To check it, run this as that user")
    store = Runtime({"store": str(path)}, caller).store
    try:
        store.get(store.put("tinyjuice doctor wrote this to check the store.\n").token)
    except StoreError as error:
        return Finding(subject, f"{path}: {error}", _store_repair(path, str(error), caller))
    return Finding(subject, f"wrote and read {path}")


def _store_repair(path: Path, problem: str, caller: Caller) -> str | Path:
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    blocker = next((each for each in (nearest, nearest.parent) if not os.access(each, os.W_OK)), None)
    if blocker and sys.platform != "win32" and blocker.stat().st_uid == os.getuid():
        return command_line("chmod", "u+rwX", blocker)
    if "purge" in problem:
        return command_line("tinyjuice", "store", "purge", "--store", path)
    if path.is_file() and path.parent == caller.folders.get("data") and "locked" not in problem:
        return command_line("move" if sys.platform == "win32" else "mv", path, f"{path}.old")
    return config_path(caller)
