"""The files that a search found, and the spelling of their headings, labels and rows."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Literal, NamedTuple

from tinyjuice.code.languages import language_for
from tinyjuice.code.model import Definition
from tinyjuice.code.symbols import describe_doubt
from tinyjuice.retrieval.paging import numbered_row
from tinyjuice.search.blocks import Block, with_fallbacks
from tinyjuice.search.corpus import Matches
from tinyjuice.search.outlines import Outline, Outliner
from tinyjuice.search.rows import printed_lines, printed_name
from tinyjuice.text.source import well_formed
from tinyjuice.text.wording import counted

BETWEEN_BLOCKS = "--"


class Part(NamedTuple):
    """Rows that are shown together. A label, or a signature that is its own, is needed by the rows after it."""

    rows: Sequence[str]
    block: Block
    matches: int = 0
    role: Literal["label", "own label", "labelled", "alone"] = "alone"


@dataclass(slots=True, eq=False)
class ListedFile:
    path: str
    matches: int = 0
    length: int | None = None
    """In lines. None if the file was not read."""
    remark: str = ""
    blocks: Sequence[Block] = ()
    """In the order in which they are printed."""
    counts: Mapping[int, int] = field(default_factory=dict)
    texts: Mapping[int, str] = field(default_factory=dict)
    outline: Callable[[], Outline] | None = None
    """Called only for a line that is about to be shown, since it may parse the file."""
    is_sunk: bool = False
    """A test, a document or the like, which the query did not ask for."""

    def heading(self, *, with_count: bool = True, with_length: bool = True) -> str:
        facts = [
            counted(self.matches, "match") if self.matches and with_count else "",
            self.remark,
            counted(self.length, "line") if self.length is not None and with_length else "",
        ]
        return well_formed(f"{self.path} ({', '.join(filter(None, facts))})" if any(facts) else self.path)

    def without_other_matches(self) -> "ListedFile":
        """With only its blocks, for a reader who asked for nothing else."""
        offered = {line for block in self.blocks for line in block.lines}
        counts = {line: count for line, count in self.counts.items() if line in offered}
        return replace(self, matches=sum(counts.values()), counts=counts)

    def other_matches(self, blocks: Iterable[Block]) -> list[int]:
        shown = {line for block in blocks for line in block.lines}
        return sorted(line for line in self.counts if line not in shown)

    def as_grep(self) -> list[str]:
        """What `rg -n --heading` would print."""
        return [well_formed(self.path), *(f"{line + 1}:{self.texts[line]}" for line in sorted(self.counts)), ""]

    def parts(self, blocks: Sequence[Block]) -> Iterator[Part]:
        """Each block's rows, less those of the blocks before it and of any whole definition."""
        shown = {line for block in blocks for line in block.lines}
        wholes = _outermost([block for block in blocks if block.style == "definition"])
        printed = {line for block in wholes for line in block.lines}
        in_snippets = {line for block in blocks if block.style == "snippet" for line in block.lines}
        label: Definition | None = None  # the one that the last row is under
        last: tuple[str, int] | None = None  # the style and the line of that row
        for block in blocks:
            lines = block.lines if block in wholes else [line for line in block.lines if line not in printed]
            if not lines or (block.style == "line" and lines[0] in in_snippets):  # it would leave a hole there
                continue
            matches = sum(self.counts.get(line, 0) for line in lines)
            owner = self.owner(lines[0]) if block.style == "line" else None
            if owner and self._is_named_on(owner, lines[0]):
                yield Part([f"{self.single_row(lines[0])} [{_range(owner)}]"], block, matches, "own label")
            elif owner:
                if not _is_same(owner, label):
                    yield Part([self.label(owner)], block, role="label")
                yield Part([self.single_row(lines[0])], block, matches, "labelled")
            else:
                separator = [BETWEEN_BLOCKS] if last and _needs_separator(block, lines[0], last, label) else []
                yield Part([*separator, *self.rows(block, lines, shown)], block, matches)
            label, last = owner, (block.style, lines[-1])
            printed.update(lines)

    def rows(self, block: Block, lines: Sequence[int], shown: Collection[int] = ()) -> list[str]:
        """A signature gives its definition's range, unless all of that is among the `shown` lines."""
        if block.style == "line":
            return [self.single_row(line) for line in lines]
        if block.style == "definition":  # unnumbered, which saves a fifth and can be pasted into an edit
            doubt = describe_doubt(block.signed.values())
            rows = [*map(self.label, block.signed.values()), *(self.texts[line] for line in lines)]
            return [*rows, f"[{doubt}]"] if doubt else rows
        extents = {
            line: f"  [lines {_range(each)}]"
            for line, each in block.signed.items()
            if not all(inside in shown for inside in range(line, each.last + 1))
        }
        return [numbered_row(line + 1, self.texts[line]) + extents.get(line, "") for line in lines]

    def single_row(self, line: int) -> str:
        return numbered_row(line + 1, self.texts[line].strip())

    def owner(self, line: int) -> Definition | None:
        """A heading or a key above a hit is seldom worth its tokens, so only code has owners."""
        language = language_for(self.path)
        return self.outline().owner(line) if self.outline and (not language or language.family == "code") else None

    def label(self, owner: Definition) -> str:
        assert self.outline
        return f"[{printed_name(self.outline().name_of(owner))} {_range(owner)}]"

    def _is_named_on(self, owner: Definition, line: int) -> bool:
        return owner.header_first == line and owner.name in self.texts[line]


@dataclass(slots=True)
class Found:
    files: list[ListedFile]
    """Best first."""
    named: int
    """How many of them a view should name."""
    label: str
    notes: list[str] = field(default_factory=list)
    is_miss: bool = False
    """The files, if there are any, hold only the nearest things."""


def listed_file(path: str, matches: Matches, blocks: Sequence[Block], outliner: Outliner) -> ListedFile:
    """It keeps the file's text only if there are blocks, since a search may list thousands."""
    offered = with_fallbacks(blocks)
    whole = {line for block in offered if block.style == "definition" or block.instead for line in block.lines}
    lines = {line for block in offered for line in block.lines}.union(matches.counts)
    return ListedFile(
        path,
        sum(matches.counts.values()),
        len(matches.source.lines),
        "" if matches.counts else "by name",
        blocks,
        matches.counts,
        printed_lines(path, matches, sorted(lines), whole),
        cache(partial(outliner.to_show, path, matches.source)) if blocks else None,
    )


def _outermost(wholes: Sequence[Block]) -> set[Block]:
    """A method needs no block of its own beside its class's."""
    kept, end = set(), -1
    for block in sorted(wholes, key=lambda block: (block.lines[0], -block.lines[-1])):
        if block.lines[-1] > end:
            kept.add(block)
            end = block.lines[-1]
    return kept


def _needs_separator(block: Block, line: int, last: tuple[str, int], label: Definition | None) -> bool:
    """Rows without a label must not seem to go on from a definition or a snippet that they are no part of."""
    last_style, last_line = last
    if block.style == "definition" or (last_style == block.style == "snippet" and line == last_line + 1):
        return False
    return label is not None or block.style != "line" or last_style != "line"


def _is_same(owner: Definition, label: Definition | None) -> bool:
    """An unparsed file's definitions are guessed anew for each line."""
    return label is not None and (label.first, label.name) == (owner.first, owner.name)


def _range(definition: Definition) -> str:
    return f"{definition.first + 1}-{definition.last + 1}"
