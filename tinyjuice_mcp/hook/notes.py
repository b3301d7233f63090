"""What an agent's work is about, from the end of its transcript. A skimmed read keeps what this points to."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from tinyjuice.conversation import Output, StepReader, Words
from tinyjuice.session import Role
from tinyjuice_mcp.hook.transcripts import Transcript

Note = tuple[Role, str]

_RECENT_LINES = 80
_MOST_PROMPTS = 3  # the last may be no more than "go on"
_MOST_OF_THE_AGENTS = 8
_SEARCH_PROGRAMS = ("grep", "egrep", "rg", "ag", "ack")


def of_claude_code(transcript: Transcript) -> list[Note]:
    lines = (line for _, line in transcript.lines())
    chosen = list(islice(lines, _RECENT_LINES))
    prompts = (line for line in lines if b'"user"' in line and b'"tool_result"' not in line)
    chosen += islice((line for line in prompts if b'"isMeta":true' not in line), _MOST_PROMPTS)
    reader = StepReader()
    notes: list[Note] = []
    for line in reversed(chosen):
        with suppress(ValueError):  # a damaged line
            subagent, steps = reader.read(line.decode(errors="replace"))
            for step in () if subagent else steps:
                if isinstance(step, Words):
                    notes.append((step.role, step.text))
                elif isinstance(step, Output):
                    notes.append(
                        ("agent", step.command if step.program in _SEARCH_PROGRAMS else _sought(step.arguments))
                    )
    return _latest(notes)


def of_gemini(transcript: Transcript) -> list[Note]:
    """A message is written again each time that it changes."""
    messages: dict[str, list[Note]] = {}
    prompts = 0
    for record in transcript.records('"content"'):
        if (name := str(record.get("id"))) not in messages:
            messages[name] = list(_in_gemini_message(record))
            prompts += any(role == "user" for role, _ in messages[name])
            if prompts == _MOST_PROMPTS:
                break
    return _latest(note for notes in reversed(messages.values()) for note in notes)


def _in_gemini_message(record: dict[str, Any]) -> Iterator[Note]:
    match record:
        case {"type": "user", "content": [{"text": str(text)}, *_]} if not text.startswith("<session_context>"):
            yield "user", text
        case {"type": "gemini", "content": str(text)}:
            yield "agent", text
            for call in record.get("toolCalls") or ():
                yield "agent", _sought(call.get("args") or {})


def _sought(arguments: dict[str, Any]) -> str:
    pattern = arguments.get("pattern") or arguments.get("query")
    return pattern if isinstance(pattern, str) else ""


def _latest(notes: Iterable[Note]) -> list[Note]:
    said = [note for note in notes if note[1].strip()]
    prompts = [note for note in said if note[0] == "user"]
    return prompts[-_MOST_PROMPTS:] + [note for note in said if note[0] == "agent"][-_MOST_OF_THE_AGENTS:]
