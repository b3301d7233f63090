"""One agent's context: what it was shown lately, and what its work is about."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from tinyjuice.call import Call, Profile, checked_call
from tinyjuice.engine import Engine
from tinyjuice.errors import InputError
from tinyjuice.reading.host_reads import HostRead
from tinyjuice.reading.interests import Interests, Role
from tinyjuice.reading.places import remember_places
from tinyjuice.repeats.marking import Comparison, plain_reader
from tinyjuice.repeats.memory import Memory
from tinyjuice.secrets import mask
from tinyjuice.shell.policy import FILE_CONTENT, Decision
from tinyjuice.shell.reads import read_by_command, read_by_tool
from tinyjuice.shell.tool_calls import is_subagent_report, search_words, written_text
from tinyjuice.text.source import Source, well_formed
from tinyjuice.views.budget import Budget
from tinyjuice.views.result import Result
from tinyjuice.views.selection import each_line

__all__ = ["Role", "Session", "resumed"]

_LONGEST_READ_CHARS = 2**20  # five times what is remembered, and more than any host shows


class Session:
    """Compacts the results that one agent gets, in the order in which it gets them. Not for two threads at once."""

    def __init__(self, engine: Engine, skim_reads: bool = False) -> None:
        """`skim_reads` is the user's leave to shorten the host's own reads of files."""
        self._engine = engine
        self._skim_reads = skim_reads
        self._memory = Memory()
        self._interests = Interests()

    def note(self, text: str, role: Role = "user") -> None:
        """Say what the user or the agent wrote."""
        if role not in get_args(Role):
            raise InputError('role must be "user" or "agent".')
        self._heed(text, role)
        self._grow(len(text))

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
        call = checked_call(text, command, exit_code, query, max_tokens, stderr, tool, arguments, profile)
        self._grow(sum(len(str(value)) for value in call.arguments.values()))
        searched = search_words(call.command, call.arguments)
        self._interests.add(searched or written_text(call.arguments), "agent")
        decision = self._engine._decide(call)
        result = None if decision.compact else self._uncompacted(call, decision)
        result = result or self._engine._compact(call, decision, self._memory)
        if is_subagent_report(call.tool, call.text):
            self._interests.add(call.text, "user")  # it says where the work is, as a plan does
        elif call.command and not searched and decision.reason != FILE_CONTENT:
            remember_places(self._memory, result.text)
        self._memory.advance(result.report.tokens_out)
        return result

    def reset(self) -> None:
        """The host has compacted or cleared the context."""
        self._memory.clear()
        self._interests.forget_recent()

    def _heed(self, text: str, role: Role) -> None:
        text = well_formed(text)
        self._interests.add(text, role)
        remember_places(self._memory, text)

    def _grow(self, chars: int) -> None:
        self._memory.advance(round(Budget.tokens_in(chars)))

    def _uncompacted(self, call: Call, decision: Decision) -> Result | None:
        """Remembers text that the engine leaves as it is. Gives a view only of a read that may be skimmed."""
        if len(call.text) > _LONGEST_READ_CHARS:
            return None
        engine = self._engine
        read = read_by_command(call.command) if call.command else read_by_tool(call.tool, call.arguments)
        if read is None or call.exit_code or call.stderr_start is not None:
            source = Source(mask(call.text).text)
            comparison = Comparison(self._memory, each_line(source), plain_reader(source), call.name)
            comparison.remember(were_repeats_marked=False)
        elif self._may_skim(call, decision):
            return HostRead(call.text, read, self._memory).skimmed(self._interests, engine._store, engine._parser)
        else:
            HostRead(call.text, read, self._memory).remember()
        return None

    def _may_skim(self, call: Call, decision: Decision) -> bool:
        """A skim has no budget, so a caller who gives one gets the exact read, as from the engine."""
        is_policy_willing = not call.command or decision.reason == FILE_CONTENT
        return self._skim_reads and is_policy_willing and call.max_tokens is None and self._engine._may_omit(call)


def resumed(engine: Engine, memory: Memory, *, skim_reads: bool, notes: Iterable[tuple[Role, str]] = ()) -> Session:
    """For a host that keeps `memory` between processes. `notes` are oldest first, and do not age the memory."""
    session = Session(engine, skim_reads)
    session._memory = memory
    for role, text in notes:
        session._heed(text, role)
    return session
