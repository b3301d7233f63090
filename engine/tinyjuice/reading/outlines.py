"""A file as a partial view: its outline, or else what its kind's compressor keeps, or else its exact text."""

from tinyjuice.code import symbols
from tinyjuice.code.definitions import Parser, find_structure
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import Structure
from tinyjuice.code.notebooks import cells_of
from tinyjuice.code.outline import Lines, Mode, outline
from tinyjuice.engine import Engine
from tinyjuice.errors import DeclinedError, StoreError
from tinyjuice.reading.exact import FileRequest, read_exact
from tinyjuice.reading.focused import focused
from tinyjuice.reading.minified import focused_by_offsets, is_minified, shares_lines
from tinyjuice.reading.symbols import read_symbols
from tinyjuice.retrieval.paging import Page, clamped, parse_ranges, with_numbers
from tinyjuice.secrets import mask, masking_note
from tinyjuice.store import Original, Store
from tinyjuice.text.line_ends import with_line_feeds
from tinyjuice.text.source import Source, count_lines
from tinyjuice.text.tokens import count_tokens
from tinyjuice.text.wording import join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.presenting import Subject, present
from tinyjuice.views.result import Report, Result
from tinyjuice.views.selection import Selection

_MAX_CONFIG_CHARS = 2**20  # JSON past this size is data, and not worth a parse to find that out
_MIN_DISTINCT_KEYS = 0.4  # rows of data repeat their keys; configuration does not
_MANY_MORE_LINES = 1.1
# A focused view may cost the agent another turn, so it must save both this many tokens and this share.
_WORTHWHILE_TOKENS = 500
_WORTHWHILE_SHARE = 0.3
_RENUMBERED = "[lines end in CR alone, which an exact read does not count: get these ranges with tokenjuice_retrieve]"


class OutlineRead:
    """One read. Each step that has no view to offer raises DeclinedError with the reason."""

    def __init__(self, file: FileRequest, mode: Mode, engine: Engine, store: Store, parser: Parser) -> None:
        self.file, self.mode = file, mode
        self.step: str = mode
        self.engine, self.store, self.parser = engine, store, parser
        self.ranges = parse_ranges(file.lines, "lines")
        self.asks_for_parts = bool(file.symbols or self.ranges)
        self.notes: list[str] = []
        self.caveat = ""  # why the parse is not to be trusted, as in "syntax error at line 3"
        self.found_symbols = False

    def run(self, max_tokens: int | None, outline_tokens: int) -> tuple[Page, tuple[Report, ...]]:
        """With no `max_tokens`, an outline gets `outline_tokens` and a compressor its own default."""
        budget = Budget(max_tokens or outline_tokens)
        try:
            result = self._outlined(budget) or self._compacted(max_tokens)
            page, reports = Page(result.text), [result.report]
        except (DeclinedError, StoreError) as error:
            page, reports = self._exact(budget, reason=str(error)), []
        if self.caveat and self.caveat not in page.text.partition("\n")[0]:  # an outline has it in its first line
            self.notes.append(f"[{self.caveat}]")
        notes = dict.fromkeys([*page.note.split("\n"), *self.notes, self.file.note])
        return Page(page.text, join_lines(*notes)), tuple(reports)

    def _outlined(self, budget: Budget) -> Result | None:
        """None if a compressor would do better."""
        file = self.file
        # A stray "\r" in source is no reason to number its lines otherwise than an exact read does.
        text = with_line_feeds(file.text)
        is_renumbered = count_lines(text) > count_lines(file.text) * _MANY_MORE_LINES
        if not is_renumbered:
            text = file.text
        language = language_for(file.name, text)
        if language is None or (not self.asks_for_parts and _suits_a_compressor(text, language, self.mode)):
            return None
        is_notebook = language.name == "notebook"
        masked = mask(cells_of(text) if is_notebook else text)
        source = Source(masked.text)
        structure = find_structure(source, language, self.parser)
        self.caveat = structure.caveat
        if not self.asks_for_parts and _is_data(structure, language):
            return None
        asked = self._asked_lines(source, structure)
        selection = self._select(source, structure, language, budget, asked)
        subject = Subject(file.text, "code", self.step, masked.count, source=mask(text).text if is_notebook else "")
        try:
            result = present(selection, budget, self.store, subject, instead_of=file.text)
        except DeclinedError:
            if is_notebook or not (self.asks_for_parts or budget.fits(file.text)):
                return None
            raise
        if is_renumbered:
            self.notes.append(_RENUMBERED)
        return result

    def _select(
        self, source: Source, structure: Structure, language: Language, budget: Budget, asked: list[Lines]
    ) -> Selection:
        return outline(source, structure, language, self.mode, budget.limit, asked, self.file.query)

    def _asked_lines(self, source: Source, structure: Structure) -> list[Lines]:
        """First and last lines, 0-based: each symbol, each range, and the whole of what each range touches."""
        definitions, named = structure.definitions, []
        for symbol in symbols.separated(definitions, self.file.symbols):
            found = symbols.named(definitions, symbol)
            named += [(each.opening, each.last) for each in found]
            if not found:
                self.notes.append(f"[{symbols.describe_miss(definitions, symbol)}]")
            elif doubt := symbols.describe_doubt(found):
                self.notes.append(f"[{doubt}]")
        self.found_symbols = bool(named)
        ranges = [(each.first - 1, each.last - 1) for each in clamped(self.ranges, len(source.lines))]
        return [*named, *ranges, *(symbols.around(definitions, *lines) for lines in ranges)]

    def _compacted(self, max_tokens: int | None) -> Result:
        file = self.file
        if self.ranges:
            raise DeclinedError("this kind of file has no definitions to expand")
        query = " ".join([file.query, *file.symbols]).strip()
        result = self.engine.compact(file.text, query=query, max_tokens=max_tokens, arguments={"path": file.name})
        if not result.report.compressor:
            raise DeclinedError(result.report.skip_reason)
        if result.lossy and with_line_feeds(file.text) != file.text:
            self.notes.append(_RENUMBERED)
        return result

    def _exact(self, budget: Budget, reason: str) -> Page:
        file = self.file
        if not file.text:
            return Page("", "[empty file]")
        if (whole := self._whole(budget)) is not None:
            return Page(whole, f"[the whole file, not a {self.step} view: {reason}]")
        self.notes.append(f"[exact text, not a {self.step} view: {reason}]")
        if self.found_symbols:
            found = read_symbols(file, budget.limit, self.parser)
            return Page(found.text, join_lines(f"[{found.extent}]", found.note))
        page = read_exact(file.name, Original.of(file.text), file.lines, budget.limit, numbered=file.numbered)
        return Page(page.text, page.note)

    def _whole(self, budget: Budget) -> str | None:
        """All of the masked text, if it fits."""
        if not budget.fits(self.file.text):
            return None
        masked = mask(self.file.text)
        text = with_numbers(masked.text, 1) if self.file.numbered else masked.text
        if not budget.fits(text):
            return None
        if masked.count:
            self.notes.append(masking_note(masked.text))
        return text


class FocusedRead(OutlineRead):
    """A query with no mode. What has no definitions is read as its stub would be."""

    def __init__(self, file: FileRequest, engine: Engine, store: Store, parser: Parser) -> None:
        super().__init__(file, "stub", engine, store, parser)
        self.step = "focused"

    def _select(
        self, source: Source, structure: Structure, language: Language, budget: Budget, asked: list[Lines]
    ) -> Selection:
        file = self.file
        if shares_lines(source, structure):
            found = None if asked else focused_by_offsets(source, structure, file.query)
            return found or super()._select(source, structure, language, budget, asked)
        return focused(source, structure, language, file.query, budget.limit, asked=asked, numbered=file.numbered)

    def _outlined(self, budget: Budget) -> Result | None:
        result = super()._outlined(budget)
        if result and budget.fits(self.file.text):
            tokens = count_tokens(self.file.text)
            if tokens - result.report.tokens_out < max(_WORTHWHILE_TOKENS, tokens * _WORTHWHILE_SHARE):
                raise DeclinedError("it is short")
        return result


def _suits_a_compressor(text: str, language: Language, mode: Mode) -> bool:
    if language.name == "json":
        return is_minified(text) or len(text) > _MAX_CONFIG_CHARS
    return language.name == "notebook" and mode == "stub"


def _is_data(structure: Structure, language: Language) -> bool:
    keys = structure.definitions
    if language.name == "json":
        return len({key.name for key in keys}) <= len(keys) * _MIN_DISTINCT_KEYS
    return language.family != "code" and not keys
