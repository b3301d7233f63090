"""What a read of one file or one page shows, once the host has its text."""

from tinyjuice.code.outline import Mode
from tinyjuice.reading.documents import Document, html_document, is_page, text_document
from tinyjuice.reading.exact import FileRequest, read_exact
from tinyjuice.reading.outlines import OutlineRead
from tinyjuice.reading.pages import present_document, whole_size
from tinyjuice.reading.symbols import read_symbols

__all__ = [
    "Document",
    "FileRequest",
    "Mode",
    "OutlineRead",
    "html_document",
    "is_page",
    "present_document",
    "read_exact",
    "read_symbols",
    "text_document",
    "whole_size",
]
