"""Detect, extract, reformat, select, store and render. Every compressor's output takes this one road."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from tinyjuice import compressors
from tinyjuice.compressors.transforms import Compressor, Extraction, Request
from tinyjuice.errors import DeclinedError, StoreError
from tinyjuice.secrets import mask, masking_note
from tinyjuice.store import ReplyStore, Store, keep
from tinyjuice.text.line_ends import with_line_feeds
from tinyjuice.text.source import Source, check_line_count
from tinyjuice.text.tokens import count_tokens, fits
from tinyjuice.views import markers
from tinyjuice.views.budget import Budget
from tinyjuice.views.chooser import choose
from tinyjuice.views.result import Step
from tinyjuice.views.selection import Selection, Span
from tinyjuice.views.view import PartialView, WholeView, join

T = TypeVar("T")

MIN_SAVING = 0.15  # below this, a view is not worth the agent's doubt about what it lost
_MOSTLY_BLOAT = 0.5


def publish(selection: Selection, store: Store | None, budget: Budget) -> PartialView:
    """The only way from a Selection over masked text to a view. Raises DeclinedError or StoreError."""
    view = choose(selection, budget)
    if len(view.measured_text) >= len(selection.source.text):
        raise DeclinedError("the view would be no shorter than the text")
    return view.render(keep(store, selection.source.text))


class Pipeline:
    """One run over one text. `steps`, `kind` and `secrets_masked` say afterwards what happened."""

    def __init__(self, store: Store | None, request: Request, budget_for: Callable[[Compressor], int]) -> None:
        request = _with_line_feeds(request)
        masked = mask(request.text)
        self.store = None if store is None else ReplyStore(store)
        self.budget_for = budget_for
        self.original = request.text
        self.request = _with_text(request, masked.text) if masked.count else request
        self.secrets_masked = masked.count
        self.steps: list[Step] = []
        self.kind = "unknown"

    def run(self, *, lossless: bool) -> WholeView | PartialView | None:
        """None means that the text should pass unchanged."""
        compressor = self._attempt("detect", self._detect)
        if compressor is None:
            return None
        self.kind = compressor.kind
        self.request.max_tokens = self.budget_for(compressor)
        ceiling = self._ceiling()
        if compressor.extraction and not lossless:
            return self._applied(compressor.extraction.name, lambda: self._extract(compressor, ceiling))
        reformatted = None
        if compressor.reformat:
            reformatted = self._applied(compressor.reformat.name, lambda: self._reformat(compressor, lossless))
        if lossless:
            self.steps.append(Step(compressor.offload.name, False, "profile light is lossless"))
            return reformatted
        offloaded = self._applied(compressor.offload.name, lambda: self._offload(compressor, ceiling, reformatted))
        if offloaded and reformatted:
            self.steps[-2] = replace(self.steps[-2], applied=False, reason="a selection is smaller")
        return offloaded or reformatted

    def _detect(self) -> Compressor:
        check_line_count(self.request.text)
        return compressors.detect(self.request)

    def _ceiling(self) -> int:
        """The budget, lowered for text only a little over it so that the view still saves enough."""
        budget = self.request.max_tokens
        if fits(self.original, int(budget / (1 - MIN_SAVING))):
            return min(budget, int(count_tokens(self.original) * (1 - MIN_SAVING)))
        return budget

    def _reformat(self, compressor: Compressor, lossless: bool) -> WholeView:
        assert compressor.reformat
        request = self.request
        bloat = compressor.reformat.bloat(request)
        if bloat < MIN_SAVING:
            raise DeclinedError("too little bloat")
        # Three times the estimate leaves room for its error.
        if not lossless and not fits(request.text, int(3 * request.max_tokens / max(1 - bloat, 0.02))):
            raise DeclinedError("would still be over budget")
        body = compressor.reformat.apply(request)
        view = WholeView(body, masking_note(body) if self.secrets_masked else "")
        shown = join(view.body, view.footer)
        if len(shown) >= len(self.original) or count_tokens(shown) > count_tokens(self.original) * (1 - MIN_SAVING):
            raise DeclinedError("saves under 15%")
        if not lossless and not fits(shown, request.max_tokens):
            raise DeclinedError("would still be over budget")
        return view

    def _offload(self, compressor: Compressor, ceiling: int, reformatted: WholeView | None) -> PartialView:
        request = self.request
        if reformatted or fits(self.original, request.max_tokens):
            if compressor.offload.bloat(request) < _MOSTLY_BLOAT:
                raise DeclinedError("fits the budget")
            # With room for everything, only what the offload finds worthless may go.
            view = choose(self._select(compressor, request), Budget(request.max_tokens))
            rival = reformatted.body if reformatted else self.original
            shown = view.measured_text
            if len(shown) >= len(rival) or count_tokens(shown) > count_tokens(rival) * (1 - MIN_SAVING):
                raise DeclinedError("saves under 15%")
            return view.render(keep(self.store, request.text))
        return publish(self._select(compressor, request), self.store, Budget(ceiling))

    def _extract(self, compressor: Compressor, ceiling: int) -> PartialView:
        extraction: Extraction | None = compressor.extraction
        assert extraction
        request = _with_text(self.request, mask(extraction.extract(self.request)).text)
        source_call = markers.retrieve_call(keep(self.store, self.request.text).token)
        whole = Selection(request.source, [Span(0, len(request.text))], label=self._label(extraction.name))
        whole.note = f"[extracted text; the source is {source_call}]"
        try:
            view = choose(whole, Budget(ceiling))
        except DeclinedError:
            selection = self._select(compressor, request)
            selection.note = "\n".join(filter(None, [selection.note, whole.note]))
            view = choose(selection, Budget(ceiling))
        if len(view.measured_text) >= len(self.original):
            raise DeclinedError("the view would be no shorter than the text")
        return view.render(keep(self.store, request.text))

    def _select(self, compressor: Compressor, request: Request) -> Selection:
        selection = compressor.offload.select(request)
        selection.label = self._label(selection.label)
        return selection

    def _label(self, label: str) -> str:
        request = self.request
        facts = [label, "" if request.exit_code is None else f"exit {request.exit_code}"]
        if request.stderr_start is not None:
            facts.append(f"stderr from line {request.text.count(chr(10), 0, request.stderr_start) + 1}")
        if self.secrets_masked:
            facts.append(f"{self.secrets_masked} masked")
        return ", ".join(filter(None, facts))

    def _applied(self, name: str, transform: Callable[[], T]) -> T | None:
        outcome = self._attempt(name, transform)
        if outcome is not None:
            self.steps.append(Step(name, True))
        return outcome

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
    return replace(request, source=Source(text), _shared={})


def _with_text(request: Request, text: str) -> Request:
    """The same request over masked or extracted text. Masking keeps line numbers, which places stderr anew."""
    source, stderr_start = Source(text), request.stderr_start
    if stderr_start is not None:
        line = request.text.count("\n", 0, stderr_start)
        stderr_start = source.starts[min(line, len(source.lines))]
    return replace(request, source=source, stderr_start=stderr_start, _shared={})
