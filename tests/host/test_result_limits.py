import json
import re
import sys

import pytest
from mcp import Client, types

from tests.host.proxy.test_relay import Wire, text
from tests.host.proxy.wire import ERROR, LOG
from tinyjuice import parse_footer
from tinyjuice.reading import text_document
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.server.app import build_server
from tinyjuice_mcp.tools import web_fetch
from tinyjuice_mcp.tools.dispatch import call_tool

VS_CODE = "Visual Studio Code"
# What each host was seen to count, and the most of it that it shows whole.
HOSTS = {
    "claude-code": (len, 50_000),
    "codex-mcp-client": (lambda shown: len(json.dumps(shown, ensure_ascii=False).encode()), 39_850),
    "gemini-cli-mcp-client": (len, 39_900),
    VS_CODE: (lambda shown: len(shown.encode()), 8192),
}
SOURCE = "".join(f'def handler_{number}():\n    return "größe {number}"\n\n' for number in range(2000))


@pytest.fixture
def runtime(root):
    (root / "app.py").write_text(SOURCE, "utf-8", newline="")
    return Runtime({"root": [str(root)], "store": "memory", "allow_shell": True})


def assert_fills(host, *texts, least=0.6):
    measure, most = HOSTS[host]
    assert least * most < measure("\n".join(texts)) <= most


@pytest.mark.anyio
@pytest.mark.parametrize("host", HOSTS)
async def test_pages_fit_with_their_notes_and_join_up(runtime, host):
    pages, lines = [], "1-"
    async with Client(build_server(runtime), client_info=types.Implementation(name=host, version="1")) as client:
        while lines:
            result = await client.call_tool("file_read", {"path": "app.py", "lines": lines, "max_tokens": 500_000})
            page, *notes = (block.text for block in result.content)
            lines = notes and re.search(r'lines="(.*)"', notes[0])[1]
            assert_fills(host, page, *notes, least=0.6 if lines else 0)
            pages.append(page)
    assert "".join(pages) == SOURCE


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("file_read", {"paths": ["app.py", "missing.py"]}),
        ("file_read", {"path": "app.py", "mode": "signatures"}),
        ("search_read", {"query": "größe", "match": "literal", "max_tokens": 500_000}),
        ("tokenjuice_retrieve", {}),
        ("tokenjuice_retrieve", {"pattern": "handler", "max_tokens": 500_000}),
        ("web_fetch", {"url": "https://example.com/a", "char_limit": 500_000}),
        ("web_fetch", {"urls": ["https://example.com/a", "https://example.com/b"]}),
    ],
)
def test_every_tool_fits_and_is_recorded_once(runtime, monkeypatch, tool, arguments):
    downloads = []
    document = text_document("text", SOURCE, "")
    monkeypatch.setattr(web_fetch, "load_all", lambda urls, _: downloads.append(urls) or [document] * len(urls))
    if tool == "tokenjuice_retrieve":
        arguments = arguments | {"token": runtime.store.put(SOURCE).token}
    reply = call_tool(runtime, runtime.context(client=VS_CODE), tool, arguments)
    assert not reply.is_error
    assert_fills(VS_CODE, reply.text, reply.note)
    assert len(downloads) <= 1 and len(runtime.ledger.calls()) == max(len(reply.reports), 1)


@pytest.mark.skipif(sys.platform == "win32", reason="the command is POSIX")
@pytest.mark.parametrize("raw", [False, True])
def test_a_command_runs_once_and_its_output_fits(runtime, root, raw):
    arguments = {"command": "echo ran >> runs; cat app.py", "raw": raw, "max_tokens": 500_000}
    reply = call_tool(runtime, runtime.context(client=VS_CODE), "shell", arguments)
    assert_fills(VS_CODE, reply.text, reply.note)
    assert runtime.store.get(parse_footer(reply.text)).text == SOURCE
    assert (root / "runs").read_text() == "ran\n"


def test_an_unknown_client_gets_what_it_asks_for(call):
    assert call("file_read", path="app.py", max_tokens=500_000).text == SOURCE


def test_an_error_that_quotes_a_long_argument_keeps_its_advice(runtime):
    reply = call_tool(runtime, runtime.context(client="claude-code"), "file_read", {"x" * 20_000: 1})
    assert reply.is_error and len(reply.text) <= 10_000 and "file_read takes path" in reply.text


@pytest.fixture
def proxied(runtime):
    wire = Wire(runtime, exclude=("verbatim",))
    wire.exchange("initialize", {"clientInfo": {"name": VS_CODE}}, {})
    yield wire
    wire.relay.close("")


@pytest.mark.parametrize("profile", ["full", "light"])
def test_the_texts_of_a_proxied_result_share_the_limit(runtime, proxied, config_file, profile):
    config_file.write_text(f'profile = "{profile}"')
    originals = [SOURCE, "A short remark.", LOG]
    blocks = [block["text"] for block in proxied.call("dump", {"content": list(map(text, originals))})["content"]]
    assert_fills(VS_CODE, *blocks, least=0.1)
    assert blocks[1] == originals[1] and ERROR in blocks[2]
    assert runtime.store.get(parse_footer(blocks[0])).text == SOURCE


@pytest.mark.parametrize("tool", ["verbatim", "read_file"])
def test_what_the_proxy_must_not_change_is_left_to_the_host(proxied, tool):
    assert proxied.call(tool, {"content": [text(SOURCE)]}) == {"content": [text(SOURCE)]}
