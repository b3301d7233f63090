"""What a run prints twice: a diagnostic for each unit that includes a header, or a report again in a summary."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.blocks import HEADS, Block, find_blocks
from tinyjuice.compressors.log.reading import Log
from tinyjuice.compressors.log.scoring import Scores, within
from tinyjuice.text.source import indexes_in
from tinyjuice.views.selection import Selection

_TELLING = HEADS | sign.WARNING
_FINDING = sign.ERROR | sign.WARNING | sign.DIAGNOSTIC
_MOST_HEADS = 2000
_MOST_LEAD_LINES = 8
_NODE = re.compile(r"^\d+>")  # MSBuild's number for a project: 2>Cart.cs(3,7)
_INCLUDED = re.compile(r"(?:In file included| +) from \S+:\d")

Printings = list[list[int]]
"""The lines of each printing of one finding, in order."""


def find_duplicates(log: Log, scopes: list[range]) -> list[Printings]:
    """The findings that one scope has more than once, with the same words and the same place."""
    findings = log.having(_FINDING | sign.FAILED)
    duplicates = []
    for scope in scopes:
        inside = within(findings, [scope])[-_MOST_HEADS:]
        duplicates += _duplicates_among(
            log, [at for at in inside if log.signs[at] & sign.FAILED or _is_located(log, at)]
        )
    return duplicates


def later_copies(log: Log, duplicates: list[Printings]) -> dict[int, int]:
    """Each line of a later printing, or that only introduces one, with its like in the first."""
    pairs = sorted((lines, first) for first, *later in duplicates for lines in later)
    return dict(_idle_leads(log, pairs)) | _line_by_line(pairs)


def lesser_copies(duplicates: list[Printings], scores: Scores) -> dict[int, int]:
    """Each line of any printing but the one that scores best, with its like in that one."""
    ranked = (sorted(printings, key=lambda lines: -scores.get(lines[0], 0)) for printings in duplicates)
    return _line_by_line([(lines, best) for best, *others in ranked for lines in others])


def with_copies_named(selection: Selection, log: Log, copies: dict[int, int]) -> Selection:
    """A gap that hides only copies must not send the reader back for its errors."""
    describe, source = selection.describe_gap, selection.source
    if not copies or describe is None:
        return selection

    def describe_gap(start: int, stop: int) -> str:
        first_line, last_line = source.line_at(start), source.line_at(stop - 1)
        lines = indexes_in(log.marked, range(first_line, last_line + 1))
        findings = (index for index in lines if log.signs[index] & _TELLING and not log.signs[index] & sign.EPILOGUE)
        first = next(findings, None)
        return "repeated" if first in copies and all(index in copies for index in findings) else describe(start, stop)

    return replace(selection, describe_gap=cache(describe_gap))


def _line_by_line(pairs: list[tuple[list[int], list[int]]]) -> dict[int, int]:
    return {copy: like for lines, kept in pairs for copy, like in zip(lines, kept, strict=True)}


def _duplicates_among(log: Log, heads: list[int]) -> list[Printings]:
    words = {index: _head_words(log, index) for index in heads}
    counts = Counter(words.values())
    if len(counts) == len(heads):
        return []
    # Every failed test's block is found, since a line that two tests both print belongs to each.
    heads = [index for index in heads if log.signs[index] & sign.FAILED or counts[words[index]] > 1]
    alike: dict[tuple[str, ...], Printings] = {}
    for block in find_blocks(log, heads):
        if counts[words[block.head]] > 1 and (lines := _own_lines(log, block)):
            rest = (log.body(index).strip() for index in lines if index != block.head)
            alike.setdefault((words[block.head], *rest), []).append(lines)
    return [printings for printings in alike.values() if len(printings) > 1]


def _is_located(log: Log, index: int) -> bool:
    if index + 1 < len(log.lines) and log.signs[index + 1] & sign.POINTER:
        return True
    if log.signs[index] & (sign.ERROR | sign.WARNING):
        return bool(log.signs[index] & sign.LOCATION)
    return not log.lines[index][:1].isspace()  # an indented place with no level is what a test logged


def _head_words(log: Log, index: int) -> str:
    """With any gutter, since one relative path in two packages is two places."""
    return _NODE.sub("", log.lines[index].strip())


def _own_lines(log: Log, block: Block) -> list[int]:
    """A test's report if it has a place, or a diagnostic with its source and notes."""
    if log.signs[block.head] & sign.FAILED:
        lines = list(log.non_blank(block.lines))
        return lines if len(lines) > 1 and any(log.signs[index] & sign.LOCATION for index in lines) else []
    lines, depth = [block.head], log.indent(block.head)
    for index in log.non_blank(range(block.head + 1, block.lines.stop)):
        is_over_caret = index + 1 < len(log.lines) and log.lines[index + 1].lstrip().startswith("^")
        if not (log.signs[index] & (sign.QUOTE | sign.POINTER) or log.indent(index) > depth or is_over_caret):
            break
        lines.append(index)
    return lines


def _idle_leads(log: Log, pairs: list[tuple[list[int], list[int]]]) -> Iterator[tuple[int, int]]:
    """The lines that introduce only copies, such as "In file included from" or a test file's name."""
    printed = {index for lines, kept in pairs for index in (*lines, *kept)}
    idle: set[int] = set()  # the copies that no new finding follows
    for lines, kept in reversed(pairs):
        following = next(log.non_blank(range(lines[-1] + 1, len(log.lines))), None)
        if following is not None and following not in idle and _needs_lead(log, following, lines[0]):
            continue
        idle.add(lines[0])
        for distance in range(1, min(_MOST_LEAD_LINES, lines[0], kept[0]) + 1):
            index, original = lines[0] - distance, kept[0] - distance
            if index in printed or log.signs[index] & sign.SUMMARY or log.is_blank(index):
                break
            if log.lines[index] != log.lines[original] and not _INCLUDED.match(log.lines[index]):
                break
            yield index, original


def _needs_lead(log: Log, index: int, copy: int) -> bool:
    return bool(log.signs[index] & (_FINDING | sign.FAILED)) and log.indent(index) >= log.indent(copy)
