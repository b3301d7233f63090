"""What TinyJuice writes in a host's files, and how to find it there again."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from tinyjuice import InputError
from tinyjuice_mcp.installers.commands import Hook, is_our_server, our_hook, seems_to_run, server_flags
from tinyjuice_mcp.installers.config_file import ConfigFile, Keys
from tinyjuice_mcp.installers.hosts import Host
from tinyjuice_mcp.system.locations import launcher

SERVER_NAME = "tinyjuice"
SERVER_FLAGS = ("--root", "--allow-host", "--allow-shell")  # those that installing can write
HOOK_MATCHERS = {"PostToolUse": "^(Bash|Grep|mcp__.*)$", "PreToolUse": "Bash"}

_WRITTEN_KEYS = {"type", "command", "args", "matcher", "hooks"}


def server_keys(host: Host) -> Keys:
    return host.servers_key, SERVER_NAME


def find_server(file: ConfigFile, host: Host) -> list[Keys]:
    return [server_keys(host)] if is_our_server(file.get(server_keys(host))) else []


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
    if existing is None:
        return file.put(keys, entry)
    for key, value in entry.items():
        file = file.put((*keys, key), value)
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


def has_user_keys(file: ConfigFile, keys: Keys) -> bool:
    """Whether the user has added to this entry of ours, as with `env` or `timeout`."""
    entry = file.get(keys)
    hooks = entry["hooks"] if "command" not in entry else []
    return any(each.keys() - _WRITTEN_KEYS for each in (entry, *hooks))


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


def with_hooks(file: ConfigFile, *, after_tools: bool, prefixes: Sequence[str]) -> ConfigFile:
    """Our hooks that are already there stay, and are pointed at this installation."""
    wanted: dict[str, list[str]] = {"PostToolUse": []} if after_tools else {}
    rewrites = _repeated("--rewrite", prefixes)
    if rewrites:
        wanted["PreToolUse"] = rewrites
    for keys, hook in installed_hooks(file).items():
        event = str(keys[1])
        wanted.pop(event, None)
        argv = [*launcher(), "hook", *(rewrites if rewrites and event == "PreToolUse" else hook.flags)]
        if argv != hook.argv:
            for key, value in _hook_command(argv, hook.assignments, has_args="args" in file.get(keys)).items():
                file = file.put((*keys, key), value)
    for event, flags in wanted.items():
        groups = file.get(("hooks", event))
        end = len(groups) if isinstance(groups, list) else 0
        entry = {"type": "command"} | _hook_command([*launcher(), "hook", *flags])
        file = file.put(("hooks", event, end), {"matcher": HOOK_MATCHERS[event], "hooks": [entry]})
    return file


def _hook_command(argv: list[str], assignments: str = "", *, has_args: bool = False) -> dict[str, Any]:
    # On Windows the shell may be Git Bash or PowerShell, which quote differently, so no shell is used.
    if has_args or (sys.platform == "win32" and not assignments):
        return {"command": argv[0], "args": argv[1:]}
    return {"command": assignments + shlex.join(argv)}
