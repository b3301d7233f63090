"""A file as a partial view: an outline if it has structure, and otherwise what its kind's compressor keeps."""

from dataclasses import replace
from pathlib import Path

from tinyjuice.code import symbols
from tinyjuice.code.definitions import find_structure
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import Structure
from tinyjuice.code.notebooks import cells_of
from tinyjuice.code.outline import Mode, outline
from tinyjuice.code.spans import LONG_LINE_CHARS
from tinyjuice.errors import DeclinedError, InputError, StoreError
from tinyjuice.retrieval.paging import parse_ranges
from tinyjuice.secrets import Masked, mask, masking_note
from tinyjuice.text.line_ends import with_line_feeds
from tinyjuice.text.source import Source, count_lines, well_formed
from tinyjuice.text.tokens import fits
from tinyjuice.views.budget import Budget
from tinyjuice.views.present import Subject, present
from tinyjuice_mcp.reading.symbols import read_symbols
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.files import read_exact, read_text
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.tools.specs import FileRead

_MAX_CONFIG_CHARS = 2**20  # JSON past this size is data, and not worth a parse to find that out
_MIN_DISTINCT_KEYS = 0.4  # rows of data repeat their keys; configuration does not
_MANY_MORE_LINES = 1.1
_RENUMBERED = "[lines end in CR alone, which an exact read does not count: get these ranges with tokenjuice_retrieve]"


def read_outline(path: Path, arguments: FileRead, context: Context) -> Reply:
    decoded = read_text(path, context)
    read = _Read(path, well_formed(decoded.text), arguments, context)
    try:
        reply = read.view()
    except (DeclinedError, StoreError) as error:
        reply = read.exact(str(error))
    if read.caveat not in reply.text.partition("\n")[0]:  # an outline has it in its label
        read.notes.append(f"[{read.caveat}]")
    return replace(
        reply, note="\n".join(dict.fromkeys(filter(None, [*reply.note.split("\n"), *read.notes, decoded.note])))
    )


class _Read:
    def __init__(self, path: Path, text: str, arguments: FileRead, context: Context) -> None:
        self.path, self.text, self.arguments, self.context = path, text, arguments, context
        self.name = context.workspace.display(path)
        self.mode: Mode = arguments.mode if arguments.mode in ("signatures", "public") else "stub"
        self.ranges = parse_ranges(arguments.lines, "lines") if arguments.lines else []
        self.is_pointed = bool(arguments.symbols or self.ranges)
        self.budget = arguments.max_tokens or context.settings.budgets.wide_view
        self.notes: list[str] = []
        self.caveat = ""
        self.has_symbols = False
        self.lined = with_line_feeds(text)

    def view(self) -> Reply:
        # A stray "\r" in source is no reason to number its lines otherwise than an exact read does.
        is_renumbered = count_lines(self.lined) > count_lines(self.text) * _MANY_MORE_LINES
        text = self.lined if is_renumbered else self.text
        language = language_for(self.path.name, text)
        if language is None or (not self.is_pointed and self._suits_a_compressor(language, text)):
            return self._compacted()
        masked = mask(cells_of(text) if language.name == "notebook" else text)
        source = Source(masked.text)
        structure = find_structure(source, language, parse_in_worker)
        self.context.check_cancelled()
        self.caveat = structure.caveat
        if language.family != "code" and not self.is_pointed and _is_data(structure, language):
            return self._compacted()
        reply = self._outlined(source, structure, language, masked)
        if is_renumbered:
            self.notes.append(_RENUMBERED)
        return reply

    def _suits_a_compressor(self, language: Language, text: str) -> bool:
        if language.name == "json":
            is_minified = len(self.text) > LONG_LINE_CHARS * count_lines(text)
            return is_minified or len(self.text) > _MAX_CONFIG_CHARS
        return language.name == "notebook" and self.mode == "stub"

    def _outlined(self, source: Source, structure: Structure, language: Language, masked: Masked) -> Reply:
        asked = self._expanded(source, structure)
        selection = outline(source, structure, language, self.mode, self.budget, asked, self.arguments.query)
        notebook = mask(self.text).text if language.name == "notebook" else ""
        subject = Subject(self.text, "code", self.mode, masked.count, source=notebook)
        try:
            result = present(selection, Budget(self.budget), self.context.store, subject, instead_of=self.text)
        except DeclinedError:
            if not notebook and (self.is_pointed or fits(self.text, self.budget)):
                raise
            return self._compacted()
        return Reply(result.text, reports=(result.report,))

    def _expanded(self, source: Source, structure: Structure) -> list[tuple[int, int]]:
        definitions, total = structure.definitions, len(source.lines)
        expanded = []
        for symbol in self.arguments.symbols:
            found = symbols.named(definitions, symbol)
            expanded += [(each.opening, each.last) for each in found]
            self.has_symbols |= bool(found)
            if not found:
                self.notes.append(f"[{symbols.describe_miss(definitions, symbol)}]")
        inside = [wanted for wanted in self.ranges if wanted.first <= total]
        if self.ranges and not inside:
            raise InputError(f"The range starts past the end: there are {total} lines.")
        asked = [(wanted.first - 1, min(wanted.last, total) - 1) for wanted in inside]
        return [*expanded, *asked, *(symbols.around(definitions, *lines) for lines in asked)]

    def _compacted(self) -> Reply:
        arguments = self.arguments
        if self.ranges:
            raise DeclinedError("this kind of file has no definitions to expand")
        query = " ".join(filter(None, [arguments.query, *arguments.symbols]))
        result = self.context.engine.compact(
            self.text, query=query, max_tokens=arguments.max_tokens, arguments={"path": self.name}
        )
        if not result.report.compressor:
            raise DeclinedError(result.report.skip_reason)
        if result.lossy and self.lined != self.text:
            self.notes.append(_RENUMBERED)
        return Reply(result.text, reports=(result.report,))

    def exact(self, reason: str) -> Reply:
        if fits(self.text, self.budget):
            whole = mask(self.text).text
            if fits(whole, self.budget):
                self.notes.append(masking_note(whole) if whole != self.text else "")
                return Reply(whole, f"[the whole file, not a {self.mode} view: {reason}]" if whole else "[empty file]")
        self.notes.append(f"[exact text, not a {self.mode} view: {reason}]")
        if self.has_symbols:
            return read_symbols(self.path, self.arguments, self.context)
        return read_exact(self.path, self.arguments.lines, self.budget, self.context)


def _is_data(structure: Structure, language: Language) -> bool:
    keys = structure.definitions
    if language.name == "json":
        return len({key.name for key in keys}) <= len(keys) * _MIN_DISTINCT_KEYS
    return not keys
