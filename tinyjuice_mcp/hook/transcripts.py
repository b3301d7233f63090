"""The end of a host's transcript, which says what no event does. It is only read, and nothing of it is kept."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

Json = dict[str, Any]

_BLOCK_BYTES = 2**18
_MOST_BYTES = 2**24  # far more than holds the tokens that a session remembers


@dataclass(frozen=True, slots=True)
class Progress:
    end: int = 0
    """The offset from which to go on next time."""
    context_tokens: int = 0
    """In the agent's latest request, by its host's count. 0 if that is not known."""
    has_lost_context: bool = False


class Transcript:
    """One that is missing or cannot be read is empty."""

    def __init__(self, path: Path | None) -> None:
        self.path = path

    @property
    def size(self) -> int:
        with suppress(OSError, ValueError):
            return self.path.stat().st_size if self.path and self.path.is_file() else 0
        return 0

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """The last first, each with its offset."""
        position = size = self.size
        if not self.path or not size:
            return
        rest = b""
        with suppress(OSError), self.path.open("rb") as file:
            while position and size - position < _MOST_BYTES:
                step = min(position, max(_BLOCK_BYTES, len(rest)))
                position -= step
                file.seek(position)
                block = file.read(step) + rest
                lines, end = block.split(b"\n"), position + len(block)
                rest = lines.pop(0) if position else b""  # it began in an earlier block
                for line in reversed(lines):
                    end -= len(line)
                    if line:
                        yield end, line
                    end -= 1

    def records(self, holding: str = "") -> Iterator[Json]:
        """The last first. `holding` is a quick way to pass over lines, and should have nothing that JSON escapes."""
        word = holding.encode(errors="replace")
        return (record for _, line in self.lines() if word in line and (record := _parsed(line)))

    def progress_since(self, offset: int) -> Progress:
        """Hosts drop old results, and users rewind, with no event. Either shows here as a context that shrank."""
        end, has_boundary = 0, False
        sizes: list[int] = []
        for start, line in self.lines():
            record = _parsed(line)
            if not record or record.get("isSidechain"):
                continue
            end = end or start + len(line)
            has_boundary |= start >= offset and _is_boundary(record)
            if tokens := _context_tokens(record):
                sizes.append(tokens)
                if start < offset or not offset:
                    break
        has_shrunk = any(later < earlier for later, earlier in pairwise(sizes))
        return Progress(end, sizes[0] if sizes else 0, has_boundary or has_shrunk or end < offset)


def _parsed(line: bytes) -> Json:
    """Empty for a damaged line, as the last is while the host still writes it."""
    with suppress(ValueError, RecursionError):
        return record if isinstance(record := json.loads(line), dict) else {}
    return {}


def _is_boundary(record: Json) -> bool:
    match record:
        case {"subtype": "compact_boundary" | "microcompact_boundary"}:  # Claude Code
            return True
        case {"type": "compacted"} | {"payload": {"type": "thread_rolled_back"}}:  # Codex
            return True
        case {"$rewindTo": _} | {"$set": {"messages": _}}:  # Gemini CLI
            return True
    return False


def _context_tokens(record: Json) -> int:
    match record:
        case {"message": {"usage": dict(usage)}}:  # Claude Code
            names = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
            return sum(count for name in names if isinstance(count := usage.get(name), int))
        case {"payload": {"info": {"last_token_usage": {"input_tokens": int(count)}}}}:  # Codex
            return count
        case {"tokens": {"input": int(count)}}:  # Gemini CLI
            return count
    return 0
