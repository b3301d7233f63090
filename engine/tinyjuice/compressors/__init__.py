"""One module or package a content kind, each exporting `COMPRESSOR`."""

from collections.abc import Iterator
from importlib import import_module

from tinyjuice.compressors.transforms import Compressor, Request

# In order of detection, the most distinctive first. The log compressor takes any text.
MODULES = (
    "streams",
    "transcript",
    "notebook",
    "blame",
    "code",
    "json",
    "diff",
    "history",
    "html",
    "matches",
    "listing",
    "tree",
    "table",
    "csv",
    "prose",
    "log",
)


def compressors(first: str = "") -> Iterator[Compressor]:
    # A rule knows what its command usually prints, but a flag can turn that into events.
    for module in sorted(MODULES, key=lambda module: module not in ("streams", first)):
        yield import_module(f"{__name__}.{module}").COMPRESSOR


def detect(request: Request) -> Compressor:
    preferred = request.rule.kind if request.rule else ""
    return next(compressor for compressor in compressors(preferred) if compressor.detect(request))
