"""One agent's Session, carried from call to call and from process to process."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from tinyjuice.repeats import Memory
from tinyjuice.session import Role, resumed
from tinyjuice.store import ReplyStore
from tinyjuice_mcp.runtime import Context
from tinyjuice_mcp.storage.memories import Slot

_MARK_BYTES = 8


class HeldSession:
    def __init__(self, context: Context, saved: bytes, notes: Iterable[tuple[Role, str]]) -> None:
        self.mark = int.from_bytes(saved[:_MARK_BYTES])
        """A count of the caller's own that is kept with the memory, such as a transcript's length. At first 0."""
        self._before = saved[_MARK_BYTES:]
        self._memory = Memory.from_bytes(self._before)
        self._unseen_tokens = 0
        self._is_discarded = False
        engine = replace(context, store=ReplyStore(context.store)).engine  # one reply may show several tokens
        self.session = resumed(engine, self._memory, skim_reads=context.settings.skim_reads, notes=notes)

    def advance(self, tokens: int) -> None:
        """The context has grown by tokens that did not pass through `session`. This outlasts `discard`."""
        self._unseen_tokens += tokens
        self._memory.advance(tokens)

    def discard(self) -> None:
        """The view will not reach the model whole, so nothing that `session` did in this call is remembered."""
        self._is_discarded = True

    def to_bytes(self) -> bytes:
        memory = self._memory
        if self._is_discarded:
            memory = Memory.from_bytes(self._before)
            memory.advance(self._unseen_tokens)
        return self.mark.to_bytes(_MARK_BYTES) + memory.to_bytes()


@contextmanager
def agent_session(
    context: Context, key: str | None, *, notes: Iterable[tuple[Role, str]] = ()
) -> Iterator[HeldSession]:
    """`key` names one agent's context. With None the session starts empty, and is not kept.

    Other calls with the same key wait until the block ends. Nothing is remembered from a block that raises.
    """
    with nullcontext(Slot()) if key is None else context.memories.opened(key) as slot:
        held = HeldSession(context, slot.saved, notes)
        yield held
        slot.saved = held.to_bytes()


def forget(context: Context, key: str) -> None:
    """The host has compacted or cleared this context. Inside `agent_session`, use `held.session.reset()`."""
    context.memories.forget(key)
