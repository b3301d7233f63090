"""The hook's end of the channel: have a running server work out the answer, since its engine is already loaded."""

# Caller and pathlib are too slow to import here.
# ruff: noqa: PTH108, PTH109, PTH116, PTH117, PTH118, PTH208, TID251

import json
import os
from contextlib import suppress

from tinyjuice_mcp.hook.channel import READY, address_of, folder_of_servers, identity_of, installation, is_private

_READY_SECONDS = 0.3  # a server is stopped, for one, while its host is suspended with Ctrl-Z
_MOST_SILENT_SERVERS = 2
_ANSWER_SECONDS = 10.0


class NoAnswerError(Exception):
    """A server took the event and then failed, died or hung. It may have done any part of the work."""


def ask_a_server(event: dict[str, object], argv: list[str]) -> str | None:
    """None when no server takes the event. Raises NoAnswerError."""
    try:
        paths = _sockets()
        if not paths:
            return None
        request = {"event": event, "argv": argv, "variables": dict(os.environ), "folder": os.getcwd()}
        sent = json.dumps(request | {"identity": identity_of(".")}).encode()
    except OSError:  # such as a working folder that has been removed
        return None
    silent = 0
    for path in paths:
        try:
            if (answer := _ask(path, sent)) is not None:
                return answer
        except ConnectionRefusedError:  # its server was killed
            with suppress(OSError):
                os.unlink(path)
        except OSError:
            with suppress(OSError):
                os.utime(path, (0, 0))  # so that later hooks ask it last
            if (silent := silent + 1) == _MOST_SILENT_SERVERS:
                break
    return None


def _sockets() -> list[str]:
    """Those of this installation, the newest first."""
    folder = folder_of_servers(os.environ.get("HOME", ""))
    if not os.path.isabs(folder) or not is_private(folder):
        return []
    prefix, dates = installation(), {}
    for name in os.listdir(folder):
        if name.startswith(prefix):
            with suppress(FileNotFoundError):  # its server has just left
                path = os.path.join(folder, name)
                dates[path] = os.stat(path).st_mtime_ns
    return sorted(dates, key=dates.__getitem__, reverse=True)


def _ask(path: str, request: bytes) -> str | None:
    """Raises OSError if the server is not ready. It has then seen nothing, so it cannot do the work late."""
    import socket

    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_READY_SECONDS)
        with address_of(path) as address:
            connection.connect(address)
        if connection.recv(len(READY)) != READY:
            return None
        connection.settimeout(_ANSWER_SECONDS)
        try:
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile("rb") as reply:
                answer: str | None = json.loads(reply.read())
        except (OSError, ValueError) as error:
            raise NoAnswerError from error
        return answer
