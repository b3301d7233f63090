"""What a download says: Markdown for HTML or a PDF, and anything else as it is."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from tinyjuice import TinyJuiceError
from tinyjuice.reading import Document, html_document, is_page, text_document
from tinyjuice.text import join_lines
from tinyjuice_mcp.documents.pdf import pdf_text
from tinyjuice_mcp.system.decoding import SNIFFED_BYTES, decode, is_binary
from tinyjuice_mcp.system.formats import UNKNOWN, format_of, is_pdf

_SNIFF_BYTES = 1024  # less than of a file: a page with a stray NUL further on is still worth reading
_LARGE_BYTES = 2**19  # parsing more HTML than this would hold up other calls
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "application/octet-stream")
_JSON_START = re.compile(r"\s*+[\[{]")
_MARKDOWN_SUFFIXES = ("", ".md", ".mdx", ".markdown", ".txt", ".rst")  # elsewhere "#" starts a comment


class FetchError(TinyJuiceError):
    """Why a page could not be had. The message names at most the host: a URL's path and query may hold secrets."""


@dataclass(frozen=True, slots=True)
class Download:
    url: str
    """After redirects, without credentials or fragment."""
    fragment: str
    media_type: str
    charset: str | None
    body: bytes
    has_moved: bool = False
    """Whether a redirect led to another host."""

    @property
    def is_pdf(self) -> bool:
        return is_pdf(self.body, is_declared=self.media_type == "application/pdf")

    @property
    def may_be_html(self) -> bool:
        return self.media_type in _HTML_TYPES + _VAGUE_TYPES

    @property
    def needs_isolation(self) -> bool:
        return self.is_pdf or (self.may_be_html and len(self.body) > _LARGE_BYTES)


def read_document(download: Download, convert_base64_images: bool) -> Document:
    """Raises FetchError for a binary file, and InputError for a PDF that cannot be read."""
    if download.is_pdf:
        return text_document("pdf", pdf_text(download.body), download.fragment)
    media_type = download.media_type
    is_media = media_type.startswith(("image/", "audio/", "video/", "font/")) and "+xml" not in media_type
    declares_utf16 = "16" in (download.charset or "")  # which then needs no byte order mark
    path = urlsplit(download.url).path
    known = format_of(download.body[:SNIFFED_BYTES], path)
    if known or is_media or (is_binary(download.body[:_SNIFF_BYTES]) and not declares_utf16):
        facts = f"{media_type[:60] or 'no stated type'}, {len(download.body):,} bytes"
        raise FetchError(
            f"This is a binary file ({facts}), {known.name if known else 'not a page, text or PDF'}. "
            f"Download it, as with `curl -Lo FILE URL`. {(known or UNKNOWN).next_step('FILE')}"
        )
    decoded = decode(download.body, declared=download.charset, is_html=download.may_be_html)
    text = decoded.text
    if media_type in _HTML_TYPES:
        is_html = not _JSON_START.match(text) and "<" in text  # the default type of many a careless server
    else:
        is_html = download.may_be_html and is_page(text)
    if not is_html:
        suffix = PurePosixPath(path).suffix.lower()
        is_markdown = "markdown" in media_type or suffix in _MARKDOWN_SUFFIXES
        return text_document("markdown" if is_markdown else "text", text, download.fragment, decoded.note)
    note = join_lines(decoded.note, _origin_note(download.url) if download.has_moved else "")
    return html_document(text, download.url, download.fragment, note, convert_base64_images)


def _origin_note(url: str) -> str:
    parts = urlsplit(url)
    return f"[redirected: links that start with / are on {parts.scheme}://{parts.netloc}]"
