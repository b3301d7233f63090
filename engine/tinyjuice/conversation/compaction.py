"""Compact a history: repair it, digest old results in batches, and past the trigger summarise if need be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tinyjuice.conversation import notes, thinking
from tinyjuice.conversation.archive import Archive
from tinyjuice.conversation.digests import digest
from tinyjuice.conversation.messages import Message, Text
from tinyjuice.conversation.pairing import repair
from tinyjuice.conversation.protection import kept_messages, latest, recent_start, tail_start, verbatim_messages
from tinyjuice.conversation.provider import SummaryError, SummaryProvider
from tinyjuice.conversation.summary import provided_items, recorded_items, summary_message
from tinyjuice.conversation.window import ContextBudget, history_tokens, message_tokens
from tinyjuice.errors import InputError, StoreError
from tinyjuice.store import Store

# Every compaction costs a cache write, so it should free this share of the trigger, and leave as much room to grow.
_BATCH = 0.2
_EARLY_BATCH_TOKENS = 8_000  # with room to spare, a smaller saving is not worth the retrievals that it may cause
_SUMMARY_SHARE = 0.25  # of the trigger
_SUMMARY_TOKENS = (300, 4_000)  # the least that says anything, and the most worth sending on every turn
_MIN_READING_TOKENS = 6_000  # what even a small local model can take in


@dataclass(frozen=True, slots=True)
class Compaction:
    """Use `messages` as the history from now on, so that its start stays the same for the prompt cache."""

    messages: list[Message]
    tokens_before: int
    tokens_after: int
    fits: bool
    """Whether the messages are within the input window."""
    repaired: int = 0
    digested: int = 0
    """Results, attachments and calls that became or gained a digest."""
    replaced: int = 0
    """Messages that the summary took the place of."""
    problems: tuple[str, ...] = ()
    """What went wrong, for a person to read. They hold no content."""


def compact(
    messages: Sequence[Message],
    store: Store,
    budget: ContextBudget,
    *,
    provider: SummaryProvider | None = None,
    allow_fallback: bool = False,
    frozen: int = 0,
) -> Compaction:
    """Call before each request. Most calls change nothing.

    If the store or the provider fails the messages are kept, unless `allow_fallback` lets the deterministic summary
    stand in for a bad answer. The first `frozen` messages are never changed.
    """
    if not all(isinstance(message, Message) for message in messages):
        raise InputError("compact takes Message objects. Convert with from_openai or from_anthropic first.")
    if not 0 <= frozen <= len(messages):
        raise InputError("frozen must be from 0 to the number of messages.")
    history, repairs = repair(messages)
    archive = Archive(store)
    if repairs:
        history = thinking.without_stale_thinking(messages, history, archive, repaired=True)
        if history[:frozen] != list(messages[:frozen]):
            raise InputError("The frozen prefix has a tool call or result out of place, and repair would rewrite it.")
        try:
            archive.commit()
        except StoreError as error:  # repaired now, the history would hold stale thinking that no later call could see
            size = history_tokens(messages)
            return Compaction(list(messages), size, size, size <= budget.window, problems=(_store_failed(error),))
    sizes = [message_tokens(message) for message in history]
    size = sum(sizes)
    kept = Compaction(history, history_tokens(messages) if repairs else size, size, size <= budget.window, repairs)
    triggered = size > budget.trigger_tokens
    tail = tail_start(history, sizes, budget) if triggered else recent_start(history, budget)
    if not triggered and (sum(sizes[:tail]) < _EARLY_BATCH_TOKENS or thinking.is_in_use(history)):
        return kept

    run = _Run(kept, archive, budget, verbatim_messages(history, frozen, tail))
    try:
        shrunk, count = digest(history, run.verbatim, archive)
        outcome = replace(run.outcome_of(shrunk), digested=count)
        if triggered and outcome.tokens_after > budget.trigger_tokens * (1 - _BATCH):
            outcome = run.summarised(shrunk, outcome, provider, allow_fallback)
        pays = run.is_worth(outcome.tokens_after) if triggered else _pays_for_the_cache(kept, outcome, sizes)
        if pays:
            archive.commit()
        else:
            outcome = kept
    except StoreError as error:
        return replace(kept, problems=(_store_failed(error),))
    except SummaryError as error:
        return replace(kept, problems=(f"The messages were kept. {_provider_failed(error)}",))
    return outcome if outcome.fits else replace(outcome, problems=(*outcome.problems, run.over_budget(outcome)))


@dataclass(frozen=True, slots=True)
class _Run:
    start: Compaction
    archive: Archive
    budget: ContextBudget
    verbatim: set[int]

    def summarised(
        self, shrunk: list[Message], digested: Compaction, provider: SummaryProvider | None, allow_fallback: bool
    ) -> Compaction:
        """`shrunk` is the history with digests and all its thinking, and `digested` the outcome to improve on."""
        old = sorted(set(range(len(shrunk))) - kept_messages(self.start.messages, self.verbatim))
        turns = [self.start.messages[index] for index in old]
        if all(notes.is_summary(turn) or notes.is_bridge(turn) for turn in turns):
            return digested
        rest = self.outcome_of(_spliced(shrunk, old, Message("user", ()))).tokens_after
        least, most = _SUMMARY_TOKENS
        room = min(max(int(self.budget.trigger_tokens * _SUMMARY_SHARE), least), most, self.budget.window - rest)
        if rest + room >= digested.tokens_after or not self.is_worth(rest + room):
            return digested

        token = self.archive.put_turns(thinking.without_thinking(turns, self.archive))
        ask = latest(self.start.messages, notes.is_ask)
        past = [each for index, each in enumerate(self.start.messages[: old[-1] + 1]) if index != ask]
        items, problems = recorded_items(turns, past, room), []
        if provider:
            reading = max(self.budget.trigger_tokens, _MIN_READING_TOKENS)
            try:
                items = provided_items(provider, turns, items, max_tokens=max(room, least), reading_tokens=reading)
            except SummaryError as error:
                if error.kind != "response" or not allow_fallback:
                    raise
                problems.append(f"The deterministic summary was used. {_provider_failed(error)}")
        outcome = self.outcome_of(_spliced(shrunk, old, summary_message(items, token, room)))
        if outcome.tokens_after >= digested.tokens_after:
            return digested
        return replace(outcome, digested=digested.digested, replaced=len(old), problems=tuple(problems))

    def is_worth(self, tokens_after: int) -> bool:
        freed = self.start.tokens_after - tokens_after
        return freed >= self.budget.trigger_tokens * _BATCH if self.start.fits else freed > 0

    def over_budget(self, outcome: Compaction) -> str:
        return (
            f"The protected messages alone are over budget: with all else compacted the history is "
            f"{outcome.tokens_after:,} tokens, and the window is {self.budget.window:,}. Raise the budget, or shorten "
            "the system prompt, the opening or latest request, or the newest results."
        )

    def outcome_of(self, edited: list[Message]) -> Compaction:
        messages = thinking.without_stale_thinking(self.start.messages, edited, self.archive)
        size = history_tokens(messages)
        return replace(self.start, messages=messages, tokens_after=size, fits=size <= self.budget.window)


def _pays_for_the_cache(before: Compaction, after: Compaction, sizes: Sequence[int]) -> bool:
    """Whether a batch frees as many tokens as a prompt cache must write again.

    A write costs about twelve reads, so such a batch has paid for itself a dozen turns later.
    """
    unchanged = thinking.shared_start(before.messages, after.messages)
    rewritten = after.tokens_after - sum(sizes[:unchanged])
    return before.tokens_after - after.tokens_after >= max(rewritten, _EARLY_BATCH_TOKENS)


def _spliced(messages: Sequence[Message], old: list[int], summary: Message) -> list[Message]:
    """The summary goes where the last replaced message was. Short bridges keep the roles alternating at each cut."""
    replaced = set(old)
    spliced: list[Message] = []
    speaker, after_cut = "assistant", False  # a history opens with the user

    def add(message: Message) -> None:
        nonlocal speaker
        side = "assistant" if message.role == "assistant" else "user"
        if after_cut and side == speaker:
            words = notes.SUMMARY_READ if spliced and spliced[-1] is summary else notes.GAP
            spliced.append(Message("user" if side == "assistant" else "assistant", (Text(words),)))
        spliced.append(message)
        speaker = side

    for index, message in enumerate(messages):
        if index in replaced:
            after_cut = True
            if index == old[-1]:
                add(summary)
        elif message.role == "system":  # past the opening, Anthropic wants the user before it and the model after it
            if after_cut and speaker == "assistant":
                spliced.append(Message("user", (Text(notes.GAP),)))
            if any(each.role != "system" for each in spliced):
                speaker = "user"
            spliced.append(message)
        else:
            add(message)
            after_cut = False
    return spliced


def _store_failed(error: StoreError) -> str:
    return f"Nothing was dropped, because the store failed: {error}"


def _provider_failed(error: SummaryError) -> str:
    return f"The summary provider failed ({error.kind}): {error}"
