"""One document within a limit of characters: whole if it fits, else a view with a token for the rest."""

from dataclasses import replace

from tinyjuice.compressors import compressors
from tinyjuice.compressors.html.page import anchored_section, named_section, select_page
from tinyjuice.compressors.transforms import Request
from tinyjuice.errors import DeclinedError, StoreError
from tinyjuice.pipeline import publish
from tinyjuice.secrets import masking_note
from tinyjuice.store import Store, keep
from tinyjuice.text.source import Source
from tinyjuice.views import markers
from tinyjuice.views.budget import Budget
from tinyjuice.views.result import Step, result_of
from tinyjuice.views.selection import Selection
from tinyjuice.views.view import PartialView, WholeView, join
from tinyjuice_mcp.runtime import Reply
from tinyjuice_mcp.web.document import Document

_CHARS_PER_JSON_TOKEN = 3
_REASON_CHARS = 200
_LEFT_OUT = "navigation and other page regions left out"


def whole_size(document: Document) -> int:
    """The limit at which the document comes whole."""
    return len(join(document.text, _whole_notes(document, _regions_note("0" * 16) if document.whole else "")))


def show(document: Document, limit: int, query: str, store: Store) -> Reply:
    """The text and the note together are within `limit`."""
    if not document.text.strip():
        return Reply(document.note or "[the page is empty]")
    try:
        regions = _regions_note(keep(store, document.whole).token) if document.whole else ""
        if whole_size(document) <= limit:
            view = WholeView(document.text, _whole_notes(document, regions))
            return _reply(document, view, Step("page", False, "fits the limit"))
        return _partial(document, limit, query, store, _lines(document.note, regions))
    except (DeclinedError, StoreError) as error:
        return _unstored(document, limit, str(error)[:_REASON_CHARS].rstrip("."))


def _partial(document: Document, limit: int, query: str, store: Store, notes: str) -> Reply:
    source = Source(document.text)
    budget = Budget(min(limit, len(document.text) - 1), "chars")

    def published(selection: Selection) -> PartialView:
        selection.note = _lines(selection.note, notes)
        return publish(selection, store, budget)

    if document.kind in ("markdown", "text"):
        request = Request(source, limit // _CHARS_PER_JSON_TOKEN, query)
        json = next(compressors("json"))
        try:
            if json.detect(request):
                view = published(json.offload.select(request))
                return _reply(replace(document, kind=json.kind), view, Step(json.offload.name, True))
        except DeclinedError:
            pass  # its head and tail are still worth having
    return _reply(document, published(_page(document, source, budget.limit, query)), Step("page", True))


def _page(document: Document, source: Source, limit: int, query: str) -> Selection:
    has_headings, section = document.kind != "text", None
    if document.anchor_lines:
        section = anchored_section(source, *document.anchor_lines)
    elif document.fragment and has_headings:
        section = named_section(source, document.fragment)
    selection = select_page(source, limit, query=query, section=section, has_headings=has_headings)
    if document.fragment and not section:
        selection.note = "[the URL's fragment names no section of the page]"
    return selection


def _unstored(document: Document, limit: int, reason: str) -> Reply:
    """With no token to offer: everything if it fits, else an exact first part."""
    step = Step("page", False, reason)
    everything = WholeView(document.whole, _lines(document.note, masking_note(document.whole)))
    if document.whole and len(join(everything.body, everything.footer)) <= limit:
        return _reply(document, everything, step)
    text = document.text

    def footer(shown: int) -> str:
        facts = [f"first {shown} of {len(text)} characters" * (shown < len(text)), _LEFT_OUT * bool(document.whole)]
        notice = f"[{', '.join(filter(None, facts))}; no token, as {reason}. A larger char_limit shows more]"
        return _lines(document.note, masking_note(text[:shown]), notice)

    room = max(limit - len(footer(min(limit, len(text) - 1))) - 1, 0)
    line_end = text.rfind("\n", 0, room) + 1
    shown = len(text) if len(text) <= room else line_end if line_end > room // 2 else room
    return _reply(document, WholeView(text[:shown], footer(shown)), step)


def _reply(document: Document, view: WholeView | PartialView, step: Step) -> Reply:
    result = result_of(document.text, view, kind=document.kind, steps=(step,), secrets_masked=document.secrets_masked)
    if result.lossy:
        return Reply(result.text, reports=(result.report,))
    return Reply(view.body, view.footer, (result.report,))


def _whole_notes(document: Document, regions: str) -> str:
    return _lines(document.note, regions, masking_note(document.text) if document.secrets_masked else "")


def _regions_note(token: str) -> str:
    return f"[{_LEFT_OUT}; the whole page is {markers.retrieve_call(token)}]"


def _lines(*notes: str) -> str:
    return "\n".join(filter(None, notes))
