"""tinyjuice serve."""

import gc
import os
from contextlib import nullcontext, suppress

import click

from tinyjuice import StoreError
from tinyjuice_mcp.cli.options import with_runtime
from tinyjuice_mcp.hook.listening import answering_hooks
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.storage.originals import SqliteStore


@click.command()
@click.option("--http", is_flag=True, help="Serve Streamable HTTP at /mcp instead of stdio.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on, with --http.")
@click.option("--port", default=8765, show_default=True, type=click.IntRange(0, 65535), help="The port, with --http.")
@with_runtime("root", "store", "profile", "allow_host", "allow_shell")
def serve(runtime: Runtime, http: bool, host: str, port: int) -> None:
    """Run the MCP server. TINYJUICE_HTTP_TOKEN holds the bearer token for --http."""
    if isinstance(store := runtime.store, SqliteStore):
        with suppress(StoreError):  # exact reads work without a store, and each other call says what is wrong
            store.sweep()
    # A store in memory promises to leave nothing on disk, where the channel's socket would be.
    with answering_hooks(runtime.caller) if isinstance(store, SqliteStore) else nullcontext():
        if http:
            _serve_http(runtime, host, port)
        else:
            _serve_stdio(runtime)


def _serve_http(runtime: Runtime, host: str, port: int) -> None:
    import uvicorn

    from tinyjuice_mcp.server.http import TOKEN_VARIABLE, http_app

    # Taken out of the environment, so that no shell command can print it.
    os.environ.pop(TOKEN_VARIABLE, None)  # noqa: TID251
    app = http_app(runtime, host, runtime.caller.variables.pop(TOKEN_VARIABLE, ""))
    uvicorn.run(app, host=host, port=port, access_log=False, timeout_graceful_shutdown=2)


def _serve_stdio(runtime: Runtime) -> None:
    # Codex gives a server one second by default. Loading the SDK takes most of that, and makes no garbage to collect.
    gc.disable()
    import anyio

    from tinyjuice_mcp.server.app import serve_stdio

    gc.freeze()
    gc.enable()
    anyio.run(serve_stdio, runtime)
