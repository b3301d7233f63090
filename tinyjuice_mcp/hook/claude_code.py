"""Claude Code's PostToolUse: replace a successful result, in the output shape of its tool. It ignores any other."""

from contextlib import suppress
from typing import Any

from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.views import SHORT_BYTES, Budget
from tinyjuice_mcp.hook.agents import Agent, agent_of, memory_key
from tinyjuice_mcp.hook.events import is_withheld_read
from tinyjuice_mcp.hook.structured import plain_text
from tinyjuice_mcp.hook.transcripts import Json
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.runtime.blocks import text_block

_NOT_FINISHED_TEXT = ("interrupted", "isImage", "backgroundTaskId", "backgroundedByUser", "structuredContent")
_SPILL_FIELDS = ("persistedOutputPath", "persistedOutputSize")
# Claude Code moves a longer result to a file, and shows only its start. A read is never moved.
_INLINE_CHARS = {"Bash": 30_000, "Grep": 20_000, "Read": MAX_TEXT_BYTES}
_OTHER_INLINE_CHARS = 50_000
_MOST_READ = Budget(25_000)  # Claude Code stops a whole read at that many of Claude's tokens, which are shorter


def reply(event: Json, runtime: Runtime, context: Context) -> Json | None:
    output = _read(event, runtime, context) if event["tool_name"] == "Read" else _result(event, runtime, context)
    return output and {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}


def _result(event: Json, runtime: Runtime, context: Context) -> Any:
    tool, arguments, response = event["tool_name"], event["tool_input"], event["tool_response"]
    with agent_of(event, runtime, context, whole_chars=_INLINE_CHARS.get(tool, _OTHER_INLINE_CHARS)) as agent:
        if tool == "Bash":
            return _bash(agent, arguments, response)
        if tool in ("Grep", "WebFetch"):
            field = "content" if tool == "Grep" else "result"
            view = agent.view(response[field], tool=tool, arguments=arguments)
            return view and response | {field: view}
        if isinstance(response, str):
            blocks = agent.blocks([text_block(plain_text(response))], tool, arguments)
            return blocks and blocks[0]["text"]
        return agent.blocks(response, tool, arguments)


def _bash(agent: Agent, arguments: Json, response: Json) -> Json | None:
    if arguments.get("run_in_background") or any(response.get(field) for field in _NOT_FINISHED_TEXT):
        return None
    stdout, stderr = response["stdout"], response.get("stderr") or ""
    if spilled := response.get("persistedOutputPath"):
        # stdout is then only the start, and a runner's verdict is at the end.
        path = agent.context.caller.locate(spilled)
        if not path.is_file() or path.stat().st_size >= MAX_TEXT_BYTES:
            return None
        stdout = path.read_bytes().decode("utf-8", "replace")
    notices = stderr if len(stderr) < SHORT_BYTES else ""  # such as the host's own word that it reset the folder
    view = agent.view(
        stdout,
        tool="Bash",
        command=arguments["command"],
        stderr="" if notices else stderr,
        # The host also counts exit 1 of grep or diff as success, and does not say which it was.
        exit_code=None if response.get("returnCodeInterpretation") else 0,
    )
    if spilled and (view is None or len(view) > agent.whole_chars):
        agent.discard()
        return None
    kept = {field: value for field, value in response.items() if field not in _SPILL_FIELDS}
    return None if view is None else kept | {"stdout": view, "stderr": notices}


def _read(event: Json, runtime: Runtime, context: Context) -> Json | None:
    response, file, skims = event["tool_response"], event["tool_response"]["file"], context.settings.skim_reads
    if memory_key(event) is None or response.get("artifactRead") or file.get("notText"):
        return None
    if is_withheld_read(event):
        return _from_disk(file["filePath"], event["tool_input"], context) if skims else None
    with agent_of(event, runtime, context, whole_chars=_INLINE_CHARS["Read"]) as agent:
        view = agent.view(file["content"], tool="Read", arguments={"file_path": file["filePath"]} | event["tool_input"])
    if not (view and skims):
        return None
    return _unnumbered(view if event["tool_input"].get("limit") else view + _unread_rest(file), file["filePath"])


def _unnumbered(view: str, path: str) -> Json:
    """Claude Code numbers a text's lines one by one, which is false after a gap. A notebook's cell gets no numbers."""
    cell = {"cellType": "code", "language": "python", "cell_id": "skim", "source": view}  # other languages get a tag
    return {"type": "notebook", "file": {"filePath": path, "cells": [cell]}}


def _unread_rest(file: Json) -> str:
    """The host's own word that it stopped early goes with the text that a skim replaces."""
    match file:
        case {"startLine": int(first), "numLines": int(count), "totalLines": int(total)} if first + count < total:
            return f"\n[this read ends at line {first + count - 1} of {total}]"
    return ""


def _from_disk(path: str, arguments: Json, context: Context) -> Json | None:
    """The same lines that the host has read before, and has just found unchanged."""
    if path.endswith(".ipynb"):
        return None  # it was shown as cells, which are never skimmed
    with suppress(OSError, ValueError, TypeError):
        text = context.caller.locate(path).read_bytes().decode("utf-8-sig")
        lines = text.replace("\r\n", "\n").split("\n")
        first = max(int(arguments.get("offset") or 1), 1)
        asked = "\n".join(lines[first - 1 :][: arguments.get("limit")])
        is_whole = arguments.get("limit") or _MOST_READ.fits(asked)
        content = asked if is_whole else _MOST_READ.start_of(asked).rpartition("\n")[0]
        counts = {"numLines": content.count("\n") + 1, "startLine": first, "totalLines": len(lines)}
        if is_whole:
            return {"type": "text", "file": {"filePath": path, "content": content} | counts}
        return _unnumbered(content + _unread_rest(counts), path) if content else None
    return None
