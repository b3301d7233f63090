"""Tables printed for people, as by kubectl, ps or psql. The analysis of their records is in `tables`."""

from tinyjuice.compressors.asides import aside_spans
from tinyjuice.compressors.table.finding import KIND, find_tables
from tinyjuice.compressors.table.printed import PrintedRows
from tinyjuice.compressors.tables.choice import STRUCTURE
from tinyjuice.compressors.tables.fields import analyse
from tinyjuice.compressors.tables.patterns import pattern_breakers
from tinyjuice.compressors.tables.plan import plan_table
from tinyjuice.compressors.tables.rows import describe_rows, sample
from tinyjuice.compressors.tables.spans import table_spans
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Request, no_bloat, parses
from tinyjuice.errors import DeclinedError
from tinyjuice.text.terminal import clean_lines
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection, Span

_BLOAT_ROWS = 30
_MAX_CAPTION_CHARS = 200
_MAX_CHECKED_ROWS = 20_000


def _title(rows: PrintedRows) -> str:
    return f"[{counted(len(rows.starts) - 1, 'row')}]"


def _asides(request: Request, tables: list[PrintedRows]) -> list[tuple[int, int]]:
    """The text before each table, and after the last."""
    starts = [0, *(rows.starts[-1] for rows in tables)]
    return list(zip(starts, [*(rows.start for rows in tables), len(request.text)], strict=True))


def _select(request: Request) -> Selection:
    tables = request.parsed(find_tables)
    asides = _asides(request, tables)
    captions = [_caption(request, *aside) for aside in asides[:-1]]
    spans = aside_spans(request, *asides)
    for caption in filter(None, captions):
        pieces = [span for span in spans if caption.start <= span.start < caption.stop]
        spans = [span for span in spans if span not in pieces]
        if pieces:  # it was offered as an aside, and keeps that rank
            caption.tier, caption.score = pieces[0].tier, pieces[0].score
            spans.append(caption)
    is_abridged, fill = False, not request.is_sized_by_content
    for rows, parent in zip(tables, captions, strict=True):
        heading = Span(rows.start, rows.starts[0], tier=STRUCTURE, text=_title(rows), parent=parent)
        marked = pattern_breakers(rows, _reported(request, rows))
        shown, abridged, _ = table_spans(rows, heading, request.query, request.budget, rows.names, marked, fill=fill)
        spans += shown
        is_abridged |= abridged

    def describe_gap(start: int, stop: int) -> str:
        return describe_rows([rows.starts for rows in tables], start, stop)

    return Selection(request.source, spans, describe_gap, inline_gaps=is_abridged)


def _caption(request: Request, start: int, stop: int) -> Span | None:
    """The last line before a table, which may be all that tells it from the others. It may be centred with spaces."""
    end = start + len(request.text[start:stop].rstrip())
    if end == start:
        return None
    line = request.source.line_at(end - 1)
    start, stop = request.source.starts[line : line + 2]
    text = clean_lines(request.text[start:stop])[0].strip()
    return Span(start, stop, text=text) if len(text) <= _MAX_CAPTION_CHARS else None


def _reported(request: Request, rows: PrintedRows) -> list[int]:
    """The rows that the command's rule calls failures, then its warnings."""
    if not (rule := request.rule):
        return []
    lines = [rows.lines[line] for line in rows.table.bounds[:-1][:_MAX_CHECKED_ROWS]]
    return [row for test in (rule.is_failure, rule.is_warning) for row, line in enumerate(lines) if test(line)]


def _bloat(request: Request) -> float:
    """The padding, the borders, and the cells that every row repeats."""
    kept = 0.0
    for rows in request.parsed(find_tables):
        count = len(rows.starts) - 1
        sampled = [rows.cells(index).values() for index in sample(count, _BLOAT_ROWS)]
        varying = (column for column in zip(*sampled, strict=False) if len(set(column)) > 1)
        kept += sum(len(cell) + 1 for column in varying for cell in column) * count / len(sampled)
    return 1 - kept / len(request.text)


def _unpad(request: Request) -> str:
    if request.budget.fits(request.text):
        raise DeclinedError("fits the budget")  # its layout may be what the agent is looking at
    tables = request.parsed(find_tables)
    asides = [clean_lines(request.text[start:stop]) for start, stop in _asides(request, tables)]
    lines = asides[0]
    for rows, aside in zip(tables, asides[1:], strict=True):
        plan = plan_table(rows, analyse(rows, notable=False), rows.names)
        lines += [_title(rows), *plan.header()]
        lines += [plan.row(rows.cells(index)) or '""' for index in range(len(rows.starts) - 1)]
        lines += aside
    return "\n".join(lines).rstrip() + "\n"


COMPRESSOR = Compressor(
    KIND, parses(find_tables), Offload("table-rows", no_bloat, _select), Reformat("table-unpadded", _bloat, _unpad)
)
