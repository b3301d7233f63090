"""Match the server's responses to the client's requests, and rewrite those that list or answer tools."""

import json
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from tinyjuice import StoreError
from tinyjuice.views import SHORT_BYTES
from tinyjuice_mcp.proxy.results import compacted_content
from tinyjuice_mcp.proxy.tools import Json, ToolFilter, listing, parse, text_only
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.blocks import is_text, text_block
from tinyjuice_mcp.runtime.clients import context_key
from tinyjuice_mcp.tools import specs
from tinyjuice_mcp.tools.dispatch import call_tool

# From protocol 2026-07-28 there is no handshake, and every request carries these in its _meta.
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_CLIENT_KEY = "io.modelcontextprotocol/clientInfo"

_Place = tuple[str, ...]  # the keys that lead from a message to the result in it

_CONNECTION_CLOSED = -32000
_WORKERS = 4  # so that one huge result does not hold up the next
_REMEMBERED_TASKS = 1000
_SHORT_LINE_BYTES = 8 * SHORT_BYTES  # room for escapes, and for the same text again as structuredContent
_JOINT_BYTES = 4  # what joining a block to the next may add


class Relay:
    """`from_client` and `from_upstream` each run on one thread, and hand anything slow to a worker."""

    def __init__(
        self,
        runtime: Runtime,
        tool_filter: ToolFilter,
        to_client: Callable[[bytes], None],
        to_upstream: Callable[[bytes], None],
    ) -> None:
        self._runtime, self._filter = runtime, tool_filter
        self._to_client, self._to_upstream = to_client, to_upstream
        self._workers = ThreadPoolExecutor(_WORKERS)
        self._pending: dict[str | int, Json] = {}
        self._task_calls: dict[str, Json] = {}
        self._upstream_tools: set[str] = set()
        self._client = ""
        self._unrecorded: deque[tuple[Json, Json]] = deque()

    def from_client(self, line: bytes) -> None:
        message = parse(line)
        method, params = message.get("method"), members(message, "params")
        if method and _is_id(message.get("id")):
            client = members(params, "clientInfo") or members(members(params, "_meta"), _CLIENT_KEY)
            self._client = str(client.get("name") or self._client)
            self._pending[message["id"]] = message
            if method == "tools/call" and specs.BY_NAME.get(str(params.get("name"))) is specs.RETRIEVE:
                self._later(self._retrieve, message, line)
                return
        elif method == "notifications/cancelled" and _is_id(params.get("requestId")):
            self._pending.pop(params["requestId"], None)
        self._to_upstream(line)

    def from_upstream(self, line: bytes) -> None:
        message = parse(line)
        request: Json = {}
        if "method" not in message and _is_id(message.get("id")):
            request = self._pending.pop(message["id"], {})
        method, params = request.get("method"), members(request, "params")
        if message.get("method") == "notifications/tasks":
            self._answer_call(line, message, ("params", "result"), self._call_of_task(members(message, "params")))
        elif method == "tools/list" and members(message, "result"):
            self._answer(line, message, ("result",), partial(self._listed, params))
        elif method == "tools/call":
            self._remember_task(params, members(message, "result"))
            self._answer_call(line, message, ("result",), params)
        elif method == "tasks/result":  # protocol 2025-11-25
            self._answer_call(line, message, ("result",), self._call_of_task(params))
        elif method == "tasks/get":
            self._answer_call(line, message, ("result", "result"), self._call_of_task(params))
        else:
            self._to_client(line)

    def record_short_calls(self) -> None:
        """Call it now and then. A record costs as much as a short call, so the client's answer does not wait for it."""
        for _ in range(len(self._unrecorded)):
            with suppress(Exception):  # an odd result, which has already been relayed
                self._compacted(*self._unrecorded.popleft())

    def close(self, reason: str) -> None:
        """Deliver what the server did answer, then fail the requests that it never will."""
        self.record_short_calls()
        self._workers.shutdown()
        for request in list(self._pending.values()):
            if request["method"] == "tools/call":
                self._reply(request, [reason], is_error=True)
            else:
                error = {"code": _CONNECTION_CLOSED, "message": reason}
                self._to_client(_line({"jsonrpc": "2.0", "id": request["id"], "error": error}))

    def _listed(self, params: Json, result: Json) -> Json:
        self._upstream_tools.update(tool["name"] for tool in result["tools"])
        return result | {"tools": listing(result["tools"], self._filter, first_page=not params.get("cursor"))}

    def _remember_task(self, call: Json, result: Json) -> None:
        task = result if result.get("resultType") == "task" else members(result, "task")
        if "taskId" in task:
            self._task_calls[str(task["taskId"])] = call
            if len(self._task_calls) > _REMEMBERED_TASKS:
                del self._task_calls[next(iter(self._task_calls))]

    def _call_of_task(self, params: Json) -> Json:
        """Empty for a task that began elsewhere. Its tool may be an excluded one, so its result passes unchanged."""
        return self._task_calls.get(str(params.get("taskId")), {})

    def _answer_call(self, line: bytes, message: Json, place: _Place, call: Json) -> None:
        """Pass on a message that may hold the result of the tool call whose parameters are `call`."""
        result = reduce(members, place, message)
        has_content = "content" in result or "structuredContent" in result
        if not (has_content and "name" in call and self._filter.may_compact(str(call["name"]))):
            self._to_client(line)
            return
        if not _is_short(line, result):
            self._later(self._answer, line, message, place, partial(self._compacted, call))
            return
        self._answer(line, message, place, text_only)
        self._unrecorded.append((call, result))

    def _compacted(self, call: Json, result: Json) -> Json:
        result = text_only(result)
        context = replace(self._runtime.context(client=self._client), agent=context_key(members(call, "_meta")))
        blocks = compacted_content(self._runtime, context, result, call["name"], members(call, "arguments"))
        return result | {"content": blocks}

    def _answer(self, line: bytes, message: Json, place: _Place, rewrite: Callable[[Json], Json]) -> None:
        try:
            if (rewritten := _rewritten(message, place, rewrite)) != message:
                line = _line(rewritten)
        except Exception as error:  # neither an odd result nor a fault of ours may cost the client its answer
            print(f"tinyjuice: a result passed unchanged after {type(error).__name__}.", file=sys.stderr)
        self._to_client(line)

    def _retrieve(self, request: Json, line: bytes) -> None:
        name, arguments = request["params"]["name"], members(request["params"], "arguments")
        try:
            context = self._runtime.context(client=self._client)
            if name in self._upstream_tools:  # the server has a store of its own
                with suppress(StoreError):
                    if str(arguments.get("token")) not in context.store:
                        self._to_upstream(line)
                        return
            reply = call_tool(self._runtime, context, name, arguments)
            texts, is_error = [reply.text, *filter(None, [reply.note])], reply.is_error
        except Exception as error:  # on a worker, an exception would leave the client waiting for ever
            texts, is_error = [f"The retrieval failed with {type(error).__name__}. Run tinyjuice doctor."], True
        if self._pending.pop(request["id"], None):
            self._reply(request, texts, is_error=is_error)

    def _reply(self, request: Json, texts: list[str], *, is_error: bool) -> None:
        result = {"content": [text_block(text) for text in texts], "isError": is_error}
        if VERSION_KEY in members(members(request, "params"), "_meta"):
            result["resultType"] = "complete"
        self._to_client(_line({"jsonrpc": "2.0", "id": request["id"], "result": result}))

    def _later(self, work: Callable[..., object], *arguments: Any) -> None:
        with suppress(RuntimeError):  # the proxy is already closing
            self._workers.submit(work, *arguments)


def members(parent: Json, key: str) -> Json:
    """The object under `key`. Empty if it is missing, or is any other value."""
    return child if isinstance(child := parent.get(key), dict) else {}


def _rewritten(parent: Json, place: _Place, rewrite: Callable[[Json], Json]) -> Json:
    if not place:
        return rewrite(parent)
    return parent | {place[0]: _rewritten(parent[place[0]], place[1:], rewrite)}


def _is_id(value: Any) -> bool:
    return isinstance(value, str | int)


def _is_short(line: bytes, result: Json) -> bool:
    """Whether the text is too short for the engine to change, so that it need not wait for the engine."""
    if len(line) > _SHORT_LINE_BYTES:
        return False
    try:
        blocks = text_only(result)["content"]
        return sum(len(block["text"].encode()) + _JOINT_BYTES for block in blocks if is_text(block)) < SHORT_BYTES
    except (TypeError, ValueError, RecursionError):
        return False


def _line(message: Json) -> bytes:
    return json.dumps(message, separators=(",", ":"), allow_nan=False).encode() + b"\n"
