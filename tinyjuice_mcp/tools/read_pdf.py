"""file_read of a PDF: exact parts of its text, its outline, or the view that web_fetch would give."""

import sys
import threading
from collections import OrderedDict
from functools import partial
from pathlib import Path

import anyio

from tinyjuice import InputError, Result, StoreError, TinyJuiceError
from tinyjuice.errors import DeclinedError
from tinyjuice.reading import Document, FileRequest, outline_pdf, present_pdf, read_pdf_parts
from tinyjuice.secrets import mask
from tinyjuice.text import join_lines
from tinyjuice.views import Budget
from tinyjuice_mcp.documents.isolation import isolated
from tinyjuice_mcp.documents.pdf import pdf_text
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.runtime.result_limits import ResultLimit, shrunk
from tinyjuice_mcp.system.cancelling import run_unless
from tinyjuice_mcp.tools.specs import FileRead

_MAX_SECONDS = 120
_MOST_KEPT = 8
_LEAST_CHARS = 400

# A long PDF takes seconds, and is read again for each page, query and smaller budget.
_texts: OrderedDict[tuple[Path, int, int, int], str] = OrderedDict()
_lock = threading.Lock()


def read_pdf(path: Path, arguments: FileRead, max_tokens: int | None, context: Context) -> tuple[Reply, str]:
    """As `read_target`. Parts that are named are exact unless an outline holds them, and views are masked."""
    name, budgets, query = context.workspace.display(path), context.settings.budgets, arguments.query
    text = _text_of(path, name, context)
    file = FileRequest(name, text, "", arguments.symbols, arguments.lines, query, arguments.numbered)
    why = ""
    if arguments.mode in ("stub", "signatures", "public"):
        tokens = max_tokens or budgets.wide_view
        try:
            return Reply.of(outline_pdf(_masked(text), file, arguments.mode, tokens, context.store)), ""
        except (DeclinedError, StoreError) as error:
            why = f"[not a {arguments.mode} view: {error}]"
    if file.lines or file.symbols or (file.numbered and not query):
        excerpt = read_pdf_parts(file, Budget(max_tokens or budgets.page).less(why).limit)
        return Reply(excerpt.text, join_lines(excerpt.note, why)), excerpt.extent
    budget = Budget(max_tokens or (budgets.view if query else budgets.page)).less(why)
    return Reply.of(_view(_masked(text), query, budget, context), why), ""


def _masked(text: str) -> Document:
    masked = mask(text)
    return Document("pdf", masked.text, masked.count, "")


def _view(document: Document, query: str, budget: Budget, context: Context) -> Result:
    """A page's view is measured in characters, and a read's budget in tokens."""

    def within(chars: int) -> Result:
        return present_pdf(document, chars, query, context.store)

    first = within(sys.maxsize if budget.fits(document.text) else min(budget.chars, len(document.text)))
    limit = ResultLimit(sys.maxsize, tokens=budget.limit)
    return shrunk(limit, first, within, lambda result: result.text, measure=len, least=_LEAST_CHARS)


def _text_of(path: Path, name: str, context: Context) -> str:
    status = path.stat()
    key = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    with _lock:
        text = _texts.pop(key, None)
    if text is None:
        outcome = run_unless(context.cancelled, partial(_extracted, path))
        context.check_cancelled()
        if not isinstance(outcome, str):
            raise InputError(f"{name}: {outcome}")
        text = outcome
    with _lock:
        _texts[key] = text
        if len(_texts) > _MOST_KEPT:
            _texts.popitem(last=False)
    return text


async def _extracted(path: Path) -> str | TinyJuiceError:
    with anyio.move_on_after(_MAX_SECONDS):
        try:
            return await isolated(partial(pdf_text, path))
        except TinyJuiceError as error:
            return error
    return InputError(f"The PDF took over {_MAX_SECONDS} s to read. Take some pages: `pdftotext -f 1 -l 50 IN OUT`.")
