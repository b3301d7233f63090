"""What a download says, as masked text: Markdown for HTML, text for a PDF, and anything else as it is.

Only keys of known shapes are masked. A password on a page is an example, and no exact read could bring it back.
"""

import codecs
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from tinyjuice.secrets import mask_known_keys
from tinyjuice.text.source import well_formed
from tinyjuice_mcp.system.decoding import decode
from tinyjuice_mcp.web.errors import FetchError

_SNIFF_BYTES = 1024
_LARGE_BYTES = 2**19  # parsing more HTML than this would hold up other calls
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "application/octet-stream")
_HTML_START = re.compile(r"[\s\ufeff]*+<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_JSON_START = re.compile(r"\s*+[\[{]")
_MARKDOWN_SUFFIXES = ("", ".md", ".mdx", ".markdown", ".txt", ".rst")  # elsewhere "#" starts a comment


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
        return self.body.startswith(b"%PDF-") or (self.media_type == "application/pdf" and b"%PDF-" in self._start)

    @property
    def is_binary(self) -> bool:
        is_wide = self.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "16" in (self.charset or "")
        is_media = self.media_type.startswith(("image/", "audio/", "video/", "font/")) and "+xml" not in self.media_type
        return is_media or (b"\0" in self._start and not is_wide)

    @property
    def needs_isolation(self) -> bool:
        return self.is_pdf or (len(self.body) > _LARGE_BYTES and self.media_type in _HTML_TYPES + _VAGUE_TYPES)

    @property
    def _start(self) -> bytes:
        return self.body[:_SNIFF_BYTES]


@dataclass(frozen=True, slots=True)
class Document:
    kind: str
    text: str
    secrets_masked: int
    fragment: str
    whole: str = ""
    """Every region of a page, when `text` leaves some out."""
    anchor_lines: tuple[int, int] | None = None
    note: str = ""


def read_document(download: Download, convert_base64_images: bool) -> Document:
    if download.is_pdf:
        from tinyjuice_mcp.web.pdf import pdf_text

        return _document("pdf", pdf_text(download.body), download)
    if download.is_binary:
        kind = download.media_type[:60] or "no stated type"
        raise FetchError(f"This is a binary file ({kind}, {len(download.body):,} bytes), not a page, text or PDF.")
    may_be_html = download.media_type in _HTML_TYPES + _VAGUE_TYPES
    decoded = decode(download.body, declared=download.charset, is_html=may_be_html)
    text = well_formed(decoded.text)
    if download.media_type in _HTML_TYPES:
        is_html = not _JSON_START.match(text) and "<" in text  # the default type of many a careless server
    else:
        is_html = may_be_html and bool(_HTML_START.match(text))
    if is_html:
        return _page(text, download, convert_base64_images, decoded.note)
    suffix = PurePosixPath(urlsplit(download.url).path).suffix.lower()
    is_markdown = "markdown" in download.media_type or suffix in _MARKDOWN_SUFFIXES
    return _document("markdown" if is_markdown else "text", text, download, decoded.note)


def _document(kind: str, text: str, download: Download, note: str = "") -> Document:
    masked = mask_known_keys(well_formed(text))
    return Document(kind, masked.text, masked.count, download.fragment, note=note)


def _page(html: str, download: Download, convert_base64_images: bool, note: str) -> Document:
    from tinyjuice.compressors.html.extract import extract

    page = extract(
        html, url=download.url, fragment=download.fragment, convert_base64_images=convert_base64_images, with_whole=True
    )
    masked, notes = mask_known_keys(page.markdown), "\n".join(filter(None, [note, page.warning]))
    whole = mask_known_keys(page.whole).text
    return Document("html", masked.text, masked.count, download.fragment, whole, page.anchor_lines, notes)
