"""What a read of one file or one page shows, once the host has its text."""

from tinyjuice.code.outline import Mode
from tinyjuice.reading.documents import Document, html_document, is_page, text_document
from tinyjuice.reading.exact import Excerpt, FileRequest, read_exact, spell_call
from tinyjuice.reading.outlines import FocusedRead, OutlineRead
from tinyjuice.reading.pages import present_document, whole_size
from tinyjuice.reading.pdfs import outline_pdf, page_line, present_pdf, read_pdf_parts
from tinyjuice.reading.symbols import read_symbols
from tinyjuice.reading.targets import Target, readings_of
from tinyjuice.retrieval.paging import parse_ranges

__all__ = [
    "Document",
    "Excerpt",
    "FileRequest",
    "FocusedRead",
    "Mode",
    "OutlineRead",
    "Target",
    "html_document",
    "is_page",
    "outline_pdf",
    "page_line",
    "parse_ranges",
    "present_document",
    "present_pdf",
    "read_exact",
    "read_pdf_parts",
    "read_symbols",
    "readings_of",
    "spell_call",
    "text_document",
    "whole_size",
]
