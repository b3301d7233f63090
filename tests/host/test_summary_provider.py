import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from tests.engine.conversation.histories import SECRET, assistant, reads, user
from tinyjuice import InputError
from tinyjuice.conversation import SummaryError, SummaryRequest
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.summary_provider import OpenAICompatibleProvider

ANSWER = {"done": ["Read the modules."], "decisions": [], "unresolved": []}
REQUEST = SummaryRequest("Summarise.", "the turns", {"type": "object"}, 100)


def completion(content):
    return json.dumps({"choices": [{"message": assistant(content)}]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        status, reply = self.server.reply
        if status:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(reply.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.reply = [], (200, completion(json.dumps(ANSWER)))
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_the_request_is_a_chat_completion_with_a_strict_schema(server, monkeypatch):
    from openai.types.chat.completion_create_params import ResponseFormat
    from pydantic import TypeAdapter

    provider = OpenAICompatibleProvider(server.url + "/", "small")
    assert provider.complete(REQUEST) == ANSWER
    monkeypatch.setenv("TINYJUICE_SUMMARY_API_KEY", SECRET + "\n")
    provider.complete(REQUEST)
    (path, no_key, body), (_, key, _) = server.seen
    assert (path, no_key, key) == ("/v1/chat/completions", None, f"Bearer {SECRET}")
    assert (body["model"], body["messages"][1]) == ("small", user("the turns"))
    assert TypeAdapter(ResponseFormat).validate_python(body["response_format"])["json_schema"]["strict"]


def test_a_local_models_thinking_and_fence_are_looked_past(server):
    server.reply = 200, completion(f"<think>{{hm}}</think>\n```json\n{json.dumps(ANSWER)}\n```")
    assert OpenAICompatibleProvider(server.url, "small").complete(REQUEST) == ANSWER


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (401, f"bad key {SECRET}", "auth"),
        (503, "", "network"),
        (None, "", "network"),
        (404, "", "response"),
        (200, "<html>", "response"),
        (200, completion(None), "response"),
        (200, completion('{"done": ["cut sho'), "response"),
    ],
    ids=["refused", "busy", "hung up", "wrong path", "a page", "no content", "cut short"],
)
def test_failures_have_a_kind_and_never_show_the_key(server, monkeypatch, caplog, status, body, kind):
    monkeypatch.setenv("TINYJUICE_SUMMARY_API_KEY", SECRET)
    caplog.set_level(logging.DEBUG)
    server.reply = status, body
    with pytest.raises(SummaryError) as failure:
        OpenAICompatibleProvider(server.url, "small").complete(REQUEST)
    assert failure.value.kind == kind
    assert SECRET not in str(failure.value) + caplog.text


def test_a_url_without_a_scheme_is_refused():
    with pytest.raises(InputError, match="http or https"):
        OpenAICompatibleProvider("localhost/v1", "small")


def test_the_commands_use_the_provider_and_outlive_its_failure(server):
    messages = [user("Go."), *reads("a", 30, lines=20), assistant("Done.")]

    def history(command, *options):
        provider = ["--summary-url", server.url, "--summary-model", "small"]
        return CliRunner().invoke(
            cli, ["history", command, "-", "--max-tokens", "1500", *provider, *options], json.dumps(messages)
        )

    assert "- Read the modules." in history("compact").stdout
    server.reply = 401, ""
    kept = history("compact", "--allow-fallback")
    assert (kept.exit_code, json.loads(kept.stdout)) == (3, messages)
    assert "HTTP 401; check TINYJUICE_SUMMARY_API_KEY" in kept.stderr
    report = history("report")
    assert "Conclusion:\nDone." in report.stdout
    assert "The deterministic report stands" in report.stderr
