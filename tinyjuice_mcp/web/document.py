"""What a download says: Markdown for HTML, text for a PDF, and anything else as it is."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from tinyjuice import TinyJuiceError
from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.reading import Document, html_document, is_page, text_document
from tinyjuice.text import well_formed
from tinyjuice_mcp.system.decoding import decode, is_binary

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

    @property
    def is_pdf(self) -> bool:
        reach = _SNIFF_BYTES if self.media_type == "application/pdf" else len(b"%PDF-")
        return b"%PDF-" in self.body[:reach]

    @property
    def may_be_html(self) -> bool:
        return self.media_type in _HTML_TYPES + _VAGUE_TYPES

    @property
    def needs_isolation(self) -> bool:
        return self.is_pdf or (self.may_be_html and len(self.body) > _LARGE_BYTES)


def read_document(download: Download, convert_base64_images: bool) -> Document:
    """Raises FetchError for a binary file, or a PDF that cannot be read."""
    if download.is_pdf:
        return text_document("pdf", well_formed(_pdf_text(download.body)), download.fragment)
    media_type = download.media_type
    is_media = media_type.startswith(("image/", "audio/", "video/", "font/")) and "+xml" not in media_type
    declares_utf16 = "16" in (download.charset or "")  # which then needs no byte order mark
    if is_media or (is_binary(download.body[:_SNIFF_BYTES]) and not declares_utf16):
        kind = media_type[:60] or "no stated type"
        raise FetchError(f"This is a binary file ({kind}, {len(download.body):,} bytes), not a page, text or PDF.")
    decoded = decode(download.body, declared=download.charset, is_html=download.may_be_html)
    text = decoded.text
    if media_type in _HTML_TYPES:
        is_html = not _JSON_START.match(text) and "<" in text  # the default type of many a careless server
    else:
        is_html = download.may_be_html and is_page(text)
    if not is_html:
        suffix = PurePosixPath(urlsplit(download.url).path).suffix.lower()
        is_markdown = "markdown" in media_type or suffix in _MARKDOWN_SUFFIXES
        return text_document("markdown" if is_markdown else "text", text, download.fragment, decoded.note)
    return html_document(text, download.url, download.fragment, decoded.note, convert_base64_images)


def _pdf_text(data: bytes) -> str:
    """With a heading for each page. pdfium is not thread-safe, which is why a PDF `needs_isolation`."""
    import pypdfium2

    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(data) as document:
            for page in document:
                # pdfium writes U+FFFE for a hyphen that broke a word at a line's end.
                pages.append(page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "").strip())
                page.close()
                size += len(pages[-1])
                if size > MAX_TEXT_BYTES:
                    raise FetchError(f"The PDF holds over {MAX_TEXT_BYTES >> 20} MiB of text.")
    except pypdfium2.PdfiumError as error:
        problem = "needs a password" if "password" in str(error).lower() else "is damaged"
        raise FetchError(f"The PDF {problem}.") from None
    if not any(pages):
        raise FetchError("The PDF has no text: it is probably scanned images, which need OCR.")
    return "\n".join(f"## Page {number}\n\n{text}\n" for number, text in enumerate(pages, 1))
