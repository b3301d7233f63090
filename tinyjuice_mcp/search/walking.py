"""Which files a search may see: those inside the roots that no ignore file, glob or credential rule leaves out.

ripgrep is never told to follow links, since it would leave the roots and repeat files. Each link is checked here, and
one that leads to something new is given to ripgrep by name.
"""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.search import Reason
from tinyjuice_mcp.runtime import Context
from tinyjuice_mcp.search import globs
from tinyjuice_mcp.search.areas import Area, Rules, Tree, check_file_count, list_chosen, list_names, names_under
from tinyjuice_mcp.search.checkouts import repeated_checkouts
from tinyjuice_mcp.search.surveying import VERSION_CONTROL, Survey, survey
from tinyjuice_mcp.system.ripgrep import Watch
from tinyjuice_mcp.system.workspace import Workspace

_PRUNED_FILES = 100  # a command line is limited


def walk(context: Context, start: Path | None, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> Tree:
    """The files under `start`, or under every root."""
    workspace, watch = context.workspace, Watch(context.check_cancelled)
    walker = _Walker(workspace, watch, globs.choosing(include), globs.refusing(include, exclude))
    for place in [start] if start else workspace.roots:
        walker.add_place(place)
    # Links come last, so that a file keeps its own path when it has one here.
    while walker.waiting and not watch.expired():
        walker.follow(*walker.waiting.pop(0))
    return walker.tree


class _Walker:
    def __init__(self, workspace: Workspace, watch: Watch, wanted: tuple[str, ...], unwanted: tuple[str, ...]) -> None:
        self.workspace, self.watch, self.wanted, self.unwanted = workspace, watch, wanted, unwanted
        self.ruled_out = Reason.IGNORED_OR_EXCLUDED if unwanted else Reason.IGNORED
        self.tree = Tree(workspace.require_roots()[0], watch)
        self.waiting: list[tuple[Area, list[str]]] = []
        """Links still to follow, with the area that they were found in."""
        self.met_links: set[Path] = set()
        self.shown_as: dict[str, str] = {}
        """By real path, the folders walked and the files reached through links."""

    def add_place(self, place: Path) -> None:
        root = place if place in self.workspace.roots else self.workspace.root_of(place)
        assert root
        self._check_place(place, root)
        target = place.relative_to(root).as_posix()
        whole = self._area(root, place)
        ignored = [target] if place.is_dir() and Rules(whole, [target], self.watch).ignored_part(target) else []
        for area, names in list_chosen(replace(whole, targets=(target,)), ignored, self.unwanted, self.watch):
            found = survey(area, names, self.watch)
            copies = repeated_checkouts(root, target, names, found.checkouts, self.workspace)
            self.tree.skipped[Reason.COPY].update(area.prefix + copy for copy in copies)
            shown = (posixpath.normpath(area.prefix + folder) for folder in found.folders)
            self.shown_as.update((folder, folder) for folder in shown)
            area, chosen = self._choose(area, names, found, tuple(f"{copy}/" for copy in copies))
            self.tree.areas.append(replace(area, options=(*area.options, *globs.pruning(copies))))
            self.tree.files.update((area.prefix + name, name) for name in chosen)

    def follow(self, home: Area, links: list[str]) -> None:
        destinations = dict(self._destinations(home, links))
        ignored = set()
        for root in self.workspace.roots:
            held = [link for link, path in destinations.items() if self.workspace.root_of(path) == root]
            inside = {link: destinations[link].relative_to(root).as_posix() for link in held}
            rules = Rules(self._area(root, root), inside.values(), self.watch)
            for link, name in inside.items():
                if rules.excludes(name):
                    del destinations[link]
                elif rules.ignored_part(name):
                    ignored.add(link)
        fresh = replace(self._area(home.root, home.root), targets=tuple(destinations))
        for area, names in list_chosen(fresh, ignored, self.unwanted, self.watch):
            self._add_linked(area, names, destinations)

    def _destinations(self, home: Area, links: list[str]) -> Iterator[tuple[str, Path]]:
        """The links worth listing. The others are recorded as aliases or as skipped."""
        rules, taken = Rules(home, links, self.watch), dict[str, str]()
        # ripgrep holds no glob against a file that it is given by name.
        choice = Rules(home.with_options(*self.wanted), links, self.watch) if self.wanted else rules
        for link in sorted(links, key=lambda link: (link.count("/"), link)):
            if self.watch.expired():
                return
            path, shown = home.root / link, home.prefix + link
            place = Path(os.path.realpath(path.parent), path.name)
            if place in self.met_links or rules.excludes(link):
                continue
            self.met_links.add(place)
            if part := rules.ignored_part(link):
                self.tree.skipped[self.ruled_out].add(home.prefix + part)
                continue
            if choice.excludes(link) and not path.is_dir():
                continue
            destination = _destination_of(path, self.workspace)
            if isinstance(destination, Reason):
                self.tree.skipped[destination].add(shown)
                continue
            real = self.workspace.display(destination)
            known = self._shown(real) or taken.get(real)
            is_upward = place.is_relative_to(destination)
            # A glob may choose by the link's path what it passed over in the folder itself.
            if known and (is_upward or not (self.wanted and destination.is_dir())):
                self.tree.aliases[shown] = known
            elif is_upward:
                self.tree.skipped[Reason.LINK_UPWARD].add(shown)
            else:
                taken[real] = shown
                yield link, destination

    def _add_linked(self, area: Area, names: list[str], destinations: Mapping[str, Path]) -> None:
        found = survey(area, names, self.watch)
        area, chosen = self._choose(area, names, found)
        # Output for a credential file is dropped anyway. This keeps ripgrep from opening one.
        hidden = [name for name in names if self.workspace.hides(name)]
        area = replace(area, options=(*area.options, *globs.pruning(hidden[:_PRUNED_FILES])))
        folders, useful = sorted(f"{folder}/" for folder in found.folders), []
        for link in area.targets:
            top, count = self.workspace.display(destinations[link]), len(self.tree.files)
            for folder in names_under(link, folders):
                self.shown_as.setdefault(posixpath.normpath(top + folder[len(link) :]), area.prefix + folder[:-1])
            for name in names_under(link, chosen):
                if not self._shown(real := posixpath.normpath(top + name[len(link) :])):
                    self.shown_as[real] = area.prefix + name
                    self.tree.files[area.prefix + name] = name
            if len(self.tree.files) > count:
                useful.append(link)
        check_file_count(len(self.tree.files))
        self.tree.areas.append(replace(area, targets=tuple(useful)))

    def _choose(
        self, area: Area, names: list[str], found: Survey, copies: tuple[str, ...] = ()
    ) -> tuple[Area, list[str]]:
        """The names to search, and the area that searches them. The rest of what was found is queued or recorded."""

        def skip(reason: Reason, paths: list[str]) -> None:
            self.tree.skipped[reason].update(area.prefix + path for path in paths if not path.startswith(copies))

        if links := [link for link in found.links if not link.startswith(copies)]:
            self.waiting.append((area, links))
        rules = Rules(area, found.unreadable, self.watch)
        unreadable = [each for each in found.unreadable if not rules.ignored_part(each) and not rules.excludes(each)]
        unlisted = found.unlisted + [f"{each}/" for each in found.unreadable if each not in unreadable]
        if self.wanted:
            # ripgrep lets a glob override ignore files, so a glob may only choose among the files found without it.
            area = area.with_options(*self.wanted)
            matching = set(list_names(area, self.watch))
            names = [name for name in names if name in matching]
            unlisted = [path for path in unlisted if path in matching or path.endswith("/")]
        hidden = {path for path in (*names, *unlisted) if self.workspace.hides(path)}
        odd = {name for name in names if "\n" in name}  # such a name could pose as a row of the result
        skip(self.ruled_out, [path for path in unlisted if path not in hidden])
        skip(Reason.CREDENTIAL, list(hidden))
        skip(Reason.ODD_NAME, list(odd))
        skip(Reason.UNREADABLE, [f"{folder}/" for folder in unreadable])
        skip(Reason.NOT_A_FILE, found.special)
        if hidden or odd or copies:
            names = [name for name in names if name not in hidden and name not in odd and not name.startswith(copies)]
        return area, names

    def _shown(self, real: str) -> str | None:
        return real if real in self.tree.files else self.shown_as.get(real)

    def _area(self, root: Path, place: Path) -> Area:
        """All of the root, with the options that suit `place`."""
        options = ["--hidden", *self.unwanted, *(f"--glob=!{name}" for name in VERSION_CONTROL)]
        # Inside a repository this option would also apply the ignore files above the repository.
        if not any(os.path.lexists(folder / ".git") for folder in (place, *place.parents)):
            options.append("--no-require-git")
        prefix = "" if root == self.tree.base else self.workspace.display(root).rstrip("/") + "/"
        return Area(root, (".",), prefix, tuple(options))

    def _check_place(self, place: Path, root: Path) -> None:
        if not root.is_dir():
            raise InputError(f"The root {root} is not a folder. The user can set another with --root.")
        if _is_version_control(place, root):
            raise InputError(f"{self.workspace.display(place)} is version control data, which is not searched.")
        if not place.is_dir() and not place.is_file():
            raise InputError(f"{self.workspace.display(place)} is not a regular file or a folder.")


def _destination_of(link: Path, workspace: Workspace) -> Path | Reason:
    """The regular file or folder that a link leads to, or the reason not to follow it."""
    path = Path(os.path.realpath(link))
    root = workspace.root_of(path)
    if root is None:
        return Reason.LINK_OUTSIDE
    try:
        link.stat()  # realpath gives an answer even for a loop
    except OSError as error:
        return Reason.UNREADABLE if isinstance(error, PermissionError) else Reason.LINK_BROKEN
    if _is_version_control(path, root):
        return Reason.VERSION_CONTROL
    if not path.is_dir() and (workspace.hides(path.name) or workspace.hides(link.name)):
        return Reason.CREDENTIAL
    return path if path.is_dir() or path.is_file() else Reason.NOT_A_FILE


def _is_version_control(path: Path, root: Path) -> bool:
    return any(part.lower() in VERSION_CONTROL for part in path.relative_to(root).parts)
