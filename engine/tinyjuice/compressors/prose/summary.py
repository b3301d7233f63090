"""A model's summary in place of passages. The model never sees a workflow tag and cannot write one."""

import re

from tinyjuice.compressors.prose.tags import MAX_TAGGED, outside
from tinyjuice.compressors.transforms import Request
from tinyjuice.secrets import mask
from tinyjuice.text.markdown import Extent
from tinyjuice.text.source import well_formed
from tinyjuice.text.tokens import count_tokens, fits
from tinyjuice.views.selection import Span

_LABEL = "[summary written by a model, not the original's words]"
_SUMMARY_SHARE = 0.8  # text just over the budget gets a view of 85% of it
_FRAME_TOKENS = 100  # the first line, the label and the footer
_MARKER_TOKENS = 20
_TAG_START = re.compile(r"<(?=\s*+/?\s*+[^\W\d])")
_MARKER_START = re.compile(r"\[(?=partial:|more:|\.\.\. )")


def model_summary(request: Request, tagged: list[Extent]) -> Span | None:
    """None when there is no model, or it fails or overruns: verbatim passages then take its place."""
    if request.prose_model is None or len(tagged) > MAX_TAGGED:
        return None
    text = request.text
    tag_tokens = sum(count_tokens(text[start:stop]) + _MARKER_TOKENS for start, stop in tagged)
    room = int(request.max_tokens * _SUMMARY_SHARE) - _FRAME_TOKENS - tag_tokens
    if room <= 0:
        return None
    untagged = "".join(text[start:stop] for start, stop in outside((0, len(text)), tagged))
    try:
        summary = mask(well_formed(request.prose_model(untagged, request.query, room)).strip()).text
    except Exception:  # the caller's code, which may fail in any way
        return None
    summary = _MARKER_START.sub("(", _TAG_START.sub("&lt;", summary))
    return Span(0, 0, text=f"{_LABEL}\n{summary}\n[end of summary]") if summary and fits(summary, room) else None
