"""What the two message formats share: checked reading, and content that is either a string or a list of blocks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from tinyjuice.conversation.messages import Message, Part, Text
from tinyjuice.errors import InputError

Json = dict[str, Any]
P = TypeVar("P", bound=Part)


def read_each(items: Iterable[Any], read: Callable[[Json], Message]) -> list[Message]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InputError("Expected a list of messages.")
    messages = []
    for number, item in enumerate(items, 1):
        try:
            messages.append(read(as_object(item, "it")))
        except InputError as error:
            raise InputError(f"Message {number}: {error}") from None
    return messages


def as_object(value: Any, name: str) -> Json:
    """Loops often append the SDK's response objects as they are, so those count as objects too."""
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a JSON object.")
    return dict(value)


def string(fields: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := fields.get(key), str):
        raise InputError(f'"{key}" must be a string.' if key in fields else f'"{key}" is missing.')
    return value


def read_content(content: Any, read_block: Callable[[Json], P]) -> tuple[P | Text, ...]:
    if content is None:
        return ()
    if isinstance(content, str):
        return (Text(content),)
    if not isinstance(content, list | tuple):
        raise InputError('"content" must be a string or a list of blocks.')
    return tuple(read_block(as_object(block, "each content block")) for block in content)


def with_content(fields: Json, parts: Sequence[Part], write_block: Callable[[Part], Json]) -> Json:
    """`fields` with its content written in the shape it was read in."""
    was_list = isinstance(fields.get("content"), list | tuple)
    if len(parts) == 1 and isinstance(parts[0], Text) and not was_list:
        return fields | {"content": parts[0].text}
    if parts or was_list:
        return fields | {"content": [write_block(part) for part in parts]}
    return fields


def no_equivalent(what: str, format: str) -> InputError:
    return InputError(f"{what} has no equivalent in {format} messages. Remove it before converting.")
