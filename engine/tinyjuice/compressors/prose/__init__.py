"""Prose: verbatim passages that bear on the query or carry facts, or on request a model's summary."""

from tinyjuice.compressors.prose.detection import is_prose
from tinyjuice.compressors.prose.salience import salient_spans
from tinyjuice.compressors.prose.summary import model_summary
from tinyjuice.compressors.prose.tags import pinned, tagged_extents
from tinyjuice.selection import Selection
from tinyjuice.transforms import Compressor, Offload, Request, no_bloat


def _select(request: Request) -> Selection:
    tagged = tagged_extents(request.text)
    tags = pinned(tagged)
    if summary := model_summary(request, tagged):
        summary.parent = tags
        return Selection(request.source, [summary], label="a model's summary")
    return Selection(request.source, salient_spans(request, tagged, tags))


COMPRESSOR = Compressor("prose", is_prose, Offload("passages", no_bloat, _select))
