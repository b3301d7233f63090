import json

import pytest
from pydantic import ValidationError

from tests.engine.conversation.histories import FORMATS, IMAGES, assistant, check_request, step, user
from tinyjuice import InputError
from tinyjuice.conversation import from_anthropic, from_openai, to_anthropic, to_openai
from tinyjuice.conversation.messages import Media, Message, Text, ToolCall, ToolResult

MARK = {"cache_control": {"type": "ephemeral"}}
UNUSUAL = {
    "openai": [
        {"role": "developer", "content": [{"type": "text", "text": "Be brief.", **MARK}], "name": "ops"},
        user([{"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}, {"type": "hologram"}]),
        user([{"type": "file", "file": {"file_id": "file-1"}}]),
        {"role": "assistant", "tool_calls": [{"id": "a", "type": "custom", "custom": {"name": "sql", "input": "1"}}]},
        {"content": [], "tool_call_id": "a", "role": "tool", "name": "sql"},
        {"role": "assistant", "content": None, "function_call": {"name": "old", "arguments": "{broken"}},
        {"role": "function", "name": "old", "content": None},
        {"role": "assistant", "content": "", "tool_calls": None, "reasoning_content": "Hm.", "refusal": None},
    ],
    "anthropic": [
        user([{"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "A"}}]),
        assistant(
            [
                {"type": "redacted_thinking", "data": "c2VhbGVk"},
                {"type": "server_tool_use", "id": "srv", "name": "web_search", "input": {"query": "q"}},
                {"type": "text", "text": "Found.", "citations": None},
                {"input": {"id": 9007199254740993, "é": [1.5]}, "id": "a", "name": "f", "type": "tool_use", **MARK},
                {"type": "tool_use", "id": "b", "name": "f", "input": {}},
            ]
        ),
        user(
            [
                {"type": "tool_result", "tool_use_id": "a", "is_error": False},
                {"type": "tool_result", "tool_use_id": "b", "status": "failed", "content": [IMAGES["anthropic"]]},
                {"type": "text", "text": "And then?"},
            ]
        ),
    ],
}


@pytest.mark.parametrize("style", FORMATS)
def test_unusual_messages_come_back_byte_for_byte(style):
    read, write = FORMATS[style]
    assert json.dumps(write(read(UNUSUAL[style]))) == json.dumps(UNUSUAL[style])


@pytest.mark.parametrize("style", FORMATS)
def test_the_request_check_reads_nested_blocks(style):
    with pytest.raises(ValidationError):
        check_request([user([{"type": "text"}])], style)


def test_neutral_messages_are_written_in_either_format():
    history = [
        Message("user", (Text("Look."),)),
        Message("assistant", (ToolCall("a", "shot", "{}"), ToolCall("b", "ls", '{"path": "."}'))),
        Message("tool", (ToolResult("a", (Media(IMAGES["openai"]["image_url"]["url"]),)),)),
        Message("tool", (ToolResult("b", (Text("denied"),), is_error=True),)),
    ]
    assert to_anthropic(history)[2]["content"] == [
        {"type": "tool_result", "tool_use_id": "a", "content": [IMAGES["anthropic"]]},
        {"type": "tool_result", "tool_use_id": "b", "is_error": True, "content": "denied"},
    ]
    assert [message["role"] for message in to_openai(history)] == ["user", "assistant", "tool", "tool", "user"]
    check_request(to_openai(history), "openai")


def test_sdk_objects_are_read_as_their_json():
    from anthropic.types import ToolUseBlock
    from openai.types.chat import ChatCompletionMessage

    call = step(("a", "ls", {}, ""))[0]
    assert to_openai(from_openai([ChatCompletionMessage(**call)])) == [call]
    block = {"type": "tool_use", "id": "a", "name": "ls", "input": {}}
    assert to_anthropic(from_anthropic([assistant([ToolUseBlock(**block)])])) == [assistant([block])]


def test_a_block_with_no_equivalent_is_refused_not_dropped():
    with pytest.raises(InputError, match="document block has no equivalent in OpenAI"):
        to_openai(from_anthropic(UNUSUAL["anthropic"]))


@pytest.mark.parametrize(
    ("read", "message", "said"),
    [
        (from_openai, "hello", "it must be a JSON object"),
        (from_openai, {"content": "x"}, '"role" is missing'),
        (from_openai, {"role": "tool", "content": "x"}, '"tool_call_id" is missing'),
        (from_openai, user(5), '"content" must be a string or a list'),
        (from_openai, assistant("") | {"tool_calls": [{"id": "a"}]}, 'a tool call\'s "function" must be'),
        (from_anthropic, {"role": "tool"}, '"role" must be user'),
        (from_anthropic, user([{"type": "text", "text": None}]), '"text" must be a string'),
        (from_anthropic, user([{"type": "tool_use", "id": "a", "name": "f", "input": {}}]), "tool_use belongs in"),
    ],
)
def test_a_bad_message_is_named(read, message, said):
    with pytest.raises(InputError, match=f"Message 2: {said}"):
        read([user("fine"), message])
