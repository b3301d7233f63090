"""One session with a server behind a URL. The SDK carries the messages; this sees that each request gets an answer."""

import asyncio
from collections.abc import AsyncIterable, Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from uuid import uuid4

import httpx2
from mcp import types
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared.dispatcher import coerce_request_id
from mcp.shared.message import ClientMessageMetadata, SessionMessage

from tinyjuice_mcp.proxy.headers import MessageHeaders
from tinyjuice_mcp.proxy.tools import Json, parse

Answer = types.JSONRPCResponse | types.JSONRPCError
RequestOrNotification = types.JSONRPCRequest | types.JSONRPCNotification

_CONNECT_SECONDS = 30  # a request's answer has no limit: how long a tool may take is the host's choice
_ACKNOWLEDGE_SECONDS = 5  # the SDK sends nothing more until a notification or a response has been accepted
_OWN_REQUEST_SECONDS = 30
# The protocol says 404 for an unknown session. Servers that follow the TypeScript SDK's examples say 400.
_SESSION_REFUSALS = (HTTPStatus.NOT_FOUND, HTTPStatus.BAD_REQUEST)


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    host: str
    headers: dict[str, str]
    message_headers: MessageHeaders = field(default_factory=MessageHeaders)

    def says(self, what: str) -> str:
        """Names only the host: the rest of a URL may hold a key."""
        return f"The upstream server ({self.host}) {what}"


@dataclass(slots=True)
class _Call:
    answer: asyncio.Future[Answer] = field(default_factory=asyncio.Future)
    status: int = HTTPStatus.OK
    session_refused: bool = False


class _NotAnAnswerError(httpx2.RequestError):
    """A POST's body is not its request's answer. The SDK would pass it on, and leave the request waiting."""


class Session:
    """`on_message` gets the server's requests and notifications. `on_stream_refused` hears of a refused GET."""

    def __init__(
        self,
        endpoint: Endpoint,
        on_message: Callable[["Session", RequestOrNotification], None],
        on_stream_refused: Callable[["Session"], object],
    ) -> None:
        self._endpoint, self._headers = endpoint, endpoint.message_headers
        self._on_message, self._on_stream_refused = on_message, on_stream_refused
        self._outgoing: asyncio.Queue[types.JSONRPCMessage | None] = asyncio.Queue()
        self._calls: dict[types.RequestId, _Call] = {}
        self._ending = "closed the connection."
        self.is_over = False
        self.transport = asyncio.create_task(self._run())

    def tell(self, message: types.JSONRPCMessage) -> None:
        self._outgoing.put_nowait(message)

    async def ask(self, request: types.JSONRPCRequest) -> tuple[Answer, bool]:
        """The answer, and whether the server did not know the session and so turned the request away unrun."""
        call = await self._call(request)
        answer = call.answer.result()
        if isinstance(answer, types.JSONRPCResponse):
            self._headers.learn(request.method, answer.result)
        elif call.status == HTTPStatus.BAD_REQUEST and call.session_refused:
            return answer, await self.is_forgotten()
        return answer, call.session_refused

    async def ask_for_proxy(self, method: str, params: Json) -> Answer:
        """A request that the client knows nothing of, and so would never cancel."""
        request = _own_request(method, params)
        try:
            answer, _ = await asyncio.wait_for(self.ask(request), _OWN_REQUEST_SECONDS)
            return answer
        except TimeoutError:
            return failure(request.id, self._endpoint.says(f"did not answer {method}."))

    async def is_forgotten(self) -> bool:
        """Ask with a ping. A 400 may be the fault of one request, and a 404 to GET may mean that there is no stream."""
        if self.is_over:
            return True
        try:
            call = await asyncio.wait_for(self._call(_own_request("ping", {})), _OWN_REQUEST_SECONDS)
        except TimeoutError:
            return False
        answer = call.answer.result()
        if call.session_refused and isinstance(answer, types.JSONRPCError):
            self.is_over |= answer.error.code != types.METHOD_NOT_FOUND
        return self.is_over

    def retire(self) -> None:
        """Close once the open requests are answered: the server may still be running them."""
        self.is_over = True
        if not self._calls:
            self.close()

    def close(self) -> None:
        self._outgoing.put_nowait(None)

    async def _call(self, request: types.JSONRPCRequest) -> _Call:
        call = _Call()
        if self.transport.done():
            call.answer.set_result(failure(request.id, self._endpoint.says(self._ending)))
            return call
        self._calls[request.id] = call
        self.tell(request)
        try:
            await call.answer
        finally:
            if self._calls.get(request.id) is call:
                del self._calls[request.id]
            if self.is_over:
                self.retire()
        return call

    async def _run(self) -> None:
        try:
            await self._exchange()
        except Exception as error:  # whatever breaks the SDK's transport costs this session, and not the proxy
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            self._ending = f"was disconnected by {type(cause).__name__}. The next request reconnects."
        self.is_over = True
        for request_id in self._calls:
            self._resolve(failure(request_id, self._endpoint.says(self._ending)), None)

    async def _exchange(self) -> None:
        client = httpx2.AsyncClient(
            headers=self._endpoint.headers,
            timeout=httpx2.Timeout(_CONNECT_SECONDS, read=None),
            event_hooks={"request": [_limit_acknowledgement], "response": [self._inspect]},
        )
        transport = streamable_http_client(
            self._endpoint.url, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
        )
        async with client, transport as (received, sent):
            receiving = asyncio.create_task(self._receive(received))
            try:
                while message := await self._outgoing.get():
                    await sent.send(SessionMessage(message, ClientMessageMetadata(headers=self._headers.of(message))))
            finally:
                receiving.cancel()

    async def _inspect(self, response: httpx2.Response) -> None:
        """Note what the SDK does not pass on: the HTTP status, and which request a body was meant to answer."""
        request = response.request
        session_refused = MCP_SESSION_ID in request.headers and response.status_code in _SESSION_REFUSALS
        if request.method == "GET" and session_refused:
            self._on_stream_refused(self)
        if request.method != "POST":
            return
        if session_refused and response.status_code == HTTPStatus.NOT_FOUND:
            self.is_over = True
        request_id = await _request_id(request)
        if request_id is None or request_id not in self._calls:
            return
        call = self._calls[request_id]
        call.status, call.session_refused = response.status_code, session_refused
        if response.is_success and response.headers.get("content-type", "").lower().startswith("application/json"):
            body = parse(await response.aread())
            if "method" in body or ("result" in body and body.get("id") not in (request_id, str(request_id))):
                raise _NotAnAnswerError("not the answer")

    async def _receive(self, received: AsyncIterable[SessionMessage | Exception]) -> None:
        try:
            async for each in received:
                if isinstance(each, Exception):
                    continue
                if isinstance(each.message, Answer):
                    self._resolve(each.message, getattr(each.metadata, "cause", None))
                else:
                    self._on_message(self, each.message)
        finally:
            self.close()

    def _resolve(self, answer: Answer, cause: Exception | None) -> None:
        if answer.id is None:
            return
        if answer.id not in self._calls:  # some servers answer 7 as "7", which the SDKs' clients accept
            answer.id = coerce_request_id(answer.id)
        call = self._calls.get(answer.id)
        if call is None or call.answer.done():
            return
        if isinstance(answer, types.JSONRPCError) and (explanation := _explanation(call.status, cause)):
            answer.error.message += f". {self._endpoint.says(explanation)}"
        call.answer.set_result(answer)


def failure(request_id: types.RequestId | None, text: str, code: int = types.CONNECTION_CLOSED) -> types.JSONRPCError:
    return types.JSONRPCError(jsonrpc="2.0", id=request_id, error=types.ErrorData(code=code, message=text))


def _own_request(method: str, params: Json) -> types.JSONRPCRequest:
    return types.JSONRPCRequest(jsonrpc="2.0", id=f"tinyjuice-{uuid4().hex}", method=method, params=params)


def _explanation(status: int, cause: Exception | None) -> str:
    """The SDK's errors leave out the HTTP status, which is what tells the user what to mend."""
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"answered HTTP {status}. Check the credentials in --header."
    if status >= HTTPStatus.BAD_REQUEST:
        return f"answered HTTP {status}."
    if isinstance(cause, _NotAnAnswerError):
        return "sent something other than the answer."
    return "cannot be reached." if isinstance(cause, httpx2.RequestError) else ""


async def _request_id(request: httpx2.Request) -> types.RequestId | None:
    message = parse(await request.aread())  # `content` raises for a request that follows a redirect
    return message.get("id") if "method" in message else None


async def _limit_acknowledgement(request: httpx2.Request) -> None:
    if request.method != "GET" and await _request_id(request) is None:
        request.extensions["timeout"] = httpx2.Timeout(_CONNECT_SECONDS, read=_ACKNOWLEDGE_SECONDS).as_dict()
