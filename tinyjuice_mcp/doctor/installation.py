"""Check the server and the hooks that one host has, for the user or for one project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tinyjuice import InputError, TinyJuiceError
from tinyjuice_mcp.doctor.findings import Finding, command_line
from tinyjuice_mcp.doctor.store import check_store
from tinyjuice_mcp.doctor.trials import try_hook, try_server
from tinyjuice_mcp.installers import commands, entries
from tinyjuice_mcp.installers.changes import mentions_us
from tinyjuice_mcp.installers.config_file import ConfigFile, Keys, read_bytes
from tinyjuice_mcp.installers.hosts import CLAUDE_DESKTOP, CODEX, Host
from tinyjuice_mcp.runtime.config import Settings, config_path, store_path
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import launcher

_INSTALLED_FLAGS = {*entries.SERVER_FLAGS, entries.SKIM_FLAG, "--rewrite"}
_NOT_STARTED = "a command of your own that names tinyjuice, so it was not started"


@dataclass(frozen=True, slots=True)
class Installation:
    host: Host
    project: Path | None
    caller: Caller
    settings: Settings
    trust_project: bool

    def findings(self) -> Iterator[Finding]:
        checks = [(self.host.file(self.project, self.caller), self._server)]
        if self.host.hook_matchers and (self.project is None or self.project != self.caller.folders.get("home")):
            checks.append((self.host.hooks_file(self.project, self.caller), self._hooks))
        failed = set()  # one file may hold both
        for path, check in checks:
            try:
                if path not in failed and mentions_us(path):
                    yield from check(ConfigFile.of(path, read_bytes(path)))
            except TinyJuiceError as error:
                failed.add(path)
                yield Finding(self._subject(), str(error), path)

    def install_needed(self, subject: str, detail: str) -> Finding:
        path = self.host.file(self.project, self.caller)
        if self._server_in(path) is not None:  # then installing would refuse
            return Finding(subject, f"{detail}, and another server has the name tinyjuice", path)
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

        def repair(new_roots: Sequence[str] = ()) -> str | Path:
            if not commands.is_our_server(entry):  # installing leaves a wrapper as it is
                return file.path
            if not new_roots:
                return self._install()
            hosts = entries.flag_values(flags, "--allow-host")
            return self._install(*entries.written_flags(new_roots, hosts, allow_shell="--allow-shell" in flags))

        if refusal := self._cannot_run(subject, argv, "serve", variables, repair()):
            yield refusal
            return
        roots = entries.flag_values(flags, "--root")
        here = [str(self.caller.folder("working"))]
        if missing := [root for root in roots if "${" not in root and not self.caller.expanded(root).is_dir()]:
            kept = [root for root in roots if root not in missing] or here
            yield Finding(subject, f"the root {missing[0]} is not a folder", repair(kept))
        elif self.host is CLAUDE_DESKTOP and not (roots or self.settings.root or variables.get("TINYJUICE_ROOT")):
            yield Finding(subject, "no root, so no file can be read", repair(here))
        if own_store := _own_store(entry):
            yield check_store(f"{subject} store", self._store_path(own_store), self.caller)
        try:
            yield Finding(subject, try_server(argv, variables))
        except TinyJuiceError as error:
            is_current = argv[: len(launcher()) + 1] == [*launcher(), "serve"]  # then installing again changes nothing
            yield Finding(subject, str(error), file.path if is_current else repair())

    def _hooks(self, file: ConfigFile) -> Iterator[Finding]:
        server = self._server_entry()
        shared_store = str(file.get(("env", "TINYJUICE_STORE")) or "")  # these variables reach servers and hooks alike
        for keys in entries.wrapped_hooks(file):
            yield Finding(self._subject(f"{keys[1]} hook"), _NOT_STARTED)
        installed = entries.installed_hooks(file)
        programs = {hook.argv[0] for keys, hook in installed.items() if keys[1] != "SessionStart"}
        for keys, hook in installed.items():
            if keys[1] == "SessionStart" and hook.argv[0] in programs:
                continue  # it only serves the other hook, and would repeat its finding
            subject, argv, variables = self._subject(f"{keys[1]} hook"), hook.argv, hook.variables
            store = self._store_path(variables.get("TINYJUICE_STORE") or shared_store)
            if refusal := self._cannot_run(subject, argv, "hook", variables, self._install()):
                yield refusal
            elif switch := self._switched_off(subject, file):
                yield switch
            elif store is None:
                yield Finding(subject, "it does nothing while the store is in memory", config_path(self.caller))
            elif server is None:
                yield self.install_needed(subject, "no server is installed to retrieve what it leaves out")
            elif store != self._store_path(_own_store(server) or shared_store):
                detail = f"the server cannot retrieve from its store, {store}"
                yield Finding(subject, f"{detail}. Set store in the config, and nowhere else", config_path(self.caller))
            else:
                try:
                    reminders = self._trust_reminder(file) + self._matcher_reminder(file, keys)
                    yield Finding(subject, try_hook(self.host, argv, self.caller.variables) + reminders)
                except TinyJuiceError as error:
                    yield Finding(subject, str(error), self._install())

    def _switched_off(self, subject: str, file: ConfigFile) -> Finding | None:
        if file.get(("disableAllHooks",)):
            return Finding(subject, "disableAllHooks is on", file.path)
        if file.get(("hooksConfig", "enabled")) is False:
            return Finding(subject, "hooksConfig.enabled is false", file.path)
        config = self.host.file(self.project, self.caller)
        if self.host is CODEX and _setting(config, ("features", "hooks")) is False:
            return Finding(subject, "features.hooks is false", config)
        return None

    def _matcher_reminder(self, file: ConfigFile, keys: Keys) -> str:
        if not entries.has_earlier_matcher(file, keys):
            return ""
        return f". It sees no Read or WebFetch until you run: {self._install('--hook')}"

    def _trust_reminder(self, file: ConfigFile) -> str:
        """Codex notes in the user's config each hook that was reviewed, under a name that begins with its file."""
        if self.host is not CODEX:
            return ""
        reviewed = _setting(self.host.file(None, self.caller), ("hooks", "state"))
        is_reviewed = isinstance(reviewed, dict) and any(name.startswith(str(file.path)) for name in reviewed)
        return "" if is_reviewed else ". Codex skips it until you trust it: type /hooks there"

    def _cannot_run(
        self, subject: str, argv: list[str], command: str, variables: dict[str, str], repair: str | Path
    ) -> Finding | None:
        if not self.caller.has_program(argv[0]):
            return Finding(subject, f"{argv[0]} is missing or not executable", repair)
        # A cloned project's files could name any program.
        is_ours = argv[: len(launcher()) + 1] == [*launcher(), command] and not variables
        has_our_flags = {word for word in argv[len(launcher()) :] if word.startswith("-")} <= _INSTALLED_FLAGS
        if self.project and not self.trust_project and not (is_ours and has_our_flags):
            detail = f"not started, since this project's file gives its own command or variables: {command_line(*argv)}"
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
        return _setting(path, entries.server_keys(self.host))

    def _install(self, *flags: str) -> str:
        scope = ["--project"] if self.project else []
        return command_line("tinyjuice", "install", self.host.name, *scope, *flags)

    def _store_path(self, store: str) -> Path | None:
        return store_path(self.settings.model_copy(update={"store": store or self.settings.store}), self.caller)

    def _subject(self, part: str = "") -> str:
        return " ".join(filter(None, [self.host.name, part, "(project)" if self.project else ""]))


def _setting(path: Path, keys: Keys) -> Any:
    try:
        return ConfigFile.of(path, read_bytes(path)).get(keys)
    except InputError:
        return None


def _own_store(entry: dict[str, Any]) -> str:
    if stores := entries.flag_values(commands.server_flags(entry) or [], "--store"):
        return stores[-1]
    variables = entry.get("env")
    return str(variables.get("TINYJUICE_STORE") or "") if isinstance(variables, dict) else ""
