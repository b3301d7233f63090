"""One compaction: mask the text, detect its kind, and run that kind's transforms.

An extraction draws text from markup, a reformat loses nothing, and an offload leaves text in the store.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tinyjuice import compressors
from tinyjuice.compressors.asides import echoed_lines_of
from tinyjuice.compressors.transforms import Compressor, Extraction, Offload, Reformat, Request
from tinyjuice.errors import DeclinedError, StoreError
from tinyjuice.limits import MAX_TOKENS, MIN_TOKENS
from tinyjuice.repeats.marking import Comparison, LineReader
from tinyjuice.repeats.memory import WINDOW_TOKENS, Memory
from tinyjuice.secrets import mask, masking_note
from tinyjuice.store import Store
from tinyjuice.text.headings import Headings
from tinyjuice.text.line_ends import with_line_feeds
from tinyjuice.text.source import Source, check_line_count
from tinyjuice.text.wording import join_lines
from tinyjuice.views import markers
from tinyjuice.views.budget import MIN_SAVING, Budget, require_saving
from tinyjuice.views.presenting import Subject, present
from tinyjuice.views.result import Result, Step, result_of, unchanged
from tinyjuice.views.selection import Selection, Span, keep_lines
from tinyjuice.views.view import PartialView, WholeView

T = TypeVar("T")

_REPEATS = "repeats"
_MOSTLY_BLOAT = 0.5
_ESTIMATE_ERROR = 3  # a reformat's result may be this many times smaller than its `bloat` foretells


class Pipeline:
    """One run over one text. A transform that declines or fails is noted in the report, and never costs the text."""

    def __init__(self, store: Store | None, request: Request, memory: Memory | None = None) -> None:
        self.store = store
        self.memory = memory
        self.original = request.text
        request = _with_line_feeds(request)
        masked = mask(request.text)
        self.request = request.with_text(masked.text) if masked.count else request
        self.secrets_masked = masked.count
        self.kind = "unknown"
        self.steps: list[Step] = []

    def run(self, tokens: int, wide_tokens: int, *, lossless: bool) -> Result:
        """The budget is `wide_tokens` for a kind that needs more room, such as a diff, and otherwise `tokens`."""
        result = None
        if compressor := self._attempt("detect", self._detect):
            self.kind = compressor.kind
            self.request.max_tokens = wide_tokens if compressor.wide else tokens
            if self._attempt("size", lambda: self._size(compressor)):
                result = self._transform(compressor, lossless)
                result = self._attempt(_REPEATS, lambda: self._without_repeats(compressor, result, lossless)) or result
        if result is None:
            result = unchanged(self.original, self.kind)
        rule = self.request.rule.name if self.request.rule else ""
        return Result(result.view, replace(result.report, steps=tuple(self.steps), rule=rule))

    def _detect(self) -> Compressor:
        check_line_count(self.request.text)
        return compressors.detect(self.request)

    def _size(self, compressor: Compressor) -> int:
        request = self.request
        if request.is_sized_by_content:
            request.max_tokens = max(int(request.max_tokens * compressor.worth(request)), MIN_TOKENS)
        return request.max_tokens

    def _transform(self, compressor: Compressor, lossless: bool) -> Result | None:
        extraction, reformat, offload = compressor.extraction, compressor.reformat, compressor.offload
        if extraction and not lossless:
            return self._apply(extraction.name, lambda: self._extract(extraction, offload))
        reformatted = None
        if reformat:
            reformatted = self._apply(reformat.name, lambda: self._reformat(reformat, lossless))
        if lossless:
            self.steps.append(Step(offload.name, False, "profile light is lossless"))
            return reformatted
        offloaded = self._apply(offload.name, lambda: self._offload(offload, reformatted))
        if offloaded and reformatted:  # the step before the offload's is the reformat's
            self.steps[-2] = replace(self.steps[-2], applied=False, reason="a selection is smaller")
        return offloaded or reformatted

    def _reformat(self, reformat: Reformat, lossless: bool) -> Result:
        request = self.request
        if not lossless and not reformat.could_fit(request):
            raise DeclinedError("would still be over budget")
        bloat = reformat.bloat(request)
        if bloat < MIN_SAVING:
            raise DeclinedError("too little bloat")
        kept_share = max(1 - bloat, 0.02)
        if not lossless and not request.budget.share(_ESTIMATE_ERROR / kept_share).fits(request.text):
            raise DeclinedError("would still be over budget")
        body = reformat.apply(request)
        view = WholeView(body, masking_note(body) if self.secrets_masked else "")
        shown = join_lines(view.body, view.footer)
        require_saving(shown, self.original, MIN_SAVING)
        if not lossless and not request.budget.fits(shown):
            raise DeclinedError("would still be over budget")
        return result_of(self.original, view, kind=self.kind, secrets_masked=self.secrets_masked)

    def _offload(self, offload: Offload, reformatted: Result | None) -> Result:
        request = self.request
        subject = Subject(self.original, self.kind, offload.name, self.secrets_masked)
        if not reformatted and not request.budget.fits(self.original):
            budget, instead_of = request.budget.saving_on(self.original), self.original
        elif offload.bloat(request) >= _MOSTLY_BLOAT:
            # With room for everything, only what the offload finds worthless may go.
            budget, instead_of = request.budget, reformatted.body if reformatted else self.original
        else:
            raise DeclinedError("fits the budget")
        return self._present(offload.select(request), budget, subject, instead_of)

    def _extract(self, extraction: Extraction, offload: Offload) -> Result:
        extracted = self.request.with_text(mask(extraction.extract(self.request)).text)
        subject = Subject(self.original, self.kind, extraction.name, self.secrets_masked, source=self.request.text)
        budget = extracted.budget.saving_on(self.original)
        everything = Selection(extracted.source, [Span(0, len(extracted.text))], label=extraction.name)
        if offload.bloat(extracted) < _MOSTLY_BLOAT:
            with suppress(DeclinedError):  # it is over the budget
                return self._present(everything, budget, subject, self.original)
        return self._present(offload.select(extracted), budget, subject, self.original)

    def _without_repeats(self, compressor: Compressor, result: Result | None, lossless: bool) -> Result | None:
        """A smaller view that marks what the agent was shown before, if there is one. Remembers what it is shown."""
        memory, request = self.memory, self.request
        shown = result.view.shown if result and isinstance(result.view, PartialView) else None
        if memory is None or compressor.extraction or not (shown or Budget(WINDOW_TOKENS).fits(request.text)):
            return None
        if shown is None:
            shown = compressor.repeats.whole(request)
            shown.label = markers.label(shown.label, request.label)
            shown.headings = shown.headings or self._headings(shown)
        read_line, is_whole = self._line_reader(compressor), not compressor.repeats.is_excerpt
        comparison = Comparison(memory, shown, read_line, request.call_name, is_whole=is_whole)
        marked = None
        if comparison.repeats and not lossless:
            subject = Subject(self.original, self.kind, _REPEATS, self.secrets_masked)
            selection, instead_of = comparison.without_repeats(), result.text if result else self.original
            show = partial(present, instead_of=instead_of, min_saving=MIN_SAVING)
            marked = self._apply(_REPEATS, lambda: show(selection, Budget(MAX_TOKENS), self.store, subject))
        comparison.remember(were_repeats_marked=marked is not None)
        return marked

    def _line_reader(self, compressor: Compressor) -> LineReader:
        read_line, echoed = compressor.repeats.reader(self.request), self.request.shared(echoed_lines_of)
        return lambda index: replace(line, is_pinned=True) if (line := read_line(index)) and index in echoed else line

    def _present(self, selection: Selection, budget: Budget, subject: Subject, instead_of: str) -> Result:
        request = self.request
        if selection.source is request.source:
            keep_lines(selection, request.shared(echoed_lines_of))
        else:  # in text that was drawn from it, lines have moved
            request = replace(request, stderr_start=None)
        selection.label = markers.label(selection.label, request.label)
        selection.headings = selection.headings or self._headings(selection)
        return present(selection, budget, self.store, subject, instead_of=instead_of, min_saving=MIN_SAVING)

    def _headings(self, selection: Selection) -> Headings:
        """Every kind's lines are placed by the text's own headings, unless its compressor knows better ones."""
        source, stderr_start = selection.source, self.request.stderr_start
        if source is not self.request.source or not stderr_start:
            return Headings(source)
        return Headings(source, ends=[source.line_at(stderr_start)])

    def _apply(self, name: str, transform: Callable[[], Result]) -> Result | None:
        result = self._attempt(name, transform)
        if result is not None:
            self.steps.append(Step(name, True))
        return result

    def _attempt(self, name: str, transform: Callable[[], T]) -> T | None:
        try:
            return transform()
        except (DeclinedError, StoreError) as error:
            self.steps.append(Step(name, False, str(error), failed=isinstance(error, StoreError)))
        except Exception as error:  # a compressor's fault must not cost the caller its text
            self.steps.append(Step(name, False, f"failed with {type(error).__name__}", failed=True))
        return None


def _with_line_feeds(request: Request) -> Request:
    """Ranges count lines by "\\n", so the stored text has one wherever a lone "\\r" ended a line."""
    if "\r" not in request.text:
        return request
    cut = request.stderr_start or 0
    text = with_line_feeds(request.text[:cut]) + with_line_feeds(request.text[cut:])
    return replace(request, source=Source(text))
