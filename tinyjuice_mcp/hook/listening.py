"""The server's end of the channel: answer each hook as it would have answered itself."""

import json
import logging
import secrets
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from tinyjuice_mcp.hook.channel import READY, address_of, folder_of_servers, identity_of, installation, is_private
from tinyjuice_mcp.system.caller import Caller

logger = logging.getLogger(__name__)

_REQUEST_SECONDS = 10
_PACKAGES = ("tinyjuice", "tinyjuice_mcp")


@contextmanager
def answering_hooks(caller: Caller) -> Iterator[None]:
    """For the length of the block, on threads of its own. If the channel cannot be made, hooks do their own work."""
    with ExitStack() as stack:
        if sys.platform != "win32" and "home" in caller.folders:
            try:
                listener = stack.enter_context(_listener(Path(folder_of_servers(str(caller.folders["home"])))))
                threading.Thread(target=_accept, args=(listener, caller, time.time()), daemon=True).start()
            except OSError as error:
                logger.info("Hooks will do their own work: %s", error)
        yield


@contextmanager
def _listener(folder: Path) -> Iterator[socket.socket]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not is_private(str(folder)):
        raise PermissionError(f"others can enter {folder}")
    _remove_dead_sockets(folder)
    path = folder / f"{installation()}{secrets.token_hex(4)}"
    unlisted = path.with_name(f".{path.name}")  # until it listens, a socket looks dead
    with socket.socket(socket.AF_UNIX) as listener:
        with address_of(str(unlisted)) as address:
            listener.bind(address)
        try:
            unlisted.chmod(0o600)
            listener.listen()
            unlisted.rename(path)
            yield listener
        finally:
            for each in (unlisted, path):
                with suppress(OSError):
                    each.unlink()
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)  # on Linux, closing alone does not wake `accept`


def _remove_dead_sockets(folder: Path) -> None:
    """Hosts often kill their servers. A hook clears up only after those of its own installation."""
    for path in folder.glob("[!.]*"):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as probe, address_of(str(path)) as address:
            probe.setblocking(False)
            try:
                probe.connect(address)
            except ConnectionRefusedError:
                path.unlink()


def _accept(listener: socket.socket, own: Caller, started: float) -> None:
    with suppress(OSError), listener:  # closed, so that no hook waits for a thread that has ended
        while True:
            connection, _ = listener.accept()
            threading.Thread(target=_converse, args=(connection, own, started), daemon=True).start()


def _converse(connection: socket.socket, own: Caller, started: float) -> None:
    """After a fault it hangs up. The hook then does the work, and tells its user if it meets the same fault."""
    with suppress(Exception), connection:
        if _has_source_changed(since=started):
            return
        connection.settimeout(_REQUEST_SECONDS)
        connection.sendall(READY)
        with connection.makefile("rb") as sent:
            request = json.loads(sent.read())
        connection.sendall(json.dumps(_answer(request, own)).encode())


def _answer(request: dict[str, Any], own: Caller) -> str | None:
    from tinyjuice_mcp.hook.answers import answer

    caller = own.of_another_process(request["variables"], Path(request["folder"]))
    if caller is None or identity_of(request["folder"]) != request["identity"]:
        return None
    return answer(request["event"], request["argv"], caller)


def _has_source_changed(since: float) -> bool:
    """As by `git pull` in a checkout, after which a new process would answer differently."""
    ours = (module for name, module in sys.modules.copy().items() if name.partition(".")[0] in _PACKAGES)
    return any(since < Path(file).stat().st_mtime <= time.time() for module in ours if (file := module.__file__))
