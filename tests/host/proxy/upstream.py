"""A small third-party server, on the SDK. With --http, it serves on loopback and prints its port."""

import asyncio
import os
import socket
import sys
from typing import Annotated

import anyio
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from tests.host.proxy.wire import LOG

server = MCPServer("upstream", instructions="Builds things.", log_level="CRITICAL")
cancellations = asyncio.Queue()


@server.tool()
def build(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})] = "") -> str:
    return LOG


@server.tool()
def variable(name: str) -> str:
    return os.environ[name]


@server.tool()
async def wait(context: Context) -> str:
    try:
        await context.report_progress(1, 2, "waiting")
        await anyio.sleep_forever()
    finally:
        cancellations.put_nowait("seen")


@server.tool()
async def cancellation() -> str:
    return await cancellations.get()


@server.prompt()
def review(path: str) -> str:
    return f"Review {path}"


@server.resource("logs://latest")
def latest() -> str:
    return LOG


def needing_key(app):
    async def guarded(scope, receive, send):
        if scope["type"] != "http" or (b"x-key", b"open sesame") in scope["headers"]:
            return await app(scope, receive, send)
        await send({"type": "http.response.start", "status": 401})
        return await send({"type": "http.response.body"})

    return guarded


if sys.argv[1:]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(needing_key(server.streamable_http_app()), log_level="critical")).run([listener])
else:
    server.run()
