"""Gemini CLI's AfterTool. Its only plain way to replace a result, "deny", makes an error of it, which suits a failure.

Any other view is handed over in a file, for Gemini's own read_file to give in place of the result.
"""

import re
from contextlib import suppress
from typing import Any

from tinyjuice_mcp.hook.agents import Agent, agent_of, memory_key, transcript_of
from tinyjuice_mcp.hook.events import is_handed_view
from tinyjuice_mcp.hook.gemini_handover import Handover, remove_handed_view
from tinyjuice_mcp.hook.transcripts import Json, Transcript
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.runtime.blocks import text_block

_RESULT_CHARS = 40_000  # Gemini CLI shows only the two ends of a longer one
_CLOSING_TAG = "</untrusted_context>"
_WRAPPED = re.compile(rf"(?P<opening><untrusted_context[^>\n]*>\n)?(?P<text>.*)(?(opening)\n{_CLOSING_TAG})", re.DOTALL)
_ENDED_COMMAND = re.compile(
    r"Output: (?P<output>.*?)(?P<status>(?:\nExit Code: (?P<code>-?\d+))?(?:\nProcess Group PGID: \d+)?)", re.DOTALL
)
_UNUSUAL_ENDS = ("Signal: ", "Background PIDs: ")


def reply(event: Json, runtime: Runtime, context: Context) -> Json | None:
    transcript = transcript_of(event, context)
    if is_handed_view(event):
        remove_handed_view(event, transcript)
        return None
    if event["tool_response"].get("error") or event.get("original_request_name"):
        return None
    step = _step_of_main_agent(event, transcript)
    handover = Handover.offered(event, transcript, step, context.caller) if step else None
    if handover is None:
        return _denial(event | {"session_id": None}, runtime, context)
    with agent_of(event, runtime, context, whole_chars=_RESULT_CHARS) as agent:
        view = _view(agent, event)
        if view is None:
            return None
        if len(view) > _RESULT_CHARS or (request := handover.request_for(view)) is None:
            agent.discard()
            return None
    return {"hookSpecificOutput": {"hookEventName": "AfterTool", "tailToolCallRequest": request}}


def _denial(event: Json, runtime: Runtime, context: Context) -> Json | None:
    ended = _ended_command(event) if event["tool_name"] == "run_shell_command" else None
    if not ended or not int(ended["code"] or 0):
        return None
    with agent_of(event, runtime, context, whole_chars=_RESULT_CHARS) as agent:
        view = _view(agent, event)
    return {"decision": "deny", "reason": view} if view else None


def _step_of_main_agent(event: Json, transcript: Transcript) -> str:
    """The id of the message that made this call. "" for a subagent's, whose event looks the same."""
    match next(transcript.records('"toolCalls"'), None) if memory_key(event) else None:
        case {"id": str(step), "toolCalls": list(calls)}:
            made = {"name": event["tool_name"], "args": event["tool_input"]}
            return step if any(isinstance(call, dict) and made.items() <= call.items() for call in calls) else ""
    return ""


def _view(agent: Agent, event: Json) -> str | None:
    arguments, content = event["tool_input"], event["tool_response"]["llmContent"]
    if event["tool_name"] == "read_file":
        return _of_read(agent, event)
    if event["tool_name"] != "run_shell_command":
        return _of_server(agent, event, content)
    if (ended := _ended_command(event)) is None:
        return None
    view = agent.view(ended["output"], tool="Bash", command=arguments["command"], exit_code=int(ended["code"] or 0))
    return view and _rewrapped(content, f"Output: {view.rstrip()}{ended['status']}")


def _ended_command(event: Json) -> re.Match[str] | None:
    """None for a command that was cancelled, killed or left running, whose result says more than its output."""
    ended = _ENDED_COMMAND.fullmatch(_unwrapped(event["tool_response"]["llmContent"]))
    if not ended or event["tool_input"].get("is_background"):
        return None
    if ended["code"] and _displayed(event["tool_response"]).rstrip().endswith(f"Exit Code: {ended['code']}"):
        return None  # the command printed that itself
    return None if ended["output"].rpartition("\n")[2].startswith(_UNUSUAL_ENDS) else ended


def _displayed(response: Json) -> str:
    """The command's output alone. In a terminal it comes as rows of styled pieces."""
    display = response.get("returnDisplay")
    if isinstance(display, list):
        return "\n".join("".join(piece["text"] for piece in row) for row in display)
    return str(display)


def _of_read(agent: Agent, event: Json) -> str | None:
    """Only of a whole file and nothing else: Gemini CLI may add a header, or a folder's instructions."""
    path, content = event["tool_input"]["file_path"], event["tool_response"]["llmContent"]
    with suppress(OSError, ValueError):
        file = agent.context.caller.locate(str(event.get("cwd") or "")) / path
        if file.is_file() and file.stat().st_size == len(content.encode()):
            view = agent.view(content, tool="Read", arguments={"file_path": str(file)})
            return view if agent.context.settings.skim_reads else None
    return None


def _of_server(agent: Agent, event: Json, parts: list[Any]) -> str | None:
    if not parts or not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        return None  # such as an image, which a file of text cannot hand over
    match event.get("mcp_context"):
        case {"server_name": str(server), "tool_name": str(tool)}:
            blocks = [text_block(_unwrapped(part["text"])) for part in parts]
            if compacted := agent.blocks(blocks, f"mcp__{server}__{tool}", event["tool_input"]):
                return _rewrapped(parts[0]["text"], "\n".join(block["text"] for block in compacted))
    return None


def _unwrapped(content: str) -> str:
    return wrapped["text"] if (wrapped := _WRAPPED.fullmatch(content)) else content


def _rewrapped(content: str, view: str) -> str:
    """The tags that tell the model not to obey the original go around its view too."""
    wrapped = _WRAPPED.fullmatch(content)
    if not wrapped or not wrapped["opening"]:
        return view
    return f"{wrapped['opening']}{view.replace(_CLOSING_TAG, '&lt;/untrusted_context&gt;')}\n{_CLOSING_TAG}"
