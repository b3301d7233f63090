"""PostToolUse: compact a successful result, in the output shape of its tool. Claude Code ignores any other shape."""

import json
from contextlib import suppress
from typing import Any

from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.shell import decide
from tinyjuice.views import SHORT_BYTES
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.runtime.blocks import compact_blocks, text_block, view_of
from tinyjuice_mcp.runtime.clients import CLAUDE_CODE
from tinyjuice_mcp.system.caller import Caller

Json = dict[str, Any]

_NOT_FINISHED_TEXT = ("interrupted", "isImage", "backgroundTaskId", "backgroundedByUser", "structuredContent")
_SPILL_FIELDS = ("persistedOutputPath", "persistedOutputSize")
_INLINE_CHARS = 30_000  # Claude Code moves longer Bash output to a file, and shows only its start


def replacement(event: Json, caller: Caller) -> Any:
    """Of an event whose shape the caller has checked. None leaves the result as it is."""
    tool, arguments, response = event["tool_name"], event.get("tool_input") or {}, event["tool_response"]
    runtime = Runtime.of_variables(caller)
    if runtime.settings.store == "memory":
        return None  # it would end with this process, and every token would be dead
    context = runtime.context(client=CLAUDE_CODE)
    if tool == "Bash":
        return _bash(runtime, context, arguments, response)
    if tool == "Grep":
        view = view_of(runtime, context, response["content"], tool=tool, arguments=arguments)
        return None if view is None else response | {"content": view}
    return _mcp(runtime, context, tool, arguments, response)


def _bash(runtime: Runtime, context: Context, arguments: Json, response: Json) -> Json | None:
    if arguments.get("run_in_background") or any(response.get(field) for field in _NOT_FINISHED_TEXT):
        return None
    if not decide(arguments["command"], context.settings.shell_policy).compact:
        return None  # the engine would say so too, but only after loading its vocabulary to count the text
    stdout, stderr = response["stdout"], response.get("stderr") or ""
    if spilled := response.get("persistedOutputPath"):
        # stdout is then only the start, and a runner's verdict is at the end.
        path = context.caller.locate(spilled)
        if not path.is_file() or path.stat().st_size >= MAX_TEXT_BYTES:
            return None
        stdout = path.read_bytes().decode("utf-8", "replace")
    notices = stderr if len(stderr) < SHORT_BYTES else ""  # such as the host's own word that it reset the folder
    view = view_of(
        runtime,
        context,
        stdout,
        tool="Bash",
        command=arguments["command"],
        stderr="" if notices else stderr,
        # The host also counts exit 1 of grep or diff as success, and does not say which it was.
        exit_code=None if response.get("returnCodeInterpretation") else 0,
    )
    if view is None or (spilled and len(view) > _INLINE_CHARS):
        return None
    kept = {field: value for field, value in response.items() if field not in _SPILL_FIELDS}
    return kept | {"stdout": view, "stderr": notices}


def _mcp(runtime: Runtime, context: Context, tool: str, arguments: Json, response: Any) -> Any:
    blocks = [text_block(_unwrapped(response))] if isinstance(response, str) else response
    compacted = compact_blocks(runtime, context, blocks, tool, arguments)
    if compacted == blocks:
        return None
    return compacted[0]["text"] if isinstance(response, str) else compacted


def _unwrapped(text: str) -> str:
    """The host gives structured results as JSON, where a server's plain text is one escaped line: {"result": "..."}."""
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case dict(members) if len(members) == 1 and isinstance(inner := next(iter(members.values())), str):
                return inner
    return text
