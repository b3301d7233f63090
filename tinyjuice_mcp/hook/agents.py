"""The agent that an event is about, with its memory brought up to date from the host's transcript."""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tinyjuice import InputError, Result
from tinyjuice.session import Role
from tinyjuice.views import Budget, unchanged
from tinyjuice_mcp.hook.transcripts import Json, Transcript
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.runtime.blocks import is_text, long_texts, with_views
from tinyjuice_mcp.runtime.sessions import HeldSession, agent_session

_OVER_ANY_CONTEXT = 2**24  # tokens
_CALL_HASH_BYTES = 8
_RECENT_CALLS = 32
_PRINTS_A_FILE = re.compile(r"\b(?:cat|nl)\s")


class _Compaction(NamedTuple):
    tool: str
    original: str
    result: Result
    seconds: float


@dataclass(slots=True)
class Agent:
    context: Context
    held: HeldSession
    whole_chars: int
    """The host cuts a longer result, or moves it to a file, so the agent cannot be said to have seen it."""
    shown_chars: int = 0
    _compactions: list[_Compaction] = field(default_factory=list)
    _is_discarded: bool = False

    def view(self, text: str, *, tool: str, **hints: Any) -> str | None:
        """None when the text should pass unchanged."""
        view = self._compacted(text, tool, hints)
        self._count(text if view is None else view)
        return view

    def blocks(self, blocks: list[Any], tool: str, arguments: Json) -> list[Any] | None:
        """As `view`, for a server's result. Images and text meant only for the user keep their place and bytes."""
        views = {
            places: view
            for places, text in long_texts(blocks).items()
            if (view := self._compacted(text, tool, {"arguments": arguments})) is not None
        }
        compacted = with_views(blocks, views)
        self._count("".join(block["text"] for block in compacted if is_text(block)))
        return compacted if views else None

    def discard(self) -> None:
        """What it was given here will not reach it: the host's own result stays."""
        self._is_discarded = True
        self._forget()

    def record(self, runtime: Runtime) -> None:
        """A view that was discarded saved nothing."""
        for tool, original, made, seconds in self._compactions:
            result = made
            if self._is_discarded and made.report.compressor:
                step = replace(made.report.steps[-1], applied=False, reason="the host could not take the view")
                result = unchanged(original, made.report.kind, step)
            runtime.record(tool, result.report, seconds=seconds, token=result.token, client=self.context.client)

    def _compacted(self, text: str, tool: str, hints: Json) -> str | None:
        started = time.perf_counter()
        try:
            result = self.held.session.compact(text, tool=tool, profile=self.context.profile, **hints)
        except InputError:  # over the size limit
            return None
        self._compactions.append(_Compaction(tool, text, result, time.perf_counter() - started))
        return result.text if result.report.compressor else None

    def _count(self, shown: str) -> None:
        self.shown_chars += len(shown)
        if self.shown_chars > self.whole_chars:
            self._forget()

    def _forget(self) -> None:
        self.held.discard()
        self.shown_chars = 0


def transcript_of(event: Json, context: Context) -> Transcript:
    path = event.get("transcript_path")
    return Transcript(context.caller.locate(path) if path and isinstance(path, str) else None)


def memory_key(event: Json) -> str | None:
    """None for a subagent, whose events bear its parent's session, and for an event that names no session."""
    key = event.get("session_id")
    return key if key and isinstance(key, str) and not event.get("agent_id") else None


@contextmanager
def agent_of(event: Json, runtime: Runtime, context: Context, *, whole_chars: int) -> Iterator[Agent]:
    key = memory_key(event)
    if key is None:  # then asking again after a skim would not bring the exact text
        context = context.with_settings(skim_reads=False)
    with agent_session(context, key, notes=_notes(event, context)) as held:
        agent = Agent(context, held, whole_chars)
        with nullcontext() if key is None else _in_step(agent, transcript_of(event, context)):
            yield agent
    agent.record(runtime)


@contextmanager
def _in_step(agent: Agent, transcript: Transcript) -> Iterator[None]:
    """The mark holds how far the transcript was read, and the size of the context that the memory has allowed for."""
    held = agent.held
    offset, counted = divmod(held.mark, _OVER_ANY_CONTEXT)
    progress = transcript.progress_since(offset)
    if progress.has_lost_context:
        held.advance(_OVER_ANY_CONTEXT)  # unlike a reset, this outlasts a discard
        counted = 0
    else:
        held.advance(max(0, progress.context_tokens - counted))
    yield
    counted = max(counted, progress.context_tokens) + round(Budget.tokens_in(agent.shown_chars))
    held.mark = progress.end * _OVER_ANY_CONTEXT + min(counted, _OVER_ANY_CONTEXT - 1)


def _notes(event: Json, context: Context) -> list[tuple[Role, str]]:
    """Only a skim has a use for them, and they take time to read."""
    command = str(event["tool_input"].get("command"))
    is_read = event["tool_name"] in ("Read", "read_file") or _PRINTS_A_FILE.search(command)
    if not (context.settings.skim_reads and is_read):
        return []
    from tinyjuice_mcp.hook.notes import notes_for

    return notes_for(event, transcript_of(event, context))


def is_answered_already(event: Json, context: Context) -> bool:
    """A host runs both the user's hook and the project's. The second would take the result for its own repeat."""
    key, call = memory_key(event), event.get("tool_use_id") or event.get("timestamp")
    if not key or not call or not transcript_of(event, context).size:
        return False
    named = f"{call} {event['tool_name']} {event.get('tool_input')}".encode(errors="replace")
    digest = hashlib.sha256(named).digest()[:_CALL_HASH_BYTES]
    with context.memories.opened(f"calls of {key}") as slot:
        is_known = digest in slot.saved
        slot.saved = (slot.saved + digest)[-_CALL_HASH_BYTES * _RECENT_CALLS :]
    return is_known
