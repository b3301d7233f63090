"""Tell OpenAI messages from Anthropic ones."""

from collections.abc import Iterable, Iterator
from typing import Any

from tinyjuice.conversation.anthropic_format import BLOCK_TYPES
from tinyjuice.conversation.messages import Format
from tinyjuice.errors import InputError

_ONLY_OPENAI = {"tool", "function", "developer", "tool_calls", "function_call", "image_url", "input_audio", "file"}
_ONLY_ANTHROPIC = {*BLOCK_TYPES, "clear_at"} - {"text"}
# Gateways pass the other blocks, such as thinking, along inside OpenAI messages.
_NEVER_IN_OPENAI = {"tool_use", "tool_result", "image", "document", "server_tool_use"}


def detect_format(messages: Iterable[Any]) -> Format:
    """Plain text messages are the same in both, and count as OpenAI's."""
    signs = {sign for message in messages if isinstance(message, dict) for sign in _signs(message)}
    openai, anthropic = signs & _ONLY_OPENAI, signs & _ONLY_ANTHROPIC
    if openai:
        anthropic &= _NEVER_IN_OPENAI
    if openai and anthropic:
        raise InputError(f"The messages mix OpenAI's format ({min(openai)}) with Anthropic's ({min(anthropic)}).")
    return "anthropic" if anthropic else "openai"


def _signs(message: dict[str, Any]) -> Iterator[str]:
    yield str(message.get("role"))
    yield from (key for key in ("tool_calls", "function_call", "clear_at") if message.get(key))
    if isinstance(content := message.get("content"), list):
        yield from (str(block.get("type")) for block in content if isinstance(block, dict))
