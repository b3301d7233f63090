import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.conversation.histories import (
    FORMATS,
    SECRET,
    TOKEN,
    check_alternation,
    check_request,
    check_signatures,
    histories,
    reachable,
    signed,
    thoughtless,
)
from tinyjuice import MemoryStore
from tinyjuice.conversation import ContextBudget, compact, notes
from tinyjuice.conversation.window import history_tokens
from tinyjuice.secrets import mask

pytestmark = pytest.mark.parametrize("style", FORMATS)
budgets = st.builds(
    ContextBudget,
    st.sampled_from([300, 1500, 3000, 6000, 12000, 200_000]),
    trigger=st.sampled_from([0.5, 1]),
    min_tail_messages=st.integers(1, 4),
    recent_turns=st.sampled_from([1, 10]),
)
REPAIR_ONLY = ContextBudget(10**6, recent_turns=None)
fewer = settings(max_examples=settings().max_examples // 4)


def result_texts(history):
    return [result.text for message in history for result in message.results]


@fewer
@given(data=st.data())
def test_converters_lose_nothing_and_cross_to_a_valid_request(style, data):
    messages = data.draw(histories(style))
    history = FORMATS[style][0](messages)
    assert json.dumps(FORMATS[style][1](history)) == json.dumps(messages)
    for other, (read, write) in FORMATS.items():
        check_request(write(history), other)
        assert result_texts(read(write(history))) == result_texts(history)


@fewer
@given(data=st.data(), budget=budgets)
def test_a_compacted_history_keeps_its_boundaries(style, data, budget):
    read, write = FORMATS[style]
    messages, store = signed(data.draw(histories(style))), MemoryStore()
    untouched, history = copy.deepcopy(messages), read(messages)
    outcome = compact(history, store, budget)
    written = write(outcome.messages)

    assert messages == untouched
    check_request(written, style)
    check_alternation(written)
    assert outcome.tokens_after == history_tokens(read(written)) <= outcome.tokens_before
    assert outcome.fits == (outcome.tokens_after <= budget.window) == (not outcome.problems)
    assert thoughtless(written[-budget.min_tail_messages :]) == thoughtless(messages[-budget.min_tail_messages :])
    opening = 2 if style == "openai" else 1
    assert written[:opening] == messages[:opening]
    assert [each for each in history if notes.is_ask(each)][-1] in outcome.messages
    for reply in [each.text for each in history if each.role == "assistant" and each.text][-1:]:
        assert reply in [notes.said(each) for each in outcome.messages]
    check_signatures(written)

    stored = reachable(json.dumps(written), store)
    assert all(mask(text).text in stored for text in set(result_texts(history)) - set(result_texts(outcome.messages)))
    added = [text for text in result_texts(outcome.messages) + [m.text for m in outcome.messages] if TOKEN.search(text)]
    assert SECRET not in "".join([stored, *added])
    assert write(compact(history, MemoryStore(), budget).messages) == written


@fewer
@given(data=st.data(), budget=budgets)
def test_compacting_again_changes_nothing(style, data, budget):
    read, write = FORMATS[style]
    store = MemoryStore()
    outcome = compact(read(data.draw(histories(style))), store, budget)
    if outcome.tokens_after > budget.trigger_tokens:  # the opening is protected only once
        outcome = compact(read(write(outcome.messages)), store, budget)
    assert write(compact(read(write(outcome.messages)), store, budget).messages) == write(outcome.messages)


@fewer
@given(data=st.data(), budget=budgets)
def test_in_a_loop_bytes_change_only_at_a_compaction_and_nothing_is_lost(style, data, budget):
    read, write = FORMATS[style]
    messages, store, sent = data.draw(histories(style)), MemoryStore(), []
    for message, following in zip(messages, [*messages[1:], {"role": "assistant"}], strict=True):
        sent += signed([message], after=sent)
        if following["role"] != "assistant":
            continue
        outcome = compact(read(sent), store, budget)
        if outcome.tokens_before <= budget.trigger_tokens and json.dumps(write(outcome.messages)) != json.dumps(sent):
            assert outcome.tokens_before - outcome.tokens_after >= 8000
            assert not outcome.replaced
        sent = write(outcome.messages)
        check_request(sent, style)
        check_alternation(sent)
        check_signatures(sent)
        assert json.dumps(sent).count(notes.SUMMARY_START) <= 1
    available = reachable(json.dumps(sent), store) + mask("\n".join(result_texts(read(sent)))).text
    assert all(mask(text).text in available for text in result_texts(read(messages)))


@fewer
@given(data=st.data(), budget=budgets)
def test_a_damaged_history_is_repaired_once_and_keeps_its_output(style, data, budget):
    read, write = FORMATS[style]
    messages, store = data.draw(histories(style)), MemoryStore()
    for _ in range(data.draw(st.integers(1, 3))):
        places = st.integers(0, max(len(messages) - 1, 0))
        taken = [messages.pop(data.draw(places))] if messages else []
        copies = data.draw(st.integers(0, 2))
        for message in taken * copies:
            messages.insert(data.draw(places), message)
    repaired = compact(read(messages), store, REPAIR_ONLY)
    assert compact(read(write(repaired.messages)), store, REPAIR_ONLY).repaired == 0
    kept = "\n".join(result_texts(repaired.messages) + [message.text for message in repaired.messages])
    assert all(text in kept for text in result_texts(read(messages)))
    check_request(write(repaired.messages), style, merge_turns=True)
    check_request(write(compact(read(messages), store, budget).messages), style, merge_turns=True)
