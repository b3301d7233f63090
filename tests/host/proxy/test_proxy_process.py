import json
import os
import select
import subprocess
import sys
from contextlib import contextmanager

import anyio
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters, stdio_client

from tests.host.proxy.wire import ERROR, LINES, LOG, REPOSITORY, TINYJUICE
from tinyjuice import parse_footer
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.proxy.remote import Remote

PROXY = [*TINYJUICE, "proxy", "--store", "memory"]
UPSTREAM = [sys.executable, "-m", "tests.host.proxy.upstream"]
CALL = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"build"}}\n'
PING = b'{"jsonrpc":"2.0","id":2,"method":"ping"}\n'
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and select on pipes")


@contextmanager
def serving():
    with subprocess.Popen([*UPSTREAM, "--http"], stdout=subprocess.PIPE, cwd=REPOSITORY) as server:
        try:
            yield server, f"http://127.0.0.1:{int(server.stdout.readline())}/mcp"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def url():
    with serving() as (_, address):
        yield address


@pytest.mark.anyio
@pytest.mark.parametrize(("transport", "mode"), [("stdio", "2026-07-28"), ("http", "legacy"), ("http", "auto")])
async def test_a_whole_session(transport, mode, url):
    target = ["--", *UPSTREAM] if transport == "stdio" else ["--url", url, "--header", "X-Key: open sesame"]
    variables = os.environ | {"FLAVOUR": "lime"}
    proxy = StdioServerParameters(command=PROXY[0], args=[*PROXY[1:], *target], env=variables, cwd=REPOSITORY)
    async with Client(stdio_client(proxy, sys.__stderr__), mode=mode, read_timeout_seconds=60) as client:
        assert (client.protocol_version == "2026-07-28") == (mode != "legacy")
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["build"].output_schema is None

        result = await client.call_tool("build", {"region": "zürich"})
        (view,) = result.content
        assert result.structured_content is None
        assert ERROR in view.text
        page = await client.call_tool("tokenjuice_retrieve", {"token": parse_footer(view.text), "lines": "5-6"})
        assert page.content[0].text == "".join(LINES[4:6])

        assert (await client.read_resource("logs://latest")).contents[0].text == LOG
        assert (await client.get_prompt("review", {"path": "a.c"})).messages[0].content.text == "Review a.c"
        if transport == "stdio":
            assert (await client.call_tool("variable", {"name": "FLAVOUR"})).content[0].text == "lime"

        with anyio.CancelScope() as waiting:

            async def give_up(*_):
                waiting.cancel()

            await client.call_tool("wait", progress_callback=give_up)
        assert (await client.call_tool("cancellation")).content[0].text == "seen"


def test_a_refusal_names_the_status(url):
    remote = Remote(url + "?key=private", {})
    remote.send(PING)
    message = json.loads(next(remote.lines()))["error"]["message"]
    remote.stop()
    assert message.endswith("answered HTTP 401. Check the credentials in --header.")
    assert "private" not in message


def test_a_server_that_went_away_is_named():
    with serving() as (server, address):
        server.kill()
        server.wait()
        remote = Remote(address, {})
        remote.send(PING)
        message = json.loads(next(remote.lines()))["error"]["message"]
        remote.stop()
    assert message.endswith(f"The upstream server ({address.split('/')[2]}) cannot be reached.")


def script(source):
    return subprocess.Popen([*PROXY, "--", sys.executable, "-uc", source], **PIPES)


# The grandchild holds the proxy's stderr, so the end of that stream shows that the whole tree is gone.
LEAVES_A_CHILD = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(100)'])\n"


@posix_only
def test_a_crash_fails_every_open_request_and_says_why():
    with script(LEAVES_A_CHILD + "input(); input(); print(end='{\"half'); sys.exit(3)") as proxy:
        proxy.stdin.write(CALL + PING)
        proxy.stdin.flush()
        call, ping = map(json.loads, proxy.stdout)
        assert call["result"]["isError"]
        assert "exited with code 3" in call["result"]["content"][0]["text"]
        assert "exited with code 3" in ping["error"]["message"]
        assert proxy.wait(30) == 1
        assert b"exited with code 3" in proxy.communicate(timeout=30)[1]


@posix_only
@pytest.mark.parametrize("how", ["stdin", "signal"])
def test_closing_the_proxy_ends_a_stubborn_server_and_its_children(how):
    stubborn = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN)\n" * (how == "signal")
    with script(stubborn + LEAVES_A_CHILD + "import time; print('{}'); time.sleep(100)") as proxy:
        assert proxy.stdout.readline() == b"{}\n"
        proxy.stdin.close() if how == "stdin" else proxy.terminate()
        assert proxy.wait(30) == (0 if how == "stdin" else 143)
        assert select.select([proxy.stderr], [], [], 30)[0]
        assert proxy.stderr.read() == b""


@posix_only
def test_a_server_that_stops_reading_fails_the_request():
    with script("import os, time; os.close(0); print('{}'); time.sleep(100)") as proxy:
        assert proxy.stdout.readline() == b"{}\n"
        proxy.stdin.write(PING)
        proxy.stdin.flush()
        assert select.select([proxy.stdout], [], [], 30)[0]
        assert "Restart or reconnect" in json.loads(proxy.stdout.readline())["error"]["message"]


def test_answers_still_arrive_after_the_client_closes_stdin():
    answer = "{'id': 1, 'result': {'content': [{'type': 'text', 'text': ''.join(f'ok {n}\\n' for n in range(9000))}]}}"
    with script(f"import sys, json; sys.stdin.read(); print(json.dumps({answer}))") as proxy:
        output, _ = proxy.communicate(CALL, timeout=60)
    assert parse_footer(json.loads(output)["result"]["content"][0]["text"])
    assert proxy.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give the server's command"),
        (["--url", "http://127.0.0.1/mcp", "--", "server"], "not both"),
        (["--url", "127.0.0.1/mcp"], "Streamable HTTP address"),
        (["--url", "http://127.0.0.1:port/mcp"], "Streamable HTTP address"),
        (["--url", "http://127.0.0.1/mcp", "--header", "A: b\nC: d"], "on one line"),
        (["--header", "A: b", "--", "server"], "needs --url"),
        (["--", "no-such-server --flag"], "Cannot start no-such-server --flag"),
    ],
)
def test_bad_arguments(arguments, message):
    result = CliRunner().invoke(cli, ["proxy", *arguments])
    assert result.exit_code
    assert message in result.output
