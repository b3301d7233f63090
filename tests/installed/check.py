"""Run by scripts/accept: an installed server, started from / with a bare PATH, serves both official clients."""

import functools
import json
import subprocess
import sys
import tempfile
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from tinyjuice import parse_footer

PROGRAM, REPOSITORY, NODE_CLIENT = sys.argv[1:]
SOURCE = "tinyjuice_mcp/storage/originals.py"


def python_client(server, calls):
    async def run():
        async with Client(StdioServerParameters(**server)) as client:
            listed = " ".join(tool.name for tool in (await client.list_tools()).tools)
            return [listed, *[(await client.call_tool(name, arguments)).content[0].text for name, arguments in calls]]

    return anyio.run(run)


def typescript_client(server, calls):
    request = json.dumps({"server": server, "calls": calls}).encode()
    return json.loads(subprocess.run(["node", NODE_CLIENT], input=request, stdout=subprocess.PIPE, check=True).stdout)


def check(first, second, home, host):
    flags = ["--root", REPOSITORY, "--allow-host", host]
    server = {"command": PROGRAM, "args": flags, "cwd": "/", "env": {"PATH": "/nonexistent", "HOME": home}}
    calls = [
        ("search_read", {"query": "SqliteStore"}),
        ("file_read", {"path": SOURCE, "mode": "stub"}),
        ("web_fetch", {"url": f"http://{host}/page.html"}),
    ]
    listed, found, stub, page = first(server, calls)
    assert listed == "file_read search_read web_fetch tokenjuice_retrieve", listed
    assert "class SqliteStore" in found, found
    assert "def purge" in stub, stub
    assert "Paragraph 0." in page, page
    assert "Paragraph 2000." not in page, page

    retrievals = [("tokenjuice_retrieve", {"token": parse_footer(view), "max_tokens": 99_000}) for view in (stub, page)]
    _, whole_source, whole_page = second(server, retrievals)
    assert whole_source == Path(REPOSITORY, SOURCE).read_text(), whole_source
    assert whole_page.count("Paragraph") == 4000, whole_page


for clients in ((python_client, typescript_client), (typescript_client, python_client)):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.html").write_text("<main>" + "".join(f"<p>Paragraph {n}.</p>" for n in range(4000)))
        with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)) as site:
            threading.Thread(target=site.serve_forever, daemon=True).start()
            check(*clients, folder, f"127.0.0.1:{site.server_port}")
            site.shutdown()
