"""JSON, with or without comments, and streams of it such as JSON Lines."""

from tinyjuice.compressors.asides import aside_spans
from tinyjuice.compressors.json.document import Document, read_document
from tinyjuice.compressors.json.outline import Outline
from tinyjuice.compressors.json.reformat import invert, reformat
from tinyjuice.selection import Selection
from tinyjuice.transforms import Compressor, Offload, Reformat, Request, no_bloat

_SAMPLE_CHARS = 8000
_MAX_BLOAT = 0.85


def _document(request: Request) -> Document:
    document = request.shared(read_document)
    assert document
    return document.checked()


def _bloat(request: Request) -> float:
    """White space, and the keys that a table would write once."""
    document = _document(request)
    sample = document.text[document.start : min(document.start + _SAMPLE_CHARS, document.stop)]
    keys = [part[part.rfind('"') + 1 :] for part in sample.split('":')[:-1]]
    repeated = sum(len(key) + 4 for key in keys) - sum(len(key) + 4 for key in set(keys))
    return min((repeated + len(sample) - len("".join(sample.split()))) / len(sample), _MAX_BLOAT)


def _select(request: Request) -> Selection:
    document = _document(request)
    outline = Outline(document, request.query, request.max_tokens)
    asides = aside_spans(request, (0, document.start), (document.stop, len(request.text)))
    note = "[comments are not shown]" if document.has_comments else ""
    spans = outline.spans + asides
    return Selection(request.source, spans, outline.describe_gap, inline_gaps=outline.abridged, label="JSON", note=note)


COMPRESSOR = Compressor(
    "json",
    lambda request: request.shared(read_document) is not None,
    Offload("json-outline", no_bloat, _select),
    Reformat("json-table", _bloat, lambda request: reformat(_document(request), request.text), invert),
)
