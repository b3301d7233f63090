"""An upstream server behind a URL. The SDK carries the messages; this adds the headers that stdio has no place for."""

import queue
import threading
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
from anyio import to_thread
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp.types import JSONRPCError, jsonrpc_message_adapter
from pydantic import ValidationError

from tinyjuice import InputError
from tinyjuice_mcp.proxy.relay import VERSION_KEY, members, parse
from tinyjuice_mcp.proxy.tools import Json

_CONNECT_SECONDS = 30  # reading has no limit: how long a tool may take is the host's choice
_FINISH_SECONDS = 2


class Remote:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url, self._headers, self._host = url, dict(headers), _host_of(url)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._unanswered: dict[Any, str] = {}
        self._idle = threading.Event()
        self._idle.set()
        self._version = ""
        self._header_maps: dict[str, dict[tuple[str, ...], str]] = {}
        self._failure = "closed"
        self._refusals: dict[Any, str] = {}
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def send(self, line: bytes) -> None:
        message = parse(line)
        if "method" in message and isinstance(message.get("id"), str | int):
            self._unanswered[message["id"]] = message["method"]
            self._idle.clear()
        elif isinstance(cancelled := members(message, "params").get("requestId"), str | int):
            self._unanswered.pop(cancelled, None)
        self._outgoing.put(line)

    def lines(self) -> Iterator[bytes]:
        return iter(self._incoming.get, b"")

    def finish(self) -> None:
        self._idle.wait(_FINISH_SECONDS)

    def stop(self) -> str:
        self._outgoing.put(b"")
        self._thread.join(_FINISH_SECONDS)
        self._incoming.put(b"")
        return f"The connection to the upstream server ({self._host}) {self._failure}."

    def _run(self) -> None:
        try:
            anyio.run(self._exchange)
        except Exception as error:
            self._failure = f"failed with {type(error).__name__}"
        finally:
            self._incoming.put(b"")

    async def _exchange(self) -> None:
        timeout = httpx2.Timeout(_CONNECT_SECONDS, read=None)
        async with (
            httpx2.AsyncClient(
                headers=self._headers, timeout=timeout, event_hooks={"response": [self._note]}
            ) as client,
            streamable_http_client(
                self._url, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
            ) as (received, sent),
            anyio.create_task_group() as tasks,
        ):

            async def receive() -> None:
                async for each in received:
                    if isinstance(each, SessionMessage):
                        self._deliver(each)
                self._outgoing.put(b"")

            tasks.start_soon(receive)
            while line := await to_thread.run_sync(self._outgoing.get, abandon_on_cancel=True):
                try:
                    message = jsonrpc_message_adapter.validate_json(line, by_name=False)
                except ValidationError:
                    continue
                await sent.send(SessionMessage(message, ClientMessageMetadata(headers=self._headers_for(parse(line)))))
            tasks.cancel_scope.cancel()

    async def _note(self, response: httpx2.Response) -> None:
        """The SDK's errors leave out the HTTP status, which is what tells the user what to mend."""
        if response.status_code < 400 or response.request.method != "POST":
            return
        if response.status_code == 404 and MCP_SESSION_ID in response.request.headers:
            self._failure = "ended, because the server has forgotten the session"
            self._outgoing.put(b"")
        advice = " Check the credentials in --header." if response.status_code in (401, 403) else ""
        self._refusals[parse(response.request.content).get("id")] = f"answered HTTP {response.status_code}.{advice}"

    def _deliver(self, received: SessionMessage) -> None:
        if isinstance(received.message, JSONRPCError):
            error, refusal = received.message.error, self._refusals.pop(received.message.id, "")
            if refusal or isinstance(getattr(received.metadata, "cause", None), httpx2.RequestError):
                error.message += f". The upstream server ({self._host}) {refusal or 'cannot be reached.'}"
        line = received.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"
        message = parse(line)
        method = None if "method" in message else self._unanswered.pop(message.get("id"), None)
        result = members(message, "result")
        if method == "initialize":
            self._version = result.get("protocolVersion", "")
        elif method == "tools/list":
            for tool in result.get("tools", []):
                self._header_maps[tool.get("name")] = inbound.x_mcp_header_map(tool.get("inputSchema"))
        self._incoming.put(line)
        if not self._unanswered:
            self._idle.set()

    def _headers_for(self, message: Json) -> dict[str, str]:
        params = members(message, "params")
        version = members(params, "_meta").get(VERSION_KEY)
        if not version or "method" not in message:
            negotiated = self._version and message.get("method") != "initialize"
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: self._version} if negotiated else {}
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: message["method"]}
        if isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(message["method"], "")), str):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
            if message["method"] == "tools/call":
                headers |= inbound.mcp_param_headers(self._header_maps.get(name, {}), members(params, "arguments"))
        return headers


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise InputError("--url takes a Streamable HTTP address, such as https://example.com/mcp.")
