"""Show the client one unbroken session, and open a new one with the server whenever the last is over."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any
from uuid import uuid4

from mcp import types

from tinyjuice_mcp.proxy.session import Answer, Endpoint, RequestOrNotification, Session, failure
from tinyjuice_mcp.proxy.tools import Json


class RenewingSession:
    """Lives on one event loop."""

    def __init__(self, endpoint: Endpoint, to_client: Callable[[types.JSONRPCMessage], None]) -> None:
        self._endpoint, self._to_client = endpoint, to_client
        self._sessions: list[Session] = []
        self._current = self._open()
        self._renewal: asyncio.Task[str] | None = None
        self._used_since_renewal = False
        self._handshake: Json | None = None
        self._settings: dict[tuple[str, str], Json] = {}
        self._client_requests: dict[types.RequestId, asyncio.Task[Any]] = {}
        self._server_requests: dict[types.RequestId, tuple[Session, types.RequestId]] = {}
        self._background: set[asyncio.Task[Any]] = set()

    async def from_client(self, message: types.JSONRPCMessage) -> None:
        """Run it as a task of its own, which lasts until a request is answered and which a cancellation cancels."""
        if isinstance(message, types.JSONRPCRequest):
            await self._answer(message)
        elif isinstance(message, types.JSONRPCNotification):
            if (cancelled := _cancelled_id(message)) in self._client_requests:
                self._client_requests[cancelled].cancel()
            self._current.tell(message)
        elif message.id is not None and message.id in self._server_requests:
            session, own_id = self._server_requests.pop(message.id)
            session.tell(message.model_copy(update={"id": own_id}))

    async def close(self) -> None:
        for task in (*self._client_requests.values(), *self._background):
            task.cancel()
        for session in self._sessions:
            session.close()
        await asyncio.wait([session.transport for session in self._sessions])

    async def _answer(self, request: types.JSONRPCRequest) -> None:
        task = asyncio.current_task()
        assert task
        self._client_requests[request.id] = task
        try:
            answer = await self._ask(request)
        finally:
            if self._client_requests.get(request.id) is task:
                del self._client_requests[request.id]
        if isinstance(answer, types.JSONRPCResponse):
            self._remember(request.method, request.params or {})
        self._to_client(answer)

    async def _ask(self, request: types.JSONRPCRequest) -> Answer:
        """Tries once more, in a new session, if the server turned the request away without running it."""
        if request.method == "initialize":
            self._handshake, self._settings = None, {}
        for _ in range(2):
            if self._current.is_over and (problem := await self._renewed()):
                return failure(request.id, problem)
            self._used_since_renewal = True
            answer, turned_away = await self._current.ask(request)
            if not turned_away:
                break
        return answer

    def _remember(self, method: str, params: Json) -> None:
        """Keep what a new session must be told."""
        if method == "initialize":
            self._handshake = params
        elif method in ("logging/setLevel", "resources/subscribe"):
            self._settings[method, str(params.get("uri"))] = params
        elif method == "resources/unsubscribe":
            self._settings.pop(("resources/subscribe", str(params.get("uri"))), None)

    async def _renewed(self) -> str:
        """Open a new session. Returns why that failed, or "". Callers who wait together share one attempt."""
        if self._renewal is None or self._renewal.done():
            self._renewal = self._start(self._renew())
        return await asyncio.shield(self._renewal)

    async def _renew(self) -> str:
        self._current.retire()
        self._used_since_renewal = False
        session = self._open()
        if self._handshake is not None:
            answer = await session.ask_for_proxy("initialize", self._handshake)
            if isinstance(answer, types.JSONRPCError):
                session.retire()
                return f"The upstream session ended, and a new one could not be opened: {answer.error.message}"
            session.tell(types.JSONRPCNotification(jsonrpc="2.0", method="notifications/initialized"))
            repeated = [session.ask_for_proxy(method, params) for (method, _), params in self._settings.items()]
            await asyncio.gather(*repeated)
        self._current = session
        return ""

    def _open(self) -> Session:
        session = Session(self._endpoint, self._from_server, lambda lost: self._start(self._renew_if_forgotten(lost)))
        self._sessions = [*(each for each in self._sessions if not each.transport.done()), session]
        return session

    async def _renew_if_forgotten(self, session: Session) -> None:
        """A client that only listens sends no request that would show the loss of its session."""
        # Only once for each use, or a server that forgets every session at once would be asked without end.
        if await session.is_forgotten() and session is self._current and self._used_since_renewal:
            await self._renewed()

    def _start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task

    def _from_server(self, session: Session, message: RequestOrNotification) -> None:
        """Each session numbers its requests afresh, so a late reply to an old one must not pass for a new one's."""
        if isinstance(message, types.JSONRPCRequest):
            shown_id = uuid4().hex if message.id in self._server_requests else message.id
            self._server_requests[shown_id] = (session, message.id)
            message.id = shown_id
        elif (cancelled := _cancelled_id(message)) is not None:
            for shown_id, asked in self._server_requests.items():
                if asked == (session, cancelled):
                    message.params = {**(message.params or {}), "requestId": shown_id}
        self._to_client(message)


def _cancelled_id(notification: types.JSONRPCNotification) -> types.RequestId | None:
    if notification.method != "notifications/cancelled":
        return None
    request_id = (notification.params or {}).get("requestId")
    return request_id if isinstance(request_id, str | int) else None
