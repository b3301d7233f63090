"""Download one URL. Each hop is checked by the guard, and then sent to the very address that was checked.

Requests go straight to a transport: a client would log each URL, keep cookies and resolve the host a second time.
"""

import base64
import logging
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache
from urllib.request import getproxies, proxy_bypass

import anyio
import httpx2

from tinyjuice.secrets import mask
from tinyjuice_mcp.web import guard
from tinyjuice_mcp.web.document import Download, FetchError

MAX_REDIRECTS = 10
_CONNECT_SECONDS = 4  # for an address that has others to fall back on
_EXCERPT_CHARS = 300
_EXCERPT_SECONDS = 1
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; TinyJuice)",
    "Accept": "text/html, text/markdown, application/json;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
_ENCODING_ALIASES = {"x-gzip": "gzip"}  # RFC 9110, section 8.4.1.3
# What misconfigured servers put in Content-Encoding for a body that needs no decoding.
_NOT_AN_ENCODING = re.compile(
    r"""none | plain | text
    | utf-?8 | (?:us-)?ascii | iso-8859-\d+ | windows-\d+  # a charset: windows-1252
    | binary | [78]bit | (?:aws-)?chunked                  # how it once travelled: aws-chunked
    | \w+/.+                                               # a media type: text/html
    """,
    re.VERBOSE,
)

# Its debug records quote response headers, and so the full URL of a redirect.
logging.getLogger("httpcore2").setLevel(logging.INFO)


def parse_url(text: str, base: httpx2.URL | None = None) -> httpx2.URL:
    subject = "The redirect's URL" if base else "The URL"
    try:
        url = base.join(text.strip()) if base else httpx2.URL(text.strip())
    except (httpx2.InvalidURL, ValueError) as error:
        raise FetchError(f"{subject} is malformed.") from error
    if text.strip().startswith("/") and not base:
        raise FetchError("The URL has no host. Put the page's origin before its link. For a local file, use file_read.")
    if url.scheme not in ("http", "https"):
        raise FetchError(f"{subject} must start with http:// or https://. For a local file, use file_read.")
    if not url.raw_host or not 0 < (80 if url.port is None else url.port) < 2**16:
        raise FetchError(f"{subject} is malformed.")
    return url


async def download(url: httpx2.URL, allowed: Sequence[str], max_bytes: int) -> Download:
    """Has no deadline of its own: the caller cancels it."""
    headers, asked_host = dict(_HEADERS), url.netloc
    if url.userinfo:  # sent on the first hop only
        headers["Authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    for _ in range(MAX_REDIRECTS + 1):
        fragment = url.fragment
        url = url.copy_with(userinfo=b"", fragment=None)
        try:
            async with _get(url, headers, allowed) as response:
                if not response.has_redirect_location:
                    await _check_status(url, response)
                    body = await _read(url, response, max_bytes)
                    media_type, charset = _media_type(response), response.charset_encoding
                    return Download(str(url), fragment, media_type, charset, body, has_moved=url.netloc != asked_host)
                target = parse_url(response.headers["location"], url)
        except (httpx2.RequestError, OSError) as error:
            raise FetchError(_explain(url, error)) from error
        url = target if target.fragment or not fragment else target.copy_with(fragment=fragment)
        headers = _HEADERS
    raise FetchError(f"Gave up after {MAX_REDIRECTS} redirects: the page loops, or needs cookies or a login.")


@asynccontextmanager
async def _get(url: httpx2.URL, headers: dict[str, str], allowed: Sequence[str]) -> AsyncIterator[httpx2.Response]:
    addresses = await guard.checked_addresses(url, allowed)
    proxy = _proxy_for(url)
    if not addresses and not proxy:
        raise FetchError(f"The host {url.raw_host.decode()} was not found. Check its spelling.")
    async with _transport(url, proxy) as transport:
        if proxy:
            response = await transport.handle_async_request(httpx2.Request("GET", url, headers=headers))
        else:
            response = await _send_direct(transport, url, headers, addresses)
        async with aclosing(response):
            yield response


def _proxy_for(url: httpx2.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _transport(url: httpx2.URL, proxy: str | None) -> httpx2.AsyncHTTPTransport:
    # Loading the trusted certificates takes longer than a local fetch. An empty context trusts no one.
    verify = True if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx2.AsyncHTTPTransport(verify=verify, proxy=proxy)
    except (httpx2.InvalidURL, ValueError, ImportError) as error:
        raise FetchError("The proxy variable must be an http:// or https:// URL.") from error


async def _send_direct(
    transport: httpx2.AsyncHTTPTransport, url: httpx2.URL, headers: dict[str, str], addresses: list[guard.Address]
) -> httpx2.Response:
    async def send(address: guard.Address, connect_seconds: float | None) -> httpx2.Response:
        request = httpx2.Request(
            "GET",
            url.copy_with(host=str(address)),
            headers={"Host": url.netloc.decode(), **headers},
            # The certificate is verified against this name.
            extensions={"sni_hostname": url.raw_host.decode(), "timeout": {"connect": connect_seconds}},
        )
        return await transport.handle_async_request(request)

    # Families take turns, so a network with broken IPv6 waits once.
    ordered = sorted(addresses, key=lambda each: [a for a in addresses if a.version == each.version].index(each))
    for address in ordered[:-1]:
        with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
            return await send(address, _CONNECT_SECONDS)
    return await send(ordered[-1], None)


def _media_type(response: httpx2.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


async def _chunks(url: httpx2.URL, response: httpx2.Response) -> AsyncGenerator[bytes]:
    """Decompressed a bounded piece at a time. Raises FetchError if they cannot be."""
    sent = f"{url.netloc.decode()} sent Content-Encoding: {response.headers.get('content-encoding', '')[:60]}"
    names = map(str.lower, response.headers.get_list("content-encoding", split_commas=True))
    encodings = [_ENCODING_ALIASES.get(name, name) for name in names if name and not _NOT_AN_ENCODING.fullmatch(name)]
    if not _decodable_encodings().issuperset(encodings):  # httpx2 would pass the body on as if it were plain
        raise FetchError(f"{sent}, which was not asked for and cannot be decoded. Use another fetch tool.")
    response.headers["content-encoding"] = ", ".join(encodings)
    try:
        async with aclosing(response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                yield chunk
    except httpx2.DecodingError as error:
        raise FetchError(f"{sent}, but the compressed data is damaged.") from error


@cache
def _decodable_encodings() -> frozenset[str]:
    """What a client would ask for. Brotli and Zstandard are among them only where Python has their modules."""
    client = httpx2.AsyncClient(transport=httpx2.AsyncBaseTransport(), trust_env=False)
    return frozenset(["identity", *client.headers.get_list("accept-encoding", split_commas=True)])


async def _read(url: httpx2.URL, response: httpx2.Response, max_bytes: int) -> bytes:
    too_large = FetchError(f"The page is over {max_bytes >> 20} MiB once decoded (setting web.max_download_mib).")
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > max_bytes:
        raise too_large
    body = bytearray()
    async with aclosing(_chunks(url, response)) as chunks:
        async for chunk in chunks:
            body += chunk
            if len(body) > max_bytes:
                raise too_large
    return bytes(body)


async def _check_status(url: httpx2.URL, response: httpx2.Response) -> None:
    if response.is_success:
        return
    status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
    message = f"HTTP {status} from {url.netloc.decode()}."
    if wait := response.headers.get("retry-after"):
        message += f" Retry-After: {wait[:40]}."
    if _media_type(response).endswith(("json", "text/plain")):  # where an API explains itself
        with anyio.move_on_after(_EXCERPT_SECONDS), suppress(httpx2.RequestError, FetchError):
            async with aclosing(_chunks(url, response)) as chunks:
                said = mask((await anext(chunks, b"")).decode(errors="replace")).text
                message += f" It said: {' '.join(said.split())[:_EXCERPT_CHARS]}" if said.strip() else ""
    raise FetchError(message)


def _explain(url: httpx2.URL, error: Exception) -> str:
    """In our own words where the library's might quote the URL."""
    host = url.netloc.decode()
    if isinstance(error, httpx2.ProxyError):
        return f"The proxy would not connect to {host}: {error}."
    if isinstance(error, httpx2.ConnectError | OSError):
        return f"Could not connect to {host}{' through the proxy' if _proxy_for(url) else ''}: {error}."
    return f"{host} broke off or did not answer in HTTP ({type(error).__name__}). Try again."
