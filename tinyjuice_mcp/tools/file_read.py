"""file_read: a file's exact text, its outline or some of its definitions; or a folder's map."""

from dataclasses import replace
from pathlib import Path

from tinyjuice import InputError
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.files import read_exact
from tinyjuice_mcp.system.parser import expect_parsing
from tinyjuice_mcp.tools.specs import FileRead

_MAX_SYMBOLS = 100
_QUERY_UNUSED = '[query was not used: with lines or symbols it needs an outline mode, such as mode="stub"]'


def run(arguments: FileRead, context: Context) -> Reply:
    path = context.workspace.resolve(arguments.path)
    if len(arguments.symbols) > _MAX_SYMBOLS or not all(symbol.strip() for symbol in arguments.symbols):
        raise InputError(f"symbols takes up to {_MAX_SYMBOLS} names, none of them blank.")
    # Parsers and search load only for the reads that need them.
    wants_outline = arguments.mode in ("stub", "signatures", "public") or (
        arguments.query and not (arguments.symbols or arguments.lines)
    )
    if path.is_dir() or wants_outline or arguments.symbols:
        expect_parsing()
    if path.is_dir():
        from tinyjuice_mcp.tools.folder_map import map_folder

        return map_folder(path, arguments, context)
    if wants_outline:
        return _outline(path, arguments, context)
    reply = _exact(path, arguments, context)
    return replace(reply, note=f"{reply.note}\n{_QUERY_UNUSED}".lstrip()) if arguments.query else reply


def _exact(path: Path, arguments: FileRead, context: Context) -> Reply:
    if arguments.symbols:
        from tinyjuice_mcp.reading.symbols import read_symbols

        return read_symbols(path, arguments, context)
    if arguments.mode == "symbols" and not arguments.lines:
        raise InputError('mode="symbols" needs symbols, such as ["name", "Class.method"]. mode="stub" lists them.')
    return read_exact(path, arguments.lines, arguments.max_tokens or context.settings.budgets.page, context)


def _outline(path: Path, arguments: FileRead, context: Context) -> Reply:
    from tinyjuice_mcp.reading.outlines import read_outline

    return read_outline(path, arguments, context)
