from tinyjuice.selection import Selection, line_span
from tinyjuice.transforms import Compressor, Offload, Request, no_bloat


def _tail(request: Request) -> Selection:
    source = request.source
    return Selection(source, [line_span(source, i, score=i) for i in range(len(source.lines))])


COMPRESSOR = Compressor("log", lambda _: True, Offload("log", no_bloat, _tail))
