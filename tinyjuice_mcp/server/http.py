"""Streamable HTTP, with Host and Origin checks and a bearer token."""

import hmac
import ipaddress

from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tinyjuice import InputError
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.server.app import build_server

TOKEN_VARIABLE = "TINYJUICE_HTTP_TOKEN"


def http_app(runtime: Runtime, host: str, token: str) -> ASGIApp:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:  # a name
        address = None
    if not token:
        if runtime.settings.allow_shell or not (address.is_loopback if address else host == "localhost"):
            raise InputError(
                f"The shell, or an address other than loopback, needs a bearer token: set {TOKEN_VARIABLE}."
            )
        runtime.config.overrides["allow_shell"] = False  # so that a later config edit cannot open it either
    names = ["127.0.0.1", "localhost", "[::1]", f"[{host}]" if ":" in host else host]
    hosts = [*names, *(f"{name}:*" for name in names)]
    security = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"http://{name}" for name in hosts],
        # On every interface the server's names are unknown, and the token does this check's work.
        validate_host=not (address and address.is_unspecified),
    )
    # A client that could name its own roots could read the whole machine.
    app = build_server(runtime, trust_client_roots=False).streamable_http_app(transport_security=security)
    return _requiring_token(app, token) if token else app


def _requiring_token(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse("A bearer token is required.", 401, {"WWW-Authenticate": "Bearer"})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode("latin-1"), token.encode()):
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
