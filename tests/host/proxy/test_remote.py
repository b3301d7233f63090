"""The proxy's side of Streamable HTTP, against a loopback server that each test makes misbehave."""

import json
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from tinyjuice_mcp.proxy import session
from tinyjuice_mcp.proxy.relay import VERSION_KEY
from tinyjuice_mcp.proxy.remote import Remote

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {"roots": {}}, "clientInfo": {"name": "a", "version": "1"}}
WAIT = 20


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        self.message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method, self.session = self.message.get("method"), self.headers["Mcp-Session-Id"]
        if self.path == "/moved":
            return self.reply(307, headers={"Location": "/mcp"})
        if self.session and self.session not in server.sessions:
            return self.reply(server.unknown_status)
        if method == "initialize":
            assert self.session is None
            self.session = f"s{next(server.numbers)}"
            server.sessions.add(self.session)
        server.ran.append((self.session, self.message, self.headers))
        with suppress(OSError):
            return server.handlers.get(method, Handler.answer)(self)

    def do_GET(self):
        if self.headers["Mcp-Session-Id"] not in self.server.sessions or not self.server.has_stream:
            return self.reply(404)
        self.reply(200, headers={"Content-Type": "text/event-stream"})
        events = queue.SimpleQueue()
        self.server.streams.put(events)
        with suppress(OSError, queue.Empty):
            while event := events.get(timeout=WAIT):
                self.wfile.write(f"retry: 1\ndata: {json.dumps({'jsonrpc': '2.0', **event})}\n\n".encode())
        return None

    def do_DELETE(self):
        self.server.sessions.discard(self.headers["Mcp-Session-Id"])
        self.reply(200)

    def answer(self, **members):
        if "method" not in self.message or "id" not in self.message:
            return self.reply(202)
        result = {"protocolVersion": "2025-11-25", "session": self.session}
        body = json.dumps({"jsonrpc": "2.0", "id": self.message["id"], "result": result, **members})
        return self.reply(200, body, {"Content-Type": "application/json", "Mcp-Session-Id": self.session or ""})

    def reply(self, status, body="", headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.sessions, self.numbers, self.ran, self.handlers = set(), count(1), [], {}
        self.unknown_status, self.has_stream, self.streams = 404, False, queue.SimpleQueue()

    def server_bind(self):
        self.socket.bind(self.server_address)  # the base class would look its own name up

    def runs_of(self, method):
        return [(name, message.get("params")) for name, message, _ in self.ran if message.get("method") == method]


class Client:
    def __init__(self, server, path):
        self.remote = Remote(f"http://127.0.0.1:{server.socket.getsockname()[1]}{path}", {})
        self.lines = queue.SimpleQueue()
        threading.Thread(target=lambda: [self.lines.put(line) for line in self.remote.lines()], daemon=True).start()

    def send(self, **message):
        self.remote.send(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def received(self):
        return json.loads(self.lines.get(timeout=WAIT))

    def ask(self, method, **params):
        self.send(id=0, method=method, params=params)
        answer = self.received()
        assert answer["id"] == 0
        return answer


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.005,)).start()
        yield running
        running.shutdown()


@pytest.fixture
def connect(server, monkeypatch):
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):  # each session would spend most of its test loading them
        monkeypatch.delenv(variable, raising=False)
    clients = []

    def connected(path="/mcp", handshake=True):
        clients.append(client := Client(server, path))
        if handshake:
            client.ask("initialize", **HELLO)
            client.send(method="notifications/initialized")
            client.ask("tools/list")
        return client

    yield connected
    for client in clients:
        client.remote.stop()


def held(server, method):
    """The server's handling of `method` waits: returns the events for its arrival and its release."""
    arrived, released = threading.Event(), threading.Event()
    server.handlers[method] = lambda handler: (arrived.set(), released.wait(WAIT), handler.answer())
    return arrived, released


@pytest.mark.parametrize(("status", "path"), [(404, "/mcp"), (400, "/mcp"), (404, "/moved")])
def test_concurrent_requests_share_one_new_session_and_each_runs_once(server, connect, status, path):
    client = connect(path)
    server.unknown_status = status
    server.sessions.clear()
    for number in range(8):
        client.send(id=number, method="tools/call", params={"n": number})
    answers = [client.received() for _ in range(8)]
    assert {answer["id"]: answer["result"]["session"] for answer in answers} == dict.fromkeys(range(8), "s2")
    assert sorted(params["n"] for _, params in server.runs_of("tools/call")) == list(range(8))
    assert server.runs_of("initialize") == [("s1", HELLO), ("s2", HELLO)]
    assert [message["method"] for name, message, _ in server.ran if name == "s2"][1] == "notifications/initialized"
    assert server.ran[-1][2]["MCP-Protocol-Version"] == "2025-11-25"
    client.remote.stop()
    assert client.lines.empty()
    assert not server.sessions


def test_a_running_request_keeps_its_answer_and_is_not_repeated(server, connect):
    client, (arrived, released) = connect(), held(server, "slow")
    client.send(id="slow", method="slow")
    assert arrived.wait(WAIT)
    server.sessions.clear()
    assert client.ask("tools/call")["result"]["session"] == "s2"
    released.set()
    assert client.received()["result"]["session"] == "s1"
    assert len(server.runs_of("slow")) == 1


def test_a_request_cancelled_during_the_renewal_is_not_run(server, connect):
    client = connect()
    arrived, released = held(server, "initialize")
    server.sessions.clear()
    client.send(id=1, method="unwanted")
    assert arrived.wait(WAIT)
    client.send(method="notifications/cancelled", params={"requestId": 1})
    released.set()
    assert client.ask("tools/call")["result"]["session"] == "s2"
    assert not server.runs_of("unwanted")


def test_a_server_that_keeps_no_session_gets_one_retry(server, connect):
    client = connect()
    server.handlers["initialize"] = lambda handler: (server.sessions.clear(), handler.answer())
    server.handlers["tools/call"] = lambda handler: handler.reply(404)
    assert "answered HTTP 404" in client.ask("tools/call")["error"]["message"]
    assert len(server.runs_of("initialize")) <= 3  # the client's, the retry's, and one for the refused stream


def test_a_failed_renewal_is_explained_and_the_next_request_tries_again(server, connect):
    client = connect()
    server.handlers["initialize"] = lambda handler: handler.reply(503)
    server.sessions.clear()
    assert "answered HTTP 503" in client.ask("tools/call")["error"]["message"]
    server.handlers.clear()
    assert "result" in client.ask("tools/call")


@pytest.mark.parametrize("status", [400, 500])
def test_a_bad_request_and_a_missing_stream_cost_no_session(server, connect, status):
    client = connect()
    server.handlers["bad"] = lambda handler: handler.reply(status)
    assert f"answered HTTP {status}" in client.ask("bad")["error"]["message"]
    assert client.ask("tools/call")["result"]["session"] == "s1"
    assert len(server.runs_of("bad")) == 1


def test_a_listening_client_gets_its_stream_and_settings_back(server, connect):
    server.has_stream = True
    client = connect()
    client.ask("logging/setLevel", level="error")
    for uri in ("a:kept", "a:dropped"):
        client.ask("resources/subscribe", uri=uri)
    client.ask("resources/unsubscribe", uri="a:dropped")
    old = server.streams.get(timeout=WAIT)
    old.put({"id": 0, "method": "roots/list"})
    old_id = client.received()["id"]
    server.sessions.clear()
    old.put(None)

    server.streams.get(timeout=WAIT).put({"id": 0, "method": "roots/list"})
    new_id = client.received()["id"]
    client.send(id=old_id, result={"to": "old"})
    client.send(id=new_id, result={"to": "new"})
    client.ask("tools/call")
    assert [(message["id"], message["result"]) for _, message, _ in server.ran if "result" in message] == [
        (0, {"to": "new"})
    ]
    assert server.runs_of("resources/subscribe")[2:] == [("s2", {"uri": "a:kept"})]
    assert server.runs_of("logging/setLevel")[1:] == [("s2", {"level": "error"})]


@pytest.mark.parametrize(
    "misbehave",
    [
        lambda handler: handler.answer(id="another"),
        lambda handler: handler.answer(method="notifications/message"),
        lambda handler: handler.reply(200, "{", {"Content-Type": "application/json"}),
        lambda handler: handler.reply(200, "<html>", {"Content-Type": "text/html"}),
        lambda handler: handler.reply(200, ": nothing\n\n", {"Content-Type": "text/event-stream"}),
        lambda handler: handler.reply(202),
        lambda handler: handler.reply(307, headers={"Location": "http://[bad"}),
        lambda handler: None,
    ],
)
def test_a_fault_fails_only_the_request_that_met_it(server, connect, misbehave):
    client = connect()
    server.handlers["tools/call"] = misbehave
    assert "error" in client.ask("tools/call")
    assert "result" in client.ask("prompts/list")
    assert len(server.runs_of("tools/call")) == 1


def test_an_answer_whose_number_came_back_as_a_string_is_still_the_answer(server, connect):
    server.handlers["tools/call"] = lambda handler: handler.answer(id=str(handler.message["id"]))
    assert "result" in connect().ask("tools/call")


@pytest.mark.parametrize("tools", [None, [7, {"name": []}]])
def test_an_odd_tool_list_is_passed_on(server, connect, tools):
    server.handlers["tools/list"] = lambda handler: handler.answer(result={"tools": tools})
    assert connect().ask("tools/list")["result"] == {"tools": tools}


def test_a_broken_transport_is_replaced(connect):
    client = connect(handshake=False)
    assert "error" in client.ask("méthode", _meta={VERSION_KEY: "2026-07-28"})  # no header can hold it
    assert "result" in client.ask("tools/list", _meta={VERSION_KEY: "2026-07-28"})


def test_a_notification_that_is_never_accepted_holds_up_nothing_for_good(server, connect, monkeypatch):
    client, (_, released) = connect(), held(server, "notifications/roots/list_changed")
    monkeypatch.setattr(session, "_ACKNOWLEDGE_SECONDS", 0.05)
    client.send(method="notifications/roots/list_changed")
    assert "result" in client.ask("tools/call")
    released.set()


def test_a_request_that_cannot_be_sent_is_answered(connect):
    assert "valid Unicode" in connect(handshake=False).ask("tools/call", name="\ud83d")["error"]["message"]


def test_each_method_that_names_something_repeats_it_in_a_header(server, connect):
    client = connect(handshake=False)
    named = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
    named |= {"tasks/get": "taskId", "tasks/update": "taskId", "tasks/cancel": "taskId"}
    for method, parameter in named.items():
        for value, header in (("t-1", "t-1"), ("é", "=?base64?w6k=?=")):
            client.ask(method, **{parameter: value}, _meta={VERSION_KEY: "2026-07-28"})
            headers = server.ran[-1][2]
            assert (headers["Mcp-Method"], headers["Mcp-Name"]) == (method, header)
