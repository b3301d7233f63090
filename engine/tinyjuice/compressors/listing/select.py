"""A listing as an indented tree with counts. Shallow folders and query matches are opened first."""

import heapq
import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from tinyjuice.compressors.listing.parse import Folder, Listing, read_listing
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.paths import is_bulk_folder
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, Span

_ASKED, _TREE = 1, 2

_TOTAL = re.compile(r"^total \S+$", re.MULTILINE)
_NAMES_PER_LINE = 12
_REACH = 4
_FILES_WEIGHT = 0.3  # a folder's subfolders tell more for their tokens than its files do
_HIDDEN_WEIGHT = 0.3
_DEPTH_WEIGHT = 0.8
_TYPED_FILES = 40  # a folder with this many files says what types they are
_TYPES = 3
_UNORDERED_SHARE = 0.8  # the rest is for markers and asides
_UNORDERED_MARKERS = 5  # but a small budget keeps this many markers' worth
_UNORDERED_NOTE = '[the paths are in no order; pattern="FOLDER/" retrieves a folder]'


@dataclass(slots=True)
class _Open:
    folder: Folder
    heading: Span
    weight: float
    depth: int


def select(request: Request) -> Selection:
    listing = request.parsed(read_listing)
    file_starts, types = _count(listing)
    asked = listing.plain.lines_matching(request.query)[: request.max_tokens // 60]
    tree = _Tree(listing, types, {start: 1 / rank for rank, start in enumerate(asked, 1)})
    spans = tree.spans(_REACH * request.budget.dense_chars)
    if not listing.in_order:
        tree.sizes.clear()
        spans = [_as_one_span(spans, tree.order, request.budget)]

    def describe_gap(start: int, stop: int) -> str:
        files = bisect_left(file_starts, stop) - bisect_left(file_starts, start)
        return counted(files, "file") if files and tree.sizes.get(start) != files else ""

    label = f"{counted(len(file_starts), 'file')} as a tree"
    selection = listing.plain.selection(spans, listing.asides, describe_gap, label)
    selection.inline_gaps = listing.in_order and not listing.detailed
    if not listing.in_order:
        selection.note = _UNORDERED_NOTE
    return selection


def _count(listing: Listing) -> "tuple[array[int], dict[Folder, Counter[str]]]":
    """Total each folder's files. Returns where every file is named, and the file types of the large folders."""
    starts = array("I")
    types: dict[Folder, Counter[str]] = {}
    for folder in reversed(listing.folders):
        own, before = types.pop(folder, None) or Counter(), len(starts)
        for start, line in listing.lines(folder):
            if listing.is_file(folder, line):
                starts.append(start)
                if (dot := line.rfind(".", -8)) > 0 and line[dot + 1 :].isalnum():
                    own[line[dot:]] += 1
        folder.files += len(starts) - before
        if folder.parent:
            folder.parent.files += folder.files
            types.setdefault(folder.parent, Counter()).update(own)
        if folder.files >= _TYPED_FILES:
            types[folder] = Counter({kind: seen for kind, seen in own.most_common(_TYPES) if seen > folder.files / 20})
    return array("I", sorted(starts)), types


class _Tree:
    def __init__(self, listing: Listing, types: dict[Folder, Counter[str]], asked: dict[int, float]) -> None:
        self.listing, self.types, self.asked = listing, types, asked
        self.order: dict[Span, tuple[str, ...]] = {}  # each line's place in the tree
        self.sizes: dict[int, int] = {}  # the count that a heading gives, by where it ends
        self.wanted: set[Folder] = set()
        marks = sorted(asked)
        for folder in reversed(listing.folders) if asked else ():
            bounds = zip(folder.runs[::2], folder.runs[1::2], strict=True)
            if folder in self.wanted or any(bisect_left(marks, a) < bisect_left(marks, b) for a, b in bounds):
                self.wanted.update([folder, folder.parent or folder])

    def spans(self, reach: int) -> list[Span]:
        turn = count()
        root = self._open(self.listing.folders[0], None, 1.0)
        queue, spans = [(0.0, next(turn), root)], [root.heading]
        while queue:
            *_, opened = heapq.heappop(queue)
            folder = opened.folder
            if reach < 0 and folder not in self.wanted:
                continue
            found = list(self._entries(opened, reach))
            children = sorted(folder.children.values(), key=lambda child: (child not in self.wanted, -child.files))
            for child in children[: max(reach, 0) // 20 + len(self.wanted)]:
                # Every subfolder is worth naming; the larger are worth opening.
                share = 0.1 / len(children) + 0.9 * (child.files + 1) / (folder.files + 1)
                weight = opened.weight * share**0.6 * _DEPTH_WEIGHT
                if child.name.startswith("."):
                    weight *= _HIDDEN_WEIGHT
                inner = self._open(child, opened, weight)
                inner.heading.score = opened.weight / len(children) ** 0.25 + weight / 100
                found.append(inner.heading)
                if not is_bulk_folder(child.name) or child in self.wanted:
                    heapq.heappush(queue, (-weight, next(turn), inner))
            spans += found
            reach -= sum(len(span.text or "") for span in found)
        return spans

    def _open(self, folder: Folder, parent: _Open | None, weight: float) -> _Open:
        """A chain of folders with nothing else in them is one line."""
        names = [folder.name] if parent else []
        start = folder.start
        stop = folder.own_line_stop or start
        while len(folder.children) == 1 and not folder.runs and not is_bulk_folder(folder.name):
            (child,) = folder.children.values()
            if child.start != stop:
                break
            folder, stop = child, child.own_line_stop or stop
            names.append(folder.name)
        depth = parent.depth + 1 if parent else 0
        types = ", ".join(f"{seen} {suffix}" for suffix, seen in self.types.get(folder, {}).items() if depth < 3)
        size = counted(folder.files, "file") + (f": {types}" if types else "")
        path = "/".join(name.rstrip("/") for name in names)
        title = " " * depth + (f"{path}/ ({size})" if names else f"({size})")
        if self.listing.detailed and (total := _TOTAL.search(self.listing.plain.text, start, stop)):
            title += f" {total[0]}"
        heading = Span(start, stop, weight, _TREE, title, parent.heading if parent else None)
        self.sizes[stop] = folder.files
        self.order[heading] = (*(self.order[parent.heading] if parent else ()), "/" + "/".join(names))
        return _Open(folder, heading, weight, depth)

    def _entries(self, opened: _Open, reach: int) -> Iterator[Span]:
        """Lines of neighbouring names. A query match has a line to itself."""
        listing, folder = self.listing, opened.folder
        group: list[str] = []
        first = stop = turn = 0
        size = len(listing.plain.text)

        def line() -> Span:
            text = " " * (opened.depth + 1) + ", ".join(group) if group else ""
            weight = opened.weight * (_FILES_WEIGHT / (1 + turn / _NAMES_PER_LINE) if group else 2)
            span = Span(first, stop, weight, _TREE, text, opened.heading)
            # The last line may be a message that only looks like a name.
            if first in self.asked or (stop == size and listing.in_order):
                span.tier, span.score = _ASKED, self.asked.get(first, 0.01)
            self.order[span] = (*self.order[opened.heading], f" {first:012}")
            return span

        for start, entry in listing.lines(folder):
            is_last = start + len(entry) + 1 == size
            alone = listing.detailed or is_last or start in self.asked or first in self.asked
            if stop and (alone or len(group) >= _NAMES_PER_LINE or (start != stop and listing.in_order)):
                yield line()
                turn += 2 * len(group) if listing.detailed else len(group)
                reach -= stop - first
                group, stop = [], 0
            if reach > 0 or start in self.asked or is_last:
                first, stop = first if stop else start, start + len(entry) + 1
                if listing.detailed:
                    group.append(entry)
                    continue
                name = listing.name_of(entry)
                reach += len(entry) - len(name)
                is_folder = name.rstrip("/") in folder.children
                if listing.in_order or not is_folder:
                    shown = name.rstrip("/") + "/" if is_folder else name
                    group.append(f'"{name}"' if ", " in name else shown)
        if stop:
            yield line()


def _as_one_span(spans: list[Span], order: dict[Span, tuple[str, ...]], budget: Budget) -> Span:
    """Lines in no order give a folder no range, so the best of the tree stands above one gap for them all."""
    ranked = sorted((span for span in spans if span.text), key=lambda span: (span.tier, -span.score))
    sizes = dict(zip(ranked, budget.measure_each([f"{span.text}\n" for span in ranked]), strict=True))
    inside = budget.inside_frame.less(_UNORDERED_NOTE).limit
    room = min(_UNORDERED_SHARE * budget.limit, inside - _UNORDERED_MARKERS * budget.marker_size)
    kept: set[Span] = set()
    for candidate in ranked:
        needed, span = [], candidate.parent
        while span and span not in kept:
            needed.append(span)
            span = span.parent
        cost = sum(sizes.get(span, 0) for span in [candidate, *needed])
        if candidate not in kept and cost <= room:
            kept.update([candidate, *needed])
            room -= cost
    return Span(0, 0, 1, _ASKED, "\n".join(span.text for span in sorted(kept, key=order.__getitem__) if span.text))
