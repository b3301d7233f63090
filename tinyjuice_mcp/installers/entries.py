"""What TinyJuice writes in a host's files, and how to find it there again."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import Any

from tinyjuice import InputError
from tinyjuice_mcp.installers.commands import Hook, is_our_server, our_hook, seems_to_run, server_flags
from tinyjuice_mcp.installers.config_file import ConfigFile, Keys
from tinyjuice_mcp.installers.hosts import CLAUDE_CODE, Host
from tinyjuice_mcp.system.locations import launcher

SERVER_NAME = "tinyjuice"
SERVER_FLAGS = ("--root", "--allow-host", "--allow-shell")  # those that installing can write
SKIM_FLAG = "--skim-reads"

_EARLIER_MATCHER = "^(Bash|Grep|mcp__.*)$"  # Claude Code's, from before the hook saw reads
_WRITTEN_KEYS = {"type", "command", "args", "matcher", "hooks"}


def server_keys(host: Host) -> Keys:
    return host.servers_key, SERVER_NAME


def find_server(file: ConfigFile, host: Host) -> list[Keys]:
    if not is_our_server(file.get(server_keys(host))):
        return []
    # The server comes first: entries are removed from the last, and without the server none is found.
    return [server_keys(host), *((key,) for key, value in host.file_defaults.items() if file.get((key,)) == value)]


def with_server(file: ConfigFile, host: Host, flags: Sequence[str], default_flags: Sequence[str]) -> ConfigFile:
    """An existing entry keeps what the user added to it, such as `env`, and its flags.

    New `flags` replace those that installing can write, and leave the others. A command that the user has wrapped
    around the server stays. Raises InputError if flags would have to go into it, or if another server has our name.
    """
    keys = server_keys(host)
    existing = file.get(keys)
    if existing is not None and not is_our_server(existing):
        if not seems_to_run("serve", existing):
            raise InputError(f'{file.path} already has a different kind of server named "{SERVER_NAME}".')
        if flags:
            raise InputError(
                f'In {file.path}, "{SERVER_NAME}" is a command of your own, so its flags are yours to set.'
            )
        return file
    kept = server_flags(existing) or []
    command, *arguments = launcher()
    new_flags = [*flags, *_added_by_hand(kept)] if flags else kept or default_flags
    entry: dict[str, Any] = {"type": "stdio"} if host.names_transport else {}
    entry |= {"command": command, "args": [*arguments, "serve", *new_flags]}
    entry |= {key: value for key, value in host.server_defaults.items() if key not in (existing or {})}
    if existing is None:
        file = file.put(keys, entry)
    for key, value in entry.items():
        file = file.put((*keys, key), value)
    for key, value in host.file_defaults.items():
        if file.get((key,)) is None:
            file = file.put((key,), value)
    return file


def written_flags(roots: Sequence[str], private_hosts: Sequence[str], *, allow_shell: bool) -> list[str]:
    flags = _repeated("--root", roots) + _repeated("--allow-host", private_hosts)
    return [*flags, "--allow-shell"] if allow_shell else flags


def _repeated(flag: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _added_by_hand(flags: Sequence[str]) -> list[str]:
    words = []
    is_by_hand = False
    for word in flags:
        if word.startswith("--"):
            is_by_hand = word.partition("=")[0] not in SERVER_FLAGS
        if is_by_hand:
            words.append(word)
    return words


def flag_values(flags: Sequence[str], name: str) -> list[str]:
    words = [part for word in flags for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return [value for flag, value in pairwise(words) if flag == name]


def has_user_keys(file: ConfigFile, keys: Keys, host: Host) -> bool:
    """Whether the user has added to this entry of ours, as with `env` or `timeout`."""
    entry = file.get(keys)
    if not isinstance(entry, dict):
        return False
    hooks = entry["hooks"] if "command" not in entry else []
    written = _WRITTEN_KEYS | {key for key, value in host.server_defaults.items() if entry.get(key) == value}
    return any(each.keys() - written for each in (entry, *hooks))


def _every_hook(file: ConfigFile) -> Iterator[tuple[Keys, Any]]:
    events = file.get(("hooks",))
    for event, groups in events.items() if isinstance(events, dict) else ():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for place, entry in enumerate(hooks if isinstance(hooks, list) else ()):
                yield ("hooks", event, number, "hooks", place), entry


def installed_hooks(file: ConfigFile) -> dict[Keys, Hook]:
    """By place, in which the second key is the event."""
    return {keys: hook for keys, entry in _every_hook(file) if (hook := our_hook(entry))}


def wrapped_hooks(file: ConfigFile) -> list[Keys]:
    """The user's own hooks that seem to run ours."""
    return [keys for keys, entry in _every_hook(file) if not our_hook(entry) and seems_to_run("hook", entry)]


def find_hooks(file: ConfigFile) -> list[Keys]:
    """A matcher group that holds only our hook, or else our hook within a group that holds something of the user's."""
    found = []
    for keys in installed_hooks(file):
        group = file.get(keys[:-2])
        is_shared = len(group["hooks"]) > 1 or group.keys() - _WRITTEN_KEYS
        found.append(keys if is_shared else keys[:-2])
    return found


def has_earlier_matcher(file: ConfigFile, keys: Keys) -> bool:
    """Whether installing with --hook would widen this hook's matcher. One that it shares is the user's."""
    group = file.get(keys[:-2])
    return group.get("matcher") == _EARLIER_MATCHER and len(group["hooks"]) == 1


def with_hooks(
    file: ConfigFile, host: Host, *, after_tools: bool, skim_reads: bool, prefixes: Sequence[str]
) -> ConfigFile:
    """Our hooks that are already there stay, with their flags, and are pointed at this installation."""
    wanted: dict[str, list[str]] = {event: [] for event in host.hook_matchers} if after_tools else {}
    if skim_reads:
        wanted[next(iter(host.hook_matchers))] = [SKIM_FLAG]
    if prefixes:
        wanted["PreToolUse"] = _repeated("--rewrite", prefixes)
    matchers = host.hook_matchers | {"PreToolUse": "Bash"}
    installed = installed_hooks(file)
    for keys, hook in installed.items():
        argv = [*launcher(), "hook", *(wanted.get(str(keys[1])) or hook.flags)]
        if argv != hook.argv:
            for key, value in _hook_command(host, argv, hook.assignments, has_args="args" in file.get(keys)).items():
                file = file.put((*keys, key), value)
        if after_tools and has_earlier_matcher(file, keys):
            file = file.put((*keys[:-2], "matcher"), matchers.get(str(keys[1]), _EARLIER_MATCHER))
    for event, flags in wanted.items():
        if not any(keys[1] == event for keys in installed):
            groups = file.get(("hooks", event))
            end = len(groups) if isinstance(groups, list) else 0
            entry = {"type": "command"} | _hook_command(host, [*launcher(), "hook", *flags])
            file = file.put(("hooks", event, end), {"matcher": matchers[event], "hooks": [entry]})
    return file


def _hook_command(host: Host, argv: list[str], assignments: str = "", *, has_args: bool = False) -> dict[str, Any]:
    # On Windows the shell may be Git Bash, cmd or PowerShell, which quote differently.
    is_shell_unknown = sys.platform == "win32" and not assignments
    if has_args or (is_shell_unknown and host is CLAUDE_CODE):
        return {"command": argv[0], "args": argv[1:]}
    if is_shell_unknown:
        argv = [PureWindowsPath(argv[0]).as_posix(), *argv[1:]]
        if shlex.quote(argv[0]) != argv[0]:
            raise InputError(f"{host.title} cannot start a hook at {argv[0]}. Install in a folder with a plain name.")
    return {"command": assignments + shlex.join(argv)}
