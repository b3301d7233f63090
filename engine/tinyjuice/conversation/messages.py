"""Provider-neutral messages. Each remembers the JSON it was read from, so that it is written back without loss."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Format = Literal["openai", "anthropic"]
Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class Wire:
    format: Format
    fields: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class _Read:
    wire: Wire | None = field(default=None, kw_only=True, repr=False)

    def fields_in(self, format: Format) -> dict[str, Any]:
        """A copy of the JSON object that this was read from; empty if that was in another format."""
        return dict(self.wire.fields) if self.wire and self.wire.format == format else {}


@dataclass(frozen=True, slots=True)
class Text(_Read):
    text: str


@dataclass(frozen=True, slots=True)
class Media(_Read):
    url: str
    """A data: URL, a web address or a provider's file id."""
    kind: Literal["image", "document", "audio"] = "image"


@dataclass(frozen=True, slots=True)
class Opaque(_Read):
    """A block that is carried whole or not at all: signed thinking, a server tool's work, or a type not known here."""

    type: str

    @property
    def fields(self) -> Mapping[str, Any]:
        return self.wire.fields if self.wire else {}

    @property
    def is_thinking(self) -> bool:
        return self.type in ("thinking", "redacted_thinking")

    @property
    def is_compaction(self) -> bool:
        """Anthropic's own summary of all that came before it. One with no content records a failed attempt."""
        return self.type == "compaction" and bool(self.fields.get("content") or self.fields.get("encrypted_content"))


def signature_of(thinking: Mapping[str, Any]) -> str:
    return str(thinking.get("signature") or thinking.get("data") or "")


@dataclass(frozen=True, slots=True)
class ToolCall(_Read):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which is usually a JSON object."""

    @property
    def caller_id(self) -> str | None:
        """The use of Anthropic's code execution tool that made this call, if the model did not make it directly."""
        caller = self.fields_in("anthropic").get("caller")
        return str(caller["tool_id"]) if isinstance(caller, Mapping) and "tool_id" in caller else None


Content = Text | Media | Opaque


@dataclass(frozen=True, slots=True)
class ToolResult(_Read):
    call_id: str
    parts: tuple[Content, ...]
    is_error: bool = False

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def is_interim(self) -> bool:
        """Anthropic lets a call stay open, with further results in later messages."""
        return self.fields_in("anthropic").get("status") == "running"


Part = Content | ToolCall | ToolResult


@dataclass(frozen=True, slots=True)
class Message(_Read):
    """Results are in "tool" messages, or at the start of a "user" message."""

    role: Role
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def results(self) -> list[ToolResult]:
        return [part for part in self.parts if isinstance(part, ToolResult)]
