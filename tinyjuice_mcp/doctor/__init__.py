"""Check the config, the store and each installation, and name one repair command for each problem."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tinyjuice import InputError, StoreError, TinyJuiceError
from tinyjuice_mcp.doctor.trials import TrialError, try_hook, try_server
from tinyjuice_mcp.installers import commands, entries
from tinyjuice_mcp.installers.changes import mentions_us
from tinyjuice_mcp.installers.config_file import ConfigFile, read_bytes
from tinyjuice_mcp.installers.hosts import CLAUDE_CODE, CLAUDE_DESKTOP, HOSTS, Host, claude_settings_file
from tinyjuice_mcp.installers.writing import is_root
from tinyjuice_mcp.runtime import Runtime, rule_files
from tinyjuice_mcp.runtime.config import Settings, config_path, load_settings, store_path
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import launcher

_INSTALLED_FLAGS = {*entries.SERVER_FLAGS, "--rewrite"}
_NOT_STARTED = "a command of your own that names tinyjuice, so it was not started"
_STORE_PROBE = "tinyjuice doctor wrote this to check the store.\n"


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    detail: str
    repair: str = ""
    """A command. Empty when all is well."""


def examine(hosts: Sequence[Host], caller: Caller, store: str | None, *, trust_project: bool) -> Iterator[Finding]:
    """With no `hosts`, all of them."""
    config = config_path(caller)
    try:
        settings = load_settings({"store": store} if store else {}, caller)
    except InputError as error:
        yield Finding("config", str(error), _edit(config, caller))
        return  # no server would start, and each would report the same fault
    exists = caller.absolute(config).exists()
    yield Finding("config", str(config) if exists else f"{config} does not exist, so the defaults apply")
    folder = caller.folder("working")
    for path, root in rule_files.every_file(caller, [folder]).items():
        try:
            rule_files.read_rule_file(path, root)
        except InputError as error:
            yield Finding("rules", f"{path} is skipped: {error}", _edit(path, caller))
    yield _store("store", settings, caller)
    found = False
    for host in hosts or HOSTS.values():
        in_project = host.project_file and host.file(folder, caller) != host.file(None, caller)
        for project in (None, folder) if in_project else (None,):
            for finding in _Installation(host, project, caller, settings, trust_project).findings():
                found = True
                yield finding
    if not found:
        present = (host for host in HOSTS.values() if host.file(None, caller).exists())
        host = hosts[0] if hosts else next(present, CLAUDE_CODE)
        detail = f"not installed in {host.title if hosts else 'any host'}"
        yield _Installation(host, None, caller, settings, trust_project).install_needed("hosts", detail)


def _store(subject: str, settings: Settings, caller: Caller) -> Finding:
    path = store_path(settings, caller)
    if path is None:
        return Finding(subject, "in memory, so tokens end with the server that gave them")
    if is_root() and next(each for each in (path, *path.parents) if each.exists()).stat().st_uid != 0:
        # Whatever root made there would lock its owner out.
        return Finding(subject, f"{path} is another user's, so it was not opened. To check it, run this as that user")
    store = Runtime({"store": str(path)}, caller).store
    try:
        store.get(store.put(_STORE_PROBE).token)
    except StoreError as error:
        return Finding(subject, f"{path}: {error}", _store_repair(path, str(error), caller))
    return Finding(subject, f"wrote and read {path}")


def _store_repair(path: Path, problem: str, caller: Caller) -> str:
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    blocker = next((each for each in (nearest, nearest.parent) if not os.access(each, os.W_OK)), None)
    if blocker and sys.platform != "win32" and blocker.stat().st_uid == os.getuid():
        return _command("chmod", "u+rwX", blocker)
    if "purge" in problem:
        return _command("tinyjuice", "store", "purge", "--store", path)
    if path.is_file() and path.parent == caller.folders.get("data") and "locked" not in problem:
        return _command("move" if sys.platform == "win32" else "mv", path, f"{path}.old")
    return _edit(config_path(caller), caller)


@dataclass(frozen=True, slots=True)
class _Installation:
    host: Host
    project: Path | None
    caller: Caller
    settings: Settings
    trust_project: bool

    def findings(self) -> Iterator[Finding]:
        checks = [(self.host.file(self.project, self.caller), self._server)]
        if self.host is CLAUDE_CODE and (self.project is None or self.project != self.caller.folders.get("home")):
            checks.append((claude_settings_file(self.project, self.caller), self._hooks))
        for path, check in checks:
            try:
                if mentions_us(path):
                    yield from check(ConfigFile.of(path, read_bytes(path)))
            except TinyJuiceError as error:
                yield Finding(self._subject(), str(error), _edit(path, self.caller))

    def install_needed(self, subject: str, detail: str) -> Finding:
        path = self.host.file(self.project, self.caller)
        if self._server_in(path) is not None:  # then installing would refuse
            return Finding(subject, f"{detail}, and another server has the name tinyjuice", _edit(path, self.caller))
        return Finding(subject, detail, self._install())

    def _server(self, file: ConfigFile) -> Iterator[Finding]:
        entry = file.get(entries.server_keys(self.host))
        subject, argv, flags = self._subject(), commands.entry_argv(entry), commands.server_flags(entry)
        if flags is None:
            if commands.seems_to_run("serve", entry):
                yield Finding(subject, _NOT_STARTED)
            return
        if not isinstance(written := entry.get("env") or {}, dict):
            raise InputError(f"In {file.path}, the env of {entries.SERVER_NAME} is not an object.")
        variables = {name: str(value) for name, value in written.items()}

        def repair(*new_flags: str) -> str:
            is_ours = commands.is_our_server(entry)  # installing leaves a wrapper as it is
            return self._install(*new_flags) if is_ours else _edit(file.path, self.caller)

        if refusal := self._cannot_run(subject, argv, "serve", variables, repair()):
            yield refusal
            return
        roots = entries.flag_values(flags, "--root")
        here = [str(self.caller.folder("working"))]
        if missing := [root for root in roots if "${" not in root and not self.caller.expanded(root).is_dir()]:
            kept = [root for root in roots if root not in missing] or here
            yield Finding(subject, f"the root {missing[0]} is not a folder", repair(*_with_roots(kept, flags)))
        elif self.host is CLAUDE_DESKTOP and not (roots or self.settings.root or variables.get("TINYJUICE_ROOT")):
            yield Finding(subject, "no root, so no file can be read", repair(*_with_roots(here, flags)))
        if own_store := _own_store(entry):
            yield _store(f"{subject} store", self._with_store(own_store), self.caller)
        try:
            yield Finding(subject, try_server(argv, variables))
        except TrialError as error:
            is_current = argv[: len(launcher()) + 1] == [*launcher(), "serve"]  # then installing again changes nothing
            yield Finding(subject, str(error), _edit(file.path, self.caller) if is_current else repair())

    def _hooks(self, file: ConfigFile) -> Iterator[Finding]:
        server = self._server_entry()
        shared_store = str(file.get(("env", "TINYJUICE_STORE")) or "")  # these variables reach servers and hooks alike
        for keys in entries.wrapped_hooks(file):
            yield Finding(self._subject(f"{keys[1]} hook"), _NOT_STARTED)
        for keys, hook in entries.installed_hooks(file).items():
            subject, argv, variables = self._subject(f"{keys[1]} hook"), hook.argv, hook.variables
            store = store_path(self._with_store(variables.get("TINYJUICE_STORE") or shared_store), self.caller)
            if refusal := self._cannot_run(subject, argv, "hook", variables, self._install()):
                yield refusal
            elif file.get(("disableAllHooks",)):
                yield Finding(subject, "disableAllHooks is on", _edit(file.path, self.caller))
            elif store is None:
                yield Finding(
                    subject,
                    "it does nothing while the store is in memory",
                    _edit(config_path(self.caller), self.caller),
                )
            elif server is None:
                yield self.install_needed(subject, "no server is installed to retrieve what it leaves out")
            elif store != store_path(self._with_store(_own_store(server) or shared_store), self.caller):
                detail = (
                    f"the server cannot retrieve from its store, {store}. Set store in the config, and nowhere else"
                )
                yield Finding(subject, detail, _edit(config_path(self.caller), self.caller))
            else:
                try:
                    yield Finding(subject, try_hook(argv, self.caller.variables))
                except TrialError as error:
                    yield Finding(subject, str(error), self._install())

    def _cannot_run(
        self, subject: str, argv: list[str], command: str, variables: dict[str, str], repair: str
    ) -> Finding | None:
        if not self.caller.has_program(argv[0]):
            return Finding(subject, f"{argv[0]} is missing or not executable", repair)
        # A cloned project's files could name any program.
        is_ours = argv[: len(launcher()) + 1] == [*launcher(), command] and not variables
        has_our_flags = {word for word in argv[len(launcher()) :] if word.startswith("-")} <= _INSTALLED_FLAGS
        if self.project and not self.trust_project and not (is_ours and has_our_flags):
            detail = f"not started, since this project's file gives its own command or variables: {_command(*argv)}"
            return Finding(subject, detail, f"tinyjuice doctor {self.host.name} --project")
        return None

    def _server_entry(self) -> dict[str, Any] | None:
        for project in (self.caller.folder("working"), None):  # the project's wins
            entry = self._server_in(self.host.file(project, self.caller))
            # One with no command is a URL, which may well be tinyjuice serve --http.
            if isinstance(entry, dict) and ("command" not in entry or commands.seems_to_run("serve", entry)):
                return entry
        return None

    def _server_in(self, path: Path) -> Any:
        try:
            return ConfigFile.of(path, read_bytes(path)).get(entries.server_keys(self.host))
        except InputError:
            return None

    def _install(self, *flags: str) -> str:
        return _command("tinyjuice", "install", self.host.name, *(["--project"] if self.project else []), *flags)

    def _with_store(self, store: str) -> Settings:
        return self.settings.model_copy(update={"store": store or self.settings.store})

    def _subject(self, part: str = "") -> str:
        return " ".join(filter(None, [self.host.name, part, "(project)" if self.project else ""]))


def _with_roots(roots: list[str], flags: list[str]) -> list[str]:
    """The flags for installing again, with `roots` in place of the old ones."""
    pairs = [
        *(("--root", root) for root in roots),
        *(("--allow-host", host) for host in entries.flag_values(flags, "--allow-host")),
    ]
    return [*(word for pair in pairs for word in pair), *{"--allow-shell"}.intersection(flags)]


def _own_store(entry: dict[str, Any]) -> str:
    if stores := entries.flag_values(commands.server_flags(entry) or [], "--store"):
        return stores[-1]
    variables = entry.get("env")
    return str(variables.get("TINYJUICE_STORE") or "") if isinstance(variables, dict) else ""


def _edit(path: Path, caller: Caller) -> str:
    editor = caller.variables.get("EDITOR") or {"win32": "notepad", "darwin": "open -t"}.get(sys.platform, "vi")
    return f"{editor} {_command(path)}"


def _command(*words: str | Path) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(map(str, words))
