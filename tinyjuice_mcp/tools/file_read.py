"""file_read: one target, or several under one budget."""

from dataclasses import replace

from tinyjuice import InputError
from tinyjuice.text import join_lines
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.tools.read_several import read_several
from tinyjuice_mcp.tools.read_target import Read, locate, read_target
from tinyjuice_mcp.tools.specs import FileRead

_MAX_TARGETS = 50
_MAX_SYMBOLS = 100
_QUERY_UNUSED = '[query was not used: with lines or symbols it needs an outline mode, such as mode="stub"]'


def run(arguments: FileRead, context: Context) -> Reply:
    if len(arguments.symbols) > _MAX_SYMBOLS or not all(symbol.strip() for symbol in arguments.symbols):
        raise InputError(f"symbols takes up to {_MAX_SYMBOLS} names, none of them blank.")
    if any(arguments.paths):
        spellings = list(dict.fromkeys(filter(None, [arguments.path, *arguments.paths])))
        if len(spellings) > _MAX_TARGETS:
            raise InputError(f"paths takes at most {_MAX_TARGETS} targets. Read the rest in another call.")
        return read_several(spellings, arguments, context)
    if "path" not in arguments.model_fields_set:  # an empty path is the root
        raise InputError("Give path, or paths for several targets.")
    read = locate(arguments.path, arguments, context)
    reply, extent = read_target(read, arguments.max_tokens, context)
    place = f"[{extent}]" if extent and read.arguments.symbols else ""
    unused = _QUERY_UNUSED if arguments.query and not read.arguments.query else ""
    return replace(reply, note=join_lines(place, reply.note, unused, _overridden(arguments, read)))


def _overridden(given: FileRead, read: Read) -> str:
    names = [name for name in ("lines", "symbols") if getattr(given, name)]
    lost = [name for name in names if getattr(given, name) != getattr(read.arguments, name)]
    return f"[not used, since path names its own part: {', '.join(lost)}. paths takes several]" if lost else ""
