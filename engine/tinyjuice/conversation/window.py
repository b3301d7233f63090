"""How much a history may hold, and how much it does."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from tinyjuice.conversation.messages import Media, Message, Part, Text, ToolCall, ToolResult, signature_of
from tinyjuice.errors import InputError
from tinyjuice.text import json_text
from tinyjuice.text.source import well_formed
from tinyjuice.text.tokens import count_tokens

_DELIMITER_TOKENS = 4  # what a provider adds, such as the role, around a message, call or result
_IMAGE_TOKENS = 1_600  # about a full-screen capture; providers charge by pixels, which are not read here
_BASE64_CHARS_PER_TOKEN = 40  # a PDF page of 60 KB costs some 2,000 tokens
_SIGNATURE_CHARS_PER_TOKEN = 5  # a signature is the full thinking, encrypted and in base64
_THINKING_FIELDS = ("reasoning_content", "reasoning", "refusal")  # beside the content of an OpenAI-style message


@dataclass(frozen=True, slots=True)
class ContextBudget:
    context_tokens: int
    """The model's context length."""
    output_tokens: int = 0
    """Reserved for its answer."""
    _: KW_ONLY
    overhead_tokens: int = 0
    """Sent beside the messages: tool schemas, and Anthropic's `system`."""
    trigger: float = 0.5
    """The share of the input window past which a history is digested up to its tail, and if need be summarised."""
    tail: float = 0.25
    """The share of the trigger, less the system prompt, that the newest messages keep verbatim."""
    min_tail_messages: int = 4
    recent_turns: int | None = 10
    """Below the trigger, results older than this many model turns are digested when that pays. None turns this off."""

    def __post_init__(self) -> None:
        if min(self.output_tokens, self.overhead_tokens) < 0 or self.window <= 0:
            raise InputError("context_tokens must exceed output_tokens plus overhead_tokens, and none be negative.")
        if not (0 < self.trigger <= 1 and 0 <= self.tail < 1):
            raise InputError("trigger and tail are shares: 0 < trigger <= 1, and 0 <= tail < 1.")
        if self.min_tail_messages < 1 or (self.recent_turns is not None and self.recent_turns < 1):
            raise InputError("min_tail_messages and recent_turns must be at least 1.")

    @property
    def window(self) -> int:
        """The tokens left for messages."""
        return self.context_tokens - self.output_tokens - self.overhead_tokens

    @property
    def trigger_tokens(self) -> int:
        return int(self.window * self.trigger)


def history_tokens(messages: Sequence[Message]) -> int:
    return sum(map(message_tokens, messages))


def message_tokens(message: Message) -> int:
    fields = message.fields_in("openai")
    beside = sum(text_tokens(fields[key]) for key in _THINKING_FIELDS if isinstance(fields.get(key), str))
    return _DELIMITER_TOKENS + beside + sum(map(part_tokens, message.parts))


def part_tokens(part: Part) -> int:
    if isinstance(part, Text):
        return text_tokens(part.text)
    if isinstance(part, ToolCall):
        return _DELIMITER_TOKENS + text_tokens(f"{part.name} {part.arguments}")
    if isinstance(part, ToolResult):
        return _DELIMITER_TOKENS + sum(map(part_tokens, part.parts))
    if isinstance(part, Media):
        return max(_IMAGE_TOKENS, 0 if part.kind == "image" else len(part.url) // _BASE64_CHARS_PER_TOKEN)
    if part.is_thinking:
        readable = text_tokens(str(part.fields.get("thinking", "")))
        return max(readable, len(signature_of(part.fields)) // _SIGNATURE_CHARS_PER_TOKEN)
    return text_tokens(json_text.dumps(part.fields))


def text_tokens(text: str) -> int:
    return count_tokens(well_formed(text))
