import json
import os
import subprocess
import sys
import threading

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from tinyjuice import parse_footer
from tinyjuice.text.tokens import count_tokens
from tinyjuice_mcp.runtime import Reply, Runtime
from tinyjuice_mcp.runtime.config import config_path
from tinyjuice_mcp.server.app import STATS_URI, build_server
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.tools import retrieve

pytestmark = pytest.mark.anyio

LOG = "".join(f"step {n}: built target {n * 7919 % 1013}\n" for n in range(3000)) + "error: no rule\n"


def texts(result):
    return [block.text for block in result.content]


def write_config(text):
    path = config_path(Caller.of_this_process())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


async def test_listing_is_small_flat_and_annotated(runtime):
    async with Client(build_server(runtime)) as client:
        tools = (await client.list_tools()).tools
    listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
    assert [tool.name for tool in tools] == ["file_read", "search_read", "web_fetch", "tokenjuice_retrieve"]
    assert count_tokens(listing) <= 1000
    assert not any(word in listing for word in ("anyOf", "$ref", "outputSchema"))
    assert all(tool.meta == {"anthropic/alwaysLoad": True} for tool in tools)
    assert [tool.name for tool in tools if tool.annotations.open_world_hint] == ["web_fetch"]


async def test_gemini_cli_is_offered_the_fetch_under_a_second_name(runtime):
    gemini = types.Implementation(name="gemini-cli-mcp-client", version="1")
    async with Client(build_server(runtime), client_info=gemini) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        answers = [texts(await client.call_tool(name, {"url": "ftp://x"})) for name in ("web_fetch", "fetch_url")]
    assert tools["fetch_url"].input_schema == tools["web_fetch"].input_schema
    assert answers[0] == answers[1] and "http" in answers[0][0]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("file_read", {"path": "a", "offset": 3}, "unknown argument offset. file_read takes path, paths, mode"),
        ("file_read", {}, "Give path"),
        ("file_read", {"path": "a", "max_tokens": 5}, "max_tokens: Input should be greater than or equal to 200"),
        ("shell", {"command": "true"}, "--allow-shell"),
        ("retrieve_tool_output", {"token": "x", "lines": None}, "Malformed token"),
    ],
)
async def test_failures_say_what_to_do(runtime, tool, arguments, message):
    async with Client(build_server(runtime)) as client:
        result = await client.call_tool(tool, arguments)
    assert result.is_error
    assert message in texts(result)[0]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_unknown_tool_is_a_protocol_error(runtime, mode):
    async with Client(build_server(runtime), mode=mode) as client:
        with pytest.raises(MCPError, match="The tools are file_read") as raised:
            await client.call_tool("nothing", {})
    assert raised.value.code == types.INVALID_PARAMS


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_there_are_no_resource_templates(runtime, mode):
    async with Client(build_server(runtime), mode=mode) as client:
        assert (await client.list_resource_templates()).resource_templates == []


async def test_exact_text_is_alone_in_the_first_block(runtime, root):
    (root / "build.log").write_text(LOG, newline="")
    async with Client(build_server(runtime)) as client:
        result = await client.call_tool("file_read", {"path": "build.log"})
    page, note = texts(result)
    assert LOG.startswith(page)
    assert f'file_read(path="build.log", lines="{page.count(chr(10)) + 1}-3001")' in note
    assert result.structured_content is None


async def test_a_slow_call_blocks_no_other_and_can_be_cancelled(runtime, root, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def slow(arguments, context):
        started.set()
        if context.cancelled.wait(30):
            stopped.set()
        return Reply("late")

    monkeypatch.setattr(retrieve, "run", slow)
    (root / "a.txt").write_text("quick")
    async with Client(build_server(runtime), mode="legacy") as client:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.call_tool, "tokenjuice_retrieve", {"token": "x"})
            assert await anyio.to_thread.run_sync(started.wait, 30)
            assert texts(await client.call_tool("file_read", {"path": "a.txt"})) == ["quick"]
            assert not stopped.is_set()
            tasks.cancel_scope.cancel()
        assert await anyio.to_thread.run_sync(stopped.wait, 30)


@pytest.mark.filterwarnings("ignore:.*roots capability is deprecated")
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_roots_come_from_the_client(tmp_path, mode):
    folder = tmp_path / "my café"
    folder.mkdir()
    (folder / "a.txt").write_text("found")

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri())])

    async with Client(build_server(Runtime({"store": "memory"})), mode=mode, list_roots_callback=list_roots) as client:
        assert texts(await client.call_tool("file_read", {"path": "a.txt"})) == ["found"]


async def test_config_edits_take_effect_and_a_bad_one_keeps_the_last_good(runtime, root):
    (root / "build.log").write_text(LOG)
    async with Client(build_server(runtime)) as client:
        write_config("allow_shell = true\n[budgets]\npage = 300\n")
        assert "shell" in [tool.name for tool in (await client.list_tools()).tools]
        write_config("[budgets]\npage = 3\n")
        page, note = texts(await client.call_tool("file_read", {"path": "build.log"}))
        assert 200 < count_tokens(page) <= 300
        assert "budgets.page" in note
        assert "budgets.page" not in texts(await client.call_tool("file_read", {"path": "build.log"}))[1]


async def test_token_from_one_process_is_retrieved_by_the_next(root, home):
    (root / "build.log").write_text(LOG, newline="")
    arguments = ["-m", "tinyjuice_mcp", "serve", "--root", str(root), "--store", str(home / "store.db")]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=root.anchor, env={"PATH": ""})
    async with Client(server) as client:
        token = parse_footer(texts(await client.call_tool("file_read", {"path": "build.log", "mode": "stub"}))[0])
        assert texts(await client.call_tool("search_read", {"query": "no rule"}))[0].count("error: no rule") == 1
    async with Client(server, mode="legacy") as client:
        assert texts(await client.call_tool("retrieve_tool_output", {"token": token, "lines": 3001})) == [
            "error: no rule\n"
        ]
        stats = json.loads((await client.read_resource(STATS_URI)).contents[0].text)
    assert stats["totals"]["retrievals"] == {"value": 1, "basis": "counted"}


def test_server_survives_a_lone_surrogate_and_exits_when_stdin_closes(root):
    command = [sys.executable, "-m", "tinyjuice_mcp", "serve", "--root", root, "--store", "memory"]
    (root / "a.txt").write_text("alive")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ) as server:

        def ask(method, **params):
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
            )
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        refused = ask("tools/call", name="file_read", arguments={"path": "\ud83d"})
        assert "error" in refused or refused["result"]["isError"]
        assert (
            ask("tools/call", name="file_read", arguments={"path": "a.txt"})["result"]["content"][0]["text"] == "alive"
        )
        server.stdin.close()
        assert server.wait(30) == 0
