"""One target of file_read: a file's exact text, its outline or some definitions; a PDF, an image or a folder's map."""

from dataclasses import dataclass
from pathlib import Path

from tinyjuice import InputError
from tinyjuice.reading import Excerpt, FileRequest, FocusedRead, OutlineRead, read_exact, read_symbols, readings_of
from tinyjuice.text import join_lines
from tinyjuice.views import Budget
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.files import open_original, read_start, read_text
from tinyjuice_mcp.system.formats import format_of, is_pdf
from tinyjuice_mcp.system.parser import expect_parsing, parse_in_worker
from tinyjuice_mcp.tools.read_image import read_image
from tinyjuice_mcp.tools.specs import FileRead


@dataclass(frozen=True, slots=True)
class Read:
    path: Path
    arguments: FileRead
    """Those that hold for this target."""

    @property
    def is_exact(self) -> bool:
        return self.arguments.mode in ("full", "symbols") and not self.arguments.query

    @property
    def names_parts(self) -> bool:
        return bool(self.arguments.lines or self.arguments.symbols)


def locate(spelling: str, arguments: FileRead, context: Context) -> Read:
    """Raises InputError unless the target is in the workspace and may be read."""
    readings = readings_of(spelling)
    target = next((each for each in readings if context.workspace.has(each.path)), None)
    if target is None:  # the error is about the file, and a separator before the last "/" is in a folder's name
        target = [each for each in readings if each.path.count("/") == spelling.count("/")][-1]
    path = context.workspace.resolve(target.path)
    if target.lines or target.symbols:
        arguments = arguments.model_copy(update={"lines": target.lines, "symbols": list(target.symbols)})
    if (arguments.lines or arguments.symbols) and arguments.mode in ("full", "symbols"):
        arguments = arguments.model_copy(update={"query": ""})
    return Read(path, arguments)


def read_target(read: Read, max_tokens: int | None, context: Context, *, in_order: bool = False) -> tuple[Reply, str]:
    """The reply, and for exact text where it lies in the file. A view says that itself."""
    arguments, is_folder = read.arguments, read.path.is_dir()
    if not is_folder and (document := _read_document(read, max_tokens, context)):
        return document
    if is_folder or not read.is_exact or arguments.symbols:
        expect_parsing()
    if is_folder:
        from tinyjuice_mcp.tools.folder_map import map_folder  # no other read needs to load search

        return map_folder(read.path, arguments.model_copy(update={"max_tokens": max_tokens}), context), ""
    if read.is_exact:
        excerpt = _exact(read, max_tokens or context.settings.budgets.page, context, in_order)
        return Reply(excerpt.text, excerpt.note), excerpt.extent
    file = _request(read, context)
    if arguments.mode in ("stub", "signatures", "public"):
        outline = OutlineRead(file, arguments.mode, context.engine, context.store, parse_in_worker)
    else:
        outline = FocusedRead(file, context.engine, context.store, parse_in_worker)
    page, reports = outline.run(max_tokens, context.settings.budgets.wide_view)
    return Reply(page.text, page.note, reports), ""


def holds_pdf(path: Path, name: str) -> bool:
    return path.is_file() and _opens_pdf(read_start(path, name), path)


def _opens_pdf(head: bytes, path: Path) -> bool:
    return is_pdf(head, is_declared=path.suffix.lower() == ".pdf")


def _read_document(read: Read, max_tokens: int | None, context: Context) -> tuple[Reply, str] | None:
    """None unless the file's first bytes are a PDF's or an image's."""
    name = context.workspace.display(read.path)
    head = read_start(read.path, name)
    if _opens_pdf(head, read.path):
        from tinyjuice_mcp.tools.read_pdf import read_pdf  # no other read needs to load anyio

        return read_pdf(read.path, read.arguments, max_tokens, context)
    kind = format_of(head, name)
    return (read_image(read.path, name, kind), "") if kind and kind.image_type else None


def _exact(read: Read, max_tokens: int, context: Context, in_order: bool) -> Excerpt:
    arguments = read.arguments
    if arguments.symbols:
        return read_symbols(_request(read, context), max_tokens, parse_in_worker)
    if arguments.mode == "symbols" and not arguments.lines:
        raise InputError('mode="symbols" needs symbols, such as ["name", "Class.method"]. mode="stub" lists them.')
    name = context.workspace.display(read.path)
    with open_original(read.path, name, context.check_cancelled) as (original, note):
        room = Budget(max_tokens).less(note).limit if note else max_tokens
        page = read_exact(name, original, arguments.lines, room, numbered=arguments.numbered, in_order=in_order)
    return Excerpt(page.text, join_lines(page.note, note), page.extent)


def _request(read: Read, context: Context) -> FileRequest:
    name, arguments = context.workspace.display(read.path), read.arguments
    decoded = read_text(read.path, name)
    return FileRequest(
        name, decoded.text, decoded.note, arguments.symbols, arguments.lines, arguments.query, arguments.numbered
    )
