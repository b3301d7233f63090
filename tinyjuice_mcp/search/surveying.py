"""Look into the folders that ripgrep walked for what it passes over without a word, such as links."""

import os
import stat
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tinyjuice_mcp.search.areas import Area, names_under
from tinyjuice_mcp.system.ripgrep import Watch

VERSION_CONTROL = (".git", ".hg", ".svn", ".jj")


@dataclass(slots=True)
class Survey:
    """Paths are relative to the area's root."""

    folders: list[str] = field(default_factory=list)
    """Those that have listed files, at any depth."""
    checkouts: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """Files that a rule left out, and folders, ending with "/", whose files it all left out."""
    unreadable: list[str] = field(default_factory=list)
    """Folders only."""
    special: list[str] = field(default_factory=list)


def survey(area: Area, names: list[str], watch: Watch) -> Survey:
    listed, found = _contents(names), Survey()
    waiting = [target for target in area.targets if names_under(target, names) != [target]]
    while waiting and not watch.expired():
        folder = waiting.pop()
        found.folders.append(folder)
        prefix = "" if folder == "." else f"{folder}/"
        files, subfolders = listed.get(prefix[:-1], ([], []))
        waiting += [prefix + name for name in subfolders]
        try:
            with os.scandir(f"{area.root}/{folder}") as scan:
                entries = list(scan)
        except OSError:
            found.unreadable.append(folder)
            continue
        if len(entries) == len(files) + len(subfolders):
            continue
        known = {*files, *subfolders, *VERSION_CONTROL}
        for entry in entries:
            path = prefix + entry.name
            if entry.name == ".git":
                found.checkouts.append(folder)
            elif entry.name in known:
                continue
            elif _is_link(entry):
                found.links.append(path)
            elif entry.is_file():
                found.unlisted.append(path)
            elif entry.is_dir():
                _add_unlisted_folder(found, area.root, path, watch)
            else:
                found.special.append(path)
    return found


def _contents(names: list[str]) -> dict[str, tuple[list[str], list[str]]]:
    """By folder, the names of the files and of the folders that these paths put in it."""
    contents: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for path in names:
        folder, _, name = path.rpartition("/")
        contents[folder][0].append(name)
    placed = {""}
    for folder in list(contents):
        while folder not in placed:
            placed.add(folder)
            folder, _, name = folder.rpartition("/")
            contents[folder][1].append(name)
    return contents


def _add_unlisted_folder(found: Survey, root: Path, top: str, watch: Watch) -> None:
    """Its first file shows that a rule left it out. With no file at all, it may still hold links."""
    links, unreadable, waiting = [], [], [top]
    while waiting and not watch.expired():
        folder = waiting.pop()
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                for entry in entries:
                    if entry.name in VERSION_CONTROL:
                        continue
                    if _is_link(entry):
                        links.append(f"{folder}/{entry.name}")
                    elif entry.is_dir():
                        waiting.append(f"{folder}/{entry.name}")
                    else:
                        found.unlisted.append(f"{top}/")
                        return
        except OSError:
            unreadable.append(folder)
    found.links += links
    found.unreadable += unreadable


def _is_link(entry: os.DirEntry[str]) -> bool:
    # pnpm makes junctions on Windows. ripgrep takes them for links, and is_junction needs Python 3.12.
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return entry.is_symlink()
