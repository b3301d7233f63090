"""The seam for a model that writes summaries, and the strict check on what it returns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from tinyjuice.errors import TinyJuiceError

Failure = Literal["auth", "network", "response"]

# The official SDKs' errors share no base class with the standard library's.
_NETWORK_ERROR = re.compile("Connect|Timeout|Network|Transport")
_TYPES = {"object": Mapping, "array": list, "string": str, "integer": int}


class SummaryError(TinyJuiceError):
    """A provider gave no usable answer. The message holds no content and no key."""

    def __init__(self, message: str, kind: Failure = "response") -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True, slots=True)
class SummaryRequest:
    instructions: str
    text: str
    """What to summarise, with secrets masked."""
    schema: Mapping[str, Any]
    """A JSON Schema in which every field is required and no other is allowed."""
    max_tokens: int
    """The room for the answer. Items past it are left out."""


class SummaryProvider(Protocol):
    def complete(self, request: SummaryRequest) -> Mapping[str, Any]:
        """An object that fits `request.schema`. Raises SummaryError."""


def object_schema(**properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_schema(description: str, items: Mapping[str, Any] | None = None) -> dict[str, Any]:
    return {"type": "array", "description": description, "items": items or {"type": "string"}}


def consult(provider: SummaryProvider, task: str, text: str, schema: Mapping[str, Any], room: int) -> Mapping[str, Any]:
    """A checked answer, which may take half of `room`. Whatever a provider raises becomes SummaryError."""
    try:
        answer = provider.complete(SummaryRequest(task, text, schema, room // 2))
    except SummaryError:
        raise
    except Exception as error:
        raise SummaryError(f"it raised {type(error).__name__}", _failure(error)) from error
    if not _conforms(answer, schema):
        raise SummaryError("its answer does not fit the schema")
    if not any(answer.values()):
        raise SummaryError("its answer is empty")
    return answer


def _failure(error: Exception) -> Failure:
    if getattr(getattr(error, "response", error), "status_code", None) in (401, 403):
        return "auth"
    named = any(_NETWORK_ERROR.search(kind.__name__) for kind in type(error).__mro__)
    return "network" if named or isinstance(error, OSError) else "response"


def _conforms(value: Any, schema: Mapping[str, Any]) -> bool:
    if not isinstance(value, _TYPES[schema["type"]]) or isinstance(value, bool):
        return False
    if isinstance(value, Mapping):
        properties = schema["properties"]
        return value.keys() == properties.keys() and all(_conforms(value[key], properties[key]) for key in properties)
    return not isinstance(value, list) or all(_conforms(item, schema["items"]) for item in value)
