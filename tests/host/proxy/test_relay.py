import json
import queue
import threading

import pytest

from tests.host.proxy.wire import ERROR, LINES, LOG
from tinyjuice import Engine, parse_footer
from tinyjuice_mcp.proxy.relay import Relay
from tinyjuice_mcp.proxy.tools import ToolFilter, text_only

IMAGE = {"type": "image", "data": "QUJD" * 4000, "mimeType": "image/png"}


def text(content):
    return {"type": "text", "text": content}


def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


class Wire:
    """Plays both the client and the server."""

    def __init__(self, runtime, **globs):
        self.client, self.server = queue.SimpleQueue(), queue.SimpleQueue()
        self.relay = Relay(runtime, ToolFilter(**globs), self.client.put, self.server.put)

    def received(self):
        return json.loads(self.client.get(timeout=30))

    def exchange(self, method, params, result):
        request = line(id=1, method=method, params=params)
        self.relay.from_client(request)
        assert self.server.get(timeout=30) == request
        self.relay.from_upstream(line(id=1, result=result))
        return self.received()["result"]

    def call(self, name, result, **arguments):
        return self.exchange("tools/call", {"name": name, "arguments": arguments}, result)

    def retrieve(self, name="tokenjuice_retrieve", **arguments):
        self.relay.from_client(line(id=2, method="tools/call", params={"name": name, "arguments": arguments}))
        return self.received()["result"]


@pytest.fixture
def connect(runtime):
    wires = []
    yield lambda **globs: wires.append(Wire(runtime, **globs)) or wires[-1]
    for each in wires:
        each.relay.close("")


@pytest.fixture
def wire(connect):
    return connect()


@pytest.mark.parametrize("name", ["tokenjuice_retrieve", "retrieve_tool_output"])
def test_a_retrieval_gives_the_original_and_not_another_view(wire, name):
    (view,) = wire.call("build", {"content": [text(LOG)]})["content"]
    assert ERROR in view["text"]
    assert len(view["text"]) < len(LOG) / 10
    page = wire.retrieve(name, token=parse_footer(view["text"]), max_tokens=100_000)
    assert page == {"content": [text(LOG)], "isError": False}
    assert wire.server.empty()


def test_a_bad_token_is_an_error_result(wire):
    result = wire.retrieve(token="nonsense")
    assert result["isError"]
    assert "Malformed token" in result["content"][0]["text"]


def test_an_error_keeps_its_flag_its_images_and_its_meta(wire):
    for_user = text(LOG) | {"annotations": {"audience": ["user"]}}
    result = wire.call("build", {"content": [IMAGE, text(LOG), for_user], "isError": True, "_meta": {"trace": 7}})
    assert parse_footer(result["content"].pop(1)["text"])
    assert result == {"content": [IMAGE, for_user], "isError": True, "_meta": {"trace": 7}}


@pytest.mark.parametrize(
    ("globs", "name"),
    [
        ({}, "read_text_file"),
        ({}, "get_file_contents"),
        ({"exclude": ("b*",)}, "build"),
        ({"include": ("test",)}, "build"),
        ({"include": ("*",), "exclude": ("build",)}, "build"),
    ],
)
def test_exact_and_excluded_tools_keep_schema_and_both_forms(connect, globs, name):
    wire, tool = connect(**globs), {"name": name, "outputSchema": {"type": "object"}}
    assert wire.exchange("tools/list", {}, {"tools": [tool]})["tools"][0] == tool
    result = {"content": [text(LOG)], "structuredContent": {"result": LOG}}
    assert wire.call(name, result) == result


def test_the_arguments_are_hints(wire):
    result = {"content": [text(LOG)]}
    assert wire.call("execute", result, command="cat build.log") == result
    rows = [{"id": number, "title": "Slow quasar" if number == 433 else f"Crash {number}"} for number in range(900)]
    result = {"content": [text(json.dumps(rows))]}
    assert "quasar" in wire.call("issues", result, query="quasar")["content"][0]["text"]


def test_listing_drops_output_schemas_and_adds_the_retrieve_tool_once(wire):
    tool = {"name": "build", "inputSchema": {"type": "object"}}
    first = wire.exchange("tools/list", {}, {"tools": [tool | {"outputSchema": {}}], "nextCursor": "2"})
    assert (first["tools"][0], first["tools"][1]["name"], first["nextCursor"]) == (tool, "tokenjuice_retrieve", "2")
    assert wire.exchange("tools/list", {"cursor": "2"}, {"tools": [{"name": "tokenjuice_retrieve"}]}) == {"tools": []}


def test_a_token_of_an_upstream_tinyjuice_goes_upstream(wire):
    wire.exchange("tools/list", {}, {"tools": [{"name": "tokenjuice_retrieve"}]})
    theirs = {"content": [text(LOG)]}
    assert wire.call("tokenjuice_retrieve", theirs, token="0123456789abcdef") == theirs
    token = parse_footer(wire.call("build", theirs)["content"][0]["text"])
    assert wire.retrieve(token=token, lines="2-2")["content"][0] == text(LINES[1])


@pytest.mark.parametrize(
    ("texts", "structured", "added"),
    [
        ([LOG], {"result": LOG}, []),
        (['{\n "a": 1\n}'], {"a": 1}, []),
        (['{"a": 1}', '{"a": 2}'], {"result": [{"a": 1}, {"a": 2}]}, []),
        (["7"], {"result": 7}, []),
        ([LOG], {"log": LOG, "exit": 2}, ['{"exit":2}']),
        (["Found 1"], {"ids": [9007199254740993], "by": "é"}, ['{"ids":[9007199254740993],"by":"é"}']),
        ([], {"items": []}, ['{"items":[]}']),
        ([], {}, ["{}"]),
    ],
    ids=range(8),
)
def test_structured_content_goes_but_nothing_that_only_it_said(texts, structured, added):
    result = {"content": list(map(text, texts)), "structuredContent": structured}
    assert text_only(result) == {"content": list(map(text, texts + added))}


def test_a_list_sent_an_item_a_block_is_one_view(wire):
    items = [{"id": number, "state": "open", "title": f"Crash number {number} on start"} for number in range(600)]
    (view,) = wire.call("issues", {"content": [text(json.dumps(item)) for item in items]})["content"]
    page = wire.retrieve(token=parse_footer(view["text"]), max_tokens=100_000)
    assert json.loads(page["content"][0]["text"]) == items


def test_the_result_of_a_task_is_compacted(wire):
    created = {"task": {"taskId": "t1", "status": "working"}}
    assert wire.call("build", created) == created
    result = wire.exchange("tasks/result", {"taskId": "t1"}, {"content": [text(LOG)]})
    assert parse_footer(result["content"][0]["text"])


@pytest.mark.parametrize("output", [LOG, "short"], ids=["long", "short"])
@pytest.mark.parametrize("tool", ["build", "read_file", "excluded"])
def test_a_polled_or_announced_task_gives_what_its_tool_would(connect, tool, output):
    wire = connect(exclude=("excluded",))
    result = {"content": [text(output)], "structuredContent": {"result": output}, "isError": True}
    direct = wire.call(tool, result)
    assert (direct != result) == (tool == "build")

    working = {"taskId": "t1", "status": "working", "ttlMs": None}
    assert wire.call(tool, working | {"resultType": "task"}) == working | {"resultType": "task"}
    assert wire.exchange("tasks/get", {"taskId": "t1"}, working) == working
    done = working | {"status": "completed", "result": result}
    assert wire.exchange("tasks/get", {"taskId": "t1"}, done) == done | {"result": direct}
    wire.relay.from_upstream(line(method="notifications/tasks", params=done))
    assert wire.received() == {"jsonrpc": "2.0", "method": "notifications/tasks", "params": done | {"result": direct}}


def test_a_task_of_an_unknown_tool_passes_unchanged(wire):
    done = {"taskId": "t1", "status": "completed", "result": {"content": [text(LOG)]}}
    assert wire.exchange("tasks/get", {"taskId": "t1"}, done) == done


@pytest.mark.parametrize(
    "sent",
    [
        b'{"jsonrpc":"2.0", "id":1, "method":"roots/list"}\r\n',
        b'{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n',
        b'{"jsonrpc":"2.0","id":"1","result":{"n":1.10,"big":1e400}}\n',
        b'{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"no"}}\n',
        b'{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"\\ud800 1.10"}],"n":1.10}}\n',
        b'{"jsonrpc":"2.0","id":1,"result":{"content":7,"structuredContent":{"n":1e400}}}\n',
        b'{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"s"}}\n',
        b'{"id":[],"result":3}\n',
        b"Listening...\xff\n",
        b"[" * 100_000 + b"\n",
    ],
    ids=range(10),
)
def test_everything_else_passes_as_the_bytes_that_were_sent(wire, sent):
    wire.relay.from_client(line(id=1, method="tools/call", params={"name": "build"}))
    wire.server.get()
    wire.relay.from_upstream(sent)
    wire.relay.from_client(sent)
    assert wire.client.get(timeout=30) == wire.server.get(timeout=30) == sent


def test_a_slow_compaction_holds_up_nothing_and_its_fault_loses_nothing(wire, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(Engine, "compact", lambda *_, **__: release.wait(30) / 0)
    wire.relay.from_client(line(id=5, method="tools/call", params={"name": "build"}))
    wire.server.get()
    wire.relay.from_upstream(line(id=5, result={"content": [text(LOG)]}))
    assert wire.call("echo", {"content": [text("hi")]}) == {"content": [text("hi")]}
    release.set()
    assert wire.received()["result"] == {"content": [text(LOG)]}


def test_each_call_is_one_record_and_auto_follows_the_client(wire, runtime, monkeypatch):
    monkeypatch.setattr(runtime.config, "_settings", runtime.settings.model_copy(update={"profile": "auto"}))
    wire.exchange("initialize", {"clientInfo": {"name": "claude-code"}}, {"capabilities": {}})
    assert parse_footer(wire.call("build", {"content": [text(LOG)]})["content"][0]["text"]) is None
    wire.call("echo", {"content": [text("hi")]})
    wire.relay.close("")
    assert sorted(call.tool for call in runtime.ledger.calls()) == ["build", "echo"]
