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


def compressors(*first: str) -> Iterator[Compressor]:
    for module in dict.fromkeys([*first, *MODULES]):
        yield import_module(f"{__name__}.{module}").COMPRESSOR


def detect(request: Request) -> Compressor:
    """A rule knows what its command usually prints, but a flag can turn that into events or other JSON."""
    first = ["streams"]
    if request.rule and request.rule.kind:
        may_be_json = request.rule.kind == "log" and request.text.startswith(("[", "{"))
        first += ["json", "log"] if may_be_json else [request.rule.kind]
    return next(compressor for compressor in compressors(*first) if compressor.detect(request))
