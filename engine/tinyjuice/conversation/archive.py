"""Put what leaves a history in the store, as text that can be read and searched."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from tinyjuice.conversation.calls import extent, safe
from tinyjuice.conversation.messages import Media, Message, Opaque, Part, Text, ToolCall, ToolResult
from tinyjuice.store import Store, keep, require_held, token_for
from tinyjuice.text import json_text
from tinyjuice.text.tokens import fits
from tinyjuice.views.markers import footer, parse_footer

_VIEW_HEADER = re.compile(r"^\[partial: ", re.MULTILINE)
_THINKING = "=== thinking"
_HOST_CHARS = 200  # more than this around a view is content that its token does not reach
_EXCERPT_CHARS = (4_000, 1_200, 400, 120)  # of each call and result that a provider is sent, tried in turn


class Archive:
    """The store as one compaction uses it. Nothing is written until `commit`, so a trial costs the store nothing."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.pending: dict[str, str] = {}
        self.reused: set[str] = set()

    def put(self, text: str) -> str:
        masked = safe(text)
        token = token_for(masked)
        self.pending[token] = masked
        return token

    def behind_view(self, text: str) -> tuple[str, str] | None:
        """The token and size of the original, when `text` is one partial view of something that the store holds."""
        token = parse_footer(text)
        headers = list(_VIEW_HEADER.finditer(text)) if token else []
        if token is None or len(headers) != 1:
            return None
        last_line = text.find("\n", text.rfind(token))
        if headers[0].start() + (len(text) - last_line if last_line > 0 else 0) > _HOST_CHARS:
            return None
        try:
            original = self.store.get(token)
            size = extent(original.line_count, original.size)
        except Exception:  # whatever the reason, the view itself can still be stored
            return None
        self.reused.add(token)
        return token, size

    def commit(self) -> None:
        """Raises StoreError unless every token that was given out can now be retrieved."""
        for text in self.pending.values():
            keep(self.store, text)
        require_held(self.store, [*self.pending, *self.reused])

    def put_turns(self, messages: Sequence[Message]) -> str:
        return self.put("".join(f"{title}\n{self.text_of(part)}\n" for title, part in _titled(messages)))

    def text_of(self, part: Part) -> str:
        """An attachment is put under a token of its own."""
        if isinstance(part, Media):
            return f"[{part.kind}] {footer(self.put(part.url))}"
        if isinstance(part, ToolResult):
            return "\n".join(map(self.text_of, part.parts))
        return _plain_text(part)


def excerpt(messages: Sequence[Message], max_tokens: int) -> str:
    """Masked turns for a provider to read, with tool traffic cut to its two ends until they fit."""
    parts = [(title, part, safe(_plain_text(part))) for title, part in _titled(messages) if title != _THINKING]
    for max_chars in _EXCERPT_CHARS:
        lines, half = [], max_chars // 2
        for title, part, text in parts:
            is_whole = isinstance(part, Text) or len(text) <= max_chars
            lines += [title, text if is_whole else f"{text[:half]}\n[…]\n{text[-half:]}"]
        if fits(shown := safe("\n".join(lines)), max_tokens):
            break
    return shown


def _titled(messages: Sequence[Message]) -> Iterator[tuple[str, Part]]:
    for message in messages:
        for part in message.parts:
            if isinstance(part, ToolCall):
                yield f"=== call {part.name} ({part.id})", part
            elif isinstance(part, ToolResult):
                yield f"=== {'failed result' if part.is_error else 'result'} ({part.call_id})", part
            elif isinstance(part, Opaque) and part.is_thinking:
                yield _THINKING, part
            else:
                yield f"=== {message.role}", part


def _plain_text(part: Part) -> str:
    if isinstance(part, Text):
        return part.text
    if isinstance(part, Media):
        return f"[{part.kind}]"
    if isinstance(part, ToolResult):
        return "\n".join(map(_plain_text, part.parts))
    if isinstance(part, ToolCall):
        arguments = json_text.loads_object(part.arguments)
        return part.arguments if arguments is None else _fields_text(arguments)
    return str(part.fields.get("thinking", "")) if part.is_thinking else _fields_text(dict(part.fields))


def _fields_text(fields: dict[str, Any]) -> str:
    """Strings are shown unescaped: they keep their lines, and masking sees them as they are."""
    return "\n".join(
        f"{key}: {each if isinstance(each, str) else json_text.dumps(each)}" for key, each in fields.items()
    )
