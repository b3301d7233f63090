"""Prose: verbatim passages that bear on the query or carry facts, or on request a model's summary."""

from tinyjuice.compressors.prose.detection import is_prose
from tinyjuice.compressors.prose.salience import salient_spans
from tinyjuice.compressors.prose.summary import model_summary
from tinyjuice.compressors.prose.tags import pinned, tagged_extents, without_placeholders
from tinyjuice.compressors.transforms import Compressor, Offload, Request, no_bloat
from tinyjuice.views.selection import Selection


def _select(request: Request) -> Selection:
    tagged = tagged_extents(request.text)
    if summary := model_summary(request, tagged):
        summary.parent = pinned(tagged)
        return Selection(request.source, [summary], label="a model's summary")
    tagged = without_placeholders(request.text, tagged)
    return Selection(request.source, salient_spans(request, tagged, pinned(tagged)))


COMPRESSOR = Compressor("prose", is_prose, Offload("passages", no_bloat, _select))
