"""The proxy against the real reference servers. scripts/reference installs them and runs this."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client, types

from tests.host.proxy.wire import ERROR, LOG, TINYJUICE
from tinyjuice import parse_footer

FOLDER = Path(os.environ.get("MCP_REFERENCE_FOLDER", "")).resolve()
SERVERS = FOLDER / "node_modules/@modelcontextprotocol"
EVERYTHING = ["node", str(SERVERS / "server-everything/dist/index.js"), "stdio"]
# Its HTTP mode would listen on every interface.
ON_LOOPBACK = """
const {Server} = require("net"), listen = Server.prototype.listen;
Server.prototype.listen = function () { return listen.call(this, 0, "127.0.0.1", () => report(this.address().port)) };
const report = console.log; console.log = () => {};
import(require("url").pathToFileURL(process.argv[1]));
"""

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.skipif("MCP_REFERENCE_FOLDER" not in os.environ, reason="run scripts/reference"),
    pytest.mark.filterwarnings("ignore:.*deprecated"),  # roots, which hosts still use
]


@asynccontextmanager
async def connect(command, **options):
    server = StdioServerParameters(command=command[0], args=command[1:], env={"FLAVOUR": "lime"})
    async with Client(stdio_client(server, sys.__stderr__), read_timeout_seconds=60, **options) as client:
        yield client


def proxied(*target):
    return [*TINYJUICE, "proxy", "--store", "memory", *map(str, target)]


def offering(folder):
    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri())])

    return roots


async def text_of(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


async def original_of(client, view):
    return await text_of(client, "tokenjuice_retrieve", token=parse_footer(view), max_tokens=1_000_000)


@pytest.fixture(params=["stdio", "http"])
def everything(request):
    if request.param == "stdio":
        yield ["--", *EVERYTHING]
        return
    command = ["node", "-e", ON_LOOPBACK, SERVERS / "server-everything/dist/transports/streamableHttp.js"]
    variables = {"PATH": os.environ["PATH"], "FLAVOUR": "lime"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=variables) as server:
        try:
            yield ["--url", f"http://127.0.0.1:{int(server.stdout.readline())}/mcp"]
        finally:
            server.kill()


async def test_everything(everything, root):
    roots, progress, list_changed = offering(root), [], anyio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            list_changed.set()

    async def on_progress(done, *_):
        progress.append(done)

    async with (
        connect(EVERYTHING, list_roots_callback=roots) as direct,
        connect(
            proxied("--exclude", "get-structured-*", *everything), list_roots_callback=roots, message_handler=on_message
        ) as client,
    ):
        if "--url" not in everything:  # over HTTP it is sent before any stream is open to carry it
            with anyio.fail_after(30):
                await list_changed.wait()
        assert (await client.list_tools()).tools[:-1] == (await direct.list_tools()).tools
        assert await client.list_prompts() == await direct.list_prompts()
        assert await client.get_prompt("simple-prompt") == await direct.get_prompt("simple-prompt")
        resources = await client.list_resources()
        assert resources == await direct.list_resources()
        uri = resources.resources[0].uri
        assert await client.read_resource(uri) == await direct.read_resource(uri)
        for call in (("get-tiny-image", {}), ("get-structured-content", {"location": "Chicago"}), ("get-sum", {})):
            assert await client.call_tool(*call) == await direct.call_tool(*call)
        assert json.loads(await text_of(client, "get-env"))["FLAVOUR"] == "lime"
        assert root.as_uri() in await text_of(client, "get-roots-list")
        await client.call_tool("trigger-long-running-operation", {"duration": 0.6, "steps": 3}, None, on_progress)
        assert progress[:2] == [1, 2]

        view = await text_of(client, "echo", message=LOG)
        assert ERROR in view
        assert await original_of(client, view) == "Echo: " + LOG


async def test_filesystem(root):
    (root / "build.log").write_bytes(LOG.encode())
    for number in range(900):
        (root / f"src/part{number // 30}").mkdir(parents=True, exist_ok=True)
        (root / f"src/part{number // 30}/unit_{number}.c").touch()
    server = ["node", str(SERVERS / "server-filesystem/dist/index.js"), str(root)]
    async with connect(server) as direct, connect(proxied("--", *server)) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["read_text_file"].output_schema
        assert not tools["directory_tree"].output_schema
        for call in (("read_text_file", {"path": str(root / "build.log")}), ("list_directory", {"path": "missing"})):
            assert await client.call_tool(*call) == await direct.call_tool(*call)
        for tool, arguments in (("directory_tree", {}), ("search_files", {"pattern": "**/*.c"})):
            result = await client.call_tool(tool, {"path": str(root), **arguments})
            (view,) = result.content
            assert result.structured_content is None
            assert await original_of(client, view.text) == await text_of(direct, tool, path=str(root), **arguments)


async def test_git(root):
    (root / "build.log").write_bytes(LOG.encode())
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add a log"]):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments], cwd=root, check=True)
    (root / "build.log").write_text("rebuilt\n")
    server = [str(FOLDER / "venv/bin/mcp-server-git"), "--repository", str(root)]
    async with connect(server) as direct, connect(proxied("--", *server)) as client:
        place = {"repo_path": str(root)}
        assert await client.call_tool("git_status", place) == await direct.call_tool("git_status", place)
        view = await text_of(client, "git_diff_unstaged", **place)
        assert "+rebuilt" in view
        assert await original_of(client, view) == await text_of(direct, "git_diff_unstaged", **place)
