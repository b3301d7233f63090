"""What a process keeps between calls: live settings, the store and the savings ledger."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tinyjuice import Engine, MemoryStore, Report, Store, TinyJuiceError
from tinyjuice.engine import Profile
from tinyjuice_mcp.config import Settings, load_settings
from tinyjuice_mcp.workspace import Workspace


class CancelledError(TinyJuiceError):
    """The client gave up on the call."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A tool's answer. `text` is the first content block, and `note` the second."""

    text: str
    note: str = ""
    reports: tuple[Report, ...] = ()
    """One for each text that was, or might have been, compacted."""
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class Context:
    """Everything one call may use. Tools run in a worker thread and poll `check_cancelled`."""

    settings: Settings
    store: Store
    workspace: Workspace
    client: str = ""
    cancelled: threading.Event = field(default_factory=threading.Event)
    progress: Callable[[str], None] = lambda _: None

    @property
    def engine(self) -> Engine:
        return Engine(self.store, shell_policy=self.settings.shell_policy)

    @property
    def profile(self) -> Profile:
        """The profile for automatic compaction."""
        return "full" if self.settings.profile == "auto" else self.settings.profile

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError("The call was cancelled.")


class Runtime:
    def __init__(self, overrides: Mapping[str, Any] | None = None) -> None:
        self.overrides = dict(overrides or {})
        self.settings = load_settings(self.overrides)
        self.store: Store = MemoryStore()

    def context(self, *, client: str = "", client_roots: Sequence[Path] = ()) -> Context:
        return Context(self.settings, self.store, Workspace.of(self.settings, client_roots), client)

    def record(self, tool: str, report: Report, *, seconds: float, token: str | None = None, client: str = "") -> None:
        """Add one compaction to the savings ledger. Never raises."""
