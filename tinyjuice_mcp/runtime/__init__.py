"""What a process keeps between calls, and what one call may use: settings, rules, the store and the ledger."""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from tinyjuice import Engine, MemoryStore, Report, Result, Store, TinyJuiceError
from tinyjuice.engine import Profile
from tinyjuice.shell import Catalogue
from tinyjuice.text import join_lines
from tinyjuice_mcp.runtime.clients import CODING_AGENT, result_limit, shown_at_most
from tinyjuice_mcp.runtime.config import LiveSettings, Settings, config_path, store_path
from tinyjuice_mcp.runtime.result_limits import ResultLimit
from tinyjuice_mcp.runtime.rule_files import project_files, user_files, valid_documents
from tinyjuice_mcp.storage.ledger import RETRIEVAL, Call, Ledger
from tinyjuice_mcp.storage.memories import DiskMemories, Memories, ProcessMemories
from tinyjuice_mcp.storage.originals import DAY_SECONDS, SqliteStore
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.system.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Reply:
    """A tool's answer. `text` is the first content block, and `note` the second."""

    text: str
    note: str = ""
    reports: tuple[Report, ...] = ()
    """One for each text that was, or might have been, compacted."""
    is_error: bool = False
    images: tuple[Image, ...] = ()
    """They follow the text, in the order in which it names them."""

    @classmethod
    def of(cls, result: Result, remark: str = "") -> "Reply":
        """A view is one block. Whole text is alone in the first, with its notes in the second."""
        text, note = (result.text, "") if result.lossy else (result.body, result.footer)
        return cls(text, join_lines(note, remark), (result.report,))

    @property
    def all_text(self) -> str:
        return join_lines(self.text, self.note)


@dataclass(frozen=True, slots=True)
class Context:
    """Everything one call may use. Tools run in a worker thread and poll `check_cancelled`."""

    settings: Settings
    store: Store
    workspace: Workspace
    caller: Caller
    client: str = ""
    cancelled: threading.Event = field(default_factory=threading.Event)
    progress: Callable[[str], None] = lambda _: None
    memories: Memories = field(default_factory=ProcessMemories)
    agent: str | None = None
    """The key of the context that the reply will reach, if the client has said."""
    remark: str = ""
    """For the end of the reply's note, such as a problem with the config."""

    @property
    def engine(self) -> Engine:
        settings = self.settings
        return Engine(
            self.store,
            shell_policy=settings.shell_policy,
            user_rules=valid_documents(user_files(self.caller)),
            project_rules=valid_documents(project_files(self.workspace.roots)),
            tool_profiles=settings.tool_profiles,
            view_tokens=settings.budgets.view,
            wide_view_tokens=settings.budgets.wide_view,
            ignore_whitespace=settings.ignore_whitespace,
            parser=parse_in_worker,
        )

    @property
    def catalogue(self) -> Catalogue:
        return Catalogue(valid_documents(user_files(self.caller)), valid_documents(project_files(self.workspace.roots)))

    @property
    def profile(self) -> Profile:
        """For automatic compaction. Coding agents edit from what they read, so "auto" gives them lossless views."""
        if self.settings.profile != "auto":
            return self.settings.profile
        return "light" if CODING_AGENT.search(self.client) else "full"

    @property
    def limit(self) -> ResultLimit | None:
        """For a tool's reply, if the client is known to have one."""
        limit = result_limit(self.client)
        return limit and limit.less(self.remark)

    def with_settings(self, **changes: Any) -> "Context":
        return replace(self, settings=self.settings.model_copy(update=changes))

    def is_off(self, tool: str) -> bool:
        return self.settings.tool_profiles.get(tool, self.profile) == "off"

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise TinyJuiceError("The call was cancelled.")


class Runtime:
    def __init__(self, overrides: Mapping[str, Any] | None = None, caller: Caller | None = None) -> None:
        """`overrides` holds the settings that flags and variables gave. The caller is by default this process."""
        self.caller = caller or Caller.of_this_process()
        self.config = LiveSettings(overrides or {}, self.caller)
        self._lock = threading.Lock()
        self._location: Path | None = None
        self._store: MemoryStore | SqliteStore = MemoryStore()
        self._ledger = Ledger(None)
        self._memories: Memories = ProcessMemories()
        self._databases_at: Callable[[Path], tuple[SqliteStore, Ledger]] = _databases_at

    @classmethod
    def of_variables(cls, caller: Caller) -> "Runtime":
        """For the hook, which starts without the command line and its reading of variables."""
        variables = {name: caller.variables.get(f"TINYJUICE_{name.upper()}") for name in ("store", "profile")}
        runtime = cls({name: value for name, value in variables.items() if value}, caller)
        runtime._databases_at = partial(_kept_open, config_path(caller))
        return runtime

    @property
    def settings(self) -> Settings:
        return self.config.current()

    @property
    def store(self) -> Store:
        self._follow_settings()
        return self._store

    @property
    def ledger(self) -> Ledger:
        self._follow_settings()
        return self._ledger

    def context(self, *, client: str = "", client_roots: Sequence[Path] = ()) -> Context:
        settings = self.settings
        roots = _real_roots([self.caller.expanded(root) for root in settings.root] or client_roots, self.caller)
        workspace = Workspace(roots, self.caller, settings.allow_credential_files)
        return Context(settings, self.store, workspace, self.caller, client, memories=self._memories)

    def compact(self, context: Context, text: str, *, tool: str, recorded_as: str = "", **hints: Any) -> Result:
        """The engine's `compact` under the context's profile, timed and added to the ledger."""
        started = time.perf_counter()
        result = context.engine.compact(text, tool=tool, profile=context.profile, **hints)
        seconds = time.perf_counter() - started
        self.record(recorded_as or tool, result.report, seconds=seconds, token=result.token, client=context.client)
        return result

    def record(self, tool: str, report: Report, *, seconds: float, token: str | None = None, client: str = "") -> None:
        """Add one call to the savings ledger. Never raises."""
        baseline = shown_at_most(client, tool, report.tokens_in, report.bytes_in)
        call = Call(
            at=time.time(),
            seconds=seconds,
            tool=tool,
            kind=report.kind,
            compressor=report.compressor,
            rule=report.rule,
            skip_reason=report.skip_reason,
            bytes_in=report.bytes_in,
            bytes_out=report.bytes_out,
            tokens_in=report.tokens_in,
            tokens_out=report.tokens_out,
            lossy=report.lossy,
            has_token=report.has_token,
            baseline_tokens=0 if report.kind == RETRIEVAL else baseline,
            shown_tokens=shown_at_most(client, tool, report.tokens_out, report.bytes_out),
            view_key=hashlib.sha256(token.encode()).hexdigest()[:12] if token else "",
        )
        self.ledger.add(call)

    def _follow_settings(self) -> None:
        settings = self.settings
        location = store_path(settings, self.caller)
        with self._lock:
            if location != self._location:
                self._location = location
                self._store, self._ledger = self._databases_at(location) if location else (MemoryStore(), Ledger(None))
                self._memories = DiskMemories(location) if location else ProcessMemories()
            self._store.max_bytes = int(settings.retention.max_mib * 2**20)
            if isinstance(self._store, SqliteStore):
                self._store.max_seconds = settings.retention.max_days * DAY_SECONDS


def _databases_at(location: Path) -> tuple[SqliteStore, Ledger]:
    return SqliteStore(location), Ledger(location.with_name(f"{location.stem}-savings.db"))


@lru_cache(maxsize=4)
def _kept_open(config: Path, location: Path) -> tuple[SqliteStore, Ledger]:
    """For a server that answers hooks: to open and close both, with their syncs, took as long as a compaction.

    Each config has its own, since it sets the store's bounds.
    """
    return _databases_at(location)


def _real_roots(named: Sequence[Path], caller: Caller) -> tuple[Path, ...]:
    """Those named, or else Claude Code's project, or else the working folder."""
    if not named and (project := caller.variables.get("CLAUDE_PROJECT_DIR")):
        named = [Path(project)]
    roots = []
    for root in named or [Path()]:
        with suppress(FileNotFoundError):  # it is relative, and the working folder has been removed
            roots.append(Path(os.path.realpath(caller.locate(root))))
    if named:
        return tuple(dict.fromkeys(roots))
    # Hosts with no project start servers in the home or the top folder, which are too much to open unasked.
    return tuple(root for root in roots if root not in (Path(root.anchor), caller.expanded("~").resolve()))
