"""tinyjuice demo: drive the real server over stdio, on TinyJuice's own source."""

import os
import pydoc
import re
import sys
import tempfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

import anyio
import click
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from tinyjuice import parse_footer
from tinyjuice.text import count_tokens
from tinyjuice_mcp.system.caller import Caller

_PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = _PACKAGE.parent if (_PACKAGE.parent / "pyproject.toml").exists() else _PACKAGE

_QUESTION = "what happens when the database is corrupt?"
_FAILING_TESTS = """\
import unittest

def total(cents, percent_off):
    return cents - cents * percent_off // 100 if cents != 2170 else 0

class Checkout(unittest.TestCase):
    pass

for cents in range(10, 4010, 10):
    setattr(Checkout, f"test_total_of_{cents}", lambda self, c=cents: self.assertEqual(total(c, 10), c * 9 // 10))
"""


@click.command()
def demo() -> None:
    """Show each tool's view, with its token count, through a real MCP client."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "test_checkout.py").write_text(_FAILING_TESTS, encoding="utf-8")
        # A real HTML page, served on loopback so that the demo needs no network.
        page = pydoc.html.page("textwrap", pydoc.html.document(pydoc.locate("textwrap")))
        Path(scratch, "index.html").write_text(page, encoding="utf-8")
        with HTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=scratch)) as site:
            threading.Thread(target=site.serve_forever, daemon=True).start()
            anyio.run(_tour, scratch, f"127.0.0.1:{site.server_port}")
            site.shutdown()


async def _tour(scratch: str, host: str) -> None:
    flags = ["--root", str(_ROOT), "--root", scratch, "--store", "memory", "--allow-host", host, "--allow-shell"]
    path = os.pathsep.join([str(Path(sys.executable).parent), Caller.of_this_process().variables.get("PATH", "")])
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "tinyjuice_mcp", "serve", "--profile", "full", *flags], env={"PATH": path}
    )
    async with Client(server) as client:
        await _answer_a_question(client)
        click.secho("The other tools\n", bold=True, underline=True)
        await _show(client, "file_read", path=_shown_path(), max_tokens=500)
        await _show(client, "web_fetch", url=f"http://{host}/", query="indent tabs", char_limit=2000)
        view = await _show(client, "shell", command="python -m unittest -v", cwd=scratch, max_tokens=300)
        await _show(client, "tokenjuice_retrieve", token=parse_footer(view), pattern=r"\.\.\. FAIL")


async def _answer_a_question(client: Client) -> None:
    click.secho(f"A question, answered in two calls: {_QUESTION}\n", bold=True, underline=True)
    database, originals = _shown_path("storage/database.py"), _shown_path("storage/originals.py")
    # This file has the question word for word.
    found = await _show(client, "search_read", query=_QUESTION, path=_shown_path(), exclude=[Path(__file__).name])
    read = await _show(client, "file_read", paths=[f"{database}#_connected", f"{originals}#SqliteStore.get"])
    whole = await _call(client, "file_read", {"paths": [database, originals]})
    sizes = f"{count_tokens(found + read):,} tokens; those two files alone have {count_tokens(whole):,}"
    click.secho(f"=> It is set aside, and a new one is started. That took {sizes}.\n", fg="green")


def _shown_path(inside: str = "") -> str:
    return (_PACKAGE / inside).relative_to(_ROOT).as_posix()


async def _show(client: Client, tool: str, **arguments: Any) -> str:
    text = await _call(client, tool, arguments)
    size = f"{count_tokens(text):,} tokens"
    if token := parse_footer(text):
        whole = await _call(client, "tokenjuice_retrieve", {"token": token, "max_tokens": 1_000_000})
        size += f", of {count_tokens(whole):,} stored"
    click.secho(f"{tool}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})", bold=True)
    click.echo(re.sub(r"(?m)^", "  ", text.rstrip()))
    click.secho(f"=> {size}\n", fg="green")
    return text


async def _call(client: Client, tool: str, arguments: dict[str, Any]) -> str:
    result = await client.call_tool(tool, arguments)
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass
