"""Put one transcript through a Session for each of its agents, once with each setting."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from tinyjuice import InputError, MemoryStore
from tinyjuice.conversation import Arguments, Output, Reset, Words
from tinyjuice.repeats import Memory, fingerprint
from tinyjuice.session import resumed
from tinyjuice.text import count_tokens
from tinyjuice.views import Budget
from tinyjuice_mcp.audit import reach
from tinyjuice_mcp.audit.follow_ups import Knowledge
from tinyjuice_mcp.audit.transcripts import TranscriptFile
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.savings.summary import TURN_TOKENS
from tinyjuice_mcp.system.caller import Caller

Setting = Literal["hook", "skim_reads"]
SETTINGS: tuple[Setting, ...] = get_args(Setting)

_STORE_BYTES = 32 * 2**20  # nothing is retrieved, but a view needs its receipt
_MOST_AGENTS = 32  # at work at once in one file; those that have been silent longest are taken to have ended


class Call(NamedTuple):
    key: str
    """The same in every copy of the call, as when a resumed session repeats its history."""
    host: str
    tool: str
    program: str
    tokens: int


class Saving(NamedTuple):
    """What a view cut from a call's result, or what was charged for going back to that result."""

    key: str
    call: Call
    setting: Setting
    cut_tokens: int = 0
    follow_ups: int = 0
    follow_up_tokens: int = 0


@dataclass(slots=True)
class Replay:
    path: Path
    is_transcript: bool = True
    problem: str = ""
    calls: list[Call] = field(default_factory=list)
    savings: list[Saving] = field(default_factory=list)


def replay(path: Path, caller: Caller, advance: Callable[[int], None] = lambda _: None) -> Replay:
    runtime = Runtime.of_variables(replace(caller, variables=caller.variables | {"TINYJUICE_STORE": "memory"}))
    file, result, store = TranscriptFile(path), Replay(path), MemoryStore(_STORE_BYTES)
    agents: dict[str, list[_Agent]] = {}
    try:
        for name, step in file.steps(advance):
            if name not in agents:
                context = _context(runtime, file.host, store)
                # The hook remembers nothing for a subagent, and so skims nothing for one either.
                agents[name] = [_Agent(context, setting, has_memory=not name) for setting in SETTINGS]
            agents[name] = agents.pop(name)
            if len(agents) > _MOST_AGENTS:
                del agents[next(iter(agents))]
            if isinstance(step, Output):
                result.calls.append(call := _call_of(step))
                result.savings += [saving for agent in agents[name] for saving in agent.receive(step, call)]
            else:
                result.savings += [saving for agent in agents[name] for saving in agent.follow(step)]
    except InputError as error:
        return Replay(path, is_transcript=False, problem=str(error))
    result.problem = file.damage
    return result


def _context(runtime: Runtime, host: str, store: MemoryStore) -> Context:
    """The user's settings and rules, without those of the project in which the audit happens to run."""
    context = reach.context_in(host, runtime.context(client=host))
    return replace(context, store=store, workspace=replace(context.workspace, roots=()))


class _Agent:
    """One agent, as it would have fared under one setting."""

    def __init__(self, context: Context, setting: Setting, *, has_memory: bool) -> None:
        self._profile = context.profile
        self._has_memory = has_memory
        self._setting = setting
        self._memory = Memory()
        self._session = resumed(context.engine, self._memory, skim_reads=has_memory and setting == "skim_reads")
        self._knowledge = Knowledge[Call]()

    def receive(self, output: Output, call: Call) -> Iterator[Saving]:
        view = self._view_of(output, call.tokens)
        self._knowledge.show(view, output.text, call)
        if view != output.text:
            yield Saving(fingerprint(call.key, self._setting), call, self._setting, call.tokens - count_tokens(view))

    def follow(self, step: Words | Arguments | Reset) -> Iterator[Saving]:
        match step:
            case Reset():
                self._session.reset()
                self._knowledge = Knowledge()
            case Words("user", text):
                self._session.note(text, "user")
                self._knowledge.tell(text)
            case Words("agent", text):
                self._session.note(text, "agent")
                yield from self._follow_up(text)
            case Arguments(text):
                yield from self._follow_up(text)

    def _view_of(self, output: Output, tokens: int) -> str:
        tool = reach.hook_tool(output)
        if not tool:
            self._memory.advance(tokens + round(Budget.tokens_in(len(str(output.arguments)))))
            if output.sought:
                self._session.note(output.sought, "agent")  # the hook finds the last searches in the transcript
            return output.text
        view = self._session.compact(
            output.text,
            tool=tool,
            arguments=output.arguments,
            command=output.command,
            exit_code=output.exit_code,
            profile=self._profile,
        ).text
        is_shown = view == output.text or reach.fits_a_reply(output.host, view)
        if not is_shown or not self._has_memory:
            self._session.reset()
        return view if is_shown else output.text

    def _follow_up(self, written: str) -> Iterator[Saving]:
        """One turn can fetch from several results, which then share its cost."""
        fetches = self._knowledge.write(written)
        for place, fetch in enumerate(fetches):
            share = (TURN_TOKENS + place) // len(fetches)  # these add up to the whole
            key = fingerprint(fetch.origin.key, self._setting, *fetch.facts)
            yield Saving(key, fetch.origin, self._setting, 0, int(place == 0), fetch.tokens + share)


def _call_of(output: Output) -> Call:
    key = fingerprint(output.call_id, output.tool, output.command, output.text)
    return Call(key, output.host, output.tool, output.program, count_tokens(output.text))
