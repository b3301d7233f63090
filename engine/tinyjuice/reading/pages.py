"""One fetched document within a limit of characters: whole if it fits, else a view with a token for the rest."""

from contextlib import suppress
from dataclasses import replace

from tinyjuice.compressors import compressors
from tinyjuice.compressors.html.page import anchored_section, named_section, select_page
from tinyjuice.compressors.transforms import Request
from tinyjuice.errors import DeclinedError
from tinyjuice.reading.documents import Document
from tinyjuice.secrets import masking_note
from tinyjuice.shell.ends import head_and_tail
from tinyjuice.store import Store
from tinyjuice.text.source import Source
from tinyjuice.text.wording import join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.presenting import Subject, Unstored, present
from tinyjuice.views.result import Result
from tinyjuice.views.selection import Selection, Span

_LEFT_OUT = "navigation and other page regions left out"
_ADVICE = "A larger char_limit shows more."


def whole_size(document: Document) -> int:
    """The limit at which the document comes whole."""
    return len(join_lines(document.text, document.note, _subject(document).source_note, masking_note(document.text)))


def _subject(document: Document) -> Subject:
    source_words = f"{_LEFT_OUT}; the whole page"
    return Subject(document.text, document.kind, "page", document.secrets_masked, document.whole, source_words)


def present_document(document: Document, limit: int, query: str, store: Store) -> Result:
    """The body and the footer together are within `limit` characters."""
    source, page = Source(document.text), _subject(document)
    unstored = Unstored("start", f"{_LEFT_OUT.capitalize()}. {_ADVICE}" if document.whole else _ADVICE)

    def presented(selection: Selection, subject: Subject, chars: int) -> Result:
        selection.note = join_lines(selection.note, document.note)
        return present(selection, Budget(chars, "chars"), store, subject, unstored=unstored)

    if whole_size(document) <= limit:
        return presented(Selection(source, [Span(0, len(source.text))]), page, limit)
    shorter = min(limit, len(source.text) - 1)
    if document.kind in ("markdown", "text"):  # whatever its media type, it may be JSON
        json = next(compressors("json"))
        request = Request(source, int(Budget.tokens_in(limit, dense=True)), query)
        with suppress(DeclinedError):
            if json.detect(request):
                data = replace(page, kind=json.kind, step=json.offload.name)
                return presented(json.offload.select(request), data, shorter)
    with suppress(DeclinedError):  # it has too many lines to look for headings in, or none of its passages fits
        return presented(_page(document, source, shorter, query), page, shorter)
    return presented(head_and_tail(source.text, Budget(limit, "chars"), "head and tail"), page, limit)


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
