"""Several targets of file_read in one reply, each file under a heading, and all within one budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path

from tinyjuice import Report, TinyJuiceError
from tinyjuice.reading import parse_ranges, spell_call
from tinyjuice.secrets import mask
from tinyjuice.text import count_tokens, counted, join_lines, well_formed
from tinyjuice.views import Budget
from tinyjuice_mcp.runtime import Context, Image, Reply
from tinyjuice_mcp.runtime.clients import MAX_IMAGE_BYTES, MAX_IMAGES
from tinyjuice_mcp.tools.read_target import Read, holds_pdf, locate, read_target
from tinyjuice_mcp.tools.specs import FileRead

_MIN_SHARE_TOKENS = 100  # a heading and the next call would leave a smaller share no room for text
_FITTING_ROUNDS = 4
_MAX_SPELLING_CHARS = 200


@dataclass(frozen=True)
class _Section:
    text: str
    reports: tuple[Report, ...] = ()
    is_error: bool = False
    images: tuple[Image, ...] = ()

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.text)


@dataclass(frozen=True, slots=True, eq=False)
class _Item:
    """All that was asked of one file, or a target that cannot be read."""

    spellings: list[str]
    read: Read | None
    uncut: _Section
    """What it would show with the budget to itself."""


def read_several(spellings: Sequence[str], arguments: FileRead, context: Context) -> Reply:
    items = _items(spellings, arguments, context)
    budget = Budget(arguments.max_tokens or context.settings.budgets.page)
    shortest_first = sorted(_within_image_limits(items), key=lambda item: item.uncut.tokens)
    # When there are too many for each to get a useful share, the longest wait for another call.
    for count in range(len(shortest_first), -1, -1):
        note = _waiting_note([item for item in items if item not in shortest_first[:count]], arguments, budget)
        sections = _shared(shortest_first[:count], budget.less(note).limit, context)
        if sections is not None:
            break
    shown = [sections[item] for item in items if sections and item in sections]
    return Reply(
        "".join(section.text for section in shown) + note,
        reports=tuple(report for section in shown for report in section.reports),
        is_error=all(item.uncut.is_error for item in items),
        images=tuple(image for section in shown for image in section.images),
    )


def _within_image_limits(items: Sequence[_Item]) -> Iterator[_Item]:
    """An image that is over what the earlier ones left waits for another call."""
    images: list[Image] = []
    for item in items:
        together = [*images, *item.uncut.images]
        if len(together) <= MAX_IMAGES and sum(len(image.data) for image in together) <= MAX_IMAGE_BYTES:
            images = together
            yield item


def _items(spellings: Sequence[str], arguments: FileRead, context: Context) -> list[_Item]:
    items: list[_Item] = []
    by_path: dict[tuple[Path, bool], dict[str, Read]] = {}
    for spelling in spellings:
        try:
            read = locate(spelling, arguments, context)
            parse_ranges(read.arguments.lines, "lines")  # so that the error is under the target's own spelling
            # A whole PDF is a view, which need not hold the parts that are named beside it.
            is_apart = read.is_exact and read.names_parts and holds_pdf(read.path, context.workspace.display(read.path))
            by_path.setdefault((read.path, is_apart), {})[spelling] = read
        except TinyJuiceError as error:
            items.append(_Item([spelling], None, _failure(spelling[:_MAX_SPELLING_CHARS], error)))
    for reads in by_path.values():
        items += _file_items(reads, arguments.max_tokens, context)
    return sorted(items, key=lambda item: spellings.index(item.spellings[0]))


def _file_items(reads: dict[str, Read], max_tokens: int | None, context: Context) -> list[_Item]:
    """One for all the targets in a file. If that fails, each bad one gets its own, and the good ones are shown."""

    def item_for(spellings: list[str]) -> _Item:
        read = reduce(_joined, (reads[spelling] for spelling in spellings))
        return _Item(spellings, read, _section(read, max_tokens, context))

    together = item_for(list(reads))
    if not together.uncut.is_error or len(reads) == 1:
        return [together]
    alone = {spelling: item_for([spelling]) for spelling in reads}
    good = [spelling for spelling, item in alone.items() if not item.uncut.is_error]
    bad = {item.uncut: item for item in alone.values() if item.uncut.is_error}  # the same error is said once
    return [*([item_for(good)] if good else []), *bad.values()]


def _joined(first: Read, second: Read) -> Read:
    for read in (first, second):
        if read.is_exact and not read.names_parts:  # the whole file holds the other
            return read
    one, other = first.arguments, second.arguments
    both = {
        "lines": ",".join(dict.fromkeys(filter(None, [one.lines, other.lines]))),
        "symbols": list(dict.fromkeys([*one.symbols, *other.symbols])),
        "query": one.query or other.query,
    }
    return Read(first.path, one.model_copy(update=both))


def _shared(shortest_first: Sequence[_Item], room: int, context: Context) -> dict[_Item, _Section] | None:
    """Each takes an equal share of what the shorter ones left. None if a share is too small to use."""
    sections: dict[_Item, _Section] = {}
    for item in shortest_first:
        section = _within(item, room // (len(shortest_first) - len(sections)), context)
        if section is None:
            return None
        sections[item] = section
        room -= section.tokens
    return sections


def _within(item: _Item, share: int, context: Context) -> _Section | None:
    if item.uncut.tokens <= share:
        return item.uncut
    if item.read is None or item.uncut.is_error or share < _MIN_SHARE_TOKENS:
        return None
    room = Budget(share).less(item.uncut.text.partition("\n")[0]).limit
    for _ in range(_FITTING_ROUNDS):
        section = _section(item.read, max(room, 1), context)
        if section.is_error:
            break
        if section.tokens <= share:
            return section
        room -= section.tokens - share + _FITTING_ROUNDS  # a heading or a note was longer than foreseen
    return None


def _section(read: Read, max_tokens: int | None, context: Context) -> _Section:
    context.check_cancelled()
    name = context.workspace.display(read.path)
    try:
        reply, extent = read_target(read, max_tokens, context, in_order=True)
    except TinyJuiceError as error:
        context.check_cancelled()
        return _failure(name, error)
    heading = _masked(f"[{name}: {extent}]" if extent else f"[{name}]")
    parts = (heading, reply.text, _masked(reply.note))
    text = "".join(part.removesuffix("\n") + "\n" for part in parts if part)
    return _Section(text, reply.reports, images=reply.images)


def _failure(name: str, error: TinyJuiceError) -> _Section:
    return _Section(_masked(join_lines(f"[{name}]", f"Error: {error}")) + "\n", is_error=True)


def _waiting_note(waiting: Sequence[_Item], arguments: FileRead, budget: Budget) -> str:
    if not waiting:
        return ""
    spellings = [spelling for item in waiting for spelling in item.spellings]
    others = arguments.model_dump(exclude={"path", "paths", "max_tokens"}, exclude_defaults=True)
    note = _masked(f"[no room for the rest; next: {spell_call(paths=spellings, **others)}]")
    if budget.share(0.5).fits(note):
        return note
    return f"[no room for {counted(len(spellings), 'more target')}: raise max_tokens, or ask for fewer]"


def _masked(remark: str) -> str:
    """Headings, notes and errors may quote an argument. Here they share a block with unmasked text."""
    return mask(well_formed(remark)).text
