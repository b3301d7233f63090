"""A table as spans: its header, a summary of its fields, and the rows worth showing, each with its source range."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from tinyjuice.compressors.query_hits import matching, term_patterns
from tinyjuice.compressors.tables.choice import URGENT, Mark, Pick, choose_rows
from tinyjuice.compressors.tables.fields import KIND_FIELD, Field, analyse
from tinyjuice.compressors.tables.plan import Plan, dropped_line, narrow, plan_table
from tinyjuice.compressors.tables.rows import MISSING, VALUE, Rows
from tinyjuice.text.failures import FAILURE
from tinyjuice.text.wording import counted, join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Span

_ROWS_IN_VIEW = 30  # rows are narrowed until about this many fit
_MIN_ROW_CHARS = 140
_NEARLY_FITS = 4  # a table within this many budgets fills the budget; of a longer one, more rows add little
_TOKENS_PER_ORDINARY_ROW = 130
_ORDINARY_SHARE = 0.25
_WHOLE_MATCHES = 3
_EXCERPT_CHARS = 200
_MAX_EXTRAS = 4
_SUMMARY_SHARE = 0.15
_SUMMARY_SCORE = 0.6  # after the ends and the first failure
_SUMMARY_VALUES = 6
_SUMMARY_VALUE_CHARS = 40
_MAX_QUERY_WORDS = 8
_MAX_WORD_HITS = 1000
_MAX_NAMED_ROWS = 60
_ROW_OPENINGS = (
    re.compile(r".{0,80}\n(?=.*\n)"),  # the first line of several
    re.compile(r"[^{,;|\t]{0,80}[{,;|\t]"),  # the first cell or bracket
    re.compile(r"(?s:.)"),  # the first character
)
_WORD = re.compile(r"\w+")
_CELL_END = r'["\r\n,;|\t}]| [ |│┃║]|\Z'  # a delimiter, or padding


class TableSpans(NamedTuple):
    spans: list[Span]
    is_abridged: bool
    """Some row is shown in part, so the marker for its rest belongs on its line."""
    plan: Plan


def table_spans(
    rows: Rows,
    heading: Span,
    query: str,
    budget: Budget,
    names: Sequence[str] = (),
    marks: Sequence[Mark] = (),
    *,
    fill: bool = True,
    labels: Sequence[str] = (),
) -> TableSpans:
    """Adds the header to the text of `heading`, which ends where the rows start, and makes it their parent.

    `labels` are the columns that say which row is which, if the first does not do so alone.
    Without `fill`, ordinary rows are only sampled where the summary counts them by kind.
    """
    starts, count = rows.starts, len(rows.starts) - 1
    room = budget.dense_chars
    fields = analyse(rows)
    plan = plan_table(rows, fields, names)
    wanted = term_patterns(query)
    cell_chars = room // 8
    row_chars = max(room // min(count + 4, _ROWS_IN_VIEW), min(_MIN_ROW_CHARS, room // 8))
    if plan.row_chars > row_chars or len("".join(plan.header())) > room // 3:
        cell_chars = narrow(plan, row_chars, wanted, labels or names[:1])
    header = [] if plan.header() == [VALUE] else plan.header()
    dropped = dropped_line(plan, room // 8) if plan.dropped else ""
    heading.text = join_lines(heading.text or "", dropped, *header)

    matches = matching(query, rows.text, starts, lambda index: plan.row(rows.cells(index))[: 4 * room])
    named = _named_rows(rows, query, matches)
    if named and len(query.split()) == 1:  # asked for "cart-api", "cart-web" is no match
        matches = [row for row in matches if query.strip().lower() in rows.text[starts[row] : starts[row + 1]].lower()]
    matches = list(dict.fromkeys(named + matches))
    size = count * min(plan.row_chars, row_chars)
    is_counted = size > room / 2 and any(
        found.is_categorical for found in fields.values() if not found.spread.quantiles
    )
    if size <= _NEARLY_FITS * room and (fill or not is_counted):
        ordinary = count
    else:
        within_share = int(_ORDINARY_SHARE * room * count / (size + 4 * count))
        ordinary = max(budget.limit // _TOKENS_PER_ORDINARY_ROW, within_share, 3)
    picks = choose_rows(fields, count, matches, ordinary, marks)
    spans = [heading]
    abridged = False
    matched = set(matches)
    chars_to_offer = 3 * room
    for index, pick in sorted(picks.items(), key=lambda item: (item[1].tier, -item[1].score, item[0])):
        cells = shown = rows.cells(index)
        if not (index in matches[:_WHOLE_MATCHES] and len(plan.row(cells)) < room // 4):
            shown = _abridged(cells, plan, pick, cell_chars, wanted if index in matched else [])
        text = plan.row(shown) or '""'
        start, end = starts[index], starts[index + 1]
        stop = end if shown == cells else _opening_stop(rows.text, start, end, text)
        abridged |= shown != cells
        spans.append(Span(start, stop, pick.score, pick.tier, text, heading))
        chars_to_offer -= len(text) + 1
        if chars_to_offer < 0:
            break
    if size > room / 2 and (summary := _summary(rows, fields, plan, int(room * _SUMMARY_SHARE))):
        spans.append(Span(starts[-1], starts[-1], _SUMMARY_SCORE, URGENT, summary, heading))
    return TableSpans(spans, abridged, plan)


def _named_rows(rows: Rows, query: str, matches: list[int]) -> list[int]:
    """Rows with a cell that is just a word of the query, which other rows may only mention. The rarest word first."""
    starts = rows.starts
    named = []
    for word in query.split()[:_MAX_QUERY_WORDS]:
        hits = re.compile(rf"{re.escape(word)}(?={_CELL_END})").finditer(rows.text, starts[0], starts[-1])
        near = dict.fromkeys(bisect_right(starts, hit.start()) - 1 for hit in islice(hits, _MAX_WORD_HITS))
        found = [row for row in near if any(cell.strip('"') == word for cell in rows.cells(row).values())]
        if len(found) < min(_MAX_NAMED_ROWS, len(starts) / 2):  # a common value picks out nothing
            named.append(found)
    rank = {row: place for place, row in enumerate(matches)}
    return [row for found in sorted(named, key=len) for row in sorted(found, key=lambda row: rank.get(row, len(rank)))]


def _opening_stop(text: str, start: int, stop: int, shown: str) -> int:
    """An abridged row stands for no more than an opening that it shows, so that the rest of it is marked as a gap."""
    for pattern in _ROW_OPENINGS:
        opening = pattern.match(text, start, stop)
        if opening and opening.end() < stop and all(word in shown for word in _WORD.findall(opening[0])):
            return opening.end()
    return start


def _abridged(
    cells: dict[str, str], plan: Plan, pick: Pick, cell_chars: int, wanted: Sequence[re.Pattern[str]]
) -> dict[str, str]:
    """The cells to show: the plan's columns, and any others that are the reason for showing the row."""
    columns = {name for bucket in plan.buckets for name in bucket}
    shown = {}
    extras = 0
    excerpt_chars = max(cell_chars, _EXCERPT_CHARS)
    room = excerpt_chars * _MAX_EXTRAS  # for fields that have no column
    for name, cell in cells.items():
        hit = next(filter(None, (pattern.search(cell) for pattern in wanted)), None)
        if plan.constants.get(name) == cell:
            shown[name] = cell
        elif (hit or name in pick.fields[:_MAX_EXTRAS]) and extras < 2 * _MAX_EXTRAS:
            hit = hit or FAILURE.search(cell)
            shown[name] = _clip(cell, excerpt_chars, hit.start() if hit else 0)
            extras += 1
        elif name in columns:
            shown[name] = _clip(cell, cell_chars)
        elif not plan.dropped:
            room -= len(name) + min(len(cell), cell_chars) + 2
            if room > 0:
                shown[name] = _clip(cell, cell_chars)
    return shown


def _clip(cell: str, chars: int, focus: int = 0) -> str:
    if len(cell) <= chars:
        return cell
    if not focus and " " not in cell[:chars] and not cell.startswith(("[", "{")):
        return f"{cell[: chars // 3]}…{cell[-(chars * 2 // 3) :]}"  # a path or a link differs from the next at its end
    start = 0 if focus < chars * 2 // 3 else min(focus - chars // 3, len(cell) - chars)
    quote = '"' if cell.startswith('"') else ""
    opening = f"{quote}…" if start > 0 else ""
    closing = f"…{quote}" if start + chars < len(cell) else ""
    return opening + cell[start : start + chars] + closing


def _summary(rows: Rows, fields: dict[str, Field], plan: Plan, room: int) -> str:
    """Exact counts of categories and ranges of numbers, over all rows."""
    facts = []
    cells = cache(rows.cells)  # one row is often the extreme of several fields

    def priority(found: Field) -> tuple[bool, ...]:
        return not KIND_FIELD.search(found.name), not found.failures, found.name in plan.dropped

    for found in sorted(fields.values(), key=priority):
        fact = _categories(rows, found)
        if not fact and found.spread.is_exact and found.name not in plan.constants:
            low, high = cells(found.spread.lowest[0][1]), cells(found.spread.highest[0][1])
            if found.name in low.keys() & high.keys() and low[found.name] != high[found.name]:
                fact = f"{low[found.name]} to {high[found.name]}"
        size = len(found.name) + len(fact) + 4
        if fact and size <= room:
            room -= size
            facts.append(f"{found.name}: {fact}" if found.name != VALUE else fact)
    return f"[over all {len(rows.starts) - 1} rows: {'; '.join(facts)}]" if facts else ""


def _categories(rows: Rows, found: Field) -> str:
    if not found.values or not found.is_categorical or {list, dict} & found.types.counts.keys():
        return ""
    counts = [(value, seen) for value, seen in found.values.counts.most_common() if value is not MISSING]
    is_kind = KIND_FIELD.search(found.name)
    if len(counts) > _SUMMARY_VALUES and found.spread.quantiles and not is_kind:
        return ""
    spelled = [(rows.spell(value) or '""', seen) for value, seen in counts]
    has_lines = any("\n" in text for text, _ in spelled)
    is_long = len(counts) > 2 * _SUMMARY_VALUES or any(len(text) > _SUMMARY_VALUE_CHARS for text, _ in spelled)
    if has_lines or (is_long and not is_kind):
        return f"{len(counts)} distinct" if len(counts) > 1 else ""
    listed = spelled[:_SUMMARY_VALUES] if is_long else spelled
    parts = [f"{_clip(text, _SUMMARY_VALUE_CHARS)} ×{seen}" for text, seen in listed]
    if len(counts) > len(listed):
        parts.append(counted(len(counts) - len(listed), "other"))
    return ", ".join(parts)
