import socket
import threading
from contextlib import contextmanager

import httpx2
import pytest
import uvicorn
from mcp import Client

from tinyjuice import InputError
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.server.http import http_app

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


def status(url, **headers):
    headers = {"accept": "application/json, text/event-stream", **headers}
    return httpx2.post(url, json=INITIALIZE, headers=headers, timeout=30).status_code


@pytest.mark.anyio
async def test_client_reads_over_http(runtime, root):
    (root / "a.txt").write_text("found")
    with serving(http_app(runtime, "127.0.0.1", "")) as url:
        async with Client(url) as client:
            assert (await client.call_tool("file_read", {"path": "a.txt"})).content[0].text == "found"


def test_foreign_host_and_origin_are_refused(runtime):
    with serving(http_app(runtime, "127.0.0.1", "")) as url:
        assert status(url, origin="http://localhost:3000") == 200
        assert status(url, host="rebound.example") == 421
        assert status(url, origin="https://site.example") == 403


def test_token_is_required_once_set(runtime):
    with serving(http_app(runtime, "127.0.0.1", "sesame")) as url:
        assert [status(url), status(url, authorization="Bearer wrong")] == [401, 401]
        assert status(url, authorization="Bearer sesame") == 200


@pytest.mark.parametrize(("host", "settings"), [("0.0.0.0", {}), ("box.example", {}), ("::1", {"allow_shell": True})])
def test_other_addresses_and_the_shell_need_a_token(host, settings):
    with pytest.raises(InputError, match="TINYJUICE_HTTP_TOKEN"):
        http_app(Runtime(settings), host, "")


def test_config_edit_cannot_open_the_shell_without_a_token(runtime, config_file):
    http_app(runtime, "127.0.0.1", "")
    config_file.write_text("allow_shell = true\nprofile = 'off'")
    assert (runtime.settings.allow_shell, runtime.settings.profile) == (False, "off")
