"""The text of a PDF, with a heading for each page. pdfium is not thread-safe: call this through `isolation`."""

import pypdfium2

from tinyjuice.limits import MAX_TEXT_BYTES
from tinyjuice_mcp.web.errors import FetchError


def pdf_text(data: bytes) -> str:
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
