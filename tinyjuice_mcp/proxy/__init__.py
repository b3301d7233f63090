"""Stand between a host and any MCP server, and compact the server's tool results.

The proxy relays JSON-RPC lines and rewrites only tool lists and tool results. It takes no part in the handshake, so
every other method, in every protocol version, passes through as the bytes that were sent.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

from tinyjuice import TinyJuiceError
from tinyjuice_mcp.proxy.relay import Relay
from tinyjuice_mcp.proxy.tools import ToolFilter
from tinyjuice_mcp.runtime import Runtime

_SIGNAL_POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits
_THREAD_SWITCH_SECONDS = 0.0005  # at Python's 5 ms, each relayed line would wait that long behind a compaction


class Upstream(Protocol):
    def send(self, line: bytes) -> None:
        """Never raises: a dead server shows as the end of `lines`."""

    def lines(self) -> Iterator[bytes]: ...

    def finish(self) -> None:
        """The client has no more to send: give the server a moment to answer and leave."""

    def stop(self) -> str:
        """End the server now, and say how it ended."""


def run_proxy(runtime: Runtime, upstream: Upstream, tool_filter: ToolFilter) -> None:
    """Relay until either side leaves. Raises TinyJuiceError when the server left first."""
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    if sys.platform == "win32":
        import rank_bm25  # noqa: F401 (there, numpy cannot finish loading while another thread waits on stdin)
    output_lock, client_left, upstream_left = threading.Lock(), threading.Event(), threading.Event()

    def to_client(line: bytes) -> None:
        with output_lock, suppress(OSError):  # a client that is gone also closes stdin, which ends the proxy
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()

    relay = Relay(runtime, tool_filter, to_client, upstream.send)

    def read_client() -> None:
        # Python aborts at exit if a thread is still blocked in sys.stdin, so this thread has its own reader.
        with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                relay.from_client(line)
        client_left.set()
        upstream.finish()
        upstream_left.wait(_SIGNAL_POLL_SECONDS)
        upstream.stop()

    def read_upstream() -> None:
        try:
            for line in upstream.lines():
                relay.from_upstream(line)
        finally:
            upstream_left.set()

    try:
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
        for reader in (read_client, read_upstream):
            threading.Thread(target=reader, daemon=True).start()
        while not upstream_left.wait(_SIGNAL_POLL_SECONDS):
            relay.record_short_calls()
        crashed = not client_left.is_set()
    finally:
        ending = upstream.stop()
    message = f"{ending} Its own messages are in the host's MCP log. Restart or reconnect this server."
    relay.close(message)
    if crashed:
        raise TinyJuiceError(message)
