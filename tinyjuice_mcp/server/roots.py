"""Ask the client which folders it has open."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

_WAIT_SECONDS = 3


async def client_roots(
    request: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> list[Path] | types.InputRequiredResult:
    """The roots, or on protocols with no back channel the result that asks the client to call again with them.

    They are asked for on each call, so a folder that the user has closed is closed here at once.
    """
    capabilities = request.session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return []
    answer: object = None
    if request.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        with anyio.move_on_after(_WAIT_SECONDS), suppress(MCPError, ValidationError):
            answer = await request.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    elif params.input_responses is None:
        return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
    else:
        answer = params.input_responses.get("roots")
    if not isinstance(answer, types.ListRootsResult):
        return []
    urls = (urlsplit(str(root.uri)) for root in answer.roots)
    return [Path(url2pathname(url.path)) for url in urls if url.netloc in ("", "localhost")]
