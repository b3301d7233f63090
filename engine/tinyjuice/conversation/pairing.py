"""Match tool results to their calls, repair what does not match, and find the messages that must stay together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tinyjuice.conversation import notes
from tinyjuice.conversation.anthropic_format import ONLY_IN_RESULTS
from tinyjuice.conversation.messages import Message, Opaque, Part, Text, ToolCall, ToolResult, Wire
from tinyjuice.text import json_text

Place = tuple[int, int]
"""The index of a message, and of a part in it."""


@dataclass(slots=True, eq=False)
class Exchange:
    call: ToolCall
    index: int
    results: dict[Place, ToolResult] = field(default_factory=dict)
    """One result, unless interim ones came before it."""

    @property
    def result(self) -> ToolResult | None:
        return next(reversed(self.results.values()), None)

    @property
    def is_open(self) -> bool:
        return self.result is None or self.result.is_interim or self.result.text == notes.NO_RESULT


def exchanges(messages: Sequence[Message]) -> list[Exchange]:
    """Some servers reuse ids, so a result belongs to the latest turn with an open call of its id."""
    found: list[Exchange] = []
    latest: dict[str, list[Exchange]] = {}
    turn_start = 0
    for index, message in enumerate(messages):
        if index == 0 or not _turn_goes_on(messages, index - 1):
            turn_start = index
        for position, part in enumerate(message.parts):
            if isinstance(part, ToolCall):
                found.append(Exchange(part, index))
                latest[part.id] = [*(each for each in latest.get(part.id, ()) if each.index >= turn_start), found[-1]]
            elif isinstance(part, ToolResult):
                waiting = [each for each in latest.get(part.call_id, ()) if each.is_open]
                if owner := min(waiting, key=lambda each: len(each.results), default=None):
                    if owner.result and not owner.result.is_interim:
                        owner.results.popitem()  # the real result has come after our stand-in
                    owner.results[index, position] = part
    return found


def repair(messages: Sequence[Message]) -> tuple[list[Message], int]:
    """A history in which each call is followed at once by its result, and the number of repairs. No text is lost."""
    paired = exchanges(messages)
    owned = {place for exchange in paired for place in exchange.results}
    turns: dict[int, list[Exchange]] = {}
    end = -1
    for exchange in paired:
        end = max(end, exchange.index)
        while _turn_goes_on(messages, end):
            end += 1
        turns.setdefault(end, []).append(exchange)
    follow_ups = {place for exchange in paired for place in list(exchange.results)[1:]}
    broken = {
        turn[-1].index: turn for end, turn in turns.items() if not _answered_at_once(messages, end, turn, follow_ups)
    }
    moved = {next(iter(each.results)) for turn in broken.values() for each in turn if each.results}

    repaired: list[Message] = []
    for index, message in enumerate(messages):
        parts = tuple(_remainder(message, index, owned, moved))
        if parts == message.parts:
            repaired.append(message)
        elif parts:
            repaired.append(replace(message, role="user", parts=parts))
        elif repaired and repaired[-1].role == "assistant":
            repaired.append(Message("user", (Text(notes.RESULT_MOVED),)))
        repaired += [Message("tool", (_first_result(exchange),)) for exchange in broken.get(index, ())]
    orphans = sum(len(message.results) for message in messages) - len(owned)
    return repaired, len(broken) + orphans


def with_partners(messages: Sequence[Message], indexes: set[int]) -> set[int]:
    """`indexes`, and all the messages of a repaired history that must be kept if those are."""
    partners: list[set[int]] = [set() for _ in messages]
    result_links = [(exchange.index, index) for exchange in exchanges(messages) for index, _ in exchange.results]
    for earlier, later in (*result_links, *_turn_links(messages)):
        partners[earlier].add(later)
        partners[later].add(earlier)
    found = set(indexes)
    while indexes := {partner for index in indexes for partner in partners[index]} - found:
        found |= indexes
    return found


def _turn_links(messages: Sequence[Message]) -> Iterator[tuple[int, int]]:
    """Thinking stays with the call that it led to, and a server tool's result and calls with its use."""
    server_calls: dict[str, int] = {}
    for index, message in enumerate(messages):
        if _turn_goes_on(messages, index):
            yield index, index + 1
        for fields in (part.fields for part in message.parts if isinstance(part, Opaque)):
            if "id" in fields:
                server_calls[str(fields["id"])] = index
            elif (call_index := server_calls.get(str(fields.get("tool_use_id")))) is not None:
                yield call_index, index
        yield from ((server_calls[call.caller_id], index) for call in message.calls if call.caller_id in server_calls)


def _turn_goes_on(messages: Sequence[Message], index: int) -> bool:
    """Anthropic reads consecutive assistant messages as one turn."""
    pair = messages[index : index + 2]
    return len(pair) == 2 and all(each.role == "assistant" and each.fields_in("anthropic") for each in pair)


def _answered_at_once(messages: Sequence[Message], end: int, turn: list[Exchange], follow_ups: set[Place]) -> bool:
    due = {next(iter(exchange.results), None) for exchange in turn}
    for index in range(end + 1, len(messages)):
        for position in range(len(messages[index].parts) or 1):
            if (index, position) not in due and (index, position) not in follow_ups:
                return False
            due.discard((index, position))
            if not due:
                return True
    return False


def _first_result(exchange: Exchange) -> ToolResult:
    toolset = exchange.call.fields_in("anthropic").get("toolset_name")  # a result repeats its call's
    wire = Wire("anthropic", {"toolset_name": toolset}) if toolset else None
    stand_in = ToolResult(exchange.call.id, (Text(notes.NO_RESULT),), is_error=True, wire=wire)
    return next(iter(exchange.results.values()), stand_in)


def _remainder(message: Message, index: int, owned: set[Place], moved: set[Place]) -> Iterator[Part]:
    """What stays of a message once results have left it. One with no call stays too, as quoted text."""
    for position, part in enumerate(message.parts):
        if (index, position) in moved:
            continue
        if not isinstance(part, ToolResult) or (index, position) in owned:
            yield part
        elif part.text != notes.NO_RESULT:
            yield from _quoted(part)


def _quoted(orphan: ToolResult) -> list[Part]:
    lines = [orphan.text]
    attachments: list[Part] = []
    for part in orphan.parts:
        if isinstance(part, Opaque) and part.type in ONLY_IN_RESULTS:
            lines.append(json_text.dumps(part.fields))
        elif not isinstance(part, Text):
            attachments.append(part)
    return [Text("\n".join([notes.ORPHAN_START, *lines, notes.ORPHAN_END])), *attachments]
