"""Jupyter notebooks become their cells, without outputs. The notebook itself stays retrievable."""

import re

from tinyjuice.code.languages import NOTEBOOK
from tinyjuice.code.notebooks import cells_of
from tinyjuice.compressors.transforms import Compressor, Extraction, Offload, Request, no_bloat
from tinyjuice.views.selection import Selection

_OPENING = re.compile(r"\ufeff?\s*\{")
_SAMPLE_CHARS = 20_000


def _detect(request: Request) -> bool:
    if not _OPENING.match(request.text):
        return False
    ends = request.text[:_SAMPLE_CHARS] + request.text[-_SAMPLE_CHARS:]
    return '"cells"' in ends and '"cell_type"' in ends and '"nbformat"' in ends


def _select(request: Request) -> Selection:
    from tinyjuice.code.definitions import find_structure  # imported late, since all text comes by here
    from tinyjuice.code.outline import outline

    structure = find_structure(request.source, NOTEBOOK, request.parser)
    return outline(request.source, structure, NOTEBOOK, "stub", request.max_tokens, query=request.query)


_CELLS = Extraction("cells", lambda request: cells_of(request.text))
COMPRESSOR = Compressor("notebook", _detect, Offload("stub", no_bloat, _select), extraction=_CELLS, wide=True)
