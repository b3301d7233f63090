"""Which messages a compaction must leave alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from tinyjuice.conversation import notes
from tinyjuice.conversation.anthropic_format import REPLACEABLE, is_turn_scoped
from tinyjuice.conversation.messages import Message, Opaque
from tinyjuice.conversation.pairing import exchanges, with_partners
from tinyjuice.conversation.window import ContextBudget


@dataclass(frozen=True, slots=True)
class Protection:
    verbatim: set[int]
    """Not a byte of these changes."""
    kept: set[int]
    """These are never replaced by a summary, though old results in them may become digests."""
    ask: int | None
    """The latest real user message."""


def protect(messages: Sequence[Message], frozen: int, tail: int) -> Protection:
    """`frozen` is where the caller's prefix ends, and `tail` is where the newest messages start."""
    indexes = range(len(messages))
    ask = next((index for index in reversed(indexes) if notes.is_ask(messages[index])), None)
    reply = next((index for index in reversed(indexes) if notes.is_reply(messages[index])), None)
    system = [index for index in indexes if messages[index].role == "system" and not is_turn_scoped(messages[index])]
    verbatim = {*system, *range(frozen), *_opening(messages), *range(tail, len(messages))}
    still_running = [each.index for each in exchanges(messages) if each.result and each.result.is_interim]
    needed = {index for index in (*verbatim, ask, reply, *still_running, *_lasting(messages)) if index is not None}
    return Protection(verbatim, with_partners(messages, needed), ask)


def _lasting(messages: Sequence[Message]) -> list[int]:
    """The messages with a block that later requests depend on."""
    blocks = [
        (index, part)
        for index, message in enumerate(messages)
        for part in message.parts
        if isinstance(part, Opaque) and part.fields_in("anthropic")
    ]
    compactions = [index for index, part in blocks if part.is_compaction]
    return [index for index, part in blocks if part.type not in REPLACEABLE] + compactions[-1:]


def _opening(messages: Sequence[Message]) -> range:
    """Up to the model's first turn. Kept for good, an old task would outlive the ones that followed it."""
    first_ask = next((index for index, message in enumerate(messages) if notes.is_ask(message)), None)
    if first_ask is None or any(map(notes.shows_compaction, messages)):
        return range(0)
    answers = (index for index in range(first_ask, len(messages)) if messages[index].role == "assistant")
    return range(next(answers, first_ask + 1))


def recent_start(messages: Sequence[Message], budget: ContextBudget) -> int:
    """While there is room the tail goes by turns, so that an agent keeps what it has just read, however large."""
    turns = [index for index, message in enumerate(messages) if message.role == "assistant"]
    if budget.recent_turns is None or len(turns) <= budget.recent_turns:
        return 0
    return min(turns[-budget.recent_turns], max(len(messages) - budget.min_tail_messages, 0))


def tail_start(messages: Sequence[Message], sizes: Sequence[int], budget: ContextBudget) -> int:
    """The tail never starts at a result, and never reaches the summary, which the next one must replace."""
    system = sum(size for message, size in zip(messages, sizes, strict=True) if message.role == "system")
    allowance = budget.tail * (budget.trigger_tokens - system)
    start, tokens = len(messages), 0
    for index in reversed(range(len(messages))):
        tokens += sizes[index]
        if notes.is_summary(messages[index]) or notes.is_bridge(messages[index]):
            break
        if tokens > allowance and len(messages) - start >= budget.min_tail_messages:
            break
        if not messages[index].results:
            start = index
    return start
