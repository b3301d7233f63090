"""Source files, known by a path hint, become their stub."""

import re

from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import Structure
from tinyjuice.compressors.transforms import Compressor, Offload, Request, no_bloat, parses
from tinyjuice.views.selection import Selection

_PRINTERS = ("cat", "bat", "type")
_SAMPLE_CHARS = 2000
# A tool that is given a source file's path may answer with its diff, its matches or its test run.
_ABOUT_A_FILE = re.compile(
    r"^(?:diff -|@@ -\d|Traceback \(|={5,} |\S{0,200}?\d[:-]\d*[: ]|\d+[:-]| *\d+[\t|→])", re.MULTILINE
)
_MAX_DAMAGED_SHARE = 0.2


def _language(request: Request) -> Language | None:
    if not request.command:
        return language_for(request.path, request.text) if request.path else None
    is_printed = len(request.argv) == 2 and request.argv[0] in _PRINTERS and not request.exit_code
    return language_for(request.argv[1], request.text) if is_printed else None


def _read(request: Request) -> tuple[Structure, Language] | None:
    language = _language(request)
    if language is None or language.name in ("json", "markdown", "notebook"):
        return None
    if _ABOUT_A_FILE.search(request.text[:_SAMPLE_CHARS]):
        return None
    from tinyjuice.code.definitions import find_structure  # imported late, since most text is not source

    structure = find_structure(request.source, language, request.parser)
    is_sound = structure.damaged_lines <= len(request.source.lines) * _MAX_DAMAGED_SHARE
    return (structure, language) if structure.definitions and is_sound else None


def _select(request: Request) -> Selection:
    from tinyjuice.code.outline import outline

    structure, language = request.parsed(_read)
    return outline(request.source, structure, language, "stub", request.max_tokens, query=request.query)


COMPRESSOR = Compressor("code", parses(_read), Offload("stub", no_bloat, _select), wide=True)
