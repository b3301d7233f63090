"""Plan an install or uninstall as changes to files, then make them.

A file's backup is the file as it was before TinyJuice was in it. While nothing else has changed since, uninstalling
puts those very bytes back, and deletes a file that installing made.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tinyjuice import InputError
from tinyjuice_mcp.installers import entries
from tinyjuice_mcp.installers.config_file import ConfigFile, Keys, read_bytes
from tinyjuice_mcp.installers.hosts import CLAUDE_CODE, Host
from tinyjuice_mcp.installers.writing import write_backup, write_config
from tinyjuice_mcp.system.caller import Caller

Find = Callable[[ConfigFile], list[Keys]]
Edit = Callable[[ConfigFile], ConfigFile]

_MAY_HOLD_SECRETS = ("env", "headers", "http_headers", "url")


@dataclass(frozen=True, slots=True)
class Change:
    """For each content, None means that there is no such file."""

    path: Path
    before: bytes | None
    after: bytes | None
    backup: bytes | None
    snippet: str = ""
    """Our own entries, to show: the rest of the file may hold secrets."""


def backup_path(path: Path) -> Path:
    return path.with_name(path.name + ".tinyjuice-backup")


def plan_install(
    host: Host,
    project: Path | None,
    caller: Caller,
    flags: Sequence[str],
    *,
    hook: bool,
    prefixes: Sequence[str],
    skim_reads: bool = False,
) -> list[Change]:
    # Claude Code names its project to every server, and a fixed root would be wrong in its worktrees.
    project_root = ["--root", str(project)] if project and host is not CLAUDE_CODE else []
    if flags and "--root" not in flags:
        flags = [*project_root, *flags]
    add_server = partial(entries.with_server, host=host, flags=flags, default_flags=project_root)
    add_hooks = partial(entries.with_hooks, host=host, after_tools=hook, skim_reads=skim_reads, prefixes=prefixes)
    edits: dict[Path, list[Edit]] = {host.file(project, caller): [add_server]}
    if host.hook_matchers and (hook or prefixes or mentions_us(host.hooks_file(project, caller))):
        edits.setdefault(host.hooks_file(project, caller), []).append(add_hooks)
    finders = _finders(host, project, caller)
    return [_adding(path, finders[path], partial(_edited, edits=each)) for path, each in edits.items()]


def plan_uninstall(host: Host, project: Path | None, caller: Caller, *, only_hooks: bool) -> list[Change]:
    finders = _finders(host, project, caller)
    removed: dict[Path, Find] = {host.hooks_file(project, caller): entries.find_hooks} if only_hooks else finders
    return [_removing(path, host, find, finders[path]) for path, find in removed.items() if mentions_us(path)]


def _finders(host: Host, project: Path | None, caller: Caller) -> dict[Path, Find]:
    """For each of the host's files, how to find all that is ours in it."""
    servers, find_server = host.file(project, caller), partial(entries.find_server, host=host)
    if not host.hook_matchers:
        return {servers: find_server}
    if (hooks := host.hooks_file(project, caller)) == servers:
        return {servers: lambda file: find_server(file) + entries.find_hooks(file)}
    return {servers: find_server, hooks: entries.find_hooks}


def _edited(file: ConfigFile, edits: Sequence[Edit]) -> ConfigFile:
    for edit in edits:
        file = edit(file)
    return file


def entries_left_alone(host: Host, changes: Sequence[Change]) -> list[str]:
    """Where the user's own entries are that could be taken for ours. Their commands may hold secrets."""
    places = []
    for change in changes:
        file = ConfigFile.of(change.path, change.before)
        if file.get(entries.server_keys(host)) is not None and not entries.find_server(file, host):
            places.append(f"{host.servers_key}.{entries.SERVER_NAME} in {change.path}")
        places += [f"hooks.{keys[1]} in {change.path}" for keys in entries.wrapped_hooks(file)]
    return list(dict.fromkeys(places))


def apply(change: Change) -> None:
    path, backup = change.path, backup_path(change.path)
    if read_bytes(path) != change.before:
        raise InputError(f"{path} changed just now. Close its host and run this again.")
    try:
        if change.backup is not None:
            write_backup(backup, change.backup, of=path)
        if change.after is None:
            path.unlink()
        else:
            write_config(path, change.after)
        if change.backup is None:
            backup.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(_with_snippet(f"{path} cannot be written: {error.strerror}.", change.snippet)) from error
    if change.after is None and path.parent.name.startswith("."):
        with suppress(OSError):
            path.parent.rmdir()  # only if it is empty


def _adding(path: Path, find: Find, edit: Edit) -> Change:
    try:
        before = read_bytes(path)
        file = ConfigFile.of(path, before)
        edited = edit(file)
        if edited == file:
            return Change(path, before, before, None)
        _require_writable(path)
    except InputError as error:
        raise InputError(_with_snippet(str(error), edit(ConfigFile(path)).text)) from error
    backup = read_bytes(backup_path(path))
    untouched = find(file) and _is_only_addition(file, backup, find)
    return Change(path, before, edited.content, backup if untouched else before, _ours(edited, find))


def _removing(path: Path, host: Host, find: Find, find_all: Find) -> Change:
    """`find` gives what is to go, and `find_all` also what of ours may stay."""
    before, backup = read_bytes(path), read_bytes(backup_path(path))
    try:
        file = ConfigFile.of(path, before)
        if not find(file):
            return Change(path, before, before, None)
        _require_writable(path)
        # What the user added to our entry, such as a key in `env`, goes with it, and so needs a backup.
        needs_backup = any(entries.has_user_keys(file, keys, host) for keys in find(file))
        is_linked = path.is_symlink() or path.stat().st_nlink > 1  # if deleted, it would live on with our entry
        is_untouched = not needs_backup and _is_only_addition(file, backup, find_all)
        if is_untouched and find(file) == find_all(file) and (backup is not None or not is_linked):
            return Change(path, before, backup, None, _ours(file, find))
        edited, earlier = file, ConfigFile(path)
        with suppress(InputError):  # a backup that cannot be parsed tells nothing
            earlier = ConfigFile.of(path, backup)
        while found := find(edited):
            edited = _without(edited, found[-1], earlier)
    except InputError as error:
        raise InputError(f"{error} Nothing was changed. Remove its tinyjuice entries by hand.") from error
    keeps_backup = is_untouched and find_all(edited)  # for when the rest goes
    return Change(path, before, edited.content, backup if keeps_backup else before, _ours(file, find))


def _without(file: ConfigFile, keys: Keys, earlier: ConfigFile) -> ConfigFile:
    """Also drops the containers that installing made, once they hold nothing, not even a comment."""
    file = file.drop(keys)
    if isinstance(keys[-1], int) and keys[-2] == "hooks":
        return file  # the group is the user's, and is not valid without its list
    while (keys := keys[:-1]) and file.get(keys) in ({}, []) and earlier.get(keys) is None:
        pruned = file.drop(keys)
        if pruned.comments != file.comments:
            break
        file = pruned
    return file


def _is_only_addition(file: ConfigFile, backup: bytes | None, find: Find) -> bool:
    """Whether `file` is exactly its backup plus our entries."""
    try:
        rebuilt = ConfigFile.of(file.path, backup)
        if find(rebuilt):
            return False
        for keys in find(file):
            rebuilt = rebuilt.put(keys, file.get(keys))
    except (InputError, IndexError):
        return False
    return rebuilt.content == file.content


def _ours(file: ConfigFile, find: Find) -> str:
    shown = ConfigFile(file.path)
    for keys in find(file):
        if isinstance(entry := file.get(keys), dict):
            entry = {key: value for key, value in entry.items() if key not in _MAY_HOLD_SECRETS}
        shown = shown.put(tuple(0 if isinstance(key, int) else key for key in keys), entry)
    return shown.text


def mentions_us(path: Path) -> bool:
    """So that a file which we have no reason to edit is not refused for its faults."""
    return entries.SERVER_NAME.encode() in (read_bytes(path) or b"")


def _require_writable(path: Path) -> None:
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"{path} is read-only.")


def _with_snippet(problem: str, snippet: str) -> str:
    return f"{problem} It was left as it is. Mend that and run this again, or merge this into it by hand:\n\n{snippet}"
