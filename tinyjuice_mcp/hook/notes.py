"""What an agent's work is about, from the end of its transcript. A skimmed read keeps what this points to."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from tinyjuice.conversation import Output, StepReader, Words
from tinyjuice.session import Role
from tinyjuice.shell import search_words, written_text
from tinyjuice_mcp.hook.transcripts import Json, Transcript

Note = tuple[Role, str]

_RECENT_LINES = 80
_MOST_PROMPTS = 3  # the last may be no more than "go on"
_MOST_OF_THE_AGENTS = 8
_WRITING_SECONDS = 0.25  # Claude Code writes its transcript ten times a second
_BY_USER = re.compile(rb'"role": ?"user"')
_NOT_TYPED = re.compile(rb'"tool_result"|"isMeta": ?true')
_HOSTS_OWN_WORDS = re.compile(r"<[\w-]+>|# AGENTS\.md instructions")  # <environment_context>, in the user's name


def notes_for(event: Json, transcript: Transcript) -> list[Note]:
    if event["hook_event_name"] == "AfterTool":
        return _latest(_of_gemini(transcript))
    _await_call(transcript, event.get("tool_use_id"))
    return _latest(_of_claude_code_or_codex(transcript))


def _await_call(transcript: Transcript, call_id: object) -> None:
    """The words that came with this call say best what the agent is looking for."""
    deadline = time.monotonic() + _WRITING_SECONDS
    while transcript.path and isinstance(call_id, str) and time.monotonic() < deadline:
        if any(transcript.records(call_id)):
            return
        time.sleep(0.03)


def _of_claude_code_or_codex(transcript: Transcript) -> Iterator[Note]:
    lines = (line for _, line in transcript.lines())
    chosen = list(islice(lines, _RECENT_LINES))
    chosen += islice((line for line in lines if _BY_USER.search(line) and not _NOT_TYPED.search(line)), _MOST_PROMPTS)
    reader = StepReader()
    for line in reversed(chosen):
        with suppress(ValueError):  # a damaged line
            subagent, steps = reader.read(line.decode(errors="replace"))
            for step in () if subagent else steps:
                if isinstance(step, Words):
                    yield step.role, step.text
                elif isinstance(step, Output):
                    yield "agent", _sought(step.arguments | {"command": step.command})


def _of_gemini(transcript: Transcript) -> list[Note]:
    """A message is written again each time that it changes."""
    messages: dict[str, list[Note]] = {}
    prompts = 0
    for record in transcript.records('"content"'):
        if (name := str(record.get("id"))) not in messages:
            messages[name] = list(_in_gemini_message(record))
            prompts += any(role == "user" for role, _ in messages[name])
            if prompts == _MOST_PROMPTS:
                break
    return [note for notes in reversed(messages.values()) for note in notes]


def _in_gemini_message(record: Json) -> Iterator[Note]:
    match record:
        case {"type": "user", "content": [{"text": str(text)}, *_]}:
            yield "user", text
        case {"type": "gemini", "content": str(text)}:
            yield "agent", text
            for call in record.get("toolCalls") or ():
                yield "agent", _sought(call.get("args") or {})


def _sought(arguments: Json) -> str:
    """What a call searched for, or wrote."""
    return search_words(str(arguments.get("command") or ""), arguments) or written_text(arguments)


def _latest(notes: Iterable[Note]) -> list[Note]:
    said = [note for note in notes if note[1].strip() and not _HOSTS_OWN_WORDS.match(note[1])]
    prompts = [note for note in said if note[0] == "user"]
    return prompts[-_MOST_PROMPTS:] + [note for note in said if note[0] == "agent"][-_MOST_OF_THE_AGENTS:]
