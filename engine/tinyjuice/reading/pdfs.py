"""What is shown of a PDF, once the host has made it Markdown with a `page_line` before each page."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from tinyjuice.code import symbols
from tinyjuice.code.documents import sections
from tinyjuice.code.languages import MARKDOWN
from tinyjuice.code.model import Definition, Structure
from tinyjuice.code.outline import Mode, outline
from tinyjuice.errors import DeclinedError, InputError
from tinyjuice.reading.documents import Document
from tinyjuice.reading.exact import Excerpt, FileRequest, read_exact
from tinyjuice.reading.pages import present_document, whole_size
from tinyjuice.retrieval.paging import clamped, merged, parse_ranges, spell_ranges
from tinyjuice.store import Original, Store
from tinyjuice.text.source import Source
from tinyjuice.text.tokens import count_tokens
from tinyjuice.text.wording import counted, join_lines
from tinyjuice.views.budget import Budget
from tinyjuice.views.markers import Range
from tinyjuice.views.presenting import Subject, present
from tinyjuice.views.result import Result
from tinyjuice.views.view import PartialView

_PAGES = re.compile(r"pages?[= -]?(\d[\d,-]*)(?:&.*)?", re.IGNORECASE)  # page=12, page=3-5, page=2&zoom=100
_NUMBERED = re.compile(r"(?:(?:Chapter|Appendix) )?((?:\d+|[A-Z](?=[.:]))(?:\.\d+)*)[.:]? (.+)")  # 6.3 Lists
_NOTE_CHARS = 80
_MOST_LISTED = 4


def page_line(number: int, label: str, *, has_text: bool) -> str:
    """`label` is the number that is printed on the page, which its contents and index use."""
    label = " ".join(label.split())[:20]
    printed = f", printed {label}" if label and label != str(number) else ""
    return f"[page {number}{printed}{'' if has_text else ': no text'}]"


class _Contents:
    def __init__(self, text: str) -> None:
        self.source = Source(text)
        self.page_starts: list[int] = []
        """Line numbers."""
        for number, line in enumerate(self.source.lines, 1):
            if line.startswith("[page ") and re.match(rf"\[page {len(self.page_starts) + 1}[],:]", line):
                self.page_starts.append(number)

    @cached_property
    def sections(self) -> list[Definition]:
        found = sections(self.source.lines)
        for section in found:
            if numbered := _NUMBERED.fullmatch(section.name):
                section.aliases = numbered.groups()
        return found

    def lines_of(self, part: str) -> list[Range]:
        """Of pages or of a section. Raises InputError for a page that is not there."""
        if not (pages := _PAGES.fullmatch(part)):
            return [self._extent(each) for each in self._named(part)]
        count, edges = len(self.page_starts), [*self.page_starts, len(self.source.lines) + 1]
        try:
            asked = clamped(parse_ranges(pages[1], "lines"), count)
        except InputError:
            raise InputError(f"The PDF has {counted(count, 'page')}. Ask as in #page=1 or #page=1-{count}.") from None
        return [Range("lines", edges[each.first - 1], edges[each.last] - 1) for each in asked]

    def _extent(self, section: Definition) -> Range:
        """Without the line of a page that the next section opens."""
        last = section.last + 1
        while last in self.page_starts:
            last -= 2  # and the blank line above it
        return Range("lines", section.first + 1, last)

    def _named(self, title: str) -> list[Definition]:
        aliased = [each for each in self.sections if title.casefold() in map(str.casefold, (each.name, *each.aliases))]
        return aliased or symbols.named(self.sections, title)

    def pages_note(self, ranges: Iterable[Range], *, is_cut: bool = False) -> str:
        starts = self.page_starts
        pages = merged(
            Range("lines", bisect_right(starts, each.first), bisect_right(starts, each.last)) for each in ranges
        )
        listed = ", ".join(str(each.first if each.first == each.last else each) for each in pages)
        noun = "page" if listed.isdigit() else "pages"
        note = f"[{'the start of ' * is_cut}PDF {noun} {listed} of {len(starts)}]"
        return note if len(note) < _NOTE_CHARS else f"[PDF pages {pages[0].first} to {pages[-1].last}, in part]"


def present_pdf(document: Document, limit: int, query: str, store: Store) -> Result:
    """As `present_document`, but a fragment may name pages, and a view says which pages it is from."""
    if whole_size(document) <= limit:
        return present_document(document, limit, query, store)
    contents = _Contents(document.text)
    with suppress(InputError):  # the view then says that the fragment names nothing
        if document.fragment and (named := contents.lines_of(document.fragment)):
            last = max(each.last for each in named) if _PAGES.fullmatch(document.fragment) else named[0].last
            document = replace(document, anchor_lines=(min(each.first for each in named) - 1, last - 1))
    result = present_document(document, limit - _NOTE_CHARS, query, store)
    view, report, source = result.view, result.report, contents.source
    if not isinstance(view, PartialView) or not view.shown:
        return result
    # A heading that places a passage may be from a much earlier page.
    spans = [span for span in view.shown.spans if not source.text.startswith("#", span.start)] or view.shown.spans
    note = contents.pages_note(
        Range("lines", source.line_at(span.start) + 1, source.line_at(span.stop - 1) + 1) for span in spans
    )
    report = replace(
        report, bytes_out=report.bytes_out + len(note) + 1, tokens_out=report.tokens_out + count_tokens(note)
    )
    return Result(replace(view, footer=join_lines(note, view.footer)), report)


def _asked(contents: _Contents, file: FileRequest) -> tuple[list[Range], list[str]]:
    """The lines of the parts, and a note on each that is not there. Raises InputError if none is."""
    ranges = clamped(parse_ranges(file.lines, "lines"), len(contents.source.lines))
    misses: list[str] = []
    for symbol in file.symbols:
        is_one = _PAGES.fullmatch(symbol) or contents.lines_of(symbol)
        for part in [symbol] if is_one else symbols.separated(contents.sections, [symbol]):
            ranges += (found := contents.lines_of(part))
            if not found and len(misses) < _MOST_LISTED:
                misses.append(symbols.describe_miss(contents.sections, part))
    if misses and not ranges:
        raise InputError(f"{file.name}: {' '.join(misses)} #page=N gives a page.")
    return merged(ranges), [f"[{miss}]" for miss in misses]


def read_pdf_parts(file: FileRequest, max_tokens: int) -> Excerpt:
    """Exact text of the lines, pages and sections that are asked for. Raises InputError if there are none."""
    contents = _Contents(file.text)
    ranges, misses = _asked(contents, file)

    def note(is_cut: bool) -> str:
        pages = contents.pages_note(ranges, is_cut=is_cut) if ranges else ""
        return join_lines(*misses, pages)

    room, original = Budget(max_tokens).less(note(is_cut=True)).limit, Original.of(file.text)
    page = read_exact(file.name, original, spell_ranges(ranges), room, numbered=file.numbered, in_order=True)
    return Excerpt(page.text, join_lines(note(is_cut=bool(page.note)), page.note), page.extent)


def outline_pdf(document: Document, file: FileRequest, mode: Mode, max_tokens: int, store: Store) -> Result:
    """With the parts and matches that `file` asks for. Raises DeclinedError if no heading fits, and StoreError."""
    contents = _Contents(document.text)
    if not contents.sections:
        raise DeclinedError("it has no headings")
    ranges, misses = _asked(contents, file)
    asked = [(each.first - 1, each.last - 1) for each in ranges]
    selection = outline(contents.source, Structure(contents.sections), MARKDOWN, mode, max_tokens, asked, file.query)
    selection.note = join_lines(*misses, selection.note)
    return present(selection, Budget(max_tokens), store, Subject(document.text, "pdf", mode, document.secrets_masked))
