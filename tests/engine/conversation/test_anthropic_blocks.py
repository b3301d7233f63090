import json
from functools import cache
from itertools import pairwise
from typing import get_args

import pytest
from typing_extensions import get_type_hints, is_typeddict

from tests.engine.conversation.histories import assistant, blocks_of, check_request, reads, step, user
from tinyjuice import MemoryStore
from tinyjuice.conversation import ContextBudget, cache_breakpoints, compact, from_anthropic, to_anthropic
from tinyjuice.conversation.anthropic_format import BLOCK_TYPES, ONLY_IN_RESULTS, detect_format

SMALL = ContextBudget(1200, trigger=1, min_tail_messages=2)
MARK = {"cache_control": {"type": "ephemeral"}}
TEXT = {"type": "text", "text": "Going on."}
COMPACTION = {"type": "compaction", "content": "The user wants cents.", "signature": "c2ln"}
LISTING = {"type": "mcp_tool_listing", "mcp_server_name": "files", "tools": []}
CODE = {"type": "server_tool_use", "id": "srv", "name": "code_execution", "input": {}}
NUDGE = {"role": "system", "content": "Be quick.", "clear_at": "next_user_message"}


def fields_by_type(union):
    hints = [get_type_hints(each) for each in get_args(union) if is_typeddict(each)]
    return {get_args(fields["type"])[0]: set(fields) for fields in hints}


@cache
def sdk_blocks():
    from anthropic.types import ContentBlockParam
    from anthropic.types.beta import BetaContentBlockParam

    return fields_by_type(ContentBlockParam) | fields_by_type(BetaContentBlockParam)


def work(label="a"):
    return reads(label, 20, "anthropic", lines=20)


def summarised(messages):
    outcome = compact(from_anthropic(messages), MemoryStore(), SMALL)
    assert outcome.replaced
    return to_anthropic(outcome.messages)


def made_by_code(key):
    call, result = step((key, "ls", {}, "a.py"), style="anthropic")
    call["content"][0]["caller"] = {"type": "code_execution_20260120", "tool_id": "srv"}
    return [call, result]


def test_the_table_names_every_block_of_the_sdk():
    from anthropic.types.beta.beta_tool_result_block_param import Content

    assert sdk_blocks().keys() == BLOCK_TYPES
    assert set(ONLY_IN_RESULTS) == fields_by_type(Content).keys() - sdk_blocks().keys()


def test_a_breakpoint_falls_only_on_a_type_that_takes_one_in_the_sdk():
    for kind, fields in (sdk_blocks() | {"hologram": set()}).items():
        block = dict.fromkeys(fields - {"cache_control"}, "x") | {"type": kind, "input": {}, "source": {}}
        message = (assistant if kind == "tool_use" else user)([TEXT, block])
        assert cache_breakpoints([message]) == [(0, 1 if "cache_control" in fields else 0)], kind
        assert to_anthropic(from_anthropic([message])) == [message]


def test_no_breakpoint_falls_on_a_turn_scoped_message_or_on_what_code_called():
    assert cache_breakpoints([user("Go."), NUDGE]) == [(0, 0)]
    assert cache_breakpoints([user("Go."), assistant([CODE]), *made_by_code("a")]) == [(1, 0)]


def test_breakpoints_inside_blocks_count_towards_the_four():
    found = {"type": "search_result", "source": "s", "title": "t", "content": [TEXT | MARK] * 3}
    assert cache_breakpoints([user([found, TEXT])]) == []
    assert cache_breakpoints([user([found, TEXT])], used=0) == [(0, 1)]


@pytest.mark.parametrize(
    "message",
    [
        assistant([COMPACTION, TEXT]),
        assistant([LISTING, TEXT]),
        assistant([{"type": "hologram", "frames": [1]}]),
    ],
    ids=lambda message: message["content"][0]["type"],
)
def test_a_block_that_later_requests_depend_on_outlives_every_summary(message):
    written = summarised([user("Go."), *work(), message, user("On."), *work("b"), assistant("Done."), user("More.")])
    assert message in summarised([*written, *work("c")])


def test_a_signed_compaction_block_stays_first():
    first = assistant([COMPACTION])
    written = summarised([first, user("Go."), *work()])
    assert summarised([*written, assistant("Done."), user("More."), *work("b")])[0] == first


def test_the_latest_compaction_that_succeeded_is_the_one_kept():
    blocks = [COMPACTION | {"content": content} for content in ("First.", "Second.", None)]
    turns = [message for block in blocks for message in (assistant([block]), user("On."))]
    written = summarised([user("Go."), *turns, *work()])
    assert [block for message in written for block in blocks_of(message, "compaction")] == [blocks[1]]


def test_plain_text_beside_any_block_of_anthropics_is_read_as_anthropics():
    for message in assistant([COMPACTION]), assistant([LISTING]), NUDGE:
        assert detect_format([user("Go."), message]) == "anthropic"


def test_calls_made_by_code_keep_the_code_that_made_them():
    first, *rest = [message for number in range(6) for message in made_by_code(f"c{number}")]
    first["content"].insert(0, CODE)
    budget = ContextBudget(1200, trigger=1, tail=0, min_tail_messages=2)
    outcome = compact(from_anthropic([user("Go."), *work(), first, *rest]), MemoryStore(), budget)
    assert outcome.replaced
    assert to_anthropic(outcome.messages)[-12:] == [first, *rest]


@pytest.mark.parametrize("kept", [[], [assistant([LISTING]), user("On.")]], ids=["after the user", "after the model"])
def test_a_system_message_keeps_the_user_before_it_and_the_model_after_it(kept):
    rule = {"role": "system", "content": "Write no files."}
    written = [user("Go."), *kept, *work(), rule, *work("b")[:2], NUDGE, *work("c"), NUDGE]
    for more in [], [assistant("Done."), user("More."), *work("d"), NUDGE]:
        written = summarised([*written, *more])
        assert [each for each in written if each["role"] == "system"] == [rule, NUDGE]
        roles = [each["role"] for each in written]
        assert roles[0] == "user"
        assert not {("assistant", "system"), ("system", "user")} & set(pairwise(roles))


def test_repairs_write_only_what_a_request_may_hold():
    call, _ = step(("a", "click", {}, ""), style="anthropic")
    call["content"][0]["toolset_name"] = "browser"
    _, orphan = step(("b", "find", {}, [{"type": "tool_reference", "tool_name": "deploy"}]), style="anthropic")
    written = to_anthropic(compact(from_anthropic([orphan, call]), MemoryStore(), SMALL).messages)
    check_request(written, "anthropic")
    assert "deploy" in json.dumps(written[0])
    assert written[2]["content"][0]["toolset_name"] == "browser"
