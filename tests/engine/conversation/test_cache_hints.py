import copy
import hashlib

from tests.engine.conversation.histories import assistant, check_request, reads, user
from tinyjuice import MemoryStore
from tinyjuice.conversation import ContextBudget, cache_breakpoints, compact, from_anthropic, prefix_key, to_anthropic


def marked(text, **control):
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral", **control}}]


def test_the_prefix_key_ignores_the_order_of_tools_and_keys_and_nothing_else():
    key = prefix_key("Be brief.", [{"name": "b"}, {"name": "a", "about": "é"}])
    assert key == hashlib.sha256('Be brief.\0[{"about":"é","name":"a"},{"name":"b"}]'.encode()).hexdigest()
    assert key == prefix_key("Be brief.", [{"about": "é", "name": "a"}, {"name": "b"}])
    assert key != prefix_key("Be brief.", [{"name": "b"}])


def test_breakpoints_mark_the_digests_the_last_request_and_the_end():
    outcome = compact(from_anthropic([user("Go."), *reads("a", 10, "anthropic")]), MemoryStore(), ContextBudget(8000))
    messages = to_anthropic(outcome.messages)
    before = copy.deepcopy(messages)
    assert cache_breakpoints(messages) == [(16, 0), (18, 0), (20, 0)]
    assert cache_breakpoints(messages, used=3) == [(20, 0)]
    assert messages == before
    for index, block in cache_breakpoints(messages):
        messages[index]["content"][block]["cache_control"] = {"type": "ephemeral"}
    check_request(messages, "anthropic")
    assert cache_breakpoints([*messages, assistant("Done."), user("More.")]) == []


def test_breakpoints_avoid_thinking_and_empty_text_and_follow_longer_lifetimes():
    thought = [{"type": "text", "text": "Hm."}, {"type": "thinking", "thinking": "", "signature": "c2ln"}]
    assert cache_breakpoints([user("Go."), assistant(thought), user("")]) == [(0, 0), (1, 0)]
    assert cache_breakpoints([user("Go."), assistant(marked("Hm.", ttl="1h")), user("On.")]) == [(2, 0)]
    assert cache_breakpoints([]) == []
