"""Read a Claude Code or Codex transcript a line at a time, as what each of its agents wrote and was shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from tinyjuice.conversation import wrappers
from tinyjuice.conversation.calls import Action, action_of
from tinyjuice.conversation.codex_events import SCRIPT_TOOL
from tinyjuice.conversation.messages import Message, ToolResult
from tinyjuice.conversation.transcripts import Transcript, messages_in
from tinyjuice.conversation.wire import Json, as_object
from tinyjuice.shell.launchers import command_proper
from tinyjuice.shell.programs import is_silent_setup
from tinyjuice.shell.syntax import parse
from tinyjuice.shell.tool_calls import search_words
from tinyjuice.text import json_text, well_formed

Host = Literal["claude-code", "codex"]

# A record's type tells whose it is.
_HOSTS: dict[str, Host] = {
    **dict.fromkeys(("user", "assistant"), "claude-code"),
    **dict.fromkeys(("session_meta", "response_item"), "codex"),
    **dict.fromkeys(("thread.started", "item.completed"), "codex"),  # codex exec --json
    **dict.fromkeys(("function_call", "function_call_output"), "codex"),  # early sessions hold bare items
}
_ASIDES = ("echo", "printf", "sleep", "mkdir", "source")
_UNKNOWN_CALL = Action("unknown", {}, "", "", (), writes=False)


@dataclass(frozen=True, slots=True)
class Words:
    role: Literal["user", "agent"]
    text: str


@dataclass(frozen=True, slots=True)
class Arguments:
    """The strings that the agent wrote in a call, one under another."""

    text: str


@dataclass(frozen=True, slots=True)
class Output:
    host: Host
    call_id: str
    tool: str
    arguments: dict[str, Any]
    command: str
    text: str
    """As the tool gave it, without the host's line numbers or header."""
    exit_code: int | None
    is_error: bool
    """The host told the model that the call failed."""
    is_whole: bool

    @property
    def sought(self) -> str:
        """What the call looked for, if it was a search."""
        return search_words(self.command, self.arguments)

    @property
    def program(self) -> str:
        """The first program of the command that does more than prepare or announce the work."""
        commands = [each.argv for each in parse(self.command).commands] if self.command else []
        names = [command_proper(argv)[0] for argv in commands if not is_silent_setup(argv)]
        return next((name for name in names if name not in _ASIDES), names[0] if names else "")


@dataclass(frozen=True, slots=True)
class Reset:
    """The host compacted the context."""


Step = Words | Arguments | Output | Reset


class StepReader:
    """For the lines of one transcript, in order. Of their text it keeps only the calls that await a result."""

    def __init__(self) -> None:
        self.host: Host | None = None
        """None until a record shows that this is a host's transcript."""
        self._open_calls: dict[str, Action] = {}
        self._side_chains: dict[str, str] = {}
        self._owner = ""
        """A Codex subagent has a whole file."""
        self._commands_run: list[str] = []
        """Since the last call. For a Codex script, only the display log tells of them."""

    def read(self, line: str) -> tuple[str, list[Step]]:
        """The line's agent, which is "" for the main one, and its steps. Raises ValueError if it is damaged."""
        record = as_object(json_text.loads(line), "a record")
        agent, kind = self._agent_of(record), str(record.get("type"))
        if kind == "compacted" or record.get("subtype") == "compact_boundary":
            return agent, [Reset(), *_codex_summary(record)]
        if kind == "event_msg":
            events = messages_in(record, Transcript())
            self._commands_run += filter(None, (action_of(call).command for each in events for call in each.calls))
        if kind not in _HOSTS:  # such as Codex's display log, which repeats what the model saw
            return agent, []
        messages = messages_in(record, Transcript())
        if _HOSTS[kind] == "claude-code" and not messages:
            return agent, []  # other programs' logs have these two types too
        self.host = _HOSTS[kind]
        steps: list[Step] = [Reset()] if record.get("isCompactSummary") else []
        return agent, steps + [step for message in messages for step in self._steps_in(message, self.host)]

    def _agent_of(self, record: Json) -> str:
        match record:
            case {"type": "session_meta", "payload": {"id": str(thread), "source": {"subagent": _}}} if not self.host:
                self._owner = thread
        if not record.get("isSidechain"):
            return str(record.get("parent_tool_use_id") or self._owner)
        if record.get("agentId"):
            return str(record["agentId"])
        # Older versions name no agent, so a side chain goes by its first record.
        uuid = str(record.get("uuid"))
        self._side_chains[uuid] = self._side_chains.get(str(record.get("parentUuid")), uuid)
        return self._side_chains[uuid]

    def _steps_in(self, message: Message, host: Host) -> Iterator[Step]:
        for result in message.results:
            action = self._open_calls.pop(result.call_id, _UNKNOWN_CALL)
            if action.tool == SCRIPT_TOOL and len(self._commands_run) == 1:
                action = replace(action, command=self._commands_run[0])
            yield _output(host, action, result)
        if message.text and message.role != "system":
            yield Words("agent" if message.role == "assistant" else "user", well_formed(message.text))
        for call in message.calls:
            self._commands_run.clear()
            self._open_calls[call.id] = action = action_of(call)
            yield Arguments(well_formed("\n".join(_strings_in(action.arguments))))


def _output(host: Host, action: Action, result: ToolResult) -> Output:
    inner = wrappers.from_codex(result) if host == "codex" else wrappers.from_claude_code(action.tool, result)
    return Output(
        host=host,
        call_id=result.call_id,
        tool=action.tool,
        arguments=action.arguments,
        command=well_formed(action.command),
        text=well_formed(inner.text),
        exit_code=inner.exit_code,
        is_error=result.is_error,
        is_whole=inner.is_whole,
    )


def _codex_summary(record: Json) -> list[Step]:
    match record:
        case {"payload": {"message": str(summary)}} if summary:
            return [Words("user", well_formed(summary))]
    return []


def _strings_in(arguments: Json) -> Iterator[str]:
    pending: list[Any] = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
