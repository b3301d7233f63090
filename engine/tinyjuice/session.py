"""One agent's context: what it was shown lately, and what its work is about."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from tinyjuice.engine import Engine, Profile
from tinyjuice.errors import InputError
from tinyjuice.repeats import Memory
from tinyjuice.views.budget import Budget
from tinyjuice.views.result import Result

Role = Literal["user", "agent"]


class Session:
    """Compacts the results that one agent gets, in the order in which it gets them. Not for two threads at once."""

    def __init__(self, engine: Engine, skim_reads: bool = False) -> None:
        """`skim_reads` is the user's leave to shorten the host's own reads of files."""
        self._engine = engine
        self._skim_reads = skim_reads
        self._memory = Memory()
        self._notes: deque[tuple[Role, str]] = deque(maxlen=12)

    def note(self, text: str, role: Role = "user") -> None:
        """Say what the user or the agent wrote."""
        if role not in get_args(Role):
            raise InputError('role must be "user" or "agent".')
        self._notes.append((role, text))
        self._memory.advance(round(Budget.tokens_in(len(text))))

    def compact(
        self,
        text: str,
        *,
        command: str = "",
        exit_code: int | None = None,
        query: str = "",
        max_tokens: int | None = None,
        stderr: str = "",
        tool: str = "",
        arguments: Mapping[str, Any] | None = None,
        profile: Profile = "full",
    ) -> Result:
        """As `Engine.compact`. The caller must show the result to the agent, whole."""
        result = self._engine.compact(
            text,
            command=command,
            exit_code=exit_code,
            query=query,
            max_tokens=max_tokens,
            stderr=stderr,
            tool=tool,
            arguments=arguments,
            profile=profile,
        )
        self._memory.advance(result.report.tokens_out)
        return result

    def reset(self) -> None:
        """The host has compacted or cleared the context."""
        self._memory.clear()


def resumed(engine: Engine, memory: Memory, *, skim_reads: bool, notes: Iterable[tuple[Role, str]] = ()) -> Session:
    """For a host that keeps `memory` between processes. `notes` are oldest first, and do not age the memory."""
    session = Session(engine, skim_reads)
    session._memory = memory
    session._notes.extend(notes)
    return session
