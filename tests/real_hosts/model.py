"""A scripted model on a loopback port. It speaks each host's API, and keeps every request that it is sent."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    tool: str
    arguments: dict | str
    """Text is for a free-form tool, such as Codex's `exec`."""
    words: str = ""
    namespace: str = ""
    id: str = ""


@dataclass
class Model:
    """Each step is a Call, a list of Calls made together, or the words that end a turn. Then it says "Done."."""

    steps: list
    aside: str
    """The answer to a host's side questions, such as for a summary. They take no step."""
    requests: list[dict] = field(default_factory=list)
    """Those that took a step."""
    asides: list[dict] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, request):
        """Its words and its calls."""
        if not _offered(request):
            self.asides.append(request)
            return self.aside, []
        self.requests.append(request)
        step = self.steps[len(self.requests) - 1] if len(self.requests) <= len(self.steps) else "Done."
        if isinstance(step, str):
            return step, []
        calls = step if isinstance(step, list) else [step]
        for call in calls:
            call.id = _new_id("call")
            self.calls.append(call)
        return calls[0].words, calls

    @property
    def first_tools(self):
        return _offered(self.requests[0])

    @property
    def results(self):
        """What it was first sent for each of its calls, in order."""
        sent = {}
        for request in [*self.asides, *reversed(self.requests)]:
            sent |= dict(_results(request))
        return [sent.get(call.id) for call in self.calls]


@dataclass
class Shown:
    text: str
    is_error: bool = False


def _new_id(kind):
    return f"{kind}_{uuid.uuid4().hex}"


def _offered(request):
    tools = list(request.get("tools", []))
    tools += [tool for item in request.get("input", []) for tool in item.get("tools", [])]
    names = []
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            names += [f"{tool['name']}.{each['name']}" if "name" in tool else each["name"] for each in inner]
        elif not tool.get("defer_loading"):
            names.append(tool.get("name") or tool.get("type"))
    return names


def _results(request):
    for message in request.get("messages", []):
        for block in message["content"] if isinstance(message["content"], list) else []:
            if block["type"] == "tool_result":
                yield block["tool_use_id"], Shown(_text(block["content"]), block.get("is_error", False))
    for item in request.get("input", []):
        if item.get("type", "").endswith("call_output"):
            yield item["call_id"], Shown(_text(item["output"]))
    for content in request.get("contents", []):
        for answer in (part["functionResponse"] for part in content["parts"] if "functionResponse" in part):
            response = answer["response"]
            call_id = answer["id"][answer["id"].rfind("call_") :]
            yield call_id, Shown(response.get("error") or response["output"], "error" in response)


def _text(content):
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


def _anthropic_events(words, calls, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 10}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": words})] if words else []
    for call in calls:
        start = {"type": "tool_use", "id": call.id, "name": call.tool, "input": {}}
        blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}))
    for index, (start, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _openai_events(words, calls, tokens):
    yield {"type": "response.created", "response": {"id": _new_id("resp")}}
    items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words}]}]
    for call in calls:
        item = {"call_id": call.id, "name": call.tool} | ({"namespace": call.namespace} if call.namespace else {})
        if isinstance(call.arguments, str):
            items.append(item | {"type": "custom_tool_call", "input": call.arguments})
        else:
            items.append(item | {"type": "function_call", "arguments": json.dumps(call.arguments)})
    for item in items if words else items[1:]:
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield {"type": "response.completed", "response": {"id": _new_id("resp"), "usage": usage}}


def _gemini_events(words, calls, tokens):
    parts = [{"text": words}] if words else []
    parts += [{"functionCall": {"id": call.id, "name": call.tool, "args": call.arguments}} for call in calls]
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


_APIS = {"/messages": _anthropic_events, "/responses": _openai_events, "enerateContent": _gemini_events}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path, model = self.path.partition("?")[0], self.server.model
        write_events = next((events for end, events in _APIS.items() if path.endswith(end)), None)
        if write_events is None:
            self.send_error(404)
            return
        events = list(write_events(*model.reply(request), len(json.dumps(request)) // 4))
        if path.endswith(":generateContent"):
            self._send("application/json", json.dumps(events[0]))
            return
        named = [(f"event: {event['type']}\n" if "type" in event else "", json.dumps(event)) for event in events]
        self._send("text/event-stream", "".join(f"{name}data: {data}\n\n" for name, data in named))

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
