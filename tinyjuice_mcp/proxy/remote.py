"""An upstream server behind a URL: lines on the relay's threads, and messages on an event loop."""

import asyncio
import queue
import threading
from collections.abc import Iterator, Mapping
from concurrent import futures
from contextlib import suppress
from urllib.parse import urlsplit

from mcp import types
from pydantic import ValidationError

from tinyjuice import InputError
from tinyjuice_mcp.proxy.renewal import RenewingSession
from tinyjuice_mcp.proxy.session import Endpoint, failure
from tinyjuice_mcp.proxy.tools import parse

_FINISH_SECONDS = 2


class Remote:
    """`lines` ends only at `stop`. A fault of the server fails the requests that meet it, and not the proxy."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._endpoint = Endpoint(url, _host_of(url), dict(headers))
        self._incoming: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._unfinished: set[futures.Future[None]] = set()
        self._lock = threading.Lock()
        self._stopped = False
        self._stopping = asyncio.Event()
        self._ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve()], daemon=True)
        self._thread.start()
        self._ready.wait()

    def send(self, line: bytes) -> None:
        try:
            message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
        except ValidationError:
            self._refuse(line)
            return
        with self._lock:
            if not self._stopped:
                sending = asyncio.run_coroutine_threadsafe(self._session.from_client(message), self._loop)
                self._unfinished.add(sending)
                sending.add_done_callback(self._unfinished.discard)

    def lines(self) -> Iterator[bytes]:
        return iter(self._incoming.get, b"")

    def finish(self) -> None:
        futures.wait(self._unfinished.copy(), _FINISH_SECONDS)

    def stop(self) -> str:
        with self._lock:
            if not self._stopped:
                self._stopped = True
                self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(_FINISH_SECONDS)
        self._incoming.put(b"")
        return f"The connection to the upstream server ({self._endpoint.host}) closed."

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._session = RenewingSession(self._endpoint, self._deliver)
        self._ready.set()
        await self._stopping.wait()
        await self._session.close()

    def _deliver(self, message: types.JSONRPCMessage) -> None:
        self._incoming.put(message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    def _refuse(self, line: bytes) -> None:
        """Answer as the server would have, had the SDK been able to send the line."""
        if not line.strip():
            return
        message = parse(line)
        request_id = message.get("id") if "method" in message else None
        text = "Not sent to the upstream server: a line must be one JSON-RPC message, in valid Unicode."
        is_usable = type(request_id) is int or (isinstance(request_id, str) and request_id.isprintable())
        self._deliver(failure(request_id if is_usable else None, text, types.INVALID_REQUEST))


def _host_of(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    raise InputError("--url takes a Streamable HTTP address, such as https://example.com/mcp.")
