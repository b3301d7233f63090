"""Source files, known by a path hint, become their stub."""

import re

from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import Structure
from tinyjuice.compressors.transforms import Compressor, Offload, Request, no_bloat
from tinyjuice.views.selection import Selection

_PRINTERS = ("cat", "bat", "type")
_SAMPLE_CHARS = 2000
# A tool that is given a source file's path may answer with its diff, its matches or its test run.
_ABOUT_A_FILE = re.compile(r"^(?:diff -|@@ -\d|Traceback \(|={5,} |\S{0,200}?\d[:-]\d*[: ]| *\d+[\t|→])", re.MULTILINE)
_MAX_DAMAGED_SHARE = 0.2


def _language(request: Request) -> Language | None:
    if not request.command:
        return language_for(request.path, request.text) if request.path else None
    is_printed = len(request.argv) == 2 and request.argv[0] in _PRINTERS and not request.exit_code
    return language_for(request.argv[1], request.text) if is_printed else None


def _read(request: Request) -> tuple[Structure, Language]:
    from tinyjuice.code.definitions import find_structure  # text of other kinds should not load a parser

    language = _language(request)
    assert language
    return find_structure(request.source, language, request.parser), language


def _detect(request: Request) -> bool:
    language = _language(request)
    if language is None or language.name in ("json", "markdown", "notebook"):
        return False
    if _ABOUT_A_FILE.search(request.text[:_SAMPLE_CHARS]):
        return False
    structure, _ = request.shared(_read)
    return bool(structure.definitions) and structure.damaged_lines <= len(request.source.lines) * _MAX_DAMAGED_SHARE


def _select(request: Request) -> Selection:
    from tinyjuice.code.outline import outline

    structure, language = request.shared(_read)
    return outline(request.source, structure, language, "stub", request.max_tokens, query=request.query)


COMPRESSOR = Compressor("code", _detect, Offload("stub", no_bloat, _select), wide=True)
