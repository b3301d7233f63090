"""JSON, with or without comments, and streams of it such as JSON Lines."""

from tinyjuice.compressors.asides import aside_spans
from tinyjuice.compressors.json.document import Document, read_document
from tinyjuice.compressors.json.links import link_share
from tinyjuice.compressors.json.nested import draw_nested
from tinyjuice.compressors.json.outline import Outline
from tinyjuice.compressors.json.receipts import read_receipts, select_receipts
from tinyjuice.compressors.json.reformat import reformat
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Request, parses
from tinyjuice.compressors.tree.outline import Outline as TreeOutline
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_NESTING
from tinyjuice.views.selection import Selection

_SAMPLE_CHARS = 8000
_MAX_BLOAT = 0.85
_RECORDS_SHARE = 0.25


def _document(request: Request) -> Document:
    document = request.parsed(read_document)
    if document.too_deep:
        raise DeclinedError(f"the JSON nests deeper than {MAX_NESTING} levels")
    return document


def _shares(document: Document) -> tuple[float, float]:
    """The shares of white space, and of keys that a table would write once, in a sample."""
    sample = document.text[document.start : min(document.start + _SAMPLE_CHARS, document.stop)]
    keys = [part[part.rfind('"') + 1 :] for part in sample.split('":')[:-1]]
    repeated = sum(len(key) + 4 for key in keys) - sum(len(key) + 4 for key in set(keys))
    return 1 - len("".join(sample.split())) / len(sample), repeated / len(sample)


def _layout_bloat(request: Request) -> float:
    return min(sum(_shares(_document(request))) + link_share(request.text[:_SAMPLE_CHARS]), _MAX_BLOAT)


def _bloat(request: Request) -> float:
    """Records with comments get their table from the offload. In a settings file, the comments are worth reading."""
    document = _document(request)
    if request.shared(read_receipts):
        return _MAX_BLOAT
    if not request.budget.fits(request.text) and request.shared(draw_nested):  # a table of it has JSON in its cells
        return _MAX_BLOAT
    return _MAX_BLOAT if document.has_comments and _shares(document)[1] > _RECORDS_SHARE else 0.0


def _select(request: Request) -> Selection:
    document = _document(request)
    if request.shared(read_receipts):
        return select_receipts(request)
    asides = aside_spans(request, (0, document.start), (document.stop, len(request.text)))
    note = "[comments are not shown]" if document.has_comments else ""
    if nested := request.shared(draw_nested):
        tree, legend = nested
        spans = TreeOutline(tree, request, legend).spans + asides
        return Selection(request.source, spans, tree.describe_gap, inline_gaps=True, label=tree.label, note=note)
    outline = Outline(document, request.query, request.budget)
    spans = outline.spans + asides
    return Selection(request.source, spans, outline.describe_gap, inline_gaps=outline.abridged, label="JSON", note=note)


COMPRESSOR = Compressor(
    "json",
    parses(read_document),
    Offload("json-outline", _bloat, _select),
    Reformat("json-table", _layout_bloat, lambda request: reformat(_document(request), request.text)),
)
