"""Which messages a compaction must leave alone."""

from collections.abc import Callable, Sequence

from tinyjuice.conversation import notes
from tinyjuice.conversation.anthropic_format import REPLACEABLE, is_turn_scoped
from tinyjuice.conversation.messages import Message, Opaque
from tinyjuice.conversation.pairing import exchanges, with_partners
from tinyjuice.conversation.window import ContextBudget


def verbatim_messages(messages: Sequence[Message], frozen: int, tail: int) -> set[int]:
    """Not a byte of these changes. `frozen` is where the caller's prefix ends, and `tail` where the newest start."""
    system = [index for index, each in enumerate(messages) if each.role == "system" and not is_turn_scoped(each)]
    return {*system, *range(frozen), *_opening(messages), *range(tail, len(messages))}


def kept_messages(messages: Sequence[Message], verbatim: set[int]) -> set[int]:
    """These are never replaced by a summary, though old results in them may become digests."""
    still_running = [each.index for each in exchanges(messages) if each.result and each.result.is_interim]
    ask, reply = latest(messages, notes.is_ask), latest(messages, notes.is_reply)
    needed = {*verbatim, ask, reply, *still_running, *_lasting(messages)}
    return with_partners(messages, {index for index in needed if index is not None})


def latest(messages: Sequence[Message], is_wanted: Callable[[Message], bool]) -> int | None:
    return next((index for index in reversed(range(len(messages))) if is_wanted(messages[index])), None)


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
