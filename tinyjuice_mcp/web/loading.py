"""Download and read several URLs at once, under one deadline, until the call is cancelled."""

from collections.abc import Sequence
from functools import partial

import anyio

from tinyjuice import TinyJuiceError
from tinyjuice.reading import Document
from tinyjuice_mcp.documents.isolation import isolated
from tinyjuice_mcp.runtime import Context
from tinyjuice_mcp.system.cancelling import run_unless
from tinyjuice_mcp.web.document import FetchError, read_document
from tinyjuice_mcp.web.fetcher import download, parse_url

_PARSERS_AT_ONCE = 2  # each may take many times its page's size in memory


def load_all(urls: Sequence[str], context: Context) -> list[Document | TinyJuiceError]:
    context.check_cancelled()
    outcomes = run_unless(context.cancelled, partial(_load_all, urls, context)) or {}
    context.check_cancelled()
    return [outcomes[url] for url in urls]


async def _load_all(urls: Sequence[str], context: Context) -> dict[str, Document | TinyJuiceError]:
    outcomes: dict[str, Document | TinyJuiceError] = {}
    parsers = anyio.Semaphore(_PARSERS_AT_ONCE)

    async def load(url: str) -> None:
        try:
            outcomes[url] = await _load(url, context, parsers)
        except TinyJuiceError as error:
            outcomes[url] = error
        except Exception as error:  # one page's fault must not cost the others, and its message may quote the URL
            outcomes[url] = FetchError(f"The page could not be read ({type(error).__name__}).")

    async with anyio.create_task_group() as tasks:
        for url in dict.fromkeys(urls):
            tasks.start_soon(load, url)
    return outcomes


async def _load(text: str, context: Context, parsers: anyio.Semaphore) -> Document:
    url, web = parse_url(text), context.settings.web
    with anyio.move_on_after(web.timeout_seconds):
        fetched = await download(url, context.settings.allow_host, web.max_download_mib << 20)
        read = partial(read_document, fetched, web.convert_base64_images)
        async with parsers:
            if fetched.needs_isolation:
                return await isolated(read)
            return await anyio.to_thread.run_sync(read, abandon_on_cancel=True)
    raise FetchError(
        f"Timed out after {web.timeout_seconds:g} s on {url.netloc.decode()} (setting web.timeout_seconds)."
    )
