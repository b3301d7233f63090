"""An agent's JSON Lines transcript becomes its report: the final answer first, then what backs it up."""

import re
from typing import TYPE_CHECKING, Any

from tinyjuice.compressors.asides import text_start
from tinyjuice.compressors.transforms import Compressor, Offload, Request, parses
from tinyjuice.text.json_text import loads_object
from tinyjuice.views.selection import Selection

if TYPE_CHECKING:
    from tinyjuice.conversation.transcripts import Transcript

_OPENS_AN_OBJECT = re.compile(r'\ufeff?\s{0,20}\{ ?"')
_SIGN = re.compile(r'"(?:role|parentUuid|sessionId|session_id|leafUuid|messageId|thread_id|payload)" ?:')
_SAMPLE_CHARS = 2**16
_SAMPLE_LINES = 30  # room for the bookkeeping that comes before the first message
_LONGEST_SAMPLED_LINE = 2**22  # a pasted screenshot
_ROLES = ("system", "developer", "user", "assistant", "tool")
_DAMAGED_LINES = 3  # a record broken in two, and a last one that is still being written
_TOOL_TRAFFIC = 0.9  # the share of a transcript with tool calls that a report leaves out, at the least


def _read(request: Request) -> "Transcript | None":
    text = request.text
    if not _OPENS_AN_OBJECT.match(text) or not _SIGN.search(text, 0, _SAMPLE_CHARS) or not _opens_like_one(text):
        return None
    from tinyjuice.conversation.transcripts import read_transcript  # imported late, since few texts get this far

    transcript = read_transcript(text)
    answered = any(message.role == "assistant" for message in transcript.messages)
    is_sound = transcript.unreadable <= max(len(transcript.messages) // 10, _DAMAGED_LINES)
    return transcript if answered and is_sound else None


def _opens_like_one(text: str) -> bool:
    start = text_start(text)
    for _ in range(_SAMPLE_LINES):
        stop = text.find("\n", start, start + _LONGEST_SAMPLED_LINE)
        if stop < 0:
            return False
        line, start = text[start:stop], stop + 1
        record = (loads_object(line) or {}) if line.strip() else {"type": "blank"}
        if _is_message(record):
            return True
        if not isinstance(record.get("type"), str):  # nor is it a host's bookkeeping
            return False
    return False


def _is_message(record: dict[str, Any]) -> bool:
    if record.get("type") in ("session_meta", "response_item", "thread.started"):
        return "payload" in record or "thread_id" in record
    message = record.get("message") if "role" not in record else record
    return isinstance(message, dict) and message.get("role") in _ROLES and "content" in message


def _bloat(request: Request) -> float:
    return _TOOL_TRAFFIC if any(message.calls for message in request.parsed(_read).messages) else 0.0


def _select(request: Request) -> Selection:
    from tinyjuice.conversation.findings import gather
    from tinyjuice.conversation.reports import select_report

    budget = request.budget.saving_on(request.text)  # as the pipeline will: the report is one span, so it must fit
    return select_report(request.source, gather(request.parsed(_read)), budget.less(f", {request.label}"))


COMPRESSOR = Compressor("transcript", parses(_read), Offload("report", _bloat, _select))
