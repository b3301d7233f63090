"""Ask the client which folders it has open."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import unquote

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

from tinyjuice_mcp.system.caller import Caller

_WAIT_SECONDS = 3
_ADVICE = "The user can name the project folder with --root DIR."
_FILE_URI = re.compile(
    r"""file:
    (?: // (?P<host> [^/]* ) )?  # //server in file://server/share, and absent from file:/home
    (?P<path> .* )               # with any ? or #: cut there, /src/C#/app would name another folder
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DRIVE = re.compile(r"/*([A-Za-z]:.*)")  # /c:/src
_WSL_HOSTS = ("wsl.localhost", "wsl$")


@dataclass(frozen=True, slots=True)
class ClientRoots:
    paths: tuple[Path, ...] = ()
    problem: str = ""
    all_unusable: bool = False
    """The client has roots and none can be served. No other folder may stand in for them."""


class _Root(BaseModel):
    uri: str


class _Listing(BaseModel):
    """The SDK's own model refuses the whole list for one root that is not a file URI, and reads `file://` as `/`."""

    roots: list[_Root]


async def client_roots(
    request: ServerRequestContext[Any], params: types.CallToolRequestParams, caller: Caller
) -> ClientRoots | types.InputRequiredResult:
    """The roots, or on protocols with no back channel the result that asks the client to call again with them.

    They are asked for on each call, so a folder that the user has closed is closed here at once.
    """
    capabilities = request.session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return ClientRoots()
    if request.protocol_version in MODERN_PROTOCOL_VERSIONS and params.input_responses is None:
        return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
    try:
        uris = await _listed_uris(request)
    except ValidationError as error:
        if error.errors()[0]["loc"] != ("roots",):
            return ClientRoots(problem=f"The client's list of roots is malformed. {_ADVICE}", all_unusable=True)
        uris = None  # a reply with no list, such as the null that Go writes for an empty one
    if uris is None:  # some clients declare roots and never list them
        return ClientRoots(problem=f"The client did not list its roots, so the default folder is used. {_ADVICE}")
    return await anyio.to_thread.run_sync(_usable, uris, caller, abandon_on_cancel=True)  # a network share may be slow


async def _listed_uris(request: ServerRequestContext[Any]) -> list[str] | None:
    """None when the client gives no list. Raises ValidationError for one that is malformed."""
    if request.protocol_version in MODERN_PROTOCOL_VERSIONS:
        answer = (request.params or {})["inputResponses"].get("roots")
        return None if answer is None else [root.uri for root in _Listing.model_validate(answer).roots]
    try:
        with anyio.fail_after(_WAIT_SECONDS):
            listing = await request.session.send_request(types.ListRootsRequest(), _Listing)
    except TimeoutError:
        return None
    except MCPError as error:
        return [] if error.code == types.METHOD_NOT_FOUND else None  # how a client says that it has no roots
    return [root.uri for root in listing.roots]


def _usable(uris: list[str], caller: Caller) -> ClientRoots:
    paths, unusable = [], []
    for uri in uris:
        path = path_of(uri, windows=sys.platform == "win32", distribution=caller.variables.get("WSL_DISTRO_NAME", ""))
        if path and os.path.exists(path):  # noqa: PTH110, since Path.exists raises for a path that is denied or too long
            paths.append(Path(path))
        else:
            unusable.append(uri)
    if not unusable:
        return ClientRoots(tuple(paths))
    problem = f"The client's root cannot be opened on this machine: {', '.join(unusable)}. {_ADVICE}"
    return ClientRoots(tuple(paths), problem, all_unusable=not paths)


def path_of(uri: str, *, windows: bool, distribution: str) -> PurePath | None:
    """The absolute path that a root names here, if any. A bare path is taken as it is.

    Before Python 3.14, url2pathname knows no hosts, and misreads the `file:///c%3A/src` that VS Code sends.
    """
    host, path = "", uri
    if parts := _FILE_URI.fullmatch(uri):
        host, path = unquote(parts["host"] or ""), unquote(parts["path"], errors="surrogateescape")
    is_local = host.lower() in ("", "localhost")
    found: PurePath | None
    if windows:
        path = path if is_local else f"//{host}{path}"
        on_drive = _DRIVE.fullmatch(path)
        found = PureWindowsPath(on_drive[1] if on_drive else path)
    else:
        found = PurePosixPath(path) if is_local else _wsl_path(host, path, distribution)
    return found if found and found.is_absolute() else None


def _wsl_path(host: str, path: str, own_distribution: str) -> PurePath | None:
    """Of the paths on other hosts, only those in the WSL distribution that this server runs in are its own."""
    distribution, _, inside = path.removeprefix("/").partition("/")
    if host.lower() in _WSL_HOSTS and own_distribution and distribution.lower() == own_distribution.lower():
        return PurePosixPath("/", inside)
    return None
