"""What TinyJuice writes in a host's files, and how to find it there again."""

import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from tinyjuice import InputError
from tinyjuice_mcp.hook.locations import launcher
from tinyjuice_mcp.installers.config_file import ConfigFile, Keys
from tinyjuice_mcp.installers.hosts import Host

SERVER_NAME = "tinyjuice"
SERVER_FLAGS = ("--root", "--allow-host", "--allow-shell")  # those that installing can write
HOOK_MATCHERS = {"PostToolUse": "^(Bash|Grep|mcp__.*)$", "PreToolUse": "Bash"}

_OUR_PROGRAM = re.compile(r"(?:^|[/\\])tinyjuice(?:\.exe|_mcp)?$")


def server_keys(host: Host) -> Keys:
    return host.servers_key, SERVER_NAME


def find_server(file: ConfigFile, host: Host) -> list[Keys]:
    return [] if file.get(server_keys(host)) is None else [server_keys(host)]


def with_server(file: ConfigFile, host: Host, flags: Sequence[str], default_flags: Sequence[str]) -> ConfigFile:
    """An existing entry keeps what the user added to it, such as `env`, and its flags.

    New `flags` replace those that installing can write, and leave the others.
    """
    keys = server_keys(host)
    existing = file.get(keys)
    if existing is not None and not (isinstance(existing, dict) and "command" in existing):
        raise InputError(f'{file.path} already has a different kind of server named "{SERVER_NAME}".')
    kept = server_flags(existing) if existing else []
    command, *arguments = launcher()
    arguments += ["serve", *([*flags, *_added_by_hand(kept)] if flags else kept or default_flags)]
    entry = ({"type": "stdio"} if host.names_transport else {}) | {"command": command, "args": arguments}
    if existing is None:
        return file.put(keys, entry)
    for key, value in entry.items():
        file = file.put((*keys, key), value)
    return file


def _added_by_hand(flags: Sequence[str]) -> list[str]:
    words, is_by_hand = [], False
    for word in flags:
        if word.startswith("--"):
            is_by_hand = word.partition("=")[0] not in SERVER_FLAGS
        if is_by_hand:
            words.append(word)
    return words


def flag_values(flags: Sequence[str], name: str) -> list[str]:
    words = [part for word in flags for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return [value for flag, value in pairwise(words) if flag == name]


def server_argv(entry: dict[str, Any]) -> list[str]:
    arguments = entry.get("args")
    return [str(word) for word in (entry["command"], *(arguments if isinstance(arguments, list) else []))]


def server_flags(entry: dict[str, Any]) -> list[str]:
    argv = server_argv(entry)
    starts = [place for place, word in enumerate(argv) if word == "serve" or word.endswith("tinyjuice-mcp")]
    return argv[starts[0] + 1 :] if starts else []


def find_hooks(file: ConfigFile) -> list[Keys]:
    """A matcher group that holds only our hook, or else our hook within a group that the user shares."""
    found: list[Keys] = []
    events = file.get(("hooks",))
    for event, groups in events.items() if isinstance(events, dict) else ():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for place, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if hook_flags(hook) is not None:
                    found.append(("hooks", event, number, *(() if hooks == [hook] else ("hooks", place))))
    return found


def installed_hooks(file: ConfigFile) -> dict[str, Keys]:
    """The place of our hook itself, by event."""
    return {str(keys[1]): keys if "hooks" in keys[1:] else (*keys, "hooks", 0) for keys in find_hooks(file)}


def with_hooks(file: ConfigFile, *, after_tools: bool, prefixes: Sequence[str]) -> ConfigFile:
    """Hooks that are already there stay, and are pointed at this installation."""
    installed = installed_hooks(file)
    wanted = {event: hook_flags(file.get(keys)) or [] for event, keys in installed.items()}
    if after_tools:
        wanted.setdefault("PostToolUse", [])
    if prefixes:
        wanted["PreToolUse"] = [word for prefix in prefixes for word in ("--rewrite", prefix)]
    for event, flags in wanted.items():
        argv = [*launcher(), "hook", *flags]
        hook = _hook(argv)
        if event in installed:
            if hook_argv(file.get(installed[event]))[-len(argv) :] == argv:
                continue  # and whatever the user put before it, such as a variable, stays
            for key, value in hook.items():
                file = file.put((*installed[event], key), value)
            if "args" not in hook and file.get((*installed[event], "args")) is not None:
                file = file.drop((*installed[event], "args"))
        else:
            groups = file.get(("hooks", event))
            end = len(groups) if isinstance(groups, list) else 0
            file = file.put(("hooks", event, end), {"matcher": HOOK_MATCHERS[event], "hooks": [hook]})
    return file


def hook_argv(hook: Any) -> list[str]:
    if isinstance(hook, dict) and isinstance(hook.get("command"), str):
        with suppress(ValueError):
            return server_argv(hook) if "args" in hook else shlex.split(hook["command"])
    return []


def hook_flags(hook: Any) -> list[str] | None:
    """None for a hook that is not ours."""
    argv = hook_argv(hook)
    for place, word in enumerate(argv[:-1]):
        if _OUR_PROGRAM.search(word) and argv[place + 1] == "hook":
            return argv[place + 2 :]
    return None


def _hook(argv: list[str]) -> dict[str, Any]:
    # On Windows the shell may be Git Bash or PowerShell, which quote differently, so no shell is used.
    if sys.platform == "win32":
        return {"type": "command", "command": argv[0], "args": argv[1:]}
    return {"type": "command", "command": shlex.join(argv)}
