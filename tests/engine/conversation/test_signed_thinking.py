import json

import pytest

from tests.engine.conversation.histories import (
    SEALS,
    SECRET,
    assistant,
    blocks_of,
    check_request,
    check_signatures,
    output,
    reachable,
    reads,
    signed,
    step,
    thoughtless,
    user,
)
from tinyjuice import InputError, MemoryStore
from tinyjuice.conversation import ContextBudget, compact, from_anthropic, from_openai, to_anthropic, to_openai

DIGESTS = ContextBudget(6000, trigger=1)
SUMMARY = ContextBudget(1300, trigger=1, min_tail_messages=2)
ROOMY = ContextBudget(10**6)
REDACTED = {"type": "redacted_thinking", "data": ""}


def thought(words):
    return {"type": "thinking", "thinking": words, "signature": ""}


def work(count=16, lines=60):
    """A turn that is still open, with thinking before every call and redacted thinking before every other."""
    messages = reads("a", count, "anthropic", lines)
    for number, message in enumerate(messages[::2]):
        message["content"][:0] = [thought(f"Thought {number}."), *[REDACTED] * (number % 2)]
    return [user("Go."), *messages]


def thinking_in(messages):
    return [block for message in messages for kind in SEALS for block in blocks_of(message, kind)]


def accepted(messages, budget, **options):
    """Compacts, and holds that the request is valid and that all thinking which left it can be retrieved."""
    store = MemoryStore()
    outcome = compact(from_anthropic(messages), store, budget, **options)
    written = to_anthropic(outcome.messages)
    check_request(written, "anthropic", merge_turns=True)
    check_signatures(written)
    stored = reachable(json.dumps(written), store)
    for block in thinking_in(messages):
        if block not in thinking_in(written):
            assert block[SEALS[block["type"]]] in stored
            assert block.get("thinking", "") in stored
    return written, outcome


def test_the_signature_check_notices_an_edit_and_a_gap():
    messages = signed(work(3))
    for broken in ([user("Stop."), *messages[1:]], [*messages[:3], *thoughtless(messages[3:5]), *messages[5:]]):
        with pytest.raises(AssertionError):
            check_signatures(broken)


@pytest.mark.parametrize("ending", [[], [assistant("Done."), user("Next.")]], ids=["mid-turn", "between turns"])
@pytest.mark.parametrize("budget", [DIGESTS, SUMMARY], ids=["digests", "summary"])
def test_thinking_after_a_change_goes_to_the_store(budget, ending):
    messages = signed([*work(), *ending])
    written, outcome = accepted(messages, budget)
    assert outcome.fits
    assert bool(outcome.replaced) == (budget is SUMMARY)
    assert thoughtless(written[-2:]) == thoughtless(messages[-2:])
    assert json.dumps(written).count("[earlier thinking") <= 1


@pytest.mark.parametrize("budget", [DIGESTS, SUMMARY])
def test_thinking_before_the_first_change_stays(budget):
    messages = signed(work(lines=50))
    written, outcome = accepted(messages, budget, frozen=3)
    assert outcome.digested
    assert thinking_in(written)[:1] == thinking_in(messages)[:1]


def test_with_room_to_spare_a_batch_waits_for_the_end_of_the_turn():
    messages = signed(work(30, lines=120))
    assert accepted(messages, ROOMY)[0] == messages
    assert accepted([*messages, assistant("Done."), user("Next.")], ROOMY)[1].digested


@pytest.mark.parametrize("lost", [3, 4], ids=["a call", "a result"])
def test_a_repair_takes_later_thinking_with_it(lost):
    messages = signed(work(4))
    del messages[lost]
    written, outcome = accepted(messages, ROOMY)
    assert outcome.repaired
    assert thinking_in(written) == thinking_in(messages[:lost])


def test_a_repair_waits_for_a_store_that_can_take_the_thinking():
    messages = signed(work(4))
    del messages[2]
    outcome = compact(from_anthropic(messages), MemoryStore(max_bytes=10), ROOMY)
    assert to_anthropic(outcome.messages) == messages
    assert outcome.problems[0].startswith("Nothing was dropped, because the store failed")


def test_a_message_of_thinking_alone_is_not_left_empty_and_its_secret_is_masked():
    store = MemoryStore()
    messages = signed([*work(), assistant([thought(f"Use\n{SECRET}")]), user("Go on.")])
    written = to_anthropic(compact(from_anthropic(messages), store, DIGESTS).messages)
    check_request(written, "anthropic")
    assert "Use\n[REDACTED" in reachable(json.dumps(written[-2]), store)


CLAUDE = {"type": "reasoning.text", "text": "Weighed it.", "signature": "c2VhbA", "format": "anthropic-claude-v1"}


@pytest.mark.parametrize(
    ("fields", "stays"),
    [
        ({"thinking_blocks": [thought("Weighed it.") | {"signature": "c2VhbA"}]}, False),
        ({"content": [thought("Weighed it.") | {"signature": "c2VhbA"}]}, False),
        ({"reasoning_details": [CLAUDE]}, False),
        ({"reasoning_details": [{"type": "reasoning.encrypted", "data": "AA", "format": "google-gemini-v1"}]}, True),
        ({"content": [thought("Unsigned.")]}, True),
        ({"reasoning_content": "Weighed it."}, True),
    ],
)
def test_in_openai_messages_only_claudes_signed_thinking_goes(fields, stays):
    call, result = step(("z", "ls", {}, output("z", 2)))
    store = MemoryStore()
    outcome = compact(from_openai([user("Go."), *reads("a", 16), call | fields, result]), store, DIGESTS)
    written = to_openai(outcome.messages)
    assert outcome.digested
    assert (written[-2] == call | fields) == stays
    assert "c2VhbA" not in json.dumps(written)
    assert ("Weighed it." in reachable(json.dumps(written[-2]), store)) != stays


def test_a_reasoning_item_of_the_responses_api_is_refused_not_parted_from_its_call():
    with pytest.raises(InputError, match="not items of the Responses API"):
        from_openai([user("Go."), {"type": "reasoning", "id": "rs_1", "summary": []}])
