"""Codex's PostToolUse. A reply takes the place of the whole result, exit code included, so it has to say that again.

The event holds neither the exit code nor whether the model or a script of its own made the call. The transcript does.
"""

import json
import re
from dataclasses import dataclass
from itertools import islice

from tinyjuice_mcp.hook.agents import Agent, agent_of, transcript_of
from tinyjuice_mcp.hook.structured import plain_text
from tinyjuice_mcp.hook.transcripts import Json, Transcript
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.runtime.blocks import is_text, text_block
from tinyjuice_mcp.runtime.clients import is_from_codex_script

_REPLY_BYTES = 10_000  # Codex cuts the middle out of a longer reply
_VIEW_TOKENS = 2_000  # which mostly fit in that
_RESULT_CHARS = 40_000
_LOGGED_BYTES = 65_000  # its transcript cuts a command's output to 64 KiB
_SAME_START_CHARS = 100
_CUT_NOTICE = re.compile(r"(?:Warning: truncated output .*\nTotal output lines: \d+\n\n)?")
_CALL = r"await\s+tools\.exec_command\(\s*\{.*\}\s*\)"
_PRINTS_ONE_COMMAND = re.compile(
    rf"""\s* (?://[^\n]*\n\s*)*
    (?: text\( \(?{_CALL}\)? (?:\.output)? \)            # text(await tools.exec_command(...))
      | (?:const|let)\s+(?P<r>\w+) \s*=\s* {_CALL} ;?\s*   # const r = await tools.exec_command(...); text(r.output)
        text\( (?: (?P=r)(?:\.output)? | JSON\.stringify\((?P=r)\) ) \)
    ) ;?\s*""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class _Ended:
    exit_code: int
    output: str

    @property
    def is_whole(self) -> bool:
        return len(self.output.encode(errors="replace")) < _LOGGED_BYTES


def reply(event: Json, runtime: Runtime, context: Context) -> Json | None:
    transcript, call_id = transcript_of(event, context), event["tool_use_id"]
    is_command, is_from_script = event["tool_name"] == "Bash", is_from_codex_script(call_id)
    ended = _ended(transcript, call_id) if is_command else None
    if is_command and not ended:
        return None  # a failure would read as a success
    has_failed = ended and ended.exit_code
    if is_from_script and not (has_failed and _is_all_of_its_script(transcript, event["tool_input"]["command"])):
        return None  # a script gets either the original or an exception
    with agent_of(event, runtime, with_small_views(context), whole_chars=_RESULT_CHARS) as agent:
        text = _of_command(agent, event, ended) if ended else _of_server(agent, event)
        if text is None:
            return None
        if not fits_a_reply(text):
            agent.discard()
            return None
    if is_from_script:
        return {"decision": "block", "reason": text}  # the script fails with this, as its one command did
    # Despite its name this ends nothing, and unlike "block" it does not turn the call into an error.
    return {"continue": False, "stopReason": "TinyJuice shortened this result.", "reason": text}


def _of_command(agent: Agent, event: Json, ended: _Ended) -> str | None:
    shown = event["tool_response"]
    notice = match[0] if (match := _CUT_NOTICE.match(shown)) else ""
    output = shown[len(notice) :]
    # The error may be in the middle that Codex cut. Output that came in parts starts elsewhere in the transcript.
    is_mended = bool(notice) and ended.is_whole and ended.output.startswith(output[:_SAME_START_CHARS])
    if is_mended:
        notice, output = "", ended.output
    view = agent.view(output, tool="Bash", command=event["tool_input"]["command"], exit_code=ended.exit_code)
    if is_mended and (view is None or len(view) > len(shown)):
        agent.discard()
        return None
    return view and f"Process exited with code {ended.exit_code}\nOutput:\n{notice}{view}"


def _of_server(agent: Agent, event: Json) -> str | None:
    """A reply is text alone, and cannot say that it is an error."""
    result = event["tool_response"]
    if result.get("isError") or not all(map(is_text, result["content"])):
        return None
    blocks = result["content"]
    if (structured := result.get("structuredContent")) is not None:  # which Codex shows in place of the blocks
        blocks = [text_block(plain_text(json.dumps(structured, ensure_ascii=False, separators=(",", ":"))))]
    compacted = agent.blocks(blocks, event["tool_name"], event["tool_input"])
    return "\n".join(block["text"] for block in compacted) if compacted else None


def _ended(transcript: Transcript, call_id: str) -> _Ended | None:
    for record in transcript.records(call_id):
        match record.get("payload"):
            case {"item": {"id": name, "exit_code": int(code)} as item} if name == call_id:
                return _Ended(code, str(item.get("aggregated_output") or ""))
    return None


def _is_all_of_its_script(transcript: Transcript, command: str) -> bool:
    """Whether the script only runs this command and prints the result, so that an exception cuts nothing short."""
    for record in islice(transcript.records('"custom_tool_call"'), 1):
        match record.get("payload"):
            case {"type": "custom_tool_call", "name": "exec", "input": str(script)}:
                is_named = command in script or json.dumps(command, ensure_ascii=False) in script
                return is_named and script.count("tools.") == 1 and bool(_PRINTS_ONE_COMMAND.fullmatch(script))
    return False


def fits_a_reply(text: str) -> bool:
    return len(text.encode(errors="replace")) <= _REPLY_BYTES


def with_small_views(context: Context) -> Context:
    budgets = context.settings.budgets
    limits = {"view": min(budgets.view, _VIEW_TOKENS), "wide_view": min(budgets.wide_view, _VIEW_TOKENS)}
    return context.with_settings(budgets=budgets.model_copy(update=limits))
