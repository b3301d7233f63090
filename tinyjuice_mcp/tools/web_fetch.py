"""web_fetch: one page, or several under one limit."""

from collections.abc import Callable

from tinyjuice import InputError, Store, TinyJuiceError
from tinyjuice.reading import Document, present_document, present_pdf, whole_size
from tinyjuice.secrets import mask
from tinyjuice.text import join_lines
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.runtime.result_limits import shrunk
from tinyjuice_mcp.tools.specs import WebFetch
from tinyjuice_mcp.web.loading import load_all

_MIN_CHARS, _MAX_CHARS = 2_000, 500_000
_MAX_URLS = 20
_MIN_SHARE_CHARS = 900  # a page's title line, first line, notes and footer, and a little of its text
_TITLE_URL_CHARS = 150
_SEPARATOR = "\n\n"


def run(arguments: WebFetch, context: Context) -> Reply:
    if bool(arguments.url) == bool(arguments.urls):
        raise InputError("Give either url or urls.")
    web = context.settings.web
    asked = None if arguments.char_limit is None else min(max(arguments.char_limit, _MIN_CHARS), _MAX_CHARS)
    page_limit, query = asked or web.char_limit, arguments.query
    if arguments.url:
        [outcome] = load_all([arguments.url], context)
        if isinstance(outcome, TinyJuiceError):
            raise outcome
        return _fitted(lambda chars: _show(outcome, chars, query, context.store), page_limit, 1, context)
    urls = list(dict.fromkeys(arguments.urls))
    room = min(web.combined_char_limit, context.limit.bytes) if context.limit else web.combined_char_limit
    most = min(_MAX_URLS, room // _MIN_SHARE_CHARS)
    if len(urls) > most:
        raise InputError(f"urls takes at most {most} pages. Fetch the rest in another call.")
    pages = dict(zip(urls, load_all(urls, context), strict=True))
    return _fitted(lambda chars: _several(pages, page_limit, chars, query, context), room, len(urls), context)


def _fitted(within: Callable[[int], Reply], chars: int, pages: int, context: Context) -> Reply:
    least = pages * _MIN_SHARE_CHARS
    return shrunk(context.limit, within(chars), within, lambda reply: reply.all_text, measure=len, least=least)


def _several(
    pages: dict[str, Document | TinyJuiceError], page_limit: int, room: int, query: str, context: Context
) -> Reply:
    """Short pages go first and leave what they do not need to the long ones."""
    urls, outcomes = list(pages), list(pages.values())
    titles = [f"[page {number} of {len(urls)}: {_shortened(url)}]\n" for number, url in enumerate(urls, 1)]
    room -= sum(len(title) + len(_SEPARATOR) for title in titles)
    sizes = [whole_size(outcome) if isinstance(outcome, Document) else 0 for outcome in outcomes]
    replies: dict[int, Reply] = {}
    for index in sorted(range(len(urls)), key=sizes.__getitem__):
        context.check_cancelled()
        outcome = outcomes[index]
        share = min(page_limit - len(titles[index]) - len(_SEPARATOR), room // (len(urls) - len(replies)))
        if isinstance(outcome, Document):
            replies[index] = _show(outcome, share, query, context.store)
        else:
            replies[index] = Reply(f"Error: {outcome}"[:share], is_error=True)
        room -= len(_inline(replies[index]))
    ordered = [replies[index] for index in range(len(urls))]
    return Reply(
        _SEPARATOR.join(title + _inline(reply) for title, reply in zip(titles, ordered, strict=True)),
        reports=tuple(report for reply in ordered for report in reply.reports),
        is_error=all(reply.is_error for reply in ordered),
    )


def _show(document: Document, limit: int, query: str, store: Store) -> Reply:
    if not document.text.strip():
        return Reply(document.note or "[the page is empty]")
    present = present_pdf if document.kind == "pdf" else present_document
    return Reply.of(present(document, limit, query, store))


def _inline(reply: Reply) -> str:
    return join_lines(reply.text.removesuffix("\n"), reply.note)


def _shortened(url: str) -> str:
    shown = mask(" ".join(url.split())).text
    return shown if len(shown) <= _TITLE_URL_CHARS else shown[: _TITLE_URL_CHARS - 1] + "…"
