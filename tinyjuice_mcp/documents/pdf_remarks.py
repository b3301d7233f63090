"""What people add to a PDF, which is not in a page's text: the values of a form's fields, and comments."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

_NO_COMMENTS = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)  # a pop-up repeats its parent's words
_FIELD = {
    b"TU": pdfium.FPDFAnnot_GetFormFieldAlternateName,
    b"T": pdfium.FPDFAnnot_GetFormFieldName,
    b"V": pdfium.FPDFAnnot_GetFormFieldValue,
}
_UNSET = ("", "Off")


def remarks_of(page: pypdfium2.PdfPage) -> list[str]:
    """A line each. The document's `init_forms` must come before the page is opened."""
    remarks = []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        remarks.append(_remark(page, annotation))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return list(dict.fromkeys(filter(None, remarks)))  # each of a group's buttons has the group's value


def _remark(page: pypdfium2.PdfPage, annotation: Any) -> str:
    kind = pdfium.FPDFAnnot_GetSubtype(annotation)
    if kind in _NO_COMMENTS:
        return ""

    def entry(key: bytes) -> str:
        return _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, key))

    if kind != pdfium.FPDF_ANNOT_WIDGET:
        return f"[comment] {comment}" if (comment := entry(b"Contents")) else ""
    # The form knows what a field inherits, but merging PDFs often loses the form and keeps its fields.
    label, name, value = (_string(partial(get, page.formenv, annotation)) or entry(key) for key, get in _FIELD.items())
    return "" if value in _UNSET else f"[form field] {label or name}: {value}"


def _string(get: Callable[[Any, int], int]) -> str:
    buffer = ctypes.create_string_buffer(get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return " ".join(buffer.raw.decode("utf-16-le", "replace").replace("\0", "").split())
