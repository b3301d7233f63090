"""Histories to test with, in both providers' formats, and the rules that each provider documents for a request."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import count, groupby, pairwise

from hypothesis import strategies as st
from pydantic import TypeAdapter

from tinyjuice.conversation import from_anthropic, from_openai, to_anthropic, to_openai

FORMATS = {"openai": (from_openai, to_openai), "anthropic": (from_anthropic, to_anthropic)}
TOKEN = re.compile(r'tokenjuice_retrieve\(token=\\?"([0-9a-f]{16})')
SEALS = {"thinking": "signature", "redacted_thinking": "data"}
SECRET = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
IMAGES = {
    "openai": {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}", "detail": "high"}},
    "anthropic": {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}},
}


def output(label, lines=60):
    return "".join(f"{label} row {number} holds a value\n" for number in range(lines))


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def step(*calls, style="openai", words=None, thinking=False):
    """One assistant turn and its results. A call is (id, tool, arguments, result)."""
    if style == "openai":
        listed = [
            {"id": key, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
            for key, tool, arguments, _ in calls
        ]
        results = [{"role": "tool", "tool_call_id": key, "content": result} for key, _, _, result in calls]
        return [assistant(words) | {"tool_calls": listed}, *results]
    blocks = [{"type": "thinking", "thinking": f"Before {calls[0][0]}.", "signature": "c2ln"}] * thinking
    blocks += [{"type": "text", "text": words}] * bool(words)
    blocks += [{"type": "tool_use", "id": key, "name": tool, "input": arguments} for key, tool, arguments, _ in calls]
    return [assistant(blocks), user([{"type": "tool_result", "tool_use_id": c[0], "content": c[3]} for c in calls])]


def reads(label, number, style="openai", lines=60):
    calls = [
        (f"{label}{n}", "read_file", {"path": f"src/{label}{n}.py"}, output(f"{label}{n}", lines))
        for n in range(number)
    ]
    return [message for call in calls for message in step(call, style=style)]


@st.composite
def histories(draw, style):
    """A valid history with parallel calls, repeats, writes, images, thinking, secrets and unknown fields."""
    ids = count()
    messages = [{"role": "system", "content": output("rule", draw(st.sampled_from([1, 30])))}] * (style == "openai")
    for task in range(draw(st.integers(1, 4))):
        ask = {"type": "text", "text": f"Do task {task}. " + "Mind the 漢字. " * draw(st.sampled_from([0, 40]))}
        messages.append(user(draw(st.sampled_from([ask["text"], [ask], [IMAGES[style], ask]]))))
        for _ in range(draw(st.integers(0, 5))):
            calls = [draw(_calls(f"id{next(ids)}", style)) for _ in range(draw(st.integers(1, 3)))]
            words = draw(st.sampled_from([None, f"Looking, {calls[0][0]}."]))
            messages += step(*calls, style=style, words=words, thinking=draw(st.booleans()))
        messages.append(assistant(f"Task {task} is done.") | draw(st.sampled_from([{}, {"x_trace": [1, None]}])))
    return messages[: draw(st.sampled_from([None, -1]))]


@st.composite
def _calls(draw, key, style):
    text = output(draw(st.sampled_from([key, "again", f"{key} {SECRET}"])), draw(st.sampled_from([1, 12, 50])))
    blocks = [{"type": "text", "text": text}] + [IMAGES[style]] * (style == "anthropic")
    tool, arguments = draw(
        st.sampled_from(
            [
                ("bash", {"command": f"make {key} TOKEN={SECRET}"}),
                ("read_file", {"path": f"src/{key}.py"}),
                ("write_file", {"path": f"src/{key}.py", "content": output(f"written {key}", 30)}),
            ]
        )
    )
    return key, tool, arguments, draw(st.sampled_from([text, text, text, blocks]))


@cache
def _request_type(style):
    if style == "openai":
        from openai.types.chat import ChatCompletionMessageParam as Param
    else:
        from anthropic.types import MessageParam as Param
    return TypeAdapter(list[Param])


def _exhaust(value):
    """Pydantic checks an Iterable field only as it is read."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | Iterator):
        for item in value:
            _exhaust(item)


def check_request(messages, style, *, merge_turns=False):
    """`merge_turns` first joins neighbours of one role, as Anthropic's API does."""
    _exhaust(_request_type(style).validate_python(messages))
    if merge_turns and style == "anthropic":
        turns = groupby(messages, key=lambda message: message["role"])
        messages = [{"content": [block for message in turn for block in _blocks(message)]} for _, turn in turns]
    (_check_openai_order if style == "openai" else _check_anthropic_order)(messages)


def check_alternation(messages):
    sides = [message["role"] for message in messages if message["role"] != "system"]
    assert sides[0] == "user"
    assert all(first != second or first == "tool" for first, second in pairwise(sides))


def signed(messages, after=()):
    """The messages as Anthropic would have signed their thinking, had they followed `after`."""
    history = list(after)
    for message in messages:
        if isinstance(message.get("content"), list):
            blocks = []
            for block in message["content"]:
                key = SEALS.get(block["type"])
                blocks.append(block | {key: _signature([*history, assistant(blocks)])} if key else block)
            message = message | {"content": blocks}
        history.append(message)
    return history[len(after) :]


def _signature(prefix):
    """Covers all earlier content but cache marks. Earlier signatures count, so a gap among them shows."""
    blocks = [[each["role"], block | {"cache_control": None}] for each in prefix for block in _blocks(each)]
    return hashlib.sha256(json.dumps(blocks, sort_keys=True).encode()).hexdigest()


def check_signatures(messages):
    assert signed(messages) == messages


def thoughtless(messages):
    """Each message's blocks, less thinking and the note that stands for it."""

    def is_thought(block):
        return block["type"] in SEALS or (block.get("text") or "").startswith("[earlier thinking")

    return [each | {"content": [block for block in _blocks(each) if not is_thought(block)]} for each in messages]


def blocks_of(message, kind):
    return [block for block in _blocks(message) if block["type"] == kind]


def _blocks(message):
    content = message.get("content")
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def _check_openai_order(messages):
    due = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] in due
            due.remove(message["tool_call_id"])
        else:
            assert not due
            due = [call["id"] for call in message.get("tool_calls", [])]
    assert not due


def _check_anthropic_order(messages):
    due = []
    for message in messages:
        results = blocks_of(message, "tool_result")
        assert message["content"]
        assert sorted(block["tool_use_id"] for block in results) == sorted(due)
        assert not results or message["content"][: len(results)] == results
        due = [block["id"] for block in blocks_of(message, "tool_use")]
    assert not due


def reachable(shown, store):
    """All text that the tokens in `shown` lead to. Raises TokenError if one is dead."""
    texts, pending = {}, TOKEN.findall(shown)
    while pending:
        if (token := pending.pop()) not in texts:
            texts[token] = store.get(token).text
            pending += TOKEN.findall(texts[token])
    return "\n".join(texts.values())
