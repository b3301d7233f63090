"""A PDF as Markdown. pdfium is native code and is not thread-safe, so call `pdf_text` through `isolated`."""

from collections import Counter
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice.text import well_formed

_PASSWORD = "The PDF needs a password. With it, `qpdf --decrypt --password=PASSWORD IN OUT` makes a copy to read."
_DAMAGED = "The PDF is damaged. Get it again, or try to repair a copy with `qpdf IN OUT`."
_TOO_LONG = f"The PDF holds over {MAX_TEXT_BYTES >> 20} MiB of text. Take some pages: `pdftotext -f 1 -l 50 IN OUT`."
_SCANNED = (
    "The PDF has no text: it is probably scanned images, which need OCR (`ocrmypdf IN OUT`). "
    "Or make a page an image for file_read: `pdftoppm -jpeg -r 100 -f 1 -l 1 IN page`."
)


def pdf_text(source: bytes | Path) -> str:
    """Raises InputError if it is damaged, locked, too long or has no text."""
    import pypdfium2  # only the child process loads it

    from tinyjuice_mcp.documents.pdf_headings import mark_headings
    from tinyjuice_mcp.documents.pdf_lines import Line, PageReader, bookmarks_of
    from tinyjuice_mcp.documents.pdf_margins import without_running_lines
    from tinyjuice_mcp.documents.pdf_markdown import markdown_of
    from tinyjuice_mcp.documents.pdf_remarks import remarks_of

    pages: list[list[Line]] = []
    heights, remarks, chars = [], [], 0
    monospaced: dict[str, bool] = {}
    chars_by_size: Counter[float] = Counter()
    try:
        with pypdfium2.PdfDocument(source) as document:
            document.init_forms()
            for page in document:
                pages.append(PageReader(page.get_textpage(), len(pages), monospaced).lines())
                heights.append(page.get_height())
                remarks.append(remarks_of(page))
                page.close()
                chars += sum(map(len, remarks[-1]))
                for line in pages[-1]:
                    chars_by_size[line.size] += 1 if line.words else len(line.text)
                    chars += len(line.text)
                if chars > MAX_TEXT_BYTES:
                    raise InputError(_TOO_LONG)
            bookmarks = list(bookmarks_of(document))
            labels = [document.get_page_label(index) for index in range(len(pages))]
    except pypdfium2.PdfiumError as error:
        raise InputError(_PASSWORD if "password" in str(error).lower() else _DAMAGED) from None
    if not any(pages):
        raise InputError(_SCANNED)
    [(body_size, _)] = chars_by_size.most_common(1)
    pages = without_running_lines(pages, heights, body_size)
    mark_headings(pages, bookmarks, body_size)
    return well_formed(markdown_of(pages, labels, remarks))
