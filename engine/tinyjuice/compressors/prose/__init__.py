"""Prose: verbatim passages that bear on the query or carry facts, or on request a model's summary."""

import re

from tinyjuice.compressors.prose.detection import is_prose
from tinyjuice.compressors.prose.salience import salient_spans
from tinyjuice.compressors.prose.tags import MAX_TAGGED, outside, pinned, tagged_extents, without_placeholders
from tinyjuice.compressors.transforms import Compressor, Offload, Request, no_bloat
from tinyjuice.secrets import mask
from tinyjuice.text.headings import MarkdownHeadings
from tinyjuice.text.markdown import Extent
from tinyjuice.text.source import well_formed
from tinyjuice.text.tokens import fits
from tinyjuice.views.selection import Selection, Span

_LABELLED = "[summary written by a model, not the original's words]\n{}\n[end of summary]"
_SUMMARY_SHARE = 0.8  # text just over the budget gets a view of 85% of it
_MARKERS_PER_TAG = 3  # a gap between tags is the rest of a line, whole lines, and the start of a line
_TAG_START = re.compile(r"<(?=\s*+/?\s*+[^\W\d])")
_MARKER_START = re.compile(r"\[(?=partial:|more:|\.\.\. )")


def _select(request: Request) -> Selection:
    tagged = tagged_extents(request.text)
    if summary := _model_summary(request, tagged):
        summary.parent = pinned(tagged)
        return Selection(request.source, [summary], label="a model's summary")
    tagged = without_placeholders(request.text, tagged)
    spans = salient_spans(request, tagged, pinned(tagged))
    return Selection(request.source, spans, headings=MarkdownHeadings(request.source))


def _model_summary(request: Request, tagged: list[Extent]) -> Span | None:
    """None if there is no model, or it fails or overruns. It never sees a workflow tag and cannot write one."""
    if request.prose_model is None or len(tagged) > MAX_TAGGED:
        return None
    text, budget = request.text, request.budget.share(_SUMMARY_SHARE).inside_frame
    tags = sum(budget.measure(text[start:stop]) + budget.marker_size * _MARKERS_PER_TAG for start, stop in tagged)
    room = budget.limit - budget.measure(_LABELLED) - tags
    if room <= 0:
        return None
    untagged = "".join(text[start:stop] for start, stop in outside((0, len(text)), tagged))
    try:
        summary = mask(well_formed(request.prose_model(untagged, request.query, room)).strip()).text
    except Exception:  # the caller's code, which may fail in any way
        return None
    summary = _MARKER_START.sub("(", _TAG_START.sub("&lt;", summary))
    return Span(0, 0, text=_LABELLED.format(summary)) if summary and fits(summary, room) else None


COMPRESSOR = Compressor("prose", is_prose, Offload("passages", no_bloat, _select))
