"""file_read: a file's exact text, its outline or some of its definitions; or a folder's map."""

from pathlib import Path

from tinyjuice import InputError, Page
from tinyjuice.reading import FileRequest, Mode, OutlineRead, read_exact, read_symbols
from tinyjuice.text import join_lines
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.files import open_original, read_text
from tinyjuice_mcp.system.parser import expect_parsing, parse_in_worker
from tinyjuice_mcp.tools.specs import FileRead

_MAX_SYMBOLS = 100
_QUERY_UNUSED = '[query was not used: with lines or symbols it needs an outline mode, such as mode="stub"]'


def run(arguments: FileRead, context: Context) -> Reply:
    path = context.workspace.resolve(arguments.path)
    if len(arguments.symbols) > _MAX_SYMBOLS or not all(symbol.strip() for symbol in arguments.symbols):
        raise InputError(f"symbols takes up to {_MAX_SYMBOLS} names, none of them blank.")
    mode = _outline_mode(arguments)
    if path.is_dir() or mode or arguments.symbols:
        expect_parsing()
    if path.is_dir():
        from tinyjuice_mcp.tools.folder_map import map_folder  # no other read needs to load search

        return map_folder(path, arguments, context)
    if mode:
        read = OutlineRead(_request(path, arguments, context), mode, context.engine, context.store, parse_in_worker)
        page, reports = read.run(arguments.max_tokens, context.settings.budgets.wide_view)
        return Reply(page.text, page.note, reports)
    page = _exact(path, arguments, context)
    return Reply(page.text, join_lines(page.note, _QUERY_UNUSED) if arguments.query else page.note)


def _outline_mode(arguments: FileRead) -> Mode | None:
    """None for an exact read. A query by itself asks for a stub."""
    if arguments.mode in ("stub", "signatures", "public"):
        return arguments.mode
    return "stub" if arguments.query and not (arguments.symbols or arguments.lines) else None


def _exact(path: Path, arguments: FileRead, context: Context) -> Page:
    max_tokens = arguments.max_tokens or context.settings.budgets.page
    if arguments.symbols:
        return read_symbols(_request(path, arguments, context), max_tokens, parse_in_worker)
    if arguments.mode == "symbols" and not arguments.lines:
        raise InputError('mode="symbols" needs symbols, such as ["name", "Class.method"]. mode="stub" lists them.')
    name = context.workspace.display(path)
    with open_original(path, name, context.check_cancelled) as (original, note):
        page = read_exact(name, original, arguments.lines, max_tokens)
    return Page(page.text, join_lines(page.note, note))


def _request(path: Path, arguments: FileRead, context: Context) -> FileRequest:
    name = context.workspace.display(path)
    decoded = read_text(path, name)
    return FileRequest(name, decoded.text, decoded.note, arguments.symbols, arguments.lines, arguments.query)
